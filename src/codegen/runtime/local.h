/* The linkage of a thread runtime's functions. */
#pragma once

/* The linker keeps any one copy of a shared function, which may then serve files built for an older processor. */
#if defined __x86_64__ && defined __SSE2__
#define baseline __attribute__((__target__("arch=x86-64,no-sse3,no-popcnt,no-lzcnt,no-bmi,no-bmi2,no-movbe")))
#elif defined __aarch64__ && !defined __clang__
#define baseline __attribute__((__target__("arch=armv8-a")))
#else
#define baseline
#endif

#define local static __inline__ __attribute__((__unused__)) baseline
#define shared __attribute__((__weak__)) baseline

/* Declares a function that is null unless the program links it for its own sake. */
#ifdef __ELF__
#define optional(type, name, parameters, target) static type name parameters __attribute__((__weakref__(target), __unused__))
#else
#define optional(type, name, parameters, target) static __attribute__((__unused__)) type(*name) parameters
#endif
