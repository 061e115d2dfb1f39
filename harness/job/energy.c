/* Reads RAPL's counters through sysfs, and NVIDIA's through NVML. */
#include "harness/job/energy.h"

#include <dlfcn.h>
#include <glib.h>
#include <math.h>
#include <stdbool.h>

struct EnergySource {
    int count;
    int (*read_card_mj)(void *card, unsigned long long *energy_mj); /* NULL for RAPL */
    struct {
        void *card;
        const char *zone;
        uint64_t range_uj; /* at which it starts again from 0 */
    } counters[MAX_ENERGY_COUNTERS];
};

static char *read_attribute(const char *zone, const char *name)
{
    g_autofree char *path = g_build_filename(zone, name, NULL);
    char *text = NULL;

    g_file_get_contents(path, &text, NULL, NULL);
    return text;
}

static bool read_number(const char *zone, const char *name, uint64_t *value)
{
    g_autofree char *text = read_attribute(zone, name);

    return text != NULL &&
           g_ascii_string_to_unsigned(g_strchomp(text), 10, 0, G_MAXUINT64, value, NULL);
}

/* The other zones are parts of a package, or hold the packages; and intel-rapl-mmio repeats one. */
EnergySource *energy_open_rapl(const char *folder)
{
    g_autoptr(GDir) zones = g_dir_open(folder, 0, NULL);
    EnergySource *source = g_new0(EnergySource, 1);

    for (const char *entry = NULL; zones != NULL && source->count < MAX_ENERGY_COUNTERS &&
                                   (entry = g_dir_read_name(zones)) != NULL;) {
        g_autofree char *zone = g_build_filename(folder, entry, NULL);
        g_autofree char *name = read_attribute(zone, "name");

        if (g_str_has_prefix(entry, "intel-rapl:") && name != NULL &&
            (g_str_has_prefix(name, "package") || g_str_has_prefix(name, "dram"))) {
            read_number(zone, "max_energy_range_uj", &source->counters[source->count].range_uj);
            source->counters[source->count++].zone = g_intern_string(zone);
        }
    }
    return source;
}

/* Each of its functions returns 0 for success. */
EnergySource *energy_open_nvml(void)
{
    void *nvml = dlopen("libnvidia-ml.so.1", RTLD_NOW);
    EnergySource *source = g_new0(EnergySource, 1);

    if (nvml == NULL) {
        return source;
    }
    int (*start)(void) = (int (*)(void))dlsym(nvml, "nvmlInit_v2");
    int (*find)(unsigned, void **) =
        (int (*)(unsigned, void **))dlsym(nvml, "nvmlDeviceGetHandleByIndex_v2");

    source->read_card_mj =
        (int (*)(void *, unsigned long long *))dlsym(nvml, "nvmlDeviceGetTotalEnergyConsumption");
    bool ok = start != NULL && find != NULL && source->read_card_mj != NULL && start() == 0;

    /* A card that belongs to another job is refused, and so is an index past the last. */
    for (unsigned index = 0; ok && index < MAX_ENERGY_COUNTERS; index++) {
        source->count += find(index, &source->counters[source->count].card) == 0;
    }
    return source;
}

EnergyReading energy_read(const EnergySource *source)
{
    EnergyReading reading = { .count = source->count };

    for (int i = 0; i < reading.count; i++) {
        unsigned long long energy_mj = 0;
        bool ok = source->read_card_mj != NULL
                      ? source->read_card_mj(source->counters[i].card, &energy_mj) == 0
                      : read_number(source->counters[i].zone, "energy_uj", &reading.values_uj[i]);

        reading.values_uj[i] += 1000 * energy_mj;
        reading.count = ok ? reading.count : 0;
    }
    return reading;
}

double energy_since_j(const EnergySource *source, const EnergyReading *before)
{
    EnergyReading now = before->count > 0 ? energy_read(source) : *before;
    uint64_t total_uj = 0;

    for (int i = 0; i < now.count; i++) {
        total_uj += now.values_uj[i] - before->values_uj[i] +
                    (now.values_uj[i] < before->values_uj[i] ? source->counters[i].range_uj : 0);
    }
    return now.count > 0 ? 1e-6 * (double)total_uj : NAN;
}
