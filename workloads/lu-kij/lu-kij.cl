/*
 * The blocked form of the same decomposition. Each step factors a diagonal block at (k, k), solves
 * for the panels below it and to its right, and subtracts their product from the rest.
 */
#define BLOCK 32

/* Runs as one work-item. Only the last block may be smaller than BLOCK. */
__kernel void factor_block(int n, int k, __global double *a)
{
    __global double *block = a + (long)k * n + k;
    int size = min(BLOCK, n - k);

    for (int p = 0; p < size; p++) {
        for (int i = p + 1; i < size; i++) {
            double factor = block[i * n + p] /= block[p * n + p];

            for (int j = p + 1; j < size; j++) {
                block[i * n + j] -= factor * block[p * n + j];
            }
        }
    }
}

/* A CPU solves eight rows, or eight columns, in the lanes of a vector. */
#if BE_CPU_SHAPE
#define LANES 8
typedef double8 Lanes;
#else
#define LANES 1
typedef double Lanes;
#endif

/* Lane l's element p lies at start[l * lane_step + p * step]. */
void gather(Lanes *x, __global const double *start, int lanes, long lane_step, long step)
{
    for (int p = 0; p < BLOCK; p++) {
        for (int l = 0; l < LANES; l++) {
            ((double *)&x[p])[l] = start[min(l, lanes - 1) * lane_step + p * step];
        }
    }
}

void scatter(const Lanes *x, __global double *start, int lanes, long lane_step, long step)
{
    for (int p = 0; p < BLOCK; p++) {
        for (int l = 0; l < lanes; l++) {
            start[l * lane_step + p * step] = ((const double *)&x[p])[l];
        }
    }
}

__kernel void solve_panels(int n, int k, __global double *a)
{
    __global double *block = a + (long)k * n + k;
    int rest = n - k - BLOCK;
    Lanes below[BLOCK];
    Lanes right[BLOCK];

    FOR_SHARE(part, (rest + LANES - 1) / LANES) {
        long offset = BLOCK + part * LANES;
        int lanes = min(LANES, rest - (int)part * LANES);

        gather(below, block + offset * n, lanes, n, 1);
        gather(right, block + offset, lanes, 1, n);
        for (int p = 0; p < BLOCK; p++) {
            below[p] /= block[p * n + p];
            for (int q = p + 1; q < BLOCK; q++) {
                below[q] -= below[p] * block[p * n + q];
                right[q] -= block[q * n + p] * right[p];
            }
        }
        scatter(below, block + offset * n, lanes, n, 1);
        scatter(right, block + offset, lanes, 1, n);
    }
}

__kernel void update_rest(int n, int k, __global double *a)
{
    PRODUCT_TILES;
    __global double *block = a + (long)k * n + k;
    int rest = n - k - BLOCK;

    product(rest, rest, BLOCK, -1, ROW_MAJOR(block + BLOCK * n, n), ROW_MAJOR(block + BLOCK, n), 1,
            block + BLOCK * n + BLOCK, n, false, tiles);
}
