/* Physics: the acceleration of each body by all the others. */
#include <math.h>

// clang-format off
#pragma breakeven size mini n=20
#pragma breakeven size small n=300
#pragma breakeven size medium n=1500
#pragma breakeven size large n=8000
#pragma breakeven size xlarge n=16000
#pragma breakeven size bench n=8000
// clang-format on

void gravity(int n, const float place[restrict n][3], const float mass[restrict n],
             float pull[restrict n][3])
{
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        float ax = 0;
        float ay = 0;
        float az = 0;

        for (int j = 0; j < n; j++) {
            float dx = place[j][0] - place[i][0];
            float dy = place[j][1] - place[i][1];
            float dz = place[j][2] - place[i][2];
            float square = dx * dx + dy * dy + dz * dz + 0.01F;
            float strength = mass[j] / (square * sqrtf(square));

            ax += strength * dx;
            ay += strength * dy;
            az += strength * dz;
        }
        pull[i][0] = ax;
        pull[i][1] = ay;
        pull[i][2] = az;
    }
}
