/** Tells, for each source loop that cannot run in parallel as it stands, which two accesses are in the way. */
import { priming, type Dependence } from "../ir/dependence.js";
import type { Remark } from "../ir/remark.js";
import { iteratorNames, loopNameOf, type Iterator, type Scop, type Statement } from "../ir/scop.js";
import type { Span } from "../ir/source.js";
import { minus, substitute } from "../polyhedral/affine.js";
import { rangeOf } from "../polyhedral/convex.js";
import {
  blockerOf,
  counterValue,
  foldOf,
  illustrate,
  isCertain,
  isFold,
  isScattered,
  obscurity,
  spell,
  verbOf,
  type Blocker,
} from "./dependence-words.js";
import { histogramOn } from "./histograms.js";
import { risksInSelection } from "./order-risks.js";
import { commonDepth, placesOf } from "./source-order.js";

function loopKey({ file, start }: Span): string {
  return `${file}:${start}`;
}

/** In source order, with the dependences that each carries. Loops that one macro use expands to count as one. */
export function sourceLoops(
  scop: Scop,
  dependences: readonly Dependence[],
): { iterator: Iterator; carried: Dependence[] }[] {
  const places = new Map(placesOf(scop).map((place) => [place.statement.id, place]));
  const loops = new Map<string, { iterator: Iterator; carried: Dependence[] }>();
  for (const iterator of [...places.values()].flatMap((place) => place.statement.iterators)) {
    if (!loops.has(loopKey(iterator.span))) loops.set(loopKey(iterator.span), { iterator, carried: [] });
  }
  for (const dependence of dependences) {
    const [source, target] = [places.get(dependence.source.statement)!, places.get(dependence.target.statement)!];
    const iterator = source.statement.iterators[dependence.depth];
    if (iterator && target.statement.iterators[dependence.depth] && dependence.depth < commonDepth(source, target)) {
      loops.get(loopKey(iterator.span))!.carried.push(dependence);
    }
  }
  return [...loops.values()];
}

/** Whether the threads of the outermost loop can have copies of the array. */
function hasBins({ dependence, source }: Blocker, scop: Scop): boolean {
  const loopOf = ({ iterators: [first] }: Statement): string | undefined => first && loopKey(first.span);
  const nest = scop.statements.filter((statement) => loopOf(statement) === loopOf(source.statement));
  return histogramOn(dependence.array, nest, scop) !== undefined;
}

/** One remark for each loop that carries more than reductions. `text` is the file of `scop.span`. */
export function explainSerialLoops(scop: Scop, dependences: readonly Dependence[], text: string): Remark[] {
  return sourceLoops(scop, dependences).flatMap(({ carried }) => {
    const blockers = carried
      .map((dependence) => blockerOf(scop, dependence))
      .filter((blocker) => !blocker.dependence.reduction || (isScattered(blocker) && !hasBins(blocker, scop)));
    if (blockers.length === 0) return [];
    const hard = blockers.filter((blocker) => !isFold(blocker));
    const clearest = (hard.length > 0 ? hard : blockers).reduce((best, next) =>
      obscurity(next) < obscurity(best) ? next : best,
    );
    return [remarkOn(scop, clearest, hard.length === 0, text)];
  });
}

function riskOf({ source }: Blocker, scop: Scop): string {
  const { operator, write } = foldOf(source)!;
  if (operator !== "min" && operator !== "max") return "and another order could round differently";
  const risks = risksInSelection(source.statement, write.array, scop);
  return risks.length > 0
    ? `and another order could choose another ${risks.join(" or ")}`
    : `and though any order gives the same ${operator}imum, loopwright shares no floating-point reduction among threads unasked`;
}

function remarkOn(scop: Scop, blocker: Blocker, isOrderOnly: boolean, text: string): Remark {
  const { dependence, source, target } = blocker;
  const [before, after] = [source, target].map(({ statement }) => statement.iterators[dependence.depth]!);
  const counter = loopNameOf(after!);
  const step = minus(substitute(counterValue(after!), priming(iteratorNames(target.statement))), counterValue(before!));
  const [least, greatest] = rangeOf(dependence.constraints, step) ?? [0, 0];
  // The steps of an iterator that counts trips are not those of the source's variable.
  const earlier =
    least === greatest && after!.label === undefined
      ? `iteration ${counter} ${least > 0 ? "-" : "+"} ${Math.abs(least)}`
      : "an earlier iteration";
  const spelled = spell(target, scop, text);
  const earlierVerb = isCertain(blocker) ? `${verbOf(source)}s` : `may ${verbOf(source)}`;
  const place = { span: source.access.span, related: [target.access.span] };
  const example = illustrate(scop, blocker, text, [step]);
  if (isOrderOnly) {
    return {
      code: "floating-point-order",
      message: `not parallel: the iterations of ${counter} accumulate into ${spelled}, ${riskOf(blocker, scop)}`,
      ...place,
      ...example,
      suggestion: "allow another order with --fp reassociate",
      remedy: { options: { fp: "reassociate" } },
    };
  }
  return {
    code: "carried-dependence",
    message: `not parallel: ${after!.label === undefined ? "iteration" : "an iteration of"} ${counter} ${verbOf(target)}s ${spelled}, which ${earlier} ${earlierVerb}${dependence.kind === "output" ? " too" : ""}`,
    ...place,
    ...example,
  };
}
