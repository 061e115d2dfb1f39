/* A body's bytes, all the way to OpenCL. */
#include "tests/cil/body.h"
#include "tests/parsers/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes)
{
    BeCil *method = body_new(data, size_bytes);
    const char *text = be_cil_explain(method, true);

    g_assert_null(strstr(text, "a fault in the translator"));
    g_assert_null(strstr(text, "cannot express"));
    be_cil_free(method);
    return 0;
}
