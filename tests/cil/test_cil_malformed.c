/* Bytes that no compiler would write are refused, with the place, and never crash the decompiler.
 */
#include "tests/cil/body.h"
#include "tests/omp/grammar.h"
#include "tests/support.h"

#include <string.h>

#define N_MUTANTS 4000

/* Returns why it is refused, or NULL once it has been taken all the way to OpenCL. */
static const char *refusal_of(const guint8 *code, size_t size_bytes)
{
    BeCil *method = body_new(code, size_bytes);
    const char *refusal = g_intern_string(be_cil_refusal(method));

    CU_ASSERT(strstr(be_cil_explain(method, true), "a fault in the translator") == NULL);
    be_cil_free(method);
    return refusal;
}

#define CASE(code, reason) { code, sizeof(code) - 1, reason }

static void test_each_flaw_is_named_with_its_offset(void)
{
    static const struct {
        const char *code;
        size_t size_bytes;
        const char *reason;
    } cases[] = {
        CASE("", "Owner.Body, at IL_0000: it is not valid CIL: there is no code"),
        CASE("\x00\x24\x2a", "IL_0001: it is not valid CIL: there is no such opcode"),
        CASE("\x00\x20\x01", "IL_0001: it is not valid CIL: the code ends within"),
        CASE("\x2b\x01\x1f\x05\x2a", "IL_0000: it is not valid CIL: no instruction starts where"),
        CASE("\x03\x45\xff\xff\xff\xff\x2a", "IL_0001: it is not valid CIL: the code ends within"),
        CASE("\x00\x58\x2a", "IL_0001: it is not valid CIL: the stack is empty"),
        CASE("\x03\x2a", "values are left on the stack"),
        CASE("\x03\x26", "it runs past its end"),
        CASE("\x03\x2d\x01\x03\x2a", "stacks of different heights"),
        CASE("\x03\x07\x58\x26\x2a", "an integer and a real are mixed"),
        CASE("\x11\x09\x26\x2a", "no such argument or local"),
        CASE("\x02\x7b\x09\x00\x00\x00\x26\x2a", "no such field"),
        CASE("\x03\x4a\x26\x2a", "unmanaged pointer"),
        CASE("\x02\x7b\x01\x00\x00\x00\x03\x99\x26\x2a", "uses a Int32 as another type"),
        CASE("\x02\x03\x28\x02\x00\x00\x00\x2a", "recursively"),
        CASE("\x03\x17\x58\x25\x2d\xfb\x26\x2a",
             "a loop changes a value that it keeps on the stack"),
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        ASSERT_CONTAINS(refusal_of((const guint8 *)cases[i].code, cases[i].size_bytes),
                        cases[i].reason);
    }
    ASSERT_CONTAINS(
        be_cil_refusal(be_cil_new("{\"form\":\"for\",\"methods\":[{\"owner\":9}]}", "")),
        "not valid");
    ASSERT_CONTAINS(be_cil_refusal(be_cil_new("[", "")), "not valid");
}

/* `count` times the bytes, and then a `ret`. */
static const char *refusal_of_many(const char *bytes, size_t size_bytes, int count)
{
    g_autoptr(GByteArray) code = g_byte_array_new();

    while (count-- > 0) {
        g_byte_array_append(code, (const guint8 *)bytes, (guint)size_bytes);
    }
    g_byte_array_append(code, (const guint8 *)"\x2a", 1);
    return refusal_of(code->data, code->len);
}

static void test_limits(void)
{
    ASSERT_CONTAINS(refusal_of_many("\x00", 1, 1000000), "over 20000 instructions");
    ASSERT_CONTAINS(refusal_of_many("\x03", 1, 2000), "over 1024 values");
    ASSERT_CONTAINS(refusal_of_many("\x03\x2d\x00", 3, 5000), "4000 blocks");
    CU_ASSERT_PTR_NULL(refusal_of_many("\x06\x03\x58\x0a", 4, 4000));
}

static void test_mutants_never_crash(void)
{
    /* A loop, with a switch, a struct, an atomic update and a division in it. */
    static const char valid[] = "\x02\x7b\x01\x00\x00\x00\x0d\x02\x7b\x02\x00\x00\x00\x0c\x2b\x33"
                                "\x06\x45\x02\x00\x00\x00\x00\x00\x00\x00\x0f\x00\x00\x00"
                                "\x09\x06\x8f\x01\x00\x00\x00\x28\x01\x00\x00\x00\x26\x2b\x0f\x09"
                                "\x03\x12\x02\x7b\x04\x00\x00\x00\x07\x5a\x69\x03\x5b\x9e"
                                "\x06\x17\x58\x0a\x00\x00\x00\x06\x09\x8e\x69\x32\xc7\x2a";
    g_autoptr(GRand) random = grammar_random();
    int n_taken = 0;

    REQUIRE(text_matches(
        refusal_of((const guint8 *)valid, sizeof valid - 1) == NULL ? "" : "refused", "", true));
    for (int i = 0; i < N_MUTANTS; i++) {
        guint8 code[sizeof valid - 1];

        memcpy(code, valid, sizeof code);
        for (int changes = g_rand_int_range(random, 1, 4); changes > 0; changes--) {
            guint8 borrowed = code[g_rand_int_range(random, 0, sizeof code)];

            code[g_rand_int_range(random, 0, sizeof code)] =
                g_rand_boolean(random) ? borrowed : (guint8)g_rand_int(random);
        }
        const char *refusal = refusal_of(code, sizeof code);

        n_taken += refusal == NULL;
        CU_ASSERT(refusal == NULL ||
                  (g_str_has_prefix(refusal, "Owner.Body, at IL_") &&
                   strstr(refusal, "cannot express") == NULL) ||
                  text_matches(refusal, "", true));
    }
    CU_ASSERT(n_taken > N_MUTANTS / 100);
}

SUITE(cil_malformed, TEST(test_each_flaw_is_named_with_its_offset), TEST(test_limits),
      TEST(test_mutants_never_crash));
