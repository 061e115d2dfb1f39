/* Reads and writes JSON values as all of our lines do. */
#include "results/base/json.h"

#include <math.h>

json_t *json_from_text(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text != NULL ? text : "", -1);

    return json_string(valid);
}

json_t *json_from_number(double value)
{
    if (!isfinite(value)) {
        return json_null();
    }
    return value == floor(value) && fabs(value) < 0x1p53 ? json_integer((json_int_t)value)
                                                         : json_real(value);
}

const char *json_text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));

    return text != NULL ? text : "";
}

json_t *json_from_range(double low, double high)
{
    return isnan(low) || isnan(high)
               ? json_null()
               : json_pack("[oo]", json_from_number(low), json_from_number(high));
}

static double number_or_nan(const json_t *value)
{
    return json_is_number(value) ? json_number_value(value) : NAN;
}

double json_number_at(const json_t *object, const char *key)
{
    return number_or_nan(json_object_get(object, key));
}

double json_number_in(const json_t *object, const char *key, size_t index)
{
    return number_or_nan(json_array_get(json_object_get(object, key), index));
}

json_t *json_from_numbers(const double *values, size_t count)
{
    json_t *list = json_array();

    for (size_t i = 0; i < count; i++) {
        json_array_append_new(list, json_from_number(values[i]));
    }
    return list;
}

void json_append_text_once(json_t *list, const char *text)
{
    g_autoptr(json_t) added = json_from_text(text);

    for (size_t i = 0; i < json_array_size(list); i++) {
        if (json_equal(json_array_get(list, i), added)) {
            return;
        }
    }
    json_array_append(list, added);
}
