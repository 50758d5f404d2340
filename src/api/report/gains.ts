/** The parts of the report on what a nest should gain, and at which sizes. */
import { Type, type Static } from "@sinclair/typebox";
import { oneOf } from "../validation.js";

export const EstimateSchema = Type.Object(
  {
    speedup: Type.Number({
      description: "The source's time divided by that of the new loops or, where it stays, of the best variant.",
    }),
    threads: Type.Integer({ description: "On how many threads." }),
    speedupOnOneThread: Type.Optional(Type.Number({ description: "For new loops with threads: the same on one." })),
    limit: Type.Optional(
      oneOf(["size", "memory", "chain", "vectors", "scalars"], {
        description:
          "What bounds the source's speed: too little work, memory, a chain of operations, the vector units that it uses already, or scalar work.",
      }),
    ),
    sizes: Type.Record(Type.String(), Type.Integer(), { description: "The sizes at which this holds." }),
    guessed: Type.Array(Type.String(), { description: "Those that neither the source, `size` nor a profile gives." }),
  },
  { description: "What the cost model expects. It is no measurement." },
);

export const SizeDemandSchema = Type.Object({
  quantity: Type.String({ description: "An expression of the sizes. Without a bound, it must be true." }),
  least: Type.Optional(Type.Number({ description: "Its lower bound." })),
  most: Type.Optional(Type.Number({ description: "Its upper bound." })),
});

export const SizeTestSchema = Type.Object({
  kind: oneOf(["runs", "runs-with-threads", "starts-threads"], {
    description:
      "What it decides: that the new loops run, that they run given several threads, or that they may start threads.",
  }),
  condition: Type.String({ description: "In C, with the source's names." }),
  cases: Type.Array(Type.Array(SizeDemandSchema), {
    description: "The same as data: it holds where all demands of one case do.",
  }),
});

export type Estimate = Static<typeof EstimateSchema>;
export type SizeDemand = Static<typeof SizeDemandSchema>;
export type SizeTest = Static<typeof SizeTestSchema>;
