layout(local_size_x = BE_GROUP_X, local_size_y = BE_GROUP_Y) in;

uvec2 be_zeros;

#if BE_IS_IEEE
#define BE_DOUBLE(digits, high, low) digits
#else
#define BE_DOUBLE(digits, high, low) packDouble2x32(uvec2(low + be_zeros.x, high))
#endif

#if BE_IS_IEEE
#define be_hide(a, zero) (a)
#else
float be_hide(float a, uint zero) { return uintBitsToFloat(floatBitsToUint(a) + zero); }
double be_hide(double a, uint zero) { return packDouble2x32(unpackDouble2x32(a) + uvec2(zero, 0)); }
bool be_hide(bool a, uint zero) { return uint(a) + zero != 0u; }
#endif

#define be_left(a) be_hide(a, be_zeros.x)

#define be_right(a) be_hide(a, be_zeros.y)

float be_exact(float a) { precise float b = a; return be_left(b); }
double be_exact(double a) { precise double b = a; return be_left(b); }
bool be_exact(bool a) { precise bool b = a; return be_left(b); }

float be_mul(float a, float b) { precise float c = be_left(a) * be_right(b); return c; }
double be_mul(double a, double b) { precise double c = be_left(a) * be_right(b); return c; }

double be_copysign(double a, double b)
{
    uvec2 bits = unpackDouble2x32(a);
    return packDouble2x32(uvec2(bits.x, bits.y & 0x7fffffffu | unpackDouble2x32(b).y & 0x80000000u));
}

double be_widen(float a)
{
    uint bits = floatBitsToUint(a) & 0x7fffffffu;
    return BE_IS_IEEE != 0 || bits >= 0x800000u ? double(a)
        : be_copysign(double(bits) * BE_DOUBLE(1.401298464324817e-45lf, 0x36a00000u, 0u), double(floatBitsToInt(a) >> 31));
}

float be_narrow(double a)
{
    if (BE_IS_IEEE != 0 || !be_exact(abs(a) < BE_DOUBLE(1.1754943508222875e-38lf, 0x38100000u, 0u))) return float(a);
    return uintBitsToFloat(uint(roundEven(abs(a) * BE_DOUBLE(7.1362384635298e44lf, 0x49400000u, 0u))) |
                           unpackDouble2x32(a).y & 0x80000000u);
}

#if BE_IS_IEEE
#define be_compared(a) (a)
#else
#define be_compared be_widen
#endif

bool be_stands(float a) { return BE_IS_IEEE != 0 || be_exact(abs(a) >= 1e-30); }

float be_mulf(float a, float b)
{
    float plain = be_mul(a, b);
    return be_stands(plain) ? plain : be_narrow(be_mul(be_widen(a), be_widen(b)));
}

layout(std140, binding = 0) uniform Values {
    ivec4 be_tile;
    int from_first;
    int to_first;
    int width2_given;
};

layout(binding = 0) uniform samplerBuffer from_;
vec4 from_load(int at) { return vec4(texelFetch(from_, from_first + at)); }

layout(binding = 0, r32f) uniform imageBuffer to_;
vec4 to_load(int at) { return vec4(imageLoad(to_, to_first + at)); }
void to_store(int at, vec4 texel) { imageStore(to_, to_first + at, texel); }

void main()
{
    ivec2 be_at = be_tile.xy + ivec2(gl_GlobalInvocationID.xy);
    if (be_at.x >= be_tile.z || be_at.y >= be_tile.w) return;
    be_zeros = uvec2(be_tile.zw >> 31);
    int y2_ = be_at.y, x2_ = be_at.x;
    int width2_ = (BE_ZEROS >> 0 & 1u) != 0u ? int(0) : width2_given;
    int at_ = x2_ + width2_ * y2_;
    float value_ = float(from_load(at_).x);
    to_store(at_, vec4(be_exact(be_exact((be_left(be_compared(value_)) < be_right(be_compared(0.5f)))) ? be_mulf(value_, 2.0f) : 1.0f)));
}
