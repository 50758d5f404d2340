/**
 * The functions of OpenCL 1.2 and POSIX that the host code calls. They are declared under our own names, so the output
 * needs no header, and clashes with none that the user includes. Handles are `void *`.
 */
import { embedded } from "../c/embedded.js";
import type { Definition } from "../c/support.js";

const NOTIFY = "void (*)(void), void *";

/** `size` stands for `size_t`, and `bits` for a 64-bit field. */
const FUNCTIONS: readonly (readonly [result: string, name: string, formals: string])[] = [
  ["int ", "clGetPlatformIDs", "unsigned, void **, unsigned *"],
  ["int ", "clGetDeviceIDs", "void *, bits, unsigned, void **, unsigned *"],
  ["int ", "clGetDeviceInfo", "void *, unsigned, size, void *, size *"],
  ["void *", "clCreateContext", `const __INTPTR_TYPE__ *, unsigned, void *const *, ${NOTIFY}, int *`],
  ["void *", "clCreateProgramWithSource", "void *, unsigned, const char **, const size *, int *"],
  ["int ", "clBuildProgram", `void *, unsigned, void *const *, const char *, ${NOTIFY}`],
  ["int ", "clGetProgramBuildInfo", "void *, void *, unsigned, size, void *, size *"],
  ["void *", "clCreateCommandQueue", "void *, void *, bits, int *"],
  ["void *", "clCreateBuffer", "void *, bits, size, void *, int *"],
  ["void *", "clCreateKernel", "void *, const char *, int *"],
  ["int ", "clSetKernelArg", "void *, unsigned, size, const void *"],
  [
    "int ",
    "clEnqueueNDRangeKernel",
    "void *, void *, unsigned, const size *, const size *, const size *, unsigned, void *const *, void **",
  ],
  ["int ", "clEnqueueReadBuffer", "void *, void *, unsigned, size, size, void *, unsigned, void *const *, void **"],
  ["int ", "clWaitForEvents", "unsigned, void *const *"],
  ["int ", "clFinish", "void *"],
  ["int ", "clReleaseEvent", "void *"],
  ["int ", "clReleaseKernel", "void *"],
  ["int ", "clReleaseMemObject", "void *"],
  ["int ", "clReleaseCommandQueue", "void *"],
  ["char *", "getenv", "const char *"],
  ["void ", "exit", "int"],
  ["int ", "getpid", "void"],
  ["int ", "usleep", "unsigned"],
  ["int ", "dprintf", "int, const char *, ..."],
];

function declarationOf([result, name, formals]: (typeof FUNCTIONS)[number]): string {
  const list = formals.replaceAll("size", "$cl_size").replaceAll("bits", "$cl_bits");
  const own = name.startsWith("cl") ? name : `cl_${name}`;
  return `extern ${result}$${own}(${list}) $symbol("${name}");`;
}

export const API: Definition = {
  name: "cl_api",
  needs: [embedded("symbol.h")],
  text: `
typedef __SIZE_TYPE__ $cl_size;
typedef unsigned long long $cl_bits;
${FUNCTIONS.map(declarationOf).join("\n")}`,
};
