// C's arithmetic, where GLSL's differs or promises too little. GLSL leaves `/` and `%` undefined
// below zero, and most functions for NaN and infinities. It may flush denormals, and has no
// logarithm or sine of a double.
//
// Each paragraph defines the first name in it that begins with "be_" or "BE_". A shader gets those
// that it needs, in this order. An operator's is "be_NAME" for a double and "be_NAMEf" for a float;
// without the latter, a float goes through the former, and so is rounded correctly. Series are
// written out, since a loop would count towards a driver's limit.

// Both are 0, which only the run time knows.
uvec2 be_zeros;

// NVIDIA's compiler reads a double's digits a unit off, or worse. So each long one comes with its bits.
#if BE_IS_IEEE
#define BE_DOUBLE(digits, high, low) digits
#else
#define BE_DOUBLE(digits, high, low) packDouble2x32(uvec2(low + be_zeros.x, high))
#endif

#define BE_INFINITY uintBitsToFloat(0x7f800000u)

#define BE_NAN uintBitsToFloat(0x7fc00000u)

#define BE_PI 3.141592653589793lf

// A driver may rewrite arithmetic as if nothing were rounded and nothing were NaN: NVIDIA's takes
// `b - b` for 0, and `!(a < b)` for `a >= b`. It cannot where a value has passed through an integer sum.
#if BE_IS_IEEE
#define be_hide(a, zero) (a)
#else
float be_hide(float a, uint zero) { return uintBitsToFloat(floatBitsToUint(a) + zero); }
double be_hide(double a, uint zero) { return packDouble2x32(unpackDouble2x32(a) + uvec2(zero, 0)); }
bool be_hide(bool a, uint zero) { return uint(a) + zero != 0u; }
#endif

#define be_left(a) be_hide(a, be_zeros.x)

#define be_right(a) be_hide(a, be_zeros.y)

// Mesa leaves alone all that goes into a `precise` variable, but for a branch's condition.
float be_exact(float a) { precise float b = a; return be_left(b); }
double be_exact(double a) { precise double b = a; return be_left(b); }
bool be_exact(bool a) { precise bool b = a; return be_left(b); }

float be_add(float a, float b) { precise float c = be_left(a) + be_right(b); return c; }
double be_add(double a, double b) { precise double c = be_left(a) + be_right(b); return c; }

float be_sub(float a, float b) { precise float c = be_left(a) - be_right(b); return c; }
double be_sub(double a, double b) { precise double c = be_left(a) - be_right(b); return c; }

float be_mul(float a, float b) { precise float c = be_left(a) * be_right(b); return c; }
double be_mul(double a, double b) { precise double c = be_left(a) * be_right(b); return c; }

float be_div(float a, float b) { precise float c = be_left(a) / be_right(b); return c; }
double be_div(double a, double b) { precise double c = be_left(a) / be_right(b); return c; }

// Each sign is -1 or 0. With abs() and a test, Mesa 22 loses the sign of a widened int.
int be_div32(int a, int b)
{
    int s = a >> 31, t = b >> 31;
    return (int(uint((a ^ s) - s) / uint((b ^ t) - t)) ^ s ^ t) - (s ^ t);
}

int be_rem32(int a, int b)
{
    int s = a >> 31, t = b >> 31;
    return (int(uint((a ^ s) - s) % uint((b ^ t) - t)) ^ s) - s;
}

int64_t be_div64(int64_t a, int64_t b)
{
    int64_t s = a >> 63, t = b >> 63;
    return (int64_t(uint64_t((a ^ s) - s) / uint64_t((b ^ t) - t)) ^ s ^ t) - (s ^ t);
}

int64_t be_rem64(int64_t a, int64_t b)
{
    int64_t s = a >> 63, t = b >> 63;
    return (int64_t(uint64_t((a ^ s) - s) % uint64_t((b ^ t) - t)) ^ s) - s;
}

#define be_isnanf isnan

#define be_isnan isnan

#define be_isinff isinf

#define be_isinf isinf

bool be_isfinitef(float a) { return !isnan(a) && !isinf(a); }

bool be_isfinite(double a) { return !isnan(a) && !isinf(a); }

bool be_signbitf(float a) { return floatBitsToInt(a) < 0; }

bool be_signbit(double a) { return int(unpackDouble2x32(a).y) < 0; }

float be_copysignf(float a, float b)
{
    return uintBitsToFloat(floatBitsToUint(a) & 0x7fffffffu | floatBitsToUint(b) & 0x80000000u);
}

double be_copysign(double a, double b)
{
    uvec2 bits = unpackDouble2x32(a);
    return packDouble2x32(uvec2(bits.x, bits.y & 0x7fffffffu | unpackDouble2x32(b).y & 0x80000000u));
}

#define be_fabsf(a) be_copysignf(a, 1.0)

#define be_fabs abs

#define be_negf(a) uintBitsToFloat(floatBitsToUint(a) ^ 0x80000000u)

double be_neg(double a) { return packDouble2x32(unpackDouble2x32(a) ^ uvec2(0, 0x80000000u)); }

// 2 to the power -149 is the least float. Unless BE_IS_IEEE, such floats are taken apart by hand.
double be_widen(float a)
{
    uint bits = floatBitsToUint(a) & 0x7fffffffu;
    return BE_IS_IEEE != 0 || bits >= 0x800000u ? double(a)
        : be_copysign(double(bits) * 1.401298464324817e-45lf, double(floatBitsToInt(a) >> 31));
}

float be_narrow(double a)
{
    if (BE_IS_IEEE != 0 || !be_exact(abs(a) < 1.1754943508222875e-38lf)) return float(a);
    return uintBitsToFloat(uint(roundEven(abs(a) * 7.1362384635298e44lf)) |
                           unpackDouble2x32(a).y & 0x80000000u);
}

#if BE_IS_IEEE
#define be_compared(a) (a)
#else
#define be_compared be_widen
#endif

// No denormal can have had a say in a result that is this large.
bool be_stands(float a) { return BE_IS_IEEE != 0 || be_exact(abs(a) >= 1e-30); }

float be_addf(float a, float b)
{
    float plain = be_add(a, b);
    return be_stands(plain) ? plain : be_narrow(be_add(be_widen(a), be_widen(b)));
}

float be_subf(float a, float b)
{
    float plain = be_sub(a, b);
    return be_stands(plain) ? plain : be_narrow(be_sub(be_widen(a), be_widen(b)));
}

float be_mulf(float a, float b)
{
    float plain = be_mul(a, b);
    return be_stands(plain) ? plain : be_narrow(be_mul(be_widen(a), be_widen(b)));
}

float be_divf(float a, float b)
{
    return BE_IS_IEEE != 0 ? be_div(a, b) : be_narrow(be_div(be_widen(a), be_widen(b)));
}

double be_two_to(int n) { return be_left(packDouble2x32(uvec2(0, n + 1023 << 20))); }

// A GPU's root may be a unit off. Tuckerman's test says which way, by fused products.
double be_sqrt(double a)
{
#if BE_IS_GPU
    if (be_exact(a > 0.0lf) && !isinf(a)) {
        bool is_tiny = be_exact(a < 1e-200lf);
        precise double x = is_tiny ? be_mul(a, be_two_to(400)) : a, rough = be_left(sqrt(x));
        precise double root = be_left(fma(fma(-rough, rough, x), 0.5lf / rough, rough));
        uvec2 bits = unpackDouble2x32(root);
        double above = packDouble2x32(uvec2(bits.x + 1u, bits.y + uint(bits.x == 0xffffffffu)));
        double below = packDouble2x32(uvec2(bits.x - 1u, bits.y - uint(bits.x == 0u)));
        precise double over = fma(root, above, -x), under = fma(root, below, -x);
        root = be_exact(over < 0.0lf) ? above : be_exact(under >= 0.0lf) ? below : root;
        return is_tiny ? be_mul(root, be_two_to(-200)) : root;
    }
#endif
    return be_exact(a < 0.0lf) ? double(BE_NAN) : sqrt(a);
}

float be_sqrtf(float a) { return BE_IS_IEEE != 0 ? sqrt(a) : be_narrow(be_sqrt(be_widen(a))); }

double be_trunc(double a) { return be_copysign(trunc(a), a); }

double be_floor(double a) { return be_copysign(floor(a), a); }

double be_ceil(double a) { return be_copysign(ceil(a), a); }

// Mesa's may change a number that has no fraction left.
double be_rint(double a) { return be_exact(abs(a) < 4503599627370496.0lf) ? be_copysign(roundEven(a), a) : a; }

double be_round(double a)
{
    double whole = trunc(abs(a));
    return be_copysign(be_exact(abs(a) - whole >= 0.5lf) ? whole + 1.0lf : whole, a);
}

float be_truncf(float a) { return be_copysignf(trunc(a), a); }

float be_floorf(float a)
{
    return BE_IS_IEEE != 0 ? be_copysignf(floor(a), a) : be_narrow(be_floor(be_widen(a)));
}

float be_ceilf(float a) { return be_negf(be_floorf(be_negf(a))); }

float be_rintf(float a) { return be_copysignf(roundEven(a), a); }

float be_roundf(float a)
{
    float whole = trunc(abs(a));
    return be_copysignf(be_exact(abs(a) - whole >= 0.5) ? whole + 1.0 : whole, a);
}

double be_fmin(double a, double b) { return isnan(a) || be_exact(b < a) ? b : a; }

double be_fmax(double a, double b) { return isnan(a) || be_exact(b > a) ? b : a; }

float be_fminf(float a, float b)
{
    return isnan(a) || be_exact(be_compared(b) < be_compared(a)) ? b : a;
}

float be_fmaxf(float a, float b)
{
    return isnan(a) || be_exact(be_compared(b) > be_compared(a)) ? b : a;
}

double be_fdim(double a, double b) { return be_exact(a <= b) ? 0.0lf : be_sub(a, b); }

// Each step takes off 28 bits of the quotient, and is exact.
float be_fmodf(float a, float b)
{
    precise double rest = abs(be_widen(a)), unit = abs(be_widen(b)) * 7.237005577332262e75lf;
#define STEP rest -= trunc(rest / unit) * unit; unit *= 3.725290298461914e-9lf;
    STEP STEP STEP STEP STEP STEP STEP STEP STEP STEP
#undef STEP
    return isinf(b) && !isinf(a) ? a : be_copysignf(be_narrow(rest), a);
}

// The next two give the rounded result, and what rounding has taken from it.
dvec2 be_sum(double a, double b)
{
    precise double sum = a + b, part = sum - a, rest = (a - (sum - part)) + (b - part);
    return dvec2(sum, rest);
}

dvec2 be_product(double a, double b)
{
    const uvec2 upper = uvec2(0xf8000000u, 0xffffffffu);
    precise double a1 = packDouble2x32(unpackDouble2x32(a) & upper), a2 = a - a1;
    precise double b1 = packDouble2x32(unpackDouble2x32(b) & upper), b2 = b - b1;
    precise double product = a * b, rest = a1 * b1 - product + a1 * b2 + a2 * b1 + a2 * b2;
    return dvec2(product, rest);
}

float be_fmaf(float a, float b, float c)
{
    return be_narrow(be_widen(a) * be_widen(b) + be_widen(c));
}

double be_hypot(double a, double b)
{
    double large = max(abs(a), abs(b));
    double scale = be_exact(large > 1e100lf) ? be_two_to(-600)
                 : be_exact(large < 1e-100lf) ? be_two_to(600) : 1.0lf;
    double x = be_exact(a * scale), y = be_exact(b * scale);
    return isinf(a) || isinf(b) ? double(BE_INFINITY) : be_div(be_sqrt(x * x + y * y), scale);
}

// The logarithm of 2. Any small multiple of its first part is exact.
#define BE_LN2 dvec2(6.93147180369123816490e-1lf, 1.90821492927058770002e-10lf)

// Returns exp(r) - 1 - r, for an r within half of that.
double be_exp_rest(double r)
{
    double sum = 1.0lf;
#define TERM(k) sum = 1.0lf + sum * r * (1.0lf / k);
    TERM(14) TERM(13) TERM(12) TERM(11) TERM(10) TERM(9) TERM(8) TERM(7) TERM(6) TERM(5) TERM(4) TERM(3)
#undef TERM
    return 0.5lf * r * r * sum;
}

// Returns exp(a.x + a.y), times 2 to the power `shift`.
double be_exp_of_sum(dvec2 a, int shift)
{
    bool is_far = be_exact(abs(a.x) > 800.0lf);
    double x = is_far ? be_copysign(800.0lf, a.x) : a.x, n = roundEven(x * 1.4426950408889634lf);
    dvec2 r = be_sum(x - n * BE_LN2.x, (is_far ? 0.0lf : a.y) - n * BE_LN2.y);
    dvec2 start = be_sum(1.0lf, r.x);
    double near_1 = start.x + (start.y + (be_exp_rest(r.x) + r.y * start.x));
    int power = int(n) + shift;
    return isnan(a.x) ? a.x : be_exact(near_1 * be_two_to(power >> 1)) * be_two_to(power - (power >> 1));
}

double be_exp(double a) { return be_exp_of_sum(dvec2(a, 0.0lf), 0); }

double be_expm1(double a)
{
    return be_exact(abs(a) < 0.34lf) ? be_copysign(a + be_exp_rest(a), a) : be_exp(a) - 1.0lf;
}

double be_exp2(double a)
{
    dvec2 x = be_product(a, BE_LN2.x);
    return be_exp_of_sum(dvec2(x.x, x.y + a * BE_LN2.y), 0);
}

double be_sinh(double a)
{
    double more = be_expm1(abs(a));
    return be_copysign(be_exact(abs(a) > 20.0lf) ? be_exp_of_sum(dvec2(abs(a), 0.0lf), -1)
                                                 : 0.5lf * (more + more / (more + 1.0lf)), a);
}

double be_cosh(double a)
{
    double half_way = be_exp_of_sum(dvec2(abs(a), 0.0lf), -1);
    return half_way + 0.25lf / half_way;
}

double be_tanh(double a)
{
    double less = be_expm1(-2.0lf * abs(a));
    return be_copysign(less / (less + 2.0lf), a);
}

// Returns the logarithm as a sum, which is good for some bits more than a double has.
dvec2 be_log_as_sum(double a)
{
    bool is_tiny = be_exact(a < 1e-300lf);
    uvec2 bits = unpackDouble2x32(is_tiny ? a * be_two_to(100) : a);
    int power = int(bits.y + 0x95f62u >> 20) - 1023;
    double m = packDouble2x32(uvec2(bits.x, bits.y - uint(power << 20)));
    double n = double(is_tiny ? power - 100 : power);
    dvec2 below = be_sum(m, 1.0lf);
    double inverse = 1.0lf / below.x, s = (m - 1.0lf) * inverse, square = s * s, sum = 0.0lf;
    dvec2 back = be_product(s, below.x);
    double s_rest = (m - 1.0lf - back.x - back.y - s * below.y) * inverse;
#define TERM(k) sum = (sum + 2.0lf / k) * square;
    TERM(23) TERM(21) TERM(19) TERM(17) TERM(15) TERM(13) TERM(11) TERM(9) TERM(7) TERM(5) TERM(3)
#undef TERM
    dvec2 start = be_sum(n * BE_LN2.x, 2.0lf * s);
    dvec2 all = be_sum(start.x, start.y + (s * sum + 2.0lf * s_rest * (1.0lf + square) + n * BE_LN2.y));
    return be_exact(a > 0.0lf) && !isinf(a) ? all
        : dvec2(be_exact(a == 0.0lf) ? double(-BE_INFINITY) : be_exact(a > 0.0lf) ? a : double(BE_NAN), 0.0lf);
}

double be_log(double a) { return be_log_as_sum(a).x; }

// `factor` is a sum too, so that the logarithm of a power of the base is whole.
double be_log_times(double a, dvec2 factor)
{
    dvec2 natural = be_log_as_sum(a), start = be_product(natural.x, factor.x);
    return isinf(natural.x) ? natural.x
        : start.x + (start.y + natural.x * factor.y + natural.y * factor.x);
}

double be_log2(double a) { return be_log_times(a, dvec2(1.4426950408889634lf, 2.0355273740931033e-17lf)); }

double be_log10(double a) { return be_log_times(a, dvec2(0.4342944819032518lf, 1.098319650216765e-17lf)); }

double be_log1p(double a)
{
    dvec2 sum = be_sum(1.0lf, a);
    return be_exact(sum.x == 1.0lf) ? a
        : be_log(sum.x) + (isinf(a) || be_exact(sum.x == 0.0lf) ? 0.0lf : sum.y / sum.x);
}

double be_pow(double a, double b)
{
    dvec2 natural = be_log_as_sum(abs(a)), start = be_product(natural.x, b);
    double size = be_exact(abs(a) == 1.0lf) && !isnan(b) ? 1.0lf
        : be_exp_of_sum(dvec2(start.x, start.y + natural.y * b), 0);
    bool is_whole = be_exact(b == trunc(b)), is_odd = is_whole && be_exact(0.5lf * b != trunc(0.5lf * b));
    return be_exact(b == 0.0lf) || be_exact(a == 1.0lf) ? 1.0lf
        : be_exact(a < 0.0lf) && !isinf(a) && !is_whole ? double(BE_NAN)
        : is_odd ? be_copysign(size, a) : size;
}

double be_cbrt(double a)
{
    dvec2 natural = be_log_as_sum(abs(a));
    double third = natural.x / 3.0lf;
    dvec2 back = be_product(third, 3.0lf);
    return be_copysign(be_exp_of_sum(dvec2(third, (natural.x - back.x - back.y + natural.y) / 3.0lf), 0), a);
}

// Returns the low half of a * b + c + carry, and leaves the high half in `carry`.
uint be_multiply_add(uint a, uint b, uint c, inout uint carry)
{
    uint high, low, first, second;
    umulExtended(a, b, high, low);
    low = uaddCarry(uaddCarry(low, c, first), carry, second);
    carry = high + first + second;
    return low;
}

// Returns what is left of a large `a` after whole quarter turns, and their number. It multiplies by just
// those bits of 2 / pi that have a say in that, as Payne and Hanek do.
dvec2 be_reduce_far(double a)
{
    const uint bits[] = uint[](
        0x00000000u, 0x00000000u, 0xa2f9836eu, 0x4e441529u, 0xfc2757d1u, 0xf534ddc0u, 0xdb629599u,
        0x3c439041u, 0xfe5163abu, 0xdebbc561u, 0xb7246e3au, 0x424dd2e0u, 0x06492eeau, 0x09d1921cu,
        0xfe1deb1cu, 0xb129a73eu, 0xe88235f5u, 0x2ebb4484u, 0xe99c7026u, 0xb45f7e41u, 0x3991d639u,
        0x835339f4u, 0x9c845f8bu, 0xbdf9283bu, 0x1ff897ffu, 0xde05980fu, 0xef2f118bu, 0x5a0a6d1fu,
        0x6d367ecfu, 0x27cb09b7u, 0x4f463f66u, 0x9e5fea2du, 0x7527bac7u, 0xebe5f17bu, 0x3d0739f7u,
        0x8a5292eau, 0x6bfb5fb1u, 0x1f8d5d08u, 0x56033046u);
    uvec2 digits = unpackDouble2x32(a);
    int start = clamp(int(digits.y >> 20) - 1013, 0, 1033), word = start >> 5, shift = start & 31;
    uint upper = digits.y & 0xfffffu | 0x100000u, limbs[5], window, earlier = 0u;
    uvec2 carries = uvec2(0);
#define LIMB(k) window = bits[word + 4 - k] << shift | bits[word + 5 - k] >> 1 >> 31 - shift; \
    limbs[k] = be_multiply_add(upper, earlier, be_multiply_add(digits.x, window, 0u, carries.x), carries.y); \
    earlier = window;
    LIMB(0) LIMB(1) LIMB(2) LIMB(3) LIMB(4)
#undef LIMB
    uint quarters = limbs[4] + 0x20000000u >> 30;
    double rest = double(int(limbs[4] - (quarters << 30))) + double(limbs[3]) * be_two_to(-32) +
                  double(limbs[2]) * be_two_to(-64) + double(limbs[1]) * be_two_to(-96);
    return dvec2(rest * be_two_to(-31) * BE_PI, double(quarters));
}

// Returns the sine and the cosine of the size of `a`.
dvec2 be_sine_and_cosine(double a)
{
    double size = abs(a), n = roundEven(size * 0.6366197723675814lf);
    double rest = be_exact(be_exact(size - n * 1.5707963267341256lf) - n * 6.077100506303966e-11lf);
    dvec2 reduced = dvec2(be_exact(rest - n * 2.0222662487111665e-21lf) - n * 8.4784276603689e-32lf, n);
    if (be_exact(size > 1e6lf)) reduced = be_reduce_far(size);
    double square = reduced.x * reduced.x, odd = 1.0lf, even = 1.0lf;
#define TERM(k) odd = 1.0lf - odd * square * (1.0lf / (k * (k + 1))); even = 1.0lf - even * square * (1.0lf / (k * (k - 1)));
    TERM(18) TERM(16) TERM(14) TERM(12) TERM(10) TERM(8) TERM(6) TERM(4) TERM(2)
#undef TERM
    int quarters = int(reduced.y);
    dvec2 both = (quarters & 1) != 0 ? dvec2(even, -odd * reduced.x) : dvec2(odd * reduced.x, even);
    return !be_isfinite(a) ? dvec2(BE_NAN) : (quarters & 2) != 0 ? -both : both;
}

double be_sin(double a) { return be_sine_and_cosine(a).x * be_copysign(1.0lf, a); }

double be_cos(double a) { return be_sine_and_cosine(a).y; }

double be_tan(double a)
{
    dvec2 both = be_sine_and_cosine(a);
    return both.x / both.y * be_copysign(1.0lf, a);
}

double be_atan2(double a, double b)
{
    bool is_steep = be_exact(abs(a) > abs(b));
    double small = is_steep ? abs(b) : abs(a), large = is_steep ? abs(a) : abs(b);
    double slope = isinf(small) ? 1.0lf : be_exact(large == 0.0lf) ? 0.0lf : small / large;
    bool is_far = be_exact(slope > 0.41421356lf);
    double t = is_far ? (slope - 1.0lf) / (slope + 1.0lf) : slope, square = t * t, sum = 0.0lf;
#define TERM(k) sum = (1.0lf / k - sum) * square;
    TERM(41) TERM(39) TERM(37) TERM(35) TERM(33) TERM(31) TERM(29) TERM(27) TERM(25) TERM(23)
    TERM(21) TERM(19) TERM(17) TERM(15) TERM(13) TERM(11) TERM(9) TERM(7) TERM(5) TERM(3)
#undef TERM
    double angle = (is_far ? 0.25lf * BE_PI : 0.0lf) + (t - t * sum);
    angle = is_steep ? 0.5lf * BE_PI - angle : angle;
    return isnan(a) || isnan(b) ? a + b : be_copysign(be_signbit(b) ? BE_PI - angle : angle, a);
}

double be_atan(double a) { return be_atan2(a, 1.0lf); }

double be_asin(double a) { return be_atan2(a, be_sqrt((1.0lf - a) * (1.0lf + a))); }

double be_acos(double a) { return be_atan2(be_sqrt((1.0lf - a) * (1.0lf + a)), a); }
