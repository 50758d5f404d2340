/*
 * Picks a device and builds a program, once for each process and source.
 *
 * All files of a process share one list, through weak symbols. Their names carry a version, which must change with the
 * layout of an entry.
 */
#pragma once
#include "cl-api.h"

extern void *cl_programs symbol("lw_cl_programs_v1");
extern int cl_process symbol("lw_cl_process_v1");
extern char cl_lock symbol("lw_cl_lock_v1");
#ifndef LOOPWRIGHT_OPENCL_V1
#define LOOPWRIGHT_OPENCL_V1
__attribute__((__weak__)) void *cl_programs;
__attribute__((__weak__)) int cl_process;
__attribute__((__weak__)) char cl_lock;
#endif

/* The first call that failed, and its error code. */
typedef struct { char call[28]; int code; } cl_fault;

static inline int cl_check(cl_fault *fault, const char *call, int code) {
  if (code && !fault->code) __builtin_strncpy(fault->call, call, sizeof fault->call - 1), fault->code = code;
  return !fault->code;
}

typedef struct { void *next, *device, *context, *handle; cl_fault fault; char source[]; } cl_program;

/* 0 for a device that would give other bits, and else 3 for a GPU, 2 for an accelerator and 1 for the rest. */
static inline int cl_rank(void *device, cl_bits floats, cl_bits doubles) {
  cl_bits type = 0, config = 0;
  unsigned available = 0, compiles = 0, little = 0;
  char profile[32] = "";
  if (clGetDeviceInfo(device, 0x1000 /* CL_DEVICE_TYPE */, sizeof type, &type, 0)
      || clGetDeviceInfo(device, 0x1026 /* CL_DEVICE_ENDIAN_LITTLE */, sizeof little, &little, 0)
      || clGetDeviceInfo(device, 0x1027 /* CL_DEVICE_AVAILABLE */, sizeof available, &available, 0)
      || clGetDeviceInfo(device, 0x1028 /* CL_DEVICE_COMPILER_AVAILABLE */, sizeof compiles, &compiles, 0)
      || clGetDeviceInfo(device, 0x102E /* CL_DEVICE_PROFILE */, sizeof profile, profile, 0)
      || !available || !compiles || !little != (__BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__)
      || __builtin_strcmp(profile, "FULL_PROFILE") != 0)
    return 0;
  if (floats && (clGetDeviceInfo(device, 0x101B /* CL_DEVICE_SINGLE_FP_CONFIG */, sizeof config, &config, 0)
      || (config & floats) != floats))
    return 0;
  if (doubles && (clGetDeviceInfo(device, 0x1032 /* CL_DEVICE_DOUBLE_FP_CONFIG */, sizeof config, &config, 0)
      || (config & doubles) != doubles))
    return 0;
  return type & 4 ? 3 : type & 8 ? 2 : 1;
}

static inline void cl_build(cl_program *program, cl_bits floats, cl_bits doubles) {
  cl_fault *const fault = &program->fault;
  const cl_program *other;
  const char *source = program->source;
  __INTPTR_TYPE__ properties[3] = {0x1084 /* CL_CONTEXT_PLATFORM */, 0, 0};
  void *platforms[16], *devices[16];
  unsigned platform_count = 0, device_count = 0, p, d;
  int best = 0, code = 0;
  if (!cl_check(fault, "clGetPlatformIDs", clGetPlatformIDs(16, platforms, &platform_count))) return;
  for (p = 0; p < platform_count && p < 16; p++) {
    if (clGetDeviceIDs(platforms[p], 0xFFFFFFFF /* CL_DEVICE_TYPE_ALL */, 16, devices, &device_count)) continue;
    for (d = 0; d < device_count && d < 16; d++) {
      const int rank = cl_rank(devices[d], floats, doubles);
      if (rank > best) best = rank, program->device = devices[d], properties[1] = (__INTPTR_TYPE__)platforms[p];
    }
  }
  if (!cl_check(fault, "finding an exact device", best ? 0 : -1 /* CL_DEVICE_NOT_FOUND */)) return;
  for (other = (cl_program *)cl_programs; other && !program->context; other = (cl_program *)other->next)
    if (other->device == program->device) program->context = other->context;
  if (!program->context) program->context = clCreateContext(properties, 1, &program->device, 0, 0, &code);
  if (!cl_check(fault, "clCreateContext", code)) return;
  program->handle = clCreateProgramWithSource(program->context, 1, &source, 0, &code);
  if (!cl_check(fault, "clCreateProgramWithSource", code)) return;
  cl_check(fault, "clBuildProgram", clBuildProgram(program->handle, 1, &program->device,
      floats & 128 ? "-w -cl-fp32-correctly-rounded-divide-sqrt" : "-w", 0, 0));
}

/* A program stays for the life of the process, and so does its failure. The child of a fork can use none. */
static inline const cl_program *cl_program_for(cl_fault *fault, const char *source, cl_bits floats, cl_bits doubles) {
  const int process = cl_getpid();
  int first = 0;
  cl_program *program;
  __atomic_compare_exchange_n(&cl_process, &first, process, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
  if (!cl_check(fault, "using a device after fork", first && first != process ? -2 : 0)) return 0;
  while (__atomic_test_and_set(&cl_lock, __ATOMIC_ACQUIRE)) cl_usleep(100);
  program = (cl_program *)cl_programs;
  while (program && __builtin_strcmp(program->source, source) != 0) program = (cl_program *)program->next;
  if (!program && (program = (cl_program *)__builtin_calloc(1, sizeof *program + __builtin_strlen(source) + 1))) {
    __builtin_memcpy(program->source, source, __builtin_strlen(source));
    cl_build(program, floats, doubles);
    program->next = cl_programs;
    cl_programs = program;
  }
  __atomic_clear(&cl_lock, __ATOMIC_RELEASE);
  if (cl_check(fault, "calloc", program ? 0 : -6 /* CL_OUT_OF_HOST_MEMORY */)) *fault = program->fault;
  return program;
}
