/* Reads and writes a calibration as a key file. */
#include "devices/model/calibration.h"

#include "devices/base/error.h"

#include <math.h>
#include <sched.h>

#define MAX_THREADS 4096

typedef enum { FIELD_POSITIVE, FIELD_AMOUNT, FIELD_FLAG, FIELD_KIND } FieldType;

typedef struct {
    const char *group;
    const char *key;
    FieldType type;
    size_t offset;
} Field;

// clang-format off
#define RATE(place, key, type) { #place, #key, type, offsetof(Calibration, place) + offsetof(Rates, key) }
#define RATES(place) \
    RATE(place, operations_per_ns, FIELD_POSITIVE), \
    RATE(place, slow_operations_per_ns, FIELD_POSITIVE), \
    RATE(place, bytes_per_ns, FIELD_POSITIVE), \
    RATE(place, start_ns, FIELD_AMOUNT), \
    RATE(place, width, FIELD_POSITIVE), \
    RATE(place, cache_bytes, FIELD_AMOUNT)
#define OF_DEVICE(key, type) { "device", #key, type, offsetof(Calibration, key) }
// clang-format on

static const Field fields[] = {
    RATES(one_core),
    RATES(threads),
    OF_DEVICE(kind, FIELD_KIND),
    RATES(device),
    OF_DEVICE(fp64_cost, FIELD_POSITIVE),
    OF_DEVICE(memory_bytes, FIELD_POSITIVE),
    OF_DEVICE(max_buffer_bytes, FIELD_POSITIVE),
    OF_DEVICE(transfer_bytes_per_ns, FIELD_POSITIVE),
    OF_DEVICE(transfer_start_ns, FIELD_AMOUNT),
    OF_DEVICE(setup_ns, FIELD_AMOUNT),
    OF_DEVICE(has_fp64, FIELD_FLAG),
    OF_DEVICE(has_atomics64, FIELD_FLAG),
    OF_DEVICE(shares_memory, FIELD_FLAG),
};

unsigned calibration_threads(void)
{
    const char *text = g_getenv("OMP_NUM_THREADS");
    gint64 wanted = text != NULL ? g_ascii_strtoll(text, NULL, 10) : 0;
    cpu_set_t usable;

    if (wanted > 0) {
        return (unsigned)MIN(wanted, MAX_THREADS);
    }
    return sched_getaffinity(0, sizeof usable, &usable) == 0 ? (unsigned)CPU_COUNT(&usable)
                                                             : g_get_num_processors();
}

/* The device's figures are a modest GPU's. They count only once a text has given it a kind. */
Calibration calibration_default(unsigned threads)
{
    return (Calibration){
        .one_core = { 16, 0.4, 10, 0, 1, 0 },
        .threads = { 16.0 * threads, 0.4 * threads, 10.0 * MIN(threads, 4), 2000 + 200.0 * threads,
                     threads, 0 },
        .device = { 1000, 100, 200, 10000, 1024, 0 },
        .kind = "none",
        .has_fp64 = true,
        .has_atomics64 = true,
        .fp64_cost = 1,
        .memory_bytes = 0x1p32,
        .max_buffer_bytes = 0x1p30,
        .transfer_bytes_per_ns = 10,
        .transfer_start_ns = 10000,
    };
}

char *calibration_to_text(const Calibration *calibration)
{
    g_autoptr(GKeyFile) file = g_key_file_new();

    for (const Field *field = fields; field < fields + G_N_ELEMENTS(fields); field++) {
        const void *value = (const char *)calibration + field->offset;

        if (field->type == FIELD_KIND) {
            g_key_file_set_string(file, field->group, field->key, value);
        } else if (field->type == FIELD_FLAG) {
            g_key_file_set_boolean(file, field->group, field->key, *(const bool *)value);
        } else {
            g_key_file_set_double(file, field->group, field->key, *(const double *)value);
        }
    }
    return g_key_file_to_data(file, NULL, NULL);
}

static bool read_field(GKeyFile *file, const Field *field, Calibration *calibration)
{
    static const char *const kinds[] = { "none", "cpu", "gpu", "accelerator", NULL };
    void *value = (char *)calibration + field->offset;
    g_autoptr(GError) error = NULL;

    if (field->type == FIELD_KIND) {
        g_autofree char *kind = g_key_file_get_string(file, field->group, field->key, NULL);

        g_strlcpy(value, kind != NULL ? kind : "", sizeof calibration->kind);
        return g_strv_contains(kinds, value);
    }
    if (field->type == FIELD_FLAG) {
        *(bool *)value = g_key_file_get_boolean(file, field->group, field->key, &error);
        return error == NULL;
    }
    double number = g_key_file_get_double(file, field->group, field->key, &error);

    *(double *)value = number;
    return error == NULL && isfinite(number) &&
           (field->type == FIELD_AMOUNT ? number >= 0 : number > 0);
}

bool calibration_from_text(Calibration *calibration, const char *text, bool is_whole,
                           GError **error)
{
    g_autoptr(GKeyFile) file = g_key_file_new();
    Calibration read = *calibration;

    if (!g_key_file_load_from_data(file, text, (gsize)-1, G_KEY_FILE_NONE, error)) {
        return false;
    }
    for (const Field *field = fields; field < fields + G_N_ELEMENTS(fields); field++) {
        if ((is_whole || g_key_file_has_key(file, field->group, field->key, NULL)) &&
            !read_field(file, field, &read)) {
            return device_fail(error, DEVICE_ERROR_FAILED, "'%s' in [%s] has no valid value",
                               field->key, field->group);
        }
    }
    *calibration = read;
    return true;
}
