/*
 * Deriche's recursive smoothing filter, along the rows of an image and then its columns.
 * Each line is filtered forwards into y1 and backwards into y2, and the two are added. `gain` and
 * `b1` are PolyBench's, which differ from the textbook filter's.
 */
#include <math.h>

// clang-format off
#pragma breakeven size mini w=64 h=64
#pragma breakeven size small w=192 h=128
#pragma breakeven size medium w=720 h=480
#pragma breakeven size large w=4096 h=2160
#pragma breakeven size xlarge w=7680 h=4320
#pragma breakeven let alpha = 0.25
#pragma breakeven range imgIn=0:1
#pragma breakeven scratch y1 y2
#pragma breakeven flops 30.0 * w * h
// clang-format on

void deriche(int w, int h, float alpha, const float imgIn[restrict w][h],
             float imgOut[restrict w][h], float y1[restrict w][h], float y2[restrict w][h])
{
    float decay = expf(-alpha);
    float gain = (1 - decay) * (1 - decay) / (1 + 2 * alpha * decay - expf(2 * alpha));
    float a1 = gain;
    float a2 = gain * decay * (alpha - 1);
    float a3 = gain * decay * (alpha + 1);
    float a4 = -gain * expf(-2 * alpha);
    float b1 = exp2f(-alpha);
    float b2 = -expf(-2 * alpha);

#pragma scop
#pragma omp parallel for
    for (int i = 0; i < w; i++) {
        float in1 = 0;
        float out1 = 0;
        float out2 = 0;

        for (int j = 0; j < h; j++) {
            y1[i][j] = a1 * imgIn[i][j] + a2 * in1 + b1 * out1 + b2 * out2;
            in1 = imgIn[i][j];
            out2 = out1;
            out1 = y1[i][j];
        }
    }
#pragma omp parallel for
    for (int i = 0; i < w; i++) {
        float in1 = 0;
        float in2 = 0;
        float out1 = 0;
        float out2 = 0;

        for (int j = h - 1; j >= 0; j--) {
            y2[i][j] = a3 * in1 + a4 * in2 + b1 * out1 + b2 * out2;
            in2 = in1;
            in1 = imgIn[i][j];
            out2 = out1;
            out1 = y2[i][j];
        }
    }
#pragma omp parallel for
    for (int i = 0; i < w; i++) {
        for (int j = 0; j < h; j++) {
            imgOut[i][j] = y1[i][j] + y2[i][j];
        }
    }
#pragma omp parallel for
    for (int j = 0; j < h; j++) {
        float in1 = 0;
        float out1 = 0;
        float out2 = 0;

        for (int i = 0; i < w; i++) {
            y1[i][j] = a1 * imgOut[i][j] + a2 * in1 + b1 * out1 + b2 * out2;
            in1 = imgOut[i][j];
            out2 = out1;
            out1 = y1[i][j];
        }
    }
#pragma omp parallel for
    for (int j = 0; j < h; j++) {
        float in1 = 0;
        float in2 = 0;
        float out1 = 0;
        float out2 = 0;

        for (int i = w - 1; i >= 0; i--) {
            y2[i][j] = a3 * in1 + a4 * in2 + b1 * out1 + b2 * out2;
            in2 = in1;
            in1 = imgOut[i][j];
            out2 = out1;
            out1 = y2[i][j];
        }
    }
#pragma omp parallel for
    for (int i = 0; i < w; i++) {
        for (int j = 0; j < h; j++) {
            imgOut[i][j] = y1[i][j] + y2[i][j];
        }
    }
#pragma endscop
}
