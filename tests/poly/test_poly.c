#include "tests/support.h"
static void t(void)
{
}
SUITE(poly, TEST(t));
