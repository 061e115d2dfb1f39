/* breakeven devices. */
#include "devices/base/protocol.h"
#include "harness/commands/commands.h"
#include "harness/platform/machine.h"
#include "harness/platform/platform.h"
#include "results/base/columns.h"

#include <stdio.h>

static double number_at(const json_t *device, const char *key)
{
    return json_number_value(json_object_get(device, key));
}

static const char *yes_or_no(const json_t *device, const char *key)
{
    return json_is_true(json_object_get(device, key)) ? "yes" : "no";
}

static void print_device(const json_t *device, bool is_chosen)
{
    printf("%.0f: %s (%s)%s\n", number_at(device, "index"), json_text_at(device, "name"),
           json_text_at(device, "kind"), is_chosen ? ", selected" : "");
    printf("   platform  %s, driver %s\n", json_text_at(device, "platform"),
           json_text_at(device, "driver"));
    printf("   version   %s\n", json_text_at(device, "version"));
    printf("   features  fp64 %s, 64-bit atomics %s, shares host memory %s\n",
           yes_or_no(device, "fp64"), yes_or_no(device, "atomics64"),
           yes_or_no(device, "shares_memory"));
    printf("   work      %.0f compute units, groups of up to %.0f\n", number_at(device, "units"),
           number_at(device, "max_group"));
    printf("   memory    %s; %s a buffer, %s local, %s constant\n",
           quantity_bytes(number_at(device, "memory_bytes")).text,
           quantity_bytes(number_at(device, "max_buffer_bytes")).text,
           quantity_bytes(number_at(device, "local_bytes")).text,
           quantity_bytes(number_at(device, "constant_bytes")).text);
}

static void print_notes(const Platform *platform)
{
    for (guint i = 0; i < platform->faults->len; i++) {
        printf("\n%s\n", (const char *)platform->faults->pdata[i]);
    }
    if (platform->has_own_drivers) {
        g_autofree char *folder =
            g_shell_quote(g_environ_getenv(platform->environment, "OCL_ICD_VENDORS"));

        printf("\nother programs find these devices with OCL_ICD_VENDORS=%s\n", folder);
    }
    if (!platform->can_meter) {
        puts("\n" NO_METER);
    }
}

ExitStatus cmd_devices(Invocation *invocation, GError **error)
{
    g_autofree char *wanted = NULL;
    const GOptionEntry entries[] = {
        { "device", 0, 0, G_OPTION_ARG_FILENAME, (void *)&wanted,
          "Show which device this index, kind or part of a name selects", "DEVICE" },
        { NULL, 0, 0, 0, NULL, NULL, NULL },
    };

    invocation_add_flags(invocation, entries);
    if (!invocation_parse(invocation, 0, 0, error)) {
        return EXIT_USAGE;
    }
    PlatformChoice choice = { .device = wanted != NULL ? wanted : g_getenv(ENV_DEVICE),
                              .threads = machine_cores() };
    g_autoptr(Platform) platform = platform_probe(&choice, error);
    if (platform == NULL) {
        return EXIT_USAGE;
    }
    for (size_t i = 0; i < json_array_size(platform->devices); i++) {
        const json_t *device = json_array_get(platform->devices, i);

        print_device(device, device == platform->device);
    }
    if (platform->device == NULL) {
        puts(platform->problem);
    } else {
        print_notes(platform);
    }
    return EXIT_FINE;
}
