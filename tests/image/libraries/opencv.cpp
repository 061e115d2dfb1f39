// The ways in which OpenCV's pixels are reached.
#include "../fixtures/cases.hpp"

#include <opencv2/core.hpp>

static void print(const char *name, const cv::Mat &image)
{
    cv::Mat whole = image.clone();

    show(name, std::vector<uchar>(whole.datastart, whole.dataend));
}

void by_element(const cv::Mat &in, cv::Mat_<cv::Vec3b> &out, double gain)
{
    for (int y = 0; y < in.rows; y++) { // offloaded
        for (int x = 0; x < in.cols; x++) {
            for (int c = 0; c < in.channels(); c++) {
                out(y, x)[c] = cv::saturate_cast<uchar>(gain * in.at<cv::Vec3b>(y, x)[c] - 20.5);
            }
        }
    }
}

void by_row(const cv::Mat &in, cv::Mat &out)
{
    for (int y = 0; y < out.rows; y++) { // offloaded
        const cv::Vec3b *from = in.ptr<cv::Vec3b>(cvRound(y * 0.5F));
        cv::Vec3b *to = out.ptr<cv::Vec3b>(y);

        for (int x = 0; x < out.cols; x++) {
            to[x] = from[cvFloor(x * 0.7)] * 0.5 + to[x];
        }
    }
}

void by_iterator(cv::Mat &image)
{
    for (auto at = image.begin<cv::Vec3b>(); at != image.end<cv::Vec3b>(); at++) { // offloaded
        std::swap((*at)[0], (*at)[2]);
    }
}

void by_functor(cv::Mat &image, int step)
{
    image.forEach<cv::Vec3b>([step](cv::Vec3b &pixel, const int *at) { // offloaded
        pixel[1] = cv::saturate_cast<uchar>(pixel[1] + step * at[0] - at[1]);
    });
    print("each", image);
    cv::parallel_for_(cv::Range(1, image.rows), [&](const cv::Range &rows) { // offloaded
        for (int y = rows.start; y < rows.end; y++) {
            for (int x = 0; x < image.cols; x++) {
                image.at<cv::Vec3b>(y, x)[0] /= 2;
            }
        }
    });
}

int main()
{
    cv::Mat in(23, 31, CV_8UC3);
    cv::Mat_<cv::Vec3b> out(in.size());

    cv::RNG(1).fill(in, cv::RNG::UNIFORM, 0, 256);
    by_element(in, out, 1.5);
    print("element", out);
    cv::Mat part = out(cv::Rect(2, 1, 25, 20));

    by_row(in, part);
    by_iterator(out);
    print("iterator", out);
    by_functor(part, 3);
    print("functor", out);
}
