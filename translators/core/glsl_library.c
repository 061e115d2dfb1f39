/*
 * The functions that make up for where GLSL differs from C: it leaves `/` and `%` undefined below
 * zero, `min` for NaN and `pow` for a negative base, and has no logarithm or sine of a double.
 */
#include "translators/core/shader.h"

/* Each is -1 or 0, at either width. With abs() and a test, Mesa 22 loses the sign of a widened int.
 */
#define SIGNS "T s = a >> 31 >> 31 >> 1;\nT t = b >> 31 >> 31 >> 1;\n"

typedef enum { FOR_INTEGERS = 1, FOR_FLOAT = 2, FOR_DOUBLE = 4, FOR_REALS = 6 } Types;

/* In a body, T is the type. Where there is none, GLSL's function of that name is C's. */
typedef struct {
    Op op;
    Types types;
    const char *name;
    const char *body;
    Op needs[2];
} Entry;

// clang-format off
static const Entry entries[] = {
    { OP_DIV, FOR_INTEGERS, "be_div", SIGNS "return (T(U((a ^ s) - s) / U((b ^ t) - t)) ^ s ^ t) - (s ^ t);", { 0 } },
    { OP_REM, FOR_INTEGERS, "be_rem", SIGNS "return (T(U((a ^ s) - s) % U((b ^ t) - t)) ^ s) - s;", { 0 } },
    { OP_MIN, FOR_INTEGERS, "min", NULL, { 0 } },
    { OP_MAX, FOR_INTEGERS, "max", NULL, { 0 } },
    { OP_ISNAN, FOR_REALS, "isnan", NULL, { 0 } },
    { OP_ISINF, FOR_REALS, "isinf", NULL, { 0 } },
    { OP_ISFINITE, FOR_REALS, "be_isfinite", "return !isnan(a) && !isinf(a);", { 0 } },
    { OP_SIGNBIT, FOR_FLOAT, "be_signbit", "return floatBitsToInt(a) < 0;", { 0 } },
    { OP_SIGNBIT, FOR_DOUBLE, "be_signbit", "return int(unpackDouble2x32(a).y) < 0;", { 0 } },
    { OP_CEIL, FOR_REALS, "ceil", NULL, { 0 } },
    { OP_FLOOR, FOR_REALS, "floor", NULL, { 0 } },
    { OP_TRUNC, FOR_REALS, "trunc", NULL, { 0 } },
    { OP_RINT, FOR_REALS, "roundEven", NULL, { 0 } },
    { OP_FABS, FOR_REALS, "abs", NULL, { 0 } },
    { OP_FMA, FOR_REALS, "fma", NULL, { 0 } },
    { OP_SQRT, FOR_REALS, "sqrt", NULL, { 0 } },
    { OP_ROUND, FOR_REALS, "be_round", "T whole = trunc(a);\nreturn abs(a - whole) >= T(0.5) ? whole + sign(a) : whole;", { 0 } },
    { OP_FMIN, FOR_REALS, "be_fmin", "return isnan(a) || b < a ? b : a;", { 0 } },
    { OP_FMAX, FOR_REALS, "be_fmax", "return isnan(a) || b > a ? b : a;", { 0 } },
    { OP_FDIM, FOR_REALS, "be_fdim", "return a <= b ? T(0) : a - b;", { 0 } },
    { OP_COPYSIGN, FOR_REALS, "be_copysign", "return be_signbit(b) ? -abs(a) : abs(a);", { OP_SIGNBIT } },
    { OP_FMOD, FOR_FLOAT, "be_fmod", "return isinf(b) ? a : T(double(a) - double(b) * trunc(double(a) / double(b)));", { 0 } },
    { OP_HYPOT, FOR_REALS, "be_hypot", "T large = max(abs(a), abs(b)), ratio = min(abs(a), abs(b)) / large;\n"
                                       "return large == T(0) || isinf(large) ? large : large * sqrt(T(1) + ratio * ratio);", { 0 } },
    { OP_EXP, FOR_FLOAT, "exp", NULL, { 0 } },
    { OP_EXP2, FOR_FLOAT, "exp2", NULL, { 0 } },
    { OP_LOG, FOR_FLOAT, "log", NULL, { 0 } },
    { OP_LOG2, FOR_FLOAT, "log2", NULL, { 0 } },
    { OP_SIN, FOR_FLOAT, "sin", NULL, { 0 } },
    { OP_COS, FOR_FLOAT, "cos", NULL, { 0 } },
    { OP_TAN, FOR_FLOAT, "tan", NULL, { 0 } },
    { OP_SINH, FOR_FLOAT, "sinh", NULL, { 0 } },
    { OP_COSH, FOR_FLOAT, "cosh", NULL, { 0 } },
    { OP_TANH, FOR_FLOAT, "tanh", NULL, { 0 } },
    { OP_ATAN, FOR_FLOAT, "atan", NULL, { 0 } },
    { OP_ATAN2, FOR_FLOAT, "be_atan2", "return a != 0.0 ? atan(a, b) : be_copysign(be_signbit(b) ? 3.14159265 : 0.0, a);", { OP_COPYSIGN } },
    { OP_ASIN, FOR_FLOAT, "be_asin", "return be_atan2(a, sqrt((1.0 - a) * (1.0 + a)));", { OP_ATAN2 } },
    { OP_ACOS, FOR_FLOAT, "be_acos", "return be_atan2(sqrt((1.0 - a) * (1.0 + a)), a);", { OP_ATAN2 } },
    { OP_LOG10, FOR_FLOAT, "be_log10", "return log(a) * 0.434294482;", { 0 } },
    { OP_CBRT, FOR_FLOAT, "be_cbrt", "return a == 0.0 ? a : sign(a) * pow(abs(a), 1.0 / 3.0);", { 0 } },
    { OP_POW, FOR_FLOAT, "be_pow", "if (b == 0.0 || a == 1.0) return 1.0;\n"
                                   "T size = a != 0.0 ? pow(abs(a), b) : b > 0.0 ? 0.0 : BE_INFINITY;\n"
                                   "return a >= 0.0 ? size : b != trunc(b) ? BE_NAN : mod(b, 2.0) != 0.0 ? -size : size;", { 0 } },
    { OP_EXP, FOR_DOUBLE, "be_exp", "T x = clamp(a, -800.0lf, 800.0lf), n = roundEven(x * 1.4426950408889634lf);\n"
                                    "T r = x - n * 0.693145751953125lf - n * 1.4286068203094173e-6lf, sum = 1.0lf;\n"
                                    "BE_REPEAT(14, sum = 1.0lf + sum * r / T(k));\n"
                                    "T half_way = trunc(n / 2.0lf);\n"
                                    "return isnan(a) ? a : sum * packDouble2x32(uvec2(0, int(half_way) + 1023 << 20)) *\n"
                                    "    packDouble2x32(uvec2(0, int(n - half_way) + 1023 << 20));", { 0 } },
    { OP_LOG, FOR_DOUBLE, "be_log", "uvec2 bits = unpackDouble2x32(a);\n"
                                    "int n = int(bits.y + 0x95f62u >> 20) - 1023;\n"
                                    "T m = packDouble2x32(uvec2(bits.x, bits.y - uint(n << 20)));\n"
                                    "T s = (m - 1.0lf) / (m + 1.0lf), sum = 0.0lf;\n"
                                    "BE_REPEAT(14, sum = sum * s * s + 2.0lf / T(2 * k - 1));\n"
                                    "return a == 0.0lf ? T(-BE_INFINITY) : !(a > 0.0lf) ? T(BE_NAN) : isinf(a) ? a\n"
                                    "    : T(n) * 0.6931471805599453lf + s * sum;", { 0 } },
    { OP_POW, FOR_DOUBLE, "be_pow", "if (b == 0.0lf || a == 1.0lf) return 1.0lf;\n"
                                    "T size = b == 2.0lf ? a * a : be_exp(b * be_log(abs(a)));\n"
                                    "return a >= 0.0lf ? size : b != trunc(b) ? T(BE_NAN) : mod(b, 2.0lf) != 0.0lf ? -size : size;", { OP_EXP, OP_LOG } },
    { OP_SIN, FOR_DOUBLE, "be_sin", "T n = roundEven(a * 0.3183098861837907lf), sum = 1.0lf;\n"
                                    "T r = a - n * 3.1415926218032837lf - n * 3.178650954705639e-8lf;\n"
                                    "BE_REPEAT(14, sum = 1.0lf - sum * r * r / T(2 * k * (2 * k + 1)));\n"
                                    "return (mod(n, 2.0lf) != 0.0lf ? -r : r) * sum;", { 0 } },
    { OP_COS, FOR_DOUBLE, "be_cos", "T half_sine = be_sin(a / 2.0lf);\nreturn 1.0lf - 2.0lf * half_sine * half_sine;", { OP_SIN } },
};
// clang-format on

/* A series is written out, since a loop would count towards the driver's limit. */
static void append_body(GString *out, const char *body)
{
    g_autoptr(GRegex) repeat = g_regex_new("BE_REPEAT\\((\\d+), (.*)\\);", 0, 0, NULL);
    g_auto(GStrv) lines = g_strsplit(body, "\n", -1);

    for (char **line = lines; *line != NULL; line++) {
        g_autoptr(GMatchInfo) match = NULL;
        bool repeats = g_regex_match(repeat, *line, 0, &match);
        g_autofree char *count = repeats ? g_match_info_fetch(match, 1) : NULL;
        g_autofree char *step = repeats ? g_match_info_fetch(match, 2) : NULL;

        for (gint64 k = repeats ? g_ascii_strtoll(count, NULL, 10) : 0; k > 0; k--) {
            g_string_append_printf(out, "    { const int k = %d; %s; }\n", (int)k, step);
        }
        if (!repeats) {
            g_string_append_printf(out, "    %s\n", *line);
        }
    }
}

static void define(const Entry *entry, Type type, GString *out, GHashTable *defined)
{
    static const char *const names[N_TYPES][2] = { [TYPE_I32] = { "int", "uint" },
                                                   [TYPE_I64] = { "int64_t", "uint64_t" },
                                                   [TYPE_F32] = { "float", "uint" },
                                                   [TYPE_F64] = { "double", "uint" } };
    const OpInfo *info = op_info(entry->op);

    for (size_t i = 0; i < G_N_ELEMENTS(entry->needs) && entry->needs[i] != 0; i++) {
        glsl_function(entry->needs[i], type, out, defined);
    }
    g_string_append_printf(out, "\n#define T %s\n#define U %s\n%s %s(T a%s)\n{\n", names[type][0],
                           names[type][1], info->sort == SORT_CLASS ? "bool" : "T", entry->name,
                           info->arity > 1 ? ", T b" : "");
    append_body(out, entry->body);
    g_string_append(out, "}\n#undef T\n#undef U\n");
}

const char *glsl_function(Op op, Type type, GString *out, GHashTable *defined)
{
    Types types = type == TYPE_F32 ? FOR_FLOAT : type == TYPE_F64 ? FOR_DOUBLE : FOR_INTEGERS;

    for (size_t i = 0; i < G_N_ELEMENTS(entries); i++) {
        if (entries[i].op == op && (entries[i].types & types)) {
            if (entries[i].body != NULL &&
                g_hash_table_add(defined, GUINT_TO_POINTER(op * N_TYPES + type))) {
                define(&entries[i], type, out, defined);
            }
            return entries[i].name;
        }
    }
    return NULL;
}
