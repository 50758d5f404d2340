/*
 * The functions of OpenCL 1.2 and POSIX that the host code calls.
 *
 * They are declared under our own names, so the output needs no header, and clashes with none that the user includes.
 * Handles are `void *`.
 */
#pragma once
#include "symbol.h"

typedef __SIZE_TYPE__ cl_size;
typedef unsigned long long cl_bits;
int clGetPlatformIDs(unsigned, void **, unsigned *) imported("clGetPlatformIDs");
int clGetDeviceIDs(void *, cl_bits, unsigned, void **, unsigned *) imported("clGetDeviceIDs");
int clGetDeviceInfo(void *, unsigned, cl_size, void *, cl_size *) imported("clGetDeviceInfo");
void *clCreateContext(const __INTPTR_TYPE__ *, unsigned, void *const *, void (*)(void), void *, int *)
    imported("clCreateContext");
void *clCreateProgramWithSource(void *, unsigned, const char **, const cl_size *, int *)
    imported("clCreateProgramWithSource");
int clBuildProgram(void *, unsigned, void *const *, const char *, void (*)(void), void *) imported("clBuildProgram");
int clGetProgramBuildInfo(void *, void *, unsigned, cl_size, void *, cl_size *) imported("clGetProgramBuildInfo");
void *clCreateCommandQueue(void *, void *, cl_bits, int *) imported("clCreateCommandQueue");
void *clCreateBuffer(void *, cl_bits, cl_size, void *, int *) imported("clCreateBuffer");
void *clCreateKernel(void *, const char *, int *) imported("clCreateKernel");
int clSetKernelArg(void *, unsigned, cl_size, const void *) imported("clSetKernelArg");
int clEnqueueNDRangeKernel(void *, void *, unsigned, const cl_size *, const cl_size *, const cl_size *, unsigned, void *const *, void **)
    imported("clEnqueueNDRangeKernel");
int clEnqueueReadBuffer(void *, void *, unsigned, cl_size, cl_size, void *, unsigned, void *const *, void **)
    imported("clEnqueueReadBuffer");
int clWaitForEvents(unsigned, void *const *) imported("clWaitForEvents");
int clFinish(void *) imported("clFinish");
int clReleaseEvent(void *) imported("clReleaseEvent");
int clReleaseKernel(void *) imported("clReleaseKernel");
int clReleaseMemObject(void *) imported("clReleaseMemObject");
int clReleaseCommandQueue(void *) imported("clReleaseCommandQueue");
char *cl_getenv(const char *) imported("getenv");
void cl_exit(int) imported("exit");
int cl_getpid(void) imported("getpid");
int cl_usleep(unsigned) imported("usleep");
int cl_dprintf(int, const char *, ...) imported("dprintf");
