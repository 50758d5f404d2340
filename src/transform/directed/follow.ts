/** Applies a region's pragmas one by one, and checks each step against the dependences. */
import { findViolation, type Violation } from "../../analysis/violation.js";
import type { Directions, Directive, Transformation } from "../../ir/directive.js";
import type { Remark } from "../../ir/remark.js";
import type { ScheduleTree } from "../../ir/schedule-tree.js";
import type { Scop } from "../../ir/scop.js";
import { times } from "../../polyhedral/affine.js";
import { reversed } from "../members.js";
import type { Site } from "../site.js";
import { isDirectable, loopTreeOf, Misfit, statementsIn, type Item, type Loop } from "./loop-tree.js";
import { lower, withFullStrips, withoutIdleMarks, withReductions, type Obstacles } from "./lower.js";
import { depthOf, interchange, skew, tile, type Rewrite } from "./nests.js";
import { distribute, fuse } from "./sequences.js";
import { unroll, unrollAndJam } from "./unroll.js";

export interface Followed {
  readonly kind: "followed";
  /** Its temporaries have no buffers yet. */
  readonly tree: ScheduleTree;
  readonly notes: readonly string[];
  /** On the pragmas that had no effect. */
  readonly remarks: readonly Remark[];
}

export type Verdict =
  | Followed
  | { readonly kind: "illegal"; readonly directive: Directive; readonly violation: Violation }
  | { readonly kind: "misfit"; readonly directive: Directive; readonly misfit: Misfit };

function reverse(loop: Loop): Rewrite {
  const [first, last] = [loop.last, loop.first].map((bound) => bound && times(bound, -1));
  return {
    items: [{ ...loop, schedule: reversed(loop).schedule, first, last }],
    note: `loop ${loop.name} is reversed`,
  };
}

function marked(loop: Loop, mark: "parallel" | "simd"): Rewrite {
  if (loop.mark && loop.mark !== mark) {
    throw new Misfit(
      `loop ${loop.name} cannot be both a parallel and a vector loop`,
      "tile the vector loop, and run its tiles in parallel",
    );
  }
  return { items: [{ ...loop, mark }] };
}

function rewriteLoop(loop: Loop, step: Exclude<Transformation, { kind: "fuse" }>, depth: number, root: Site): Rewrite {
  switch (step.kind) {
    case "tile":
      return tile(loop, step.sizes);
    case "interchange":
      return interchange(loop, step.order);
    case "skew":
      return skew(loop, step.factors);
    case "reverse":
      return reverse(loop);
    case "unroll":
      return unroll(loop, step.count);
    case "unroll-and-jam":
      return unrollAndJam(loop, step.count);
    case "distribute": {
      const { dependences, scop } = root.setting;
      const open = dependences.filter((dependence) => dependence.depth >= depth);
      return distribute(loop, open, scop);
    }
    case "parallel":
      return marked(loop, "parallel");
    case "vectorize":
      return marked(loop, "simd");
  }
}

/** Where there are several loops at the level that is meant, the step applies to each. */
function rewrite(items: readonly Item[], { transformation, depth }: Directive, root: Site, notes: string[]): Item[] {
  const noted = (result: Rewrite): Item[] => {
    if (result.note !== undefined) notes.push(result.note);
    return [...result.items];
  };
  if (transformation.kind === "fuse") return noted(fuse(items, transformation.range));
  const { inside = 0 } = transformation;
  const deepest = Math.max(0, ...items.filter(isDirectable).map(depthOf));
  if (deepest === 0) throw new Misfit("the pragma below it leaves no loop");
  if (deepest <= inside) throw new Misfit(`there is no loop at depth ${inside + 1}`);
  const visit = (list: readonly Item[], level: number): Item[] =>
    list.flatMap((item) => {
      if (!isDirectable(item)) return [item];
      if (level < inside) return [{ ...item, body: visit(item.body, level + 1) }];
      return noted(rewriteLoop(item, transformation, depth, root));
    });
  return visit(items, 0);
}

/** Inner pragmas come first, so the loops around a pragma are still those of the source. */
function applied(items: readonly Item[], directive: Directive, root: Site, notes: string[], depth: number = 0): Item[] {
  const isConcerned = (item: Item): boolean => statementsIn(item).some((id) => directive.statements.includes(id));
  if (depth < directive.depth) {
    return items.map((item) =>
      item.kind === "loop" && isConcerned(item)
        ? { ...item, body: applied(item.body, directive, root, notes, depth + 1) }
        : item,
    );
  }
  const [start, end] = [items.findIndex(isConcerned), items.findLastIndex(isConcerned) + 1];
  return [...items.slice(0, start), ...rewrite(items.slice(start, end), directive, root, notes), ...items.slice(end)];
}

function withoutEffect({ text, span }: Directive, cause: string): Remark {
  return { code: "directive-not-applied", message: `#pragma ${text} has no effect: ${cause}`, span };
}

function loopsIn(items: readonly Item[]): Loop[] {
  return items.flatMap((item) => (item.kind === "loop" ? [item, ...loopsIn(item.body)] : []));
}

/** `root` is the site of `source` with its temporaries expanded. */
export function followDirections(
  source: Scop,
  { directives, loops }: Directions,
  root: Site,
  obstacles: Obstacles,
): Verdict {
  const { scop, dependences } = root.setting;
  let items = loopTreeOf(scop, source, loops);
  let tree = scop.schedule;
  const notes: string[] = [];
  const remarks = new Map<Directive, Remark>();
  for (const directive of directives) {
    const { kind } = directive.transformation;
    const count = notes.length;
    try {
      items = applied(items, directive, root, notes);
      tree = withReductions(lower(items), root);
    } catch (error) {
      if (error instanceof Misfit) return { kind: "misfit", directive, misfit: error };
      throw error;
    }
    if (notes.length === count && (kind === "fuse" || kind === "distribute")) {
      const cause = kind === "fuse" ? "there is only one loop" : "the loop holds only one statement or loop";
      remarks.set(directive, withoutEffect(directive, cause));
    }
    const violation = findViolation(scop, dependences, tree);
    if (violation) return { kind: "illegal", directive, violation };
  }

  const idle = new Set<string>();
  tree = withoutIdleMarks(tree, root, obstacles, (mark, statements, cause) => {
    const wanted = mark === "simd" ? "vectorize" : mark;
    const directive = directives.find(
      (each) => each.transformation.kind === wanted && each.statements.some((id) => statements.includes(id)),
    );
    if (directive) remarks.set(directive, withoutEffect(directive, cause));
    idle.add(`${mark} ${statements.join()}`);
  });
  // What becomes of a vector loop shows only in the final code.
  const marks = loopsIn(items)
    .filter((loop) => loop.mark === "parallel" && !idle.has(`${loop.mark} ${statementsIn(loop).join()}`))
    .map(({ name }) => `loop ${name} runs on threads`);
  return {
    kind: "followed",
    tree: withFullStrips(tree, root),
    notes: [...new Set([...notes, ...marks])],
    remarks: [...remarks.values()],
  };
}
