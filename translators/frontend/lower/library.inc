# 1 "library.inc" 3
/*
 * The functions of the C library, and of the compiler's, that the IR has no operators for. The line
 * above makes this a system header, so that diagnostics name the user's call.
 */
unsigned reinterpret_f32(float);
float reinterpret_u32(unsigned);
unsigned long long reinterpret_f64(double);
double reinterpret_u64(unsigned long long);

/* N is the width; F ends a builtin's name; and a number has DIGITS bits below its exponent. */
#define REAL_FUNCTIONS(N, Real, Bits, F, DIGITS, BIAS)                                             \
    Real be_modf##N(Real x, Real *whole)                                                           \
    {                                                                                              \
        Real kept = __builtin_trunc##F(x);                                                         \
        *whole = kept;                                                                             \
        return __builtin_copysign##F(__builtin_isinf(x) ? 0 : x - kept, x);                        \
    }                                                                                              \
    void be_sincos##N(Real x, Real *sine, Real *cosine)                                            \
    {                                                                                              \
        *sine = __builtin_sin##F(x);                                                               \
        *cosine = __builtin_cos##F(x);                                                             \
    }                                                                                              \
    int be_exponent##N(Real x)                                                                     \
    {                                                                                              \
        return (int)(reinterpret_f##N(x) >> DIGITS) & (2 * BIAS + 1);                              \
    }                                                                                              \
    Real be_power##N(int exponent)                                                                 \
    {                                                                                              \
        return reinterpret_u##N((Bits)(exponent + BIAS) << DIGITS);                                \
    }                                                                                              \
    int be_fpclassify##N(int nan, int infinite, int normal, int subnormal, int zero, Real x)       \
    {                                                                                              \
        int exponent = be_exponent##N(x);                                                          \
        int is_bare = (Bits)(reinterpret_f##N(x) << (N - DIGITS)) == 0;                            \
        return exponent == 0              ? (is_bare ? zero : subnormal)                           \
               : exponent == 2 * BIAS + 1 ? (is_bare ? infinite : nan)                             \
                                          : normal;                                                \
    }                                                                                              \
    int be_isnormal##N(Real x)                                                                     \
    {                                                                                              \
        return be_fpclassify##N(0, 0, 1, 0, 0, x);                                                 \
    }                                                                                              \
    Real be_frexp##N(Real x, int *exponent)                                                        \
    {                                                                                              \
        int lift = be_exponent##N(x) == 0 ? DIGITS + 1 : 0;                                        \
        Real normal = x * be_power##N(lift);                                                       \
        Bits rest = reinterpret_f##N(normal) & ~((Bits)(2 * BIAS + 1) << DIGITS);                  \
        int is_special = x == 0 || !__builtin_isfinite(x);                                         \
        *exponent = is_special ? 0 : be_exponent##N(normal) - lift - (BIAS - 1);                   \
        return is_special ? x : reinterpret_u##N(rest | (Bits)(BIAS - 1) << DIGITS);               \
    }                                                                                              \
    /* Only the last product can round. */                                                         \
    Real be_ldexp##N(Real x, int by)                                                               \
    {                                                                                              \
        int own;                                                                                   \
        Real fraction = be_frexp##N(x, &own);                                                      \
        long long wanted = (long long)own + by;                                                    \
        int least = -BIAS - DIGITS - 4;                                                            \
        int total = wanted < least ? least : wanted > BIAS + 2 ? BIAS + 2 : (int)wanted;           \
        return fraction * be_power##N(total / 2) * be_power##N(total - total / 2);                 \
    }                                                                                              \
    Real be_scalbn##N(Real x, int by)                                                              \
    {                                                                                              \
        return be_ldexp##N(x, by);                                                                 \
    }

/* Annex G of the C standard has an infinite operand give an infinity, where the sums give NaN. */
#define COMPLEX_FUNCTIONS(N, Real, F)                                                              \
    Real be_boxed##N(Real x)                                                                       \
    {                                                                                              \
        return __builtin_copysign##F(__builtin_isinf(x) ? 1 : 0, x);                               \
    }                                                                                              \
    Real be_tamed##N(Real x, int is_boxed)                                                         \
    {                                                                                              \
        return is_boxed || __builtin_isnan(x) ? be_boxed##N(x) : x;                                \
    }                                                                                              \
    void be_multiply##N(Real a, Real b, Real c, Real d, Real *re, Real *im)                        \
    {                                                                                              \
        Real x = a * c - b * d, y = a * d + b * c;                                                 \
        if (__builtin_isnan(x) && __builtin_isnan(y)) {                                            \
            int left = __builtin_isinf(a) || __builtin_isinf(b);                                   \
            int right = __builtin_isinf(c) || __builtin_isinf(d);                                  \
            if (left || right || __builtin_isinf(a * c) || __builtin_isinf(b * d) ||               \
                __builtin_isinf(a * d) || __builtin_isinf(b * c)) {                                \
                Real p = be_tamed##N(a, left), q = be_tamed##N(b, left);                           \
                Real r = be_tamed##N(c, right), s = be_tamed##N(d, right);                         \
                x = __builtin_inf##F() * (p * r - q * s);                                          \
                y = __builtin_inf##F() * (p * s + q * r);                                          \
            }                                                                                      \
        }                                                                                          \
        *re = x;                                                                                   \
        *im = y;                                                                                   \
    }                                                                                              \
    void be_mend_quotient##N(Real a, Real b, Real c, Real d, Real *re, Real *im)                   \
    {                                                                                              \
        if (__builtin_isnan(*re) && __builtin_isnan(*im)) {                                        \
            Real far = __builtin_inf##F();                                                         \
            int has_top = __builtin_isfinite(a) && __builtin_isfinite(b);                          \
            int has_bottom = __builtin_isfinite(c) && __builtin_isfinite(d);                       \
            if (c == 0 && d == 0) {                                                                \
                *re = __builtin_copysign##F(far, c) * a;                                           \
                *im = __builtin_copysign##F(far, c) * b;                                           \
            } else if (has_bottom && (__builtin_isinf(a) || __builtin_isinf(b))) {                 \
                *re = far * (be_boxed##N(a) * c + be_boxed##N(b) * d);                             \
                *im = far * (be_boxed##N(b) * c - be_boxed##N(a) * d);                             \
            } else if (has_top && (__builtin_isinf(c) || __builtin_isinf(d))) {                    \
                *re = 0 * (a * be_boxed##N(c) + b * be_boxed##N(d));                               \
                *im = 0 * (b * be_boxed##N(c) - a * be_boxed##N(d));                               \
            }                                                                                      \
        }                                                                                          \
    }                                                                                              \
    Real _Complex be_complex##N(Real re, Real im)                                                  \
    {                                                                                              \
        Real _Complex z;                                                                           \
        __real__ z = re;                                                                           \
        __imag__ z = im;                                                                           \
        return z;                                                                                  \
    }                                                                                              \
    Real be_creal##N(Real _Complex z)                                                              \
    {                                                                                              \
        return __real__ z;                                                                         \
    }                                                                                              \
    Real be_cimag##N(Real _Complex z)                                                              \
    {                                                                                              \
        return __imag__ z;                                                                         \
    }                                                                                              \
    Real _Complex be_conj##N(Real _Complex z)                                                      \
    {                                                                                              \
        return ~z;                                                                                 \
    }                                                                                              \
    Real be_cabs##N(Real _Complex z)                                                               \
    {                                                                                              \
        return __builtin_hypot##F(__real__ z, __imag__ z);                                         \
    }                                                                                              \
    Real be_carg##N(Real _Complex z)                                                               \
    {                                                                                              \
        return __builtin_atan2##F(__imag__ z, __real__ z);                                         \
    }                                                                                              \
    Real _Complex be_clog##N(Real _Complex z)                                                      \
    {                                                                                              \
        return be_complex##N(__builtin_log##F(be_cabs##N(z)), be_carg##N(z));                      \
    }                                                                                              \
    Real _Complex be_cexp##N(Real _Complex z)                                                      \
    {                                                                                              \
        Real size = __builtin_exp##F(__real__ z), angle = __imag__ z;                              \
        if (angle == 0 || (__builtin_isinf(__real__ z) && !__builtin_isfinite(angle))) {           \
            Real im = angle == 0 || size == 0 ? __builtin_copysign##F(0, angle) : angle - angle;   \
            return be_complex##N(size, im);                                                        \
        }                                                                                          \
        return be_complex##N(size * __builtin_cos##F(angle), size * __builtin_sin##F(angle));      \
    }                                                                                              \
    Real _Complex be_csqrt##N(Real _Complex z)                                                     \
    {                                                                                              \
        Real x = __real__ z, y = __imag__ z;                                                       \
        Real large = __builtin_sqrt##F(be_cabs##N(z) / 2 + __builtin_fabs##F(x) / 2);              \
        Real small = large == 0 ? 0 : __builtin_fabs##F(y) / large / 2;                            \
        if (__builtin_isinf(y)) {                                                                  \
            return be_complex##N(__builtin_inf##F(), y);                                           \
        }                                                                                          \
        return be_complex##N(x < 0 ? small : large,                                                \
                             __builtin_copysign##F(x < 0 ? large : small, y));                     \
    }

REAL_FUNCTIONS(32, float, unsigned, f, 23, 127)
REAL_FUNCTIONS(64, double, unsigned long long, , 52, 1023)
COMPLEX_FUNCTIONS(32, float, f)
COMPLEX_FUNCTIONS(64, double, )

/* No product of floats overflows a double. */
void be_divide32(float a, float b, float c, float d, float *re, float *im)
{
    double p = a, q = b, r = c, s = d, size = r * r + s * s;

    *re = (float)((p * r + q * s) / size);
    *im = (float)((q * r - p * s) / size);
    be_mend_quotient32(a, b, c, d, re, im);
}

/* Smith's method, after an exact scaling that keeps the divisor from the ends of the range. */
void be_divide64(double a, double b, double c, double d, double *re, double *im)
{
    double larger = __builtin_fmax(__builtin_fabs(c), __builtin_fabs(d));
    double scale = larger >= 0x1p1022 ? 0.5 : larger < 0x1p-52 ? 0x1p52 : 1;
    double p = a * scale, q = b * scale, r = c * scale, s = d * scale;

    if (__builtin_fabs(r) < __builtin_fabs(s)) {
        double ratio = r / s, size = r * ratio + s;

        *re = (p * ratio + q) / size;
        *im = (q * ratio - p) / size;
    } else {
        double ratio = s / r, size = s * ratio + r;

        *re = (q * ratio + p) / size;
        *im = (q - p * ratio) / size;
    }
    be_mend_quotient64(a, b, c, d, re, im);
}

float be_from_half32(unsigned short half)
{
    unsigned size = half & 0x7fffU;
    float value = size < 0x400    ? (float)size * 0x1p-24F
                  : size < 0x7c00 ? reinterpret_u32((size << 13) + (112U << 23))
                                  : reinterpret_u32(size << 13 | 0x7f800000U);

    return reinterpret_u32(reinterpret_f32(value) | (half & 0x8000U) << 16);
}

/* The size is counted in units of the result's last place, and rounded to the nearest even count. */
#define TO_HALF(N, Real, F, BIAS)                                                                  \
    unsigned short be_to_half##N(Real x)                                                           \
    {                                                                                              \
        Real size = __builtin_fabs##F(x);                                                          \
        int own = be_exponent##N(x) - BIAS;                                                        \
        int exponent = own < -14 ? -14 : own > 15 ? 15 : own;                                      \
        unsigned bits = __builtin_isnan(x) ? 0x7e00                                                \
                        : own > 15         ? 0x7c00                                                \
                                           : (unsigned)((exponent + 14) << 10) +                   \
                                         (unsigned)__builtin_rint##F(size * be_power##N(10 - exponent)); \
        return (unsigned short)(bits | (unsigned)(reinterpret_f##N(x) >> (N - 1)) << 15);          \
    }

TO_HALF(32, float, f, 127)
TO_HALF(64, double, , 1023)
