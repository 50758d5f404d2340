/* Forced into a program of the suite, so that the `kernel` of kernels.c takes the place of its own. */
#pragma weak kernel
