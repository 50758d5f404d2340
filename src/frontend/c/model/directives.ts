/** The pragmas that direct a region's loops: which statements each applies to, and why one cannot apply. */
import type { Directions, Extent, WrittenLoop } from "../../../ir/directive.js";
import type { Remark } from "../../../ir/remark.js";
import type { Parameter, Statement } from "../../../ir/scop.js";
import {
  addScaled,
  affine,
  coefficientOf,
  floorDiv,
  mentions,
  minus,
  times,
  variablesOf,
  type Affine,
} from "../../../polyhedral/affine.js";
import { piecesOf } from "../../../polyhedral/set.js";
import type { CPragma, CStatement } from "../syntax/ast.js";
import type { Draft } from "./draft.js";
import type { Frame } from "./frame.js";
import type { Course } from "./last-values.js";
import { pinIfConstant } from "./parameters.js";
import { polynomial } from "./polynomial.js";
import { reject, Rejection } from "./rejection.js";
import { isLoop } from "./walk.js";

const MOST_ON_ONE_LOOP = 16;

/** A block of pragmas that direct loops, and the loop or block that they stand before. */
export type DirectedBlock = Extract<CStatement, { kind: "block" }> & { readonly directed: true };

export function isDirected(statement: CStatement): statement is DirectedBlock {
  return statement.kind === "block" && statement.directed === true;
}

export function pragmasOf({ body }: DirectedBlock): CPragma[] {
  return body.filter((inner) => inner.kind === "pragma");
}

/** For a pragma that stands before no loop, or that we don't follow. `relation` is how the loops stand to it. */
export function remarkOnPragma({ text, span, directive, skipped }: CPragma, relation: string): Remark {
  const name = `#pragma ${text}`;
  if (directive?.kind === "malformed")
    return { code: "malformed-directive", message: `${name} is malformed: ${directive.message}`, span };
  if (directive?.kind === "steps") {
    const needed = directive.steps[0]!.kind === "fuse" ? "a block of loops" : "a loop";
    return { code: "misplaced-directive", message: `${name} does not stand directly before ${needed}`, span };
  }
  const notes = skipped && ["the pragma is in a branch that these flags skip, and is left to the compiler"];
  return { code: "user-directive", message: `${relation} ${name}`, span, ...(notes && { notes }) };
}

function extentSince(draft: Draft, frame: Frame, count: number): Extent {
  return { depth: frame.iterators.length, statements: [...draft.statements.keys()].slice(count) };
}

/** The greatest value of `direction * iterator`, where one constraint sets it. */
function lastOf({ iterator, direction, trips }: Course): Affine | undefined {
  const [piece = [], other] = piecesOf(trips);
  const [bound, second] = piece.filter(
    ({ kind, expression }) => coefficientOf(expression, iterator) * direction < 0 || kind === "zero",
  );
  if (other || second || bound?.kind !== "nonnegative") return undefined;
  const coefficient = coefficientOf(bound.expression, iterator);
  const rest = addScaled(bound.expression, affine(iterator), -coefficient);
  return mentions(rest, iterator) ? undefined : floorDiv(rest, Math.abs(coefficient));
}

/** `count` is the number of statements that the draft had before the loop. */
export function noteLoop(draft: Draft, frame: Frame, course: Course, count: number): void {
  const first = course.first && times(course.first, course.direction);
  const loop = { ...extentSince(draft, frame, count), first, last: lastOf(course) };
  draft.record(draft.loops, String(draft.loops.size), loop);
}

function checkTarget(pragmas: readonly CPragma[], target: CStatement): void {
  const isFusion = ({ directive }: CPragma): boolean =>
    directive?.kind === "steps" && directive.steps[0]!.kind === "fuse";
  const misfit =
    pragmas.find(({ directive }) => directive?.kind !== "steps") ??
    pragmas.find((pragma) => isFusion(pragma) !== (pragma === pragmas.at(-1) && !isLoop(target)));
  if (misfit) throw new Rejection(remarkOnPragma(misfit, "the nest holds"));
}

/** Runs the statement under the pragmas, by `runTarget`, and records what they ask. */
export function runDirected(draft: Draft, frame: Frame, block: DirectedBlock, runTarget: () => void): void {
  const pragmas = pragmasOf(block);
  const target = block.body.at(-1)!;
  if (pragmas.every(({ directive }) => directive?.kind === "ignored")) return runTarget();
  checkTarget(pragmas, target);
  const { text, span } = pragmas.at(-1)!;
  if (pragmas.length > MOST_ON_ONE_LOOP)
    reject("region-too-large", `more than ${MOST_ON_ONE_LOOP} pragmas direct one loop`, pragmas[0]!.span);
  if (frame.actions || draft.decisions.dataLoops.has(target)) {
    const cause = draft.decisions.dataLoops.get(target)?.message ?? "the loop is inside one that depends on data";
    reject("directive-not-applied", `#pragma ${text} is not applied: ${cause}`, span);
  }
  const count = draft.statements.size;
  runTarget();
  const extent = extentSince(draft, frame, count);
  if (extent.statements.length === 0) return;
  for (const { directive, text, span } of pragmas.toReversed()) {
    for (const transformation of directive?.kind === "steps" ? directive.steps : []) {
      const { first, last } = [...draft.loops.values()].at(-1) ?? {};
      if (transformation.kind === "unroll" && transformation.count === "full" && first && last)
        pinIfConstant(draft, polynomial(minus(last, first)));
      draft.record(draft.directives, String(draft.directives.size), { ...extent, transformation, text, span });
    }
  }
}

/** Undefined where the region has no pragmas. A bound that names a parameter which the Scop has dropped is left out. */
export function directionsOf(
  draft: Draft,
  statements: readonly Statement[],
  parameters: readonly Parameter[],
): Directions | undefined {
  if (draft.directives.size === 0) return undefined;
  const loops = [...draft.loops.values()].flatMap((loop): WrittenLoop[] => {
    const inner = statements.find(({ id }) => id === loop.statements[0]);
    if (!inner) return [];
    const names = new Set([...parameters, ...inner.iterators.slice(0, loop.depth)].map(({ name }) => name));
    const known = (bound: Affine | undefined): Affine | undefined =>
      bound && [...variablesOf(bound)].every((name) => names.has(name)) ? bound : undefined;
    return [{ ...loop, first: known(loop.first), last: known(loop.last) }];
  });
  return { directives: [...draft.directives.values()], loops };
}
