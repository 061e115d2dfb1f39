#include "tests/support.h"
static void t(void)
{
}
SUITE(poly_programs, TEST(t));
