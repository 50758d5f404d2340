/** The parts of the report that the options `statistics` and `trees` add. */
import { Type, type Static, type TInteger, type TNumber } from "@sinclair/typebox";
import { described } from "../validation.js";

const count = (description: string): TInteger => Type.Integer({ description });
const time = (description: string): TNumber => Type.Number({ description });

export const TreeCountsSchema = Type.Object({
  bands: count("Runs of perfectly nested loops."),
  members: count("The loops in them."),
  coincident: count("Loops that carry no dependence that is still open at their band."),
  permutable: count("Bands whose loops may be interchanged and tiled."),
  filters: count("Branches of sequences and choices, and parts of split index sets."),
  extensions: count("Added statements: the copies into packed buffers."),
});

export const CountsSchema = Type.Object({
  original: described(TreeCountsSchema, "The source's tree."),
  rescheduled: described(TreeCountsSchema, "The tree that the transformations started from."),
  final: described(TreeCountsSchema, "The tree of the output."),
  dependences: count("The convex pieces of dependences that the scheduler and the planner see."),
  affineLoops: count("Loops that are modelled exactly."),
  overApproximatedLoops: count("Loops that depend on data, and are part of one statement."),
  firstLevelTilings: count("Nests that are tiled."),
  secondLevelTilings: count("Nests whose tiles are tiled."),
  registerTilings: count("Nests in which loops are unrolled and jammed."),
  prevectorizations: count("Nests with a vector loop."),
  productKernels: count("Nests with accumulators in vector registers."),
});

export const TotalsSchema = Type.Object({
  scopsProcessed: count("Regions that were modelled."),
  scopsRescheduled: count("Regions whose output starts from the scheduler's loops."),
  scopsOptimized: count("Regions that were rewritten."),
  ...CountsSchema.properties,
  milliseconds: Type.Object(
    {
      reading: time("Preprocessing, parsing and modelling."),
      analysis: time("Temporaries, dependences and their explanation."),
      scheduling: time("The scheduler."),
      planning: time("The cost model and the transformations."),
      certificate: time("The proof of the final trees."),
      generation: time("The loops and the passes over them."),
      printing: time("The output's text."),
    },
    { description: "The time of each stage." },
  ),
});

export const TreesSchema = Type.Object({
  original: Type.String({ description: "The source's order." }),
  rescheduled: Type.String({ description: "The scheduler's order where it was taken, and the source's elsewhere." }),
  final: Type.String({ description: "After all transformations." }),
});

export type TreeCounts = Static<typeof TreeCountsSchema>;
export type Counts = Static<typeof CountsSchema>;
export type Totals = Static<typeof TotalsSchema>;
