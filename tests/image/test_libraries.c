/* The translator image, on code that uses OpenCV, CImg and Boost.GIL. */
#include "tests/image/programs.h"

static void test_opencv(void)
{
    check_offloaded(
        (Fixture){ "../libraries/opencv.cpp", "-I/usr/include/opencv4", "-lopencv_core" },
        (const char *[]){ "image", "image:target=opencl", NULL });
}

static void test_cimg(void)
{
    check_offloaded((Fixture){ "../libraries/cimg.cpp", "", "" },
                    (const char *[]){ "image:libraries=yes", "image:target=cpu", NULL });
}

static void test_gil(void)
{
    check_offloaded((Fixture){ "../libraries/gil.cpp", "", "" }, (const char *[]){ "image", NULL });
}

SUITE(image_libraries, TEST(test_opencv), TEST(test_cimg), TEST(test_gil));
