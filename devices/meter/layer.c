/* The functions through which an OpenCL loader finds a layer. */
#include "devices/meter/layer.h"

#include <string.h>

const cl_icd_dispatch *next;

cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                      size_t *param_value_size_ret)
{
    const cl_layer_api_version version = CL_LAYER_API_VERSION_100;

    if (param_name != CL_LAYER_API_VERSION ||
        (param_value != NULL && param_value_size < sizeof version)) {
        return CL_INVALID_VALUE;
    }
    if (param_value != NULL) {
        memcpy(param_value, &version, sizeof version);
    }
    if (param_value_size_ret != NULL) {
        *param_value_size_ret = sizeof version;
    }
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                   cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
    static cl_icd_dispatch dispatch; /* the loader passes NULL entries through */

    /* Of the functions that are wrapped, an older loader may lack only those of OpenCL 3.0. */
    if (num_entries <= offsetof(cl_icd_dispatch, clSVMAlloc) / sizeof(void *)) {
        return CL_INVALID_VALUE;
    }
    next = target_dispatch;
    visibility_install(&dispatch);
    setup_install(&dispatch);
    commands_install(&dispatch);
    capacity_install(&dispatch);
    staging_install(&dispatch);
    *num_entries_ret = MIN(num_entries, (cl_uint)(sizeof dispatch / sizeof(void *)));
    *layer_dispatch_ret = &dispatch;
    ledger_activate();
    return CL_SUCCESS;
}

/* The Khronos loader asks for this one instead. No property is defined yet. */
cl_int clInitLayerWithProperties(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                                 cl_uint *num_entries_ret,
                                 const cl_icd_dispatch **layer_dispatch_ret,
                                 const cl_ulong *properties G_GNUC_UNUSED)
{
    return clInitLayer(num_entries, target_dispatch, num_entries_ret, layer_dispatch_ret);
}
