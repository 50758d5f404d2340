/** Options on threads and on the passes over the generated loops. */
import { Type } from "@sinclair/typebox";
import { oneOf } from "../validation.js";
import { onByDefault } from "./kinds.js";

export const BACK_END_OPTIONS = {
  runtime: oneOf(["auto", "openmp", "gomp", "kmp", "thrd", "none"], {
    default: "auto",
    description:
      "How loops run on threads. auto is our own pool, or OpenMP where the file uses that; none keeps the code on one.",
  }),
  schedule: oneOf(["static", "static-chunked", "dynamic", "guided", "runtime"], {
    description: "How threads divide a loop. Without it, even loops are static and uneven ones dynamic.",
  }),
  chunkSize: Type.Integer({
    minimum: 1,
    maximum: 2 ** 30,
    description: "The iterations, or tiles, that a thread takes at a time.",
  }),
  threads: Type.Integer({
    minimum: 1,
    maximum: 1024,
    description: "The number of threads. Without it, the runtime decides when the program runs.",
  }),
  dispatch: oneOf(["auto", "none", "avx2", "avx512"], {
    default: "auto",
    description:
      "On x86-64, versions that the processor chooses between at run time: the target's, and wider ones up to avx2 or avx512. All but none give an AVX-512 target a version for AVX2 too.",
  }),
  pairing: onByDefault("Pair 16- and 8-bit products into the target's multiply-accumulate instructions."),
  hoist: onByDefault("Hoist uniform work out of loops and out of branches that are nearly always taken."),
  mergeConditions: onByDefault("Merge nested conditions."),
  slicing: oneOf(["auto", "cluster", "interleave", "none"], {
    default: "auto",
    description: "How independent multiply-add chains are ordered; auto follows the target.",
  }),
};
