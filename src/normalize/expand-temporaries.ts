/**
 * Removes the false dependences that come from reusing a scalar or a scratch array (Feautrier, "Array expansion"; Tu
 * and Padua, "Automatic array privatization"). Each web gets an array of its own, with a leading subscript for each
 * outer loop that passes it no value. Later stages contract these arrays again, as far as the schedule allows.
 *
 *     for (i …) { t = a[i]; b[i] = t * t; }          for (i …) { t[i] = a[i]; b[i] = t[i] * t[i]; }
 *
 * Invariant: the result leaves the same values in all arrays that are live after the region.
 */
import type { Scop, ScopArray } from "../ir/scop.js";
import type { Constraint } from "../polyhedral/affine.js";
import { EMPTY, gist, isEmpty } from "../polyhedral/set.js";
import { writtenArrays } from "../analysis/dependences.js";
import { isPartOf, updateOf } from "../analysis/reductions.js";
import { factsOf, referencesTo, type Reference } from "../analysis/references.js";
import { placesOf, type Place } from "../analysis/source-order.js";
import { inflowOf, orderedPairs, type Inflow } from "../analysis/value-flow.js";
import { lastValuesOf, websOf, type Web } from "../analysis/webs.js";
import { forEachArray } from "./scop-edits.js";
import { expandWeb } from "./temporaries/expansion.js";

export function expandTemporaries(source: Scop): Scop {
  const flows = new Flows(source);
  return forEachArray(source, (scop, array) =>
    flows.written.has(array.name) ? expandArray(scop, array, flows) : scop,
  );
}

/** The flow of values in the source, computed on demand. */
class Flows {
  readonly written: ReadonlySet<string>;
  readonly facts: readonly Constraint[];
  private readonly places: readonly Place[];
  private readonly references: Map<string, Reference[]> = new Map();
  private readonly inflows: Map<Reference, Inflow> = new Map();
  private readonly serialLoops: Map<number, boolean> = new Map();

  constructor(scop: Scop) {
    this.written = writtenArrays(scop);
    this.facts = factsOf(scop);
    this.places = placesOf(scop);
  }

  referencesTo(array: string): Reference[] {
    if (!this.references.has(array)) this.references.set(array, referencesTo(array, this.places));
    return this.references.get(array)!;
  }

  inflowOf(read: Reference): Inflow {
    if (!this.inflows.has(read)) {
      const writes = this.referencesTo(read.array).filter((reference) => reference.writes);
      this.inflows.set(read, inflowOf(read, writes, this.facts));
    }
    return this.inflows.get(read)!;
  }

  /** Whether a value passes between iterations of the loop at `depth` around `place`, other than in an integer fold. */
  isSerial(place: Place, depth: number): boolean {
    const loop = place.loops[depth]!;
    const carries = (read: Reference): boolean => {
      if (!read.reads || read.place.loops[depth] !== loop) return false;
      const update = updateOf(read.place.statement, { reassociate: false });
      if (read.accesses.every((access) => isPartOf(update, access.id))) return false;
      return this.inflowOf(read).supplies.some(
        (supply) => supply.depth === depth && supply.write.place.loops[depth] === loop,
      );
    };
    if (!this.serialLoops.has(loop)) {
      this.serialLoops.set(
        loop,
        [...this.written].some((array) => this.referencesTo(array).some(carries)),
      );
    }
    return this.serialLoops.get(loop)!;
  }
}

function expandArray(scop: Scop, array: ScopArray, flows: Flows): Scop {
  const references = flows.referencesTo(array.name);
  const isScalar = array.extents.length === 0;
  const writes = references.filter((reference) => reference.writes);
  if (isScalar && writes.length === 1 && writes[0]!.place.loops.length === 0) return scop;
  if (!isScalar && scratchDepths(references, Infinity, flows).length === 0) return scop;

  const webs = websOf(references, (read) => flows.inflowOf(read));
  const isTemporary = array.layout.kind === "temporary";
  const plans = webs.map((web) =>
    web.exposed && !isTemporary ? undefined : planFor(web, isScalar, webs.length, flows),
  );
  if (plans.every((plan) => plan === undefined)) return scop;
  const lastValues = array.liveOut && !isTemporary ? lastValuesOf(webs, flows.facts) : webs.map(() => EMPTY);
  return webs.reduce((result, web, at) => {
    const [depths, last] = [plans[at], lastValues[at]];
    if (!depths || !last) return result;
    if (isEmpty(last)) return expandWeb(result, array, web, depths, EMPTY);
    return depths.length === 0 ? result : expandWeb(result, array, web, depths, gist(last, scop.context));
  }, scop);
}

/** The depths of the loops whose iterators become subscripts, or undefined where the web stays where it is. */
function planFor(web: Web, isScalar: boolean, webCount: number, flows: Flows): number[] | undefined {
  if (isScalar) {
    return web.privateDepth > 0 || webCount > 1 ? Array.from({ length: web.privateDepth }, (_, at) => at) : undefined;
  }
  const depths = scratchDepths(web.references, web.privateDepth, flows);
  return depths.length > 0 ? depths : undefined;
}

/**
 * The depths below `limit` of loops that use the cells as scratch space: their iterations overwrite each other's cells,
 * compute something else from them, and could otherwise run in parallel.
 */
function scratchDepths(references: readonly Reference[], limit: number, flows: Flows): number[] {
  const writers = new Set(references.filter((reference) => reference.writes).map((reference) => reference.place));
  const consumers = references.filter((reference) => !writers.has(reference.place));
  const depths = new Set<number>();
  for (const write of references.filter((reference) => reference.writes)) {
    write.place.loops.slice(0, limit).forEach((loop, depth) => {
      if (depths.has(depth) || !consumers.some((consumer) => consumer.place.loops[depth] === loop)) return;
      if (orderedPairs(write, write, depth).length > 0 && !flows.isSerial(write.place, depth)) depths.add(depth);
    });
  }
  return [...depths].sort((a, b) => a - b);
}
