/* The functions that PPCG's OpenCL host code calls. The meter shows it only the chosen device. */
#pragma once

#define CL_TARGET_OPENCL_VERSION 120

#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

static inline const char *opencl_error_string(cl_int status)
{
    static char text[sizeof "status -2147483648"];

    snprintf(text, sizeof text, "status %d", status);
    return text;
}

static inline cl_device_id opencl_create_device(int wants_gpu __attribute__((unused)))
{
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;

    if (clGetPlatformIDs(1, &platform, NULL) != CL_SUCCESS ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) != CL_SUCCESS) {
        fputs("there is no OpenCL device\n", stderr);
        exit(EXIT_FAILURE);
    }
    return device;
}

static inline cl_program opencl_build_program_from_string(cl_context context, cl_device_id device,
                                                          const char *source, size_t size_bytes,
                                                          const char *options)
{
    cl_program program = clCreateProgramWithSource(context, 1, &source, &size_bytes, NULL);

    if (clBuildProgram(program, 1, &device, options, NULL, NULL) != CL_SUCCESS) {
        size_t length = 0;

        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &length);
        char *log = calloc(length + 1, 1);

        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, length, log, NULL);
        fprintf(stderr, "PPCG's kernels do not build:\n%s\n", log);
        exit(EXIT_FAILURE);
    }
    return program;
}
