/* How often each value occurs in an array of bytes. */
// clang-format off
#pragma breakeven size mini n=1000
#pragma breakeven size small n=60000
#pragma breakeven size medium n=4000000
#pragma breakeven size large n=60000000
#pragma breakeven size xlarge n=400000000
// clang-format on

void histogram(int n, const unsigned char data[restrict n], int bins[restrict 256])
{
    for (int value = 0; value < 256; value++) {
        bins[value] = 0;
    }
    /* With `omp atomic` instead, threads would be far slower than one core: too easy to beat. */
#pragma omp parallel for reduction(+ : bins[ : 256])
    for (int i = 0; i < n; i++) {
        bins[data[i]]++;
    }
}
