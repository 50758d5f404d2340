/** Definitions that the two OpenMP libraries share. Both are asked for numbers of trips, never for a counter's values. */
import { embedded } from "./embedded.js";
import type { Definition } from "./support.js";

export const OMP_QUERIES: Definition = {
  name: "omp_queries",
  repeatable: true,
  text: "int omp_get_max_threads(void);\nint omp_get_thread_num(void);",
};

export const TRIPS: Definition = embedded("trips.h");
