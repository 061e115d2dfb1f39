/* Describes a method around some bytes. */
#include "tests/cil/body.h"

/* The method is `void Body(int i)`, of a class with an int[] and a struct. Token 1 is of each kind.
 */
static const char description[] =
    "{\"form\":\"for\",\"types\":[{\"name\":\"Void\",\"kind\":\"void\"},{\"name\":\"Int32\","
    "\"kind\":\"number\",\"scalar\":\"i32\"},"
    "{\"name\":\"Owner\",\"kind\":\"object\"},{\"name\":\"Int32[]\",\"kind\":\"array\",\"element\":"
    "1,\"rank\":1},"
    "{\"name\":\"Double\",\"kind\":\"number\",\"scalar\":\"f64\"},{\"name\":\"Pair\",\"kind\":"
    "\"struct\",\"size\":16,\"fields\":[2,3]},"
    "{\"name\":\"Int32&\",\"kind\":\"pointer\",\"element\":1},{\"name\":\"System.Threading."
    "Interlocked\",\"kind\":\"object\"}],"
    "\"fields\":[{\"name\":\"data\",\"type\":3,\"owner\":2},{\"name\":\"pair\",\"type\":5,"
    "\"owner\":2},"
    "{\"name\":\"x\",\"type\":1,\"owner\":5},{\"name\":\"y\",\"type\":4,\"owner\":5,\"offset\":8}],"
    "\"methods\":[{\"owner\":2,\"name\":\"Body\",\"this\":true,\"params\":[2,1],\"result\":0,"
    "\"locals\":[1,4,5,3],\"code\":\"%s\","
    "\"types\":{\"1\":1,\"2\":5},\"fields\":{\"1\":0,\"2\":1,\"3\":2,\"4\":3},\"methods\":{\"1\":1,"
    "\"2\":0}},"
    "{\"owner\":7,\"name\":\"Increment\",\"params\":[6],\"result\":1}]}";

BeCil *body_new(const guint8 *code, size_t size_bytes)
{
    g_autofree char *base64 = g_base64_encode(code, size_bytes);
    g_autofree char *json = g_strdup_printf(description, base64);

    return be_cil_new(json, "locality=no");
}
