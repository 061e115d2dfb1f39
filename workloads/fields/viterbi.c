/* Bioinformatics: the scores of a hidden Markov model's best paths. */

// clang-format off
#pragma breakeven size mini n=9 states=5
#pragma breakeven size small n=50 states=24
#pragma breakeven size medium n=220 states=98
#pragma breakeven size large n=1000 states=400
#pragma breakeven size xlarge n=2000 states=400
#pragma breakeven size bench n=1000 states=400
#pragma breakeven range symbol=0:3
// clang-format on

void viterbi(int n, int states, const unsigned char symbol[restrict n],
             const float move[restrict states][states], const float emit[restrict states][4],
             float best[restrict n][states])
{
    for (int t = 1; t < n; t++) {
#pragma omp parallel for
        for (int to = 0; to < states; to++) {
            float top = -1e30F;

            for (int from = 0; from < states; from++) {
                float score = best[t - 1][from] + move[from][to];

                top = score > top ? score : top;
            }
            best[t][to] = top + emit[to][symbol[t]];
        }
    }
}
