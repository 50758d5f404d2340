/**
 * Unrolling: a loop over strips, and inside it a short loop that is written out. Jamming moves that one innermost.
 *
 *     for i, j  S(i, j)     →     for i by 2, j  { S(i, j); S(i + 1, j) }
 */
import { LARGEST_COUNT } from "../../ir/directive.js";
import { isConstant, minus, modulo, ZERO, type Affine } from "../../polyhedral/affine.js";
import { mapSchedule } from "../members.js";
import { Misfit, type Item, type Loop } from "./loop-tree.js";
import { stripMined, type Rewrite } from "./nests.js";

/** A pragma without a count writes out a loop of up to so many iterations, and else so many of its iterations. */
const SHORT_LOOP = 16;
const DEFAULT_COUNT = 4;

function tripsOf({ first, last }: Loop): number | undefined {
  const span = first && last && minus(last, first);
  return span && isConstant(span) ? span.constant + 1 : undefined;
}

function copiesOf(loop: Loop, count: number, copyOf: (value: Affine) => Affine, body: readonly Item[]): Loop {
  const { schedule } = mapSchedule(loop, copyOf);
  return { kind: "loop", name: loop.name, counter: `${loop.counter}_copy`, schedule, copies: count, body };
}

function inStrips(loop: Loop, count: number, place: (around: (body: readonly Item[]) => Loop) => Item[]): Loop {
  const copyOf = (value: Affine): Affine => modulo(minus(value, loop.first ?? ZERO), count);
  const body = place((items) => copiesOf(loop, count, copyOf, items));
  return { ...stripMined(loop, count, "strip"), name: loop.name, mark: loop.mark, body };
}

function unrollFully(loop: Loop): Rewrite {
  const trips = tripsOf(loop);
  const suggestion = "unroll it by a count";
  if (trips === undefined) throw new Misfit(`loop ${loop.name} has no constant number of iterations`, suggestion);
  if (trips > LARGEST_COUNT)
    throw new Misfit(`loop ${loop.name} has more than ${LARGEST_COUNT} iterations`, suggestion);
  if (loop.mark) throw new Misfit(`loop ${loop.name} is to be a ${loop.mark === "simd" ? "vector" : loop.mark} loop`);
  const copies = copiesOf(loop, trips, (value) => minus(value, loop.first!), loop.body);
  return { items: [copies], note: `loop ${loop.name} is written out` };
}

export function unroll(loop: Loop, given: number | "full" | undefined): Rewrite {
  const isShort = !loop.mark && (tripsOf(loop) ?? Infinity) <= SHORT_LOOP;
  const count = given ?? (isShort ? "full" : DEFAULT_COUNT);
  if (count === "full") return unrollFully(loop);
  const note = `loop ${loop.name} is unrolled by ${count}`;
  return { items: [count === 1 ? loop : inStrips(loop, count, (around) => [around(loop.body)])], note };
}

/** Puts each run of statements into a loop of its own. */
function jammed(items: readonly Item[], around: (body: readonly Item[]) => Loop): Item[] {
  const result: Item[] = [];
  let run: Item[] = [];
  for (const item of [...items, undefined]) {
    if (item?.kind === "leaf") {
      run.push(item);
      continue;
    }
    if (run.length > 0) result.push(around(run));
    run = [];
    if (item) result.push({ ...item, body: jammed(item.body, around) });
  }
  return result;
}

export function unrollAndJam(loop: Loop, count: number): Rewrite {
  const note = `loop ${loop.name} is unrolled by ${count} and jammed`;
  return { items: [count === 1 ? loop : inStrips(loop, count, (around) => jammed(loop.body, around))], note };
}
