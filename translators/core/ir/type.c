/* The IR's scalar types. */
#include "translators/core/ir/type.h"

static const struct {
    const char *name;
    size_t size;
    bool is_signed;
} types[N_TYPES] = {
    [TYPE_VOID] = { "void", 0, false }, [TYPE_BOOL] = { "bool", 1, false },
    [TYPE_I8] = { "i8", 1, true },      [TYPE_U8] = { "u8", 1, false },
    [TYPE_I16] = { "i16", 2, true },    [TYPE_U16] = { "u16", 2, false },
    [TYPE_I32] = { "i32", 4, true },    [TYPE_U32] = { "u32", 4, false },
    [TYPE_I64] = { "i64", 8, true },    [TYPE_U64] = { "u64", 8, false },
    [TYPE_F32] = { "f32", 4, true },    [TYPE_F64] = { "f64", 8, true },
};

const char *type_name(Type type)
{
    return types[type].name;
}

size_t type_size(Type type)
{
    return types[type].size;
}

bool type_is_real(Type type)
{
    return type == TYPE_F32 || type == TYPE_F64;
}

bool type_is_integer(Type type)
{
    return type >= TYPE_I8 && type <= TYPE_U64;
}

bool type_is_signed(Type type)
{
    return types[type].is_signed;
}

/* Each unsigned type follows its signed twin. */
Type type_with_sign(Type type, bool is_signed)
{
    return type_is_signed(type) == is_signed ? type : is_signed ? type - 1 : type + 1;
}

Type type_promote(Type type)
{
    return type < TYPE_I32 ? TYPE_I32 : type;
}

/* From TYPE_I32 on, the types stand in the order of C's conversion rank. */
Type type_common(Type a, Type b)
{
    return type_promote(a > b ? a : b);
}
