/*
 * Instructions that the build's flags don't allow.
 *
 * Each level has an attribute for our functions and two tests for the guard: whether the processor has it, and whether
 * the bits are then those of the loops that run on other processors.
 */
#pragma once
#include "fusing.h"

/* On Windows, gcc cannot align the stack for wide vectors. */
#if defined __SSE2__ && defined __x86_64__ && (defined __ELF__ || defined __APPLE__)
#define dispatches 1
#else
#define dispatches 0
#endif

#if dispatches && !defined __AVX2__
#define avx2_is_built 0
#else
#define avx2_is_built 1
#endif
#if dispatches && !(defined __AVX512F__ && defined __AVX512BW__ && defined __AVX512DQ__ && defined __AVX512VL__)
#define avx512_is_built 0
#else
#define avx512_is_built 1
#endif

/*
 * At -O2, gcc vectorizes no loop that leaves a remainder, and the plan counts on that. Before version 12, the attribute
 * would also reset flags such as -fwrapv. A function must have only one, since a second undoes the first.
 * `peel-loops` is left out: it would let gcc fold calls of libm that the source makes.
 *
 * The attribute also forgets that `-fno-builtin` forbids to turn loops into calls of `memset`. That flag shows in a
 * missing builtin. So does a declaration, hence one that is rarely declared.
 */
#if __GNUC__ >= 12 && !defined __clang__ && defined __OPTIMIZE__ && !defined __OPTIMIZE_SIZE__
#if __has_builtin(ctanhl)
#define loop_flags "vect-cost-model=dynamic", "unswitch-loops"
#else
#define loop_flags "vect-cost-model=dynamic", "unswitch-loops", "no-tree-loop-distribute-patterns"
#endif
#define vectorizing __attribute__((__optimize__(loop_flags)))
#define unfused __attribute__((__optimize__(loop_flags, "fp-contract=off")))
#else
#define vectorizing
#define unfused __attribute__((__optimize__("fp-contract=off")))
#endif

#if defined __FMA__ || defined __FMA4__
#define rounds_products (!contracts())
#else
#define rounds_products 1
#endif

#if avx2_is_built
#define avx2 vectorizing
#define avx2_runs 1
#define avx2_is_exact 1
#else
#define avx2 __attribute__((__target__("avx2"))) vectorizing
#define avx2_runs (x86_level_v1() >= 3)
#define avx2_is_exact rounds_products
#endif

/*
 * AVX-512 brings fused multiply-adds along, and `no-fma` does not reach those. Clang takes a pragma against them, which
 * `avx512_start` holds, but ignores it under `-ffp-contract=fast`: `fuses` tries that out.
 */
#if avx512_is_built
#define avx512 vectorizing
#define avx512_start
#define avx512_is_exact(fuses) 1
#elif defined __clang__
#define avx512 __attribute__((__target__("avx512f,avx512bw,avx512dq,avx512vl")))
#define avx512_start _Pragma("clang fp contract(off)")
#define avx512_is_exact(fuses) (rounds_products && !(fuses))
#else
#define avx512 __attribute__((__target__("avx512f,avx512bw,avx512dq,avx512vl"))) unfused
#define avx512_start
#define avx512_is_exact(fuses) rounds_products
#endif
#if avx512_is_built
#define avx512_runs 1
#else
#define avx512_runs (x86_level_v1() >= 4)
#endif

/* For loops that leave a function with a target or with clones, where the original may fuse and ours don't. */
#if defined __x86_64__ && defined __clang__ && !defined __FMA__
#define rounds_alike (!contracts())
#else
#define rounds_alike 1
#endif

/* Whether a team computes as the function with a target around it does. `built` says that the flags have its vectors. */
#if !defined __clang__ || !defined _OPENMP
#define teams_keep_target(built) 1
#elif defined __FMA__ || defined __aarch64__
#define teams_keep_target(built) (built)
#else
#define teams_keep_target(built) 0
#endif

/* Whether the function that this stands in has registers so wide. gcc aligns to no more, and heeds attributes there. */
#if dispatches && !defined __clang__
#define has_registers(bytes) (__extension__ _Alignof(char __attribute__((__vector_size__(bytes)))) >= bytes)
#else
#define has_registers(bytes) 1
#endif

/*
 * Tuning for Intel's processors, clang splits 512-bit vectors unless the function asks for them: with an attribute, or
 * with such an operand of `asm`.
 */
#if defined __x86_64__ && defined __clang__
#define whole_vectors __attribute__((__min_vector_width__(512)))
#else
#define whole_vectors
#endif
#if defined __AVX512F__ && defined __clang__
#define keep_vectors_whole { double8 unused; __asm__("" : "=v"(unused)); }
#else
#define keep_vectors_whole
#endif
