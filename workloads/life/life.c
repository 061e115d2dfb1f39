/* Conway's Game of Life, with dead cells all around the grid. */
// clang-format off
#pragma breakeven size mini height=24 width=40 steps=3
#pragma breakeven size small height=100 width=150 steps=10
#pragma breakeven size medium height=900 width=1200 steps=10
#pragma breakeven size large height=3000 width=4000 steps=20
#pragma breakeven size xlarge height=6000 width=8000 steps=30
#pragma breakeven range grid=0:1
#pragma breakeven scratch next
// clang-format on

static int count_three(int width, const unsigned char row[width], int x)
{
    return (x > 0 ? row[x - 1] : 0) + row[x] + (x < width - 1 ? row[x + 1] : 0);
}

void life(int height, int width, int steps, unsigned char grid[restrict height][width],
          unsigned char next[restrict height][width])
{
    for (int step = 0; step < steps; step++) {
#pragma omp parallel for
        for (int y = 0; y < height; y++) {
            for (int x = 0; x < width; x++) {
                int block = (y > 0 ? count_three(width, grid[y - 1], x) : 0) +
                            count_three(width, grid[y], x) +
                            (y < height - 1 ? count_three(width, grid[y + 1], x) : 0);

                /* `block` counts the cell itself too. */
                next[y][x] = (block == 3) | ((block == 4) & grid[y][x]);
            }
        }
#pragma omp parallel for
        for (int y = 0; y < height; y++) {
            for (int x = 0; x < width; x++) {
                grid[y][x] = next[y][x];
            }
        }
    }
}
