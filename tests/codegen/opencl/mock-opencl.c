/*
 * An OpenCL library whose kernels compute nothing, and whose reads deliver rubbish. The call numbered FAIL fails, and
 * with FLOATS set, the device has that CL_DEVICE_SINGLE_FP_CONFIG. At exit it prints its counts on standard error.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int calls, builds, alive, handle;
static size_t uploaded, downloaded;

static int count(int *counter, int change) { return __atomic_add_fetch(counter, change, __ATOMIC_SEQ_CST); }
static int outcome(void) { return count(&calls, 1) == atoi(getenv("FAIL") ? getenv("FAIL") : "0") ? -5 : 0; }
static int release(void) { return count(&alive, -1), outcome(); }
static void *create(int *code, int is_counted) {
  if ((*code = outcome()) != 0) return NULL;
  count(&alive, is_counted);
  return &handle;
}

__attribute__((destructor)) static void report(void) {
  fprintf(stderr, "calls=%d builds=%d alive=%d uploaded=%zu downloaded=%zu\n", calls, builds, alive, uploaded, downloaded);
}

int clGetPlatformIDs(unsigned room, void **found, unsigned *number) { return *found = &handle, *number = 1, outcome(); }
int clGetDeviceIDs(void *platform, unsigned long long type, unsigned room, void **found, unsigned *number) {
  return *found = &handle, *number = 1, outcome();
}
int clGetDeviceInfo(void *device, unsigned name, size_t size, void *value, size_t *needed) {
  if (name == 0x102E) strcpy(value, "FULL_PROFILE");
  else if (size == sizeof(unsigned)) *(unsigned *)value = 1;
  else *(unsigned long long *)value = name == 0x101B && getenv("FLOATS") ? atoi(getenv("FLOATS")) : 255;
  return outcome();
}
void *clCreateContext(void *a, unsigned b, void *c, void *d, void *e, int *code) { return create(code, 0); }
void *clCreateProgramWithSource(void *a, unsigned b, void *c, void *d, int *code) { return create(code, 0); }
int clBuildProgram(void) { return count(&builds, 1), outcome(); }
int clGetProgramBuildInfo(void *program, void *device, unsigned name, size_t size, char *log, size_t *needed) {
  if (needed) *needed = sizeof "the log";
  if (log) strcpy(log, "the log");
  return 0;
}
void *clCreateCommandQueue(void *a, void *b, unsigned long long c, int *code) { return create(code, 1); }
void *clCreateKernel(void *program, const char *name, int *code) { return create(code, 1); }
void *clCreateBuffer(void *context, unsigned long long flags, size_t size, void *host, int *code) {
  __atomic_add_fetch(&uploaded, host ? size : 0, __ATOMIC_SEQ_CST);
  return create(code, 1);
}
int clSetKernelArg(void) { return outcome(); }
int clEnqueueNDRangeKernel(void *a, void *b, unsigned c, void *d, void *e, void *f, unsigned g, void *h, void **event) {
  int code;
  *event = create(&code, 1);
  return code;
}
int clEnqueueReadBuffer(void *queue, void *memory, unsigned blocks, size_t offset, size_t size, void *host) {
  memset(host, 0x55, size);
  __atomic_add_fetch(&downloaded, size, __ATOMIC_SEQ_CST);
  return outcome();
}
int clWaitForEvents(void) { return outcome(); }
int clFinish(void) { return outcome(); }
int clReleaseEvent(void) { return release(); }
int clReleaseKernel(void) { return release(); }
int clReleaseMemObject(void) { return release(); }
int clReleaseCommandQueue(void) { return release(); }
