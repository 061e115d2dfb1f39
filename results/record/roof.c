/* Writes and reads the line that holds a place's measured limits. */
#include "results/record/roof.h"

json_t *roof_to_json(Roof roof)
{
    return json_pack("{so so so}", "bytes_per_s", json_from_number(roof.bytes_per_s),
                     "float_flops_per_s", json_from_number(roof.float_flops_per_s),
                     "double_flops_per_s", json_from_number(roof.double_flops_per_s));
}

json_t *roof_describe(const json_t *measured, const json_t *run)
{
    static const char *const place[] = { "machine", "device", "memory", "threads" };
    json_t *line = json_pack("{ss}", "type", TYPE_ROOF);

    for (size_t i = 0; i < G_N_ELEMENTS(place); i++) {
        json_object_set(line, place[i], json_object_get(run, place[i]));
    }
    json_object_update(line, (json_t *)measured);
    return line;
}

const json_t *roof_find(const Results *results, const Origin *origin)
{
    for (guint i = results->findings->len; i-- > 0;) {
        const json_t *line = ((const Finding *)results->findings->pdata[i])->line;

        if (g_str_equal(json_text_at(line, "type"), TYPE_ROOF) &&
            origin_of(line).place == origin->place) {
            return line;
        }
    }
    return NULL;
}

Roof roof_read(const json_t *line, bool on_device)
{
    const json_t *roof = json_object_get(line, on_device ? "on_device" : "on_host");

    return (Roof){ json_number_at(roof, "bytes_per_s"), json_number_at(roof, "float_flops_per_s"),
                   json_number_at(roof, "double_flops_per_s") };
}
