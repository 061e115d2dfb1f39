/* Turns a cell into a line of results.jsonl, and back. One table drives both directions. */
#include "results/record/record.h"

#include <math.h>

typedef enum {
    FIELD_TEXT,
    FIELD_NUMBER,
    FIELD_FLAG,
    FIELD_OBJECT,
    FIELD_LIST,
    FIELD_STATUS
} FieldType;

typedef struct {
    const char *key;
    FieldType type;
    size_t offset;
    const char *inner_key; /* within the object at `key`; "0" and "1" mean a pair's members */
} RecordField;

#define AT(member) offsetof(Result, member)

static const RecordField fields[] = {
    { "workload", FIELD_TEXT, AT(workload), NULL },
    { "variant", FIELD_TEXT, AT(variant), NULL },
    { "device", FIELD_TEXT, AT(device), NULL },
    { "device_kind", FIELD_TEXT, AT(device_kind), NULL },
    { "target", FIELD_TEXT, AT(target), NULL },
    { "memory", FIELD_TEXT, AT(memory), NULL },
    { "emulated_link", FIELD_TEXT, AT(emulated_link), NULL },
    { "threads", FIELD_NUMBER, AT(threads), NULL },
    { "size", FIELD_OBJECT, AT(size), NULL },
    { "status", FIELD_STATUS, AT(status), NULL },
    { "reason", FIELD_TEXT, AT(reason), NULL },
    { "median_ns", FIELD_NUMBER, AT(median_ns), NULL },
    { "ci_ns", FIELD_NUMBER, AT(ci_low_ns), "0" },
    { "ci_ns", FIELD_NUMBER, AT(ci_high_ns), "1" },
    { "ci_level", FIELD_NUMBER, AT(ci_level), NULL },
    { "samples_ns", FIELD_LIST, AT(samples_ns), NULL },
    { "first_ns", FIELD_NUMBER, AT(first_ns), NULL },
    { "first_samples_ns", FIELD_LIST, AT(first_samples_ns), NULL },
    { "resized_ns", FIELD_NUMBER, AT(resized_ns), NULL },
    { "resized_samples_ns", FIELD_LIST, AT(resized_samples_ns), NULL },
    { "cold", FIELD_FLAG, AT(cold), NULL },
    { "flushed", FIELD_FLAG, AT(flushed), NULL },
    { "load_ns", FIELD_NUMBER, AT(load_ns), NULL },
    { "marshal_ns", FIELD_NUMBER, AT(marshal_ns), NULL },
    { "translate_ns", FIELD_NUMBER, AT(translate_ns), NULL },
    { "phases_ns", FIELD_NUMBER, AT(phases_ns[PHASE_SETUP]), "setup" },
    { "phases_ns", FIELD_NUMBER, AT(phases_ns[PHASE_UPLOAD]), "upload" },
    { "phases_ns", FIELD_NUMBER, AT(phases_ns[PHASE_KERNEL]), "kernel" },
    { "phases_ns", FIELD_NUMBER, AT(phases_ns[PHASE_DOWNLOAD]), "download" },
    { "phases_ns", FIELD_NUMBER, AT(phases_ns[PHASE_HOST]), "host" },
    { "builds", FIELD_NUMBER, AT(counters[COUNTER_BUILDS]), NULL },
    { "launches", FIELD_NUMBER, AT(counters[COUNTER_LAUNCHES]), NULL },
    { "uploads", FIELD_NUMBER, AT(counters[COUNTER_UPLOADS]), NULL },
    { "upload_bytes", FIELD_NUMBER, AT(counters[COUNTER_UPLOAD_BYTES]), NULL },
    { "downloads", FIELD_NUMBER, AT(counters[COUNTER_DOWNLOADS]), NULL },
    { "download_bytes", FIELD_NUMBER, AT(counters[COUNTER_DOWNLOAD_BYTES]), NULL },
    { "device_bytes", FIELD_NUMBER, AT(device_bytes), NULL },
    { "resident_bytes", FIELD_NUMBER, AT(resident_bytes), NULL },
    { "cpu_ns", FIELD_NUMBER, AT(consumption.cpu_ns), NULL },
    { "energy_j", FIELD_NUMBER, AT(consumption.energy_j), NULL },
    { "gpu_energy_j", FIELD_NUMBER, AT(consumption.gpu_energy_j), NULL },
    { "shares", FIELD_LIST, AT(shares), NULL },
    { "max_error", FIELD_NUMBER, AT(max_error), NULL },
    { "compared", FIELD_NUMBER, AT(compared), NULL },
    { "excused", FIELD_FLAG, AT(excused), NULL },
    { "weak", FIELD_FLAG, AT(weak), NULL },
    { "partly_on_host", FIELD_FLAG, AT(partly_on_host), NULL },
    { "rebuilds", FIELD_FLAG, AT(rebuilds), NULL },
    { "flops", FIELD_NUMBER, AT(flops), NULL },
    { "array_bytes", FIELD_NUMBER, AT(array_bytes), NULL },
    { "code", FIELD_OBJECT, AT(code), NULL },
    { "processes", FIELD_NUMBER, AT(processes), NULL },
    { "warmup", FIELD_NUMBER, AT(warmup), NULL },
    { "rounds", FIELD_NUMBER, AT(rounds), NULL },
    { "batch", FIELD_NUMBER, AT(batch), NULL },
    { "over_budget", FIELD_FLAG, AT(over_budget), NULL },
    { "other_load", FIELD_NUMBER, AT(other_load), NULL },
    { "busy", FIELD_FLAG, AT(busy), NULL },
    { "warnings", FIELD_LIST, AT(warnings), NULL },
    { "reproduce", FIELD_TEXT, AT(reproduce), NULL },
    { "steps", FIELD_OBJECT, AT(steps), NULL },
    { "tools", FIELD_LIST, AT(tools), NULL },
    { "environment", FIELD_OBJECT, AT(environment), NULL },
};

static const char *const status_names[N_STATUSES] = {
    "ok", "wrong", "crash", "timeout", "error", "unsupported", "unavailable",
};

#define MEMBER(type, result, field) G_STRUCT_MEMBER(type, result, (field)->offset)

const char *status_name(Status status)
{
    return status_names[status];
}

const char *mode_name(Mode mode)
{
    return mode == MODE_WARM ? "warm" : "first";
}

const char *phase_name(Phase phase)
{
    static const char *const names[N_PHASES] = { "setup", "upload", "kernel", "download", "host" };

    return names[phase];
}

const char *result_status_text(const Result *result)
{
    return result->status == STATUS_OK && result->weak ? "ok (weak)" : status_name(result->status);
}

bool status_is_failure(Status status)
{
    return status != STATUS_OK && status != STATUS_UNSUPPORTED && status != STATUS_UNAVAILABLE;
}

Result *result_new(void)
{
    Result *result = g_new0(Result, 1);

    for (const RecordField *field = fields; field < fields + G_N_ELEMENTS(fields); field++) {
        if (field->type == FIELD_NUMBER) {
            MEMBER(double, result, field) = NAN;
        } else if (field->type == FIELD_OBJECT || field->type == FIELD_LIST) {
            MEMBER(json_t *, result, field) =
                field->type == FIELD_LIST ? json_array() : json_object();
        }
    }
    return result;
}

void result_free(Result *result)
{
    if (result == NULL) {
        return;
    }
    for (const RecordField *field = fields; field < fields + G_N_ELEMENTS(fields); field++) {
        if (field->type == FIELD_TEXT) {
            g_free(MEMBER(char *, result, field));
        } else if (field->type == FIELD_OBJECT || field->type == FIELD_LIST) {
            json_decref(MEMBER(json_t *, result, field));
        }
    }
    g_free(result);
}

static json_t *field_to_json(const Result *result, const RecordField *field)
{
    switch (field->type) {
    case FIELD_TEXT:
        return json_from_text(MEMBER(char *, result, field));
    case FIELD_NUMBER:
        return json_from_number(MEMBER(double, result, field));
    case FIELD_FLAG:
        return json_boolean(MEMBER(bool, result, field));
    case FIELD_STATUS:
        return json_string(status_name(result->status));
    default:
        return json_incref(MEMBER(json_t *, result, field));
    }
}

/* A pair or an object is null until one of its members is known. */
static void add_inner(json_t *line, const RecordField *field, json_t *value)
{
    json_t *outer = json_object_get(line, field->key);
    bool is_pair = g_ascii_isdigit(*field->inner_key);

    if (outer == NULL || json_is_null(outer)) {
        outer = json_is_null(value) ? json_null() : is_pair ? json_array() : json_object();
        json_object_set_new(line, field->key, outer);
    }
    if (json_is_array(outer)) {
        json_array_append_new(outer, value);
    } else if (json_is_object(outer)) {
        json_object_set_new(outer, field->inner_key, value);
    }
}

json_t *result_to_json(const Result *result)
{
    json_t *line = json_pack("{ss}", "type", "result");

    for (const RecordField *field = fields; field < fields + G_N_ELEMENTS(fields); field++) {
        if (field->inner_key != NULL) {
            add_inner(line, field, field_to_json(result, field));
        } else {
            json_object_set_new(line, field->key, field_to_json(result, field));
        }
    }
    return line;
}

static bool status_from_name(const char *name, Status *status)
{
    for (Status known = STATUS_OK; known < N_STATUSES; known++) {
        if (g_strcmp0(name, status_names[known]) == 0) {
            *status = known;
            return true;
        }
    }
    return false;
}

/* `value` is NULL where it is missing or null. Returns false if it has the wrong type. */
static bool field_from_json(Result *result, const RecordField *field, json_t *value)
{
    switch (field->type) {
    case FIELD_TEXT:
        MEMBER(char *, result, field) = g_strdup(value != NULL ? json_string_value(value) : "");
        return value == NULL || json_is_string(value);
    case FIELD_NUMBER:
        MEMBER(double, result, field) = value != NULL ? json_number_value(value) : NAN;
        return value == NULL || json_is_number(value);
    case FIELD_FLAG:
        MEMBER(bool, result, field) = json_is_true(value);
        return value == NULL || json_is_boolean(value);
    case FIELD_STATUS:
        return status_from_name(json_string_value(value), &result->status);
    default:
        if (value != NULL) {
            json_decref(MEMBER(json_t *, result, field));
            MEMBER(json_t *, result, field) = json_incref(value);
        }
        return value == NULL ||
               (field->type == FIELD_LIST ? json_is_array(value) : json_is_object(value));
    }
}

Result *result_from_json(const json_t *line, GError **error)
{
    g_autoptr(Result) result = result_new();

    for (const RecordField *field = fields; field < fields + G_N_ELEMENTS(fields); field++) {
        json_t *value = json_object_get(line, field->key);

        if (field->inner_key != NULL) {
            value = json_is_array(value) ? json_array_get(value, *field->inner_key == '1')
                                         : json_object_get(value, field->inner_key);
        }
        if (!field_from_json(result, field, json_is_null(value) ? NULL : value)) {
            results_fail(error, "the field '%s' is not valid", field->key);
            return NULL;
        }
    }
    if (*result->workload == '\0' || *result->variant == '\0') {
        results_fail(error, "a result needs a 'workload' and a 'variant'");
        return NULL;
    }
    return g_steal_pointer(&result);
}

char *result_size_text(const Result *result)
{
    return json_size_text(result->size);
}

char *json_size_text(const json_t *size)
{
    GString *text = g_string_new(NULL);
    const char *name = NULL;
    json_t *value = NULL;

    json_object_foreach ((json_t *)size, name, value) {
        char number[G_ASCII_DTOSTR_BUF_SIZE];

        g_ascii_formatd(number, sizeof number, "%.15g", json_number_value(value));
        g_string_append_printf(text, "%s%s=%s", text->len > 0 ? "," : "", name, number);
    }
    return g_string_free(text, FALSE);
}

double result_time_ns(const Result *result, Mode mode)
{
    if (result == NULL || result->status != STATUS_OK) {
        return NAN;
    }
    double time_ns = mode == MODE_WARM    ? result->median_ns
                     : mode == MODE_FIRST ? result->first_ns
                                          : result->resized_ns;
    return time_ns > 0 ? time_ns : NAN;
}

char *result_name(const Result *result)
{
    g_autofree char *size = result_size_text(result);
    GString *name = g_string_new(NULL);

    g_string_printf(name, "%s/%s%s%s", result->workload, result->variant, *size != '\0' ? "/" : "",
                    size);
    if (*result->emulated_link != '\0') {
        g_string_append_printf(name, "/emulated %s", result->emulated_link);
    }
    return g_string_free(name, FALSE);
}
