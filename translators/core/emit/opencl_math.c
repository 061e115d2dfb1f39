/*
 * OpenCL lets a function be some units off even where the result is a whole number, and NVIDIA's
 * pow(3, 1) is below 3. A program that truncates that would be off by one. The drivers for CPUs
 * are exact there, and vectorise only their own functions.
 */
#include "translators/core/emit/opencl_math.h"

/* REAL is the type, and ROOT_LIMIT the whole number below which a square is exact. */
// clang-format off
static const char *const bodies[N_OPS] = {
    [OP_POW] =
        ("    bool is_exact = b == rint(b) && fabs(b) <= 64;\n"
         "    REAL power = 1, square = a;\n"
         "    for (int bits = is_exact ? (int)fabs(b) : 0; is_exact && bits > 0; bits /= 2) {\n"
         "        REAL by = bits % 2 ? square : 1, product = power * by, next = square * square;\n"
         "        is_exact = isnormal(product) && fma(power, by, -product) == 0 &&\n"
         "                   (bits == 1 || (isnormal(next) && fma(square, square, -next) == 0));\n"
         "        power = product;\n"
         "        square = next;\n"
         "    }\n"
         "    return b == 1 ? a : b == 2 ? a * a : is_exact ? (b < 0 ? 1 / power : power)\n"
         "         : b == 0.5f && a > 0 ? sqrt(a) : pow(a, b);\n"),
    [OP_EXP2] =
        ("    return a == rint(a) ? ldexp((REAL)1, convert_int_sat(a)) : exp2(a);\n"),
    [OP_LOG2] =
        ("    REAL rough = log2(a), whole = rint(rough);\n"
         "    return isfinite(whole) && ldexp((REAL)1, (int)whole) == a ? whole : rough;\n"),
    [OP_LOG10] =
        ("    REAL rough = log10(a), whole = rint(rough), power = 1;\n"
         "    bool is_near = fabs(rough - whole) < 1e-5f && fabs(whole) <= 22;\n"
         "    for (int i = 0; is_near && i < fabs(whole); i++) power *= 10;\n"
         "    return is_near && (whole < 0 ? 1 / power : power) == a ? whole : rough;\n"),
    [OP_CBRT] =
        ("    REAL rough = cbrt(a), whole = rint(rough);\n"
         "    return whole != 0 && fabs(whole) < ROOT_LIMIT && fma(whole * whole, whole, -a) == 0 ? whole : rough;\n"),
    [OP_HYPOT] =
        ("    REAL rough = hypot(a, b), whole = rint(rough);\n"
         "    return whole < ROOT_LIMIT && a == rint(a) && b == rint(b) && a * a + b * b == whole * whole ? whole : rough;\n"),
};
// clang-format on

char *opencl_math_name(Op op, Type type)
{
    return bodies[op] != NULL
               ? g_strconcat("be_", op_info(op)->name, type == TYPE_F32 ? "f" : "", NULL)
               : NULL;
}

void opencl_math_define(Op op, Type type, GString *program)
{
    g_autofree char *name = opencl_math_name(op, type);
    g_autoptr(GString) text = g_string_new(NULL);

    g_string_printf(text,
                    "\n#ifndef %s\n#if BE_CPU_SHAPE\n#define %s %s\n#else\n#define %s %s\nREAL "
                    "%s(REAL a%s)\n{\n%s}\n#endif\n#endif\n",
                    name, name, op_info(op)->name, name, name, name,
                    op_info(op)->arity == 2 ? ", REAL b" : "", bodies[op]);
    g_string_replace(text, "REAL", type == TYPE_F32 ? "float" : "double", 0);
    g_string_replace(text, "ROOT_LIMIT", type == TYPE_F32 ? "4096" : "67108864", 0);
    g_string_append(program, text->str);
}
