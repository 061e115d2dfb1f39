/* Sizes and launches kernels. */
#include "devices/offload/call.h"
#include "devices/opencl/program.h"

#define MAX_KERNEL_ARGS 128

/* Enough shares for a CPU's threads to even out unequal iterations, and few enough to be cheap. */
#define CPU_ITEMS_PER_UNIT 16
#define GPU_ITEMS_PER_UNIT 2048
#define GPU_GROUP 64
#define LARGEST_GROUP 256
#define SPREAD_SCRATCH_BYTES ((size_t)32 << 20)

BeArg be_value(const void *value, size_t size_bytes)
{
    return (BeArg){ .kind = ARG_VALUE, .data = value, .size_bytes = size_bytes };
}

int be_cpu_shape(const BeCall *call)
{
    return call->runtime == NULL || program_has_cpu_shape(call->program, call->runtime);
}

size_t be_units(const BeCall *call)
{
    return call->runtime != NULL ? call->runtime->device->units : 1;
}

static size_t round_up(size_t count, size_t multiple)
{
    return (count + multiple - 1) / multiple * multiple;
}

BeRange be_range(size_t items, size_t group)
{
    return (BeRange){ 1, { round_up(items, group), 1, 1 }, { group, 1, 1 } };
}

BeRange be_range2(size_t items_x, size_t items_y, size_t group_x, size_t group_y)
{
    return (BeRange){ 2,
                      { round_up(items_x, group_x), round_up(items_y, group_y), 1 },
                      { group_x, group_y, 1 } };
}

BeRange be_spread(const BeCall *call, size_t iterations, size_t item_bytes)
{
    if (call->runtime == NULL) {
        return be_range(0, 1);
    }
    const Device *device = call->runtime->device;
    size_t per_unit = be_cpu_shape(call) ? CPU_ITEMS_PER_UNIT : GPU_ITEMS_PER_UNIT;
    size_t affordable = MIN(SPREAD_SCRATCH_BYTES, device->memory_bytes / 16) / MAX(item_bytes, 1);
    size_t items = MIN(iterations, MAX(MIN(device->units * per_unit, affordable), 1));
    bool has_groups = !be_cpu_shape(call) && affordable >= GPU_GROUP;

    return be_group(call, has_groups ? round_up(items, GPU_GROUP) : items);
}

BeRange be_group(const BeCall *call, size_t items)
{
    size_t group = be_cpu_shape(call) ? 1 : LARGEST_GROUP >> call->group_halvings;

    /* Large groups, as long as there are enough for every unit to have some. */
    while (group > 1 && (items % group != 0 || group > call->runtime->device->max_group ||
                         (group > GPU_GROUP && items / group < 2 * be_units(call)))) {
        group /= 2;
    }
    return be_range(items, group);
}

static KernelArg kernel_arg(const BeArg *arg)
{
    const Buffer *buffer = arg->data;

    if (arg->kind == ARG_VALUE) {
        return (KernelArg){ arg->size_bytes, arg->data };
    }
    return (KernelArg){ sizeof(cl_mem), buffer != NULL ? (const void *)&buffer->memory : NULL };
}

void be_launch(BeCall *call, const char *kernel, BeRange range, size_t n_args, const BeArg *args)
{
    KEEP_ERRNO;
    KernelArg values[MAX_KERNEL_ARGS] = { 0 };

    if (call->error != NULL || range.global[0] == 0 || range.global[1] == 0) {
        return;
    }
    if (n_args > MAX_KERNEL_ARGS) {
        device_fail(&call->error, DEVICE_ERROR_FAILED, "a kernel is limited to %d arguments",
                    MAX_KERNEL_ARGS);
        return;
    }
    for (size_t i = 0; i < n_args; i++) {
        values[i] = kernel_arg(&args[i]);
    }
    if (!program_launch(call->program, call->runtime, kernel, &range, n_args, values,
                        &call->error)) {
        g_prefix_error(&call->error, "cannot launch '%s': ", kernel);
        return;
    }
    call->has_launched = call->is_busy = true;
    for (size_t i = 0; i < n_args; i++) {
        Buffer *buffer = args[i].kind != ARG_VALUE ? (Buffer *)args[i].data : NULL;

        if (buffer != NULL) {
            buffer_mark_used(buffer);
        }
        if (buffer != NULL && args[i].kind == ARG_WRITTEN) {
            buffer_mark_written(buffer, buffer->host);
        }
    }
}
