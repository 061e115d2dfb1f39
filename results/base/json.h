/* json.h: JSON values as all of our lines hold them. What is not known is NAN here, and null there.
 */
#pragma once

#include <glib.h>
#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* Returns a JSON string, with any bytes that are not UTF-8 replaced. NULL gives "". */
json_t *json_from_text(const char *text);

/* Returns null for NaN and infinity, and an integer where the value is one. */
json_t *json_from_number(double value);

/* Returns the string at `key`, or "" if there is none. */
const char *json_text_at(const json_t *object, const char *key);

/* Appends `text` to a list, unless it is there already. */
void json_append_text_once(json_t *list, const char *text);

json_t *json_from_numbers(const double *values, size_t count);

/* Returns a pair, or null if an end is NAN. */
json_t *json_from_range(double low, double high);

/* Each returns NAN if there is no number at `key`, or at `index` of the list there. */
double json_number_at(const json_t *object, const char *key);
double json_number_in(const json_t *object, const char *key, size_t index);
