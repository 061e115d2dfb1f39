/* NumPy's files. */
#include "tests/parsers/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes)
{
    target_read_arrays("a.npy", data, size_bytes);
    return 0;
}
