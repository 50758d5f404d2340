/*
 * One run of a region on a device.
 *
 * After the first failure each step does nothing, so the generated code is a plain list of steps. A job owns what its
 * steps create, and gives all of it back.
 */
#pragma once
#include "allocate.h"
#include "cl-program.h"

/* An array has memory on the device, and on the host too if it crosses. */
typedef struct { void *next, *kernel, *memory, *host; cl_size bytes; int returns; } cl_part;

typedef struct { const void *value; cl_size bytes; } cl_argument;
#define cl_pass(variable) {&variable, sizeof variable}

typedef struct {
  cl_fault fault;
  const cl_program *program;
  cl_part *parts;
  void *queue, *events[128];
  unsigned pending;
} cl_job;
static inline int cl_ok(const cl_job *job) { return !job->fault.code; }

static inline void cl_begin(cl_job *job, const char *source, cl_bits floats, cl_bits doubles) {
  int code = 0;
  __builtin_memset(job, 0, sizeof *job);
  job->program = cl_program_for(&job->fault, source, floats, doubles);
  if (cl_ok(job)) job->queue = clCreateCommandQueue(job->program->context, job->program->device, 0, &code);
  cl_check(&job->fault, "clCreateCommandQueue", code);
}

static inline cl_part *cl_new_part(cl_job *job) {
  cl_part *const part = cl_ok(job) ? (cl_part *)__builtin_calloc(1, sizeof *part) : 0;
  if (part) part->next = job->parts, job->parts = part;
  cl_check(&job->fault, "calloc", part ? 0 : -6 /* CL_OUT_OF_HOST_MEMORY */);
  return part;
}

static inline cl_part *cl_array(cl_job *job, long long cells, long long size) {
  const long long bytes = cells > 0 ? times(cells, size) : size;
  cl_part *part;
  cl_check(&job->fault, "sizing an array", bytes < 1LL << 48 && bytes < __PTRDIFF_MAX__ ? 0 : -61);
  if ((part = cl_new_part(job))) part->bytes = (cl_size)bytes;
  return part;
}

/* The array's copy on the host, all zeros. If it returns, finishing the job fills it from the device. */
static inline void *cl_host(cl_job *job, cl_part *array, int returns) {
  if (!cl_ok(job)) return 0;
  array->host = __builtin_calloc(1, array->bytes), array->returns = returns;
  cl_check(&job->fault, "calloc", array->host ? 0 : -6 /* CL_OUT_OF_HOST_MEMORY */);
  return array->host;
}

static inline void *cl_memory(cl_job *job, cl_part *array, int uploads) {
  int code = 0;
  if (!cl_ok(job)) return 0;
  array->memory = clCreateBuffer(job->program->context, 1 /* CL_MEM_READ_WRITE */
      | (uploads ? 32 /* CL_MEM_COPY_HOST_PTR */ : 0), array->bytes, uploads ? array->host : 0, &code);
  cl_check(&job->fault, "clCreateBuffer", code);
  if (!array->returns) __builtin_free(array->host), array->host = 0;
  return array->memory;
}

static inline void *cl_kernel(cl_job *job, const char *name) {
  cl_part *const part = cl_new_part(job);
  int code = 0;
  if (part) part->kernel = clCreateKernel(job->program->handle, name, &code);
  return cl_check(&job->fault, "clCreateKernel", code) ? part->kernel : 0;
}

/* A kernel that fails as it runs shows only in its event. */
static inline void cl_wait(cl_job *job) {
  if (job->pending) cl_check(&job->fault, "clWaitForEvents", clWaitForEvents(job->pending, job->events));
  while (job->pending) cl_check(&job->fault, "clReleaseEvent", clReleaseEvent(job->events[--job->pending]));
}

/* For each axis: the first and the last value of its counter, the step between groups, and the items in a group. */
static inline void cl_launch(cl_job *job, void *kernel, const long long grid[][4], unsigned axes,
    const cl_argument *arguments, unsigned count) {
  cl_size all[3], group[3];
  unsigned at;
  for (at = 0; at < axes; at++) {
    const long long *const axis = grid[at];
    const long long items = axis[1] < axis[0] ? 0 : times((axis[1] - axis[0]) / axis[2] + 1, axis[3]);
    if (!items) return;
    cl_check(&job->fault, "sizing a grid", items < 1LL << 48 && items < __PTRDIFF_MAX__ ? 0 : -63);
    all[at] = (cl_size)items, group[at] = (cl_size)axis[3];
  }
  for (at = 0; at < count && cl_ok(job); at++)
    cl_check(&job->fault, "clSetKernelArg", clSetKernelArg(kernel, at, arguments[at].bytes, arguments[at].value));
  if (cl_ok(job) && cl_check(&job->fault, "clEnqueueNDRangeKernel",
      clEnqueueNDRangeKernel(job->queue, kernel, axes, 0, all, group, 0, 0, &job->events[job->pending]))
      && ++job->pending == sizeof job->events / sizeof *job->events)
    cl_wait(job);
}

/* Fetches the results and leaves the device. It is true if every step of the job has worked. */
static inline int cl_finish(cl_job *job) {
  cl_fault *const fault = &job->fault;
  const cl_part *part;
  cl_wait(job);
  for (part = job->parts; part && cl_ok(job); part = (cl_part *)part->next)
    if (part->returns)
      cl_check(fault, "clEnqueueReadBuffer", clEnqueueReadBuffer(job->queue, part->memory, 1, 0, part->bytes, part->host, 0, 0, 0));
  if (job->queue) cl_check(fault, "clFinish", clFinish(job->queue));
  for (part = job->parts; part; part = (cl_part *)part->next) {
    if (part->kernel) cl_check(fault, "clReleaseKernel", clReleaseKernel(part->kernel));
    if (part->memory) cl_check(fault, "clReleaseMemObject", clReleaseMemObject(part->memory));
  }
  if (job->queue) cl_check(fault, "clReleaseCommandQueue", clReleaseCommandQueue(job->queue));
  return cl_ok(job);
}

/* Frees the host's copies. Under LOOPWRIGHT_OPENCL=require, a job that has failed ends the process. */
static inline int cl_end(cl_job *job, const char *function, int line) {
  const char *const mode = cl_ok(job) ? 0 : cl_getenv("LOOPWRIGHT_OPENCL");
  const cl_program *const program = job->program;
  cl_size length = 0;
  char *log;
  while (job->parts) {
    cl_part *const part = job->parts;
    job->parts = (cl_part *)part->next;
    __builtin_free(part->host), __builtin_free(part);
  }
  if (!mode || __builtin_strcmp(mode, "require") != 0) return cl_ok(job);
  cl_dprintf(2, "loopwright: LOOPWRIGHT_OPENCL=require, but the loops at line %d in %s cannot run on an OpenCL device: "
      "%s failed with error %d\n", line, function, job->fault.call, job->fault.code);
  if (program && program->fault.code && program->handle
      && !clGetProgramBuildInfo(program->handle, program->device, 0x1183 /* CL_PROGRAM_BUILD_LOG */, 0, 0, &length)
      && (log = (char *)__builtin_calloc(1, length + 1))) {
    if (!clGetProgramBuildInfo(program->handle, program->device, 0x1183, length, log, 0)) cl_dprintf(2, "%s\n", log);
    __builtin_free(log);
  }
  cl_exit(1);
  return 0;
}
