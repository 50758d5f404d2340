/**
 * Lists all obstacles of a rejected nest. Modelling stops at the first, so the statement to blame is cut out, and the
 * rest is modelled again. A cut leaves variables without their values, and what then goes wrong with those is our doing.
 */
import type { Region } from "../../../ir/region.js";
import type { ReasonCode, Remark } from "../../../ir/remark.js";
import { encloses, type Span } from "../../../ir/source.js";
import type { CStatement, CSymbol } from "../syntax/ast.js";
import type { Surroundings } from "./draft.js";
import { modelRegion } from "./region.js";
import { withRemedy } from "./remedies.js";
import { usageOf } from "./usage.js";
import {
  expressionsWithin,
  isLoop,
  mapSubstatements,
  ownExpressionsOf,
  statementsWithin,
  substatementsOf,
} from "./walk.js";

const MOST_CUTS = 16;

/** No value of a variable decides these. */
const CERTAIN: readonly ReasonCode[] = [
  "call-with-effects",
  "jump",
  "volatile-access",
  "unsupported-syntax",
  "unsupported-type",
];

function isUnderPragmas(statement: CStatement): boolean {
  return statement.kind === "block" && (statement.construct !== undefined || statement.directed === true);
}

/** From the statement down to the innermost that holds the span. An inlined call and a construct count as a whole. */
function pathTo(span: Span, statement: CStatement): CStatement[] {
  const isCall = statement.kind === "block" && statement.inlines !== undefined;
  const inner = isCall ? undefined : substatementsOf(statement).find((child) => encloses(child.span, span));
  const isOwn =
    !inner ||
    (inner.kind === "pragma" && isUnderPragmas(statement)) ||
    (statement.kind === "for" && inner === statement.initial);
  return isOwn ? [statement] : [statement, ...pathTo(span, inner)];
}

export function blockOf({ span, cleanStart, cleanEnd }: CStatement, body: readonly CStatement[]): CStatement {
  return { kind: "block", span, cleanStart, cleanEnd, body };
}

/** The constructs of one team depend on each other, so they go together. */
function withoutPragmas(statement: CStatement): CStatement {
  const inner = mapSubstatements(statement, (child) => [withoutPragmas(child)]);
  return isUnderPragmas(inner)
    ? blockOf(
        inner,
        substatementsOf(inner).filter(({ kind }) => kind !== "pragma"),
      )
    : inner;
}

/** Of a loop or a branch, only the head goes. */
function cut(statement: CStatement): CStatement {
  if (isUnderPragmas(statement)) return withoutPragmas(statement);
  if (isLoop(statement)) return blockOf(statement, [statement.body]);
  return blockOf(statement, statement.kind === "if" ? substatementsOf(statement) : []);
}

function setBy(statement: CStatement): CSymbol[] {
  if (isUnderPragmas(statement)) return [];
  if (statement.kind === "declaration") return statement.declarators.map(({ symbol }) => symbol);
  return [...usageOf(statement).assigned];
}

function mentions(statement: CStatement, symbols: ReadonlySet<CSymbol>): boolean {
  const parts = statement.kind === "block" ? statementsWithin(statement) : [statement];
  const nodes = parts.flatMap(ownExpressionsOf).flatMap((root) => expressionsWithin(root));
  return nodes.some((node) => node.kind === "variable" && symbols.has(node.symbol));
}

export function withAllObstacles(given: Surroundings, nest: CStatement, region: Region): Region {
  const originals = new Map<CStatement, CStatement>();
  const originalOf = (statement: CStatement): CStatement => originals.get(statement) ?? statement;
  const around: Surroundings = {
    ...given,
    isLive: (symbol, after, byName) => given.isLive(symbol, originalOf(after), byName),
  };
  const replaced = ([top, ...rest]: readonly CStatement[]): CStatement => {
    const changed =
      rest.length > 0 ? mapSubstatements(top!, (child) => [child === rest[0] ? replaced(rest) : child]) : cut(top!);
    originals.set(changed, originalOf(top!));
    return changed;
  };
  const lost = new Set<CSymbol>();
  const found = new Map<string, Remark>();
  let [rest, remark] = [nest, region.remarks[0]];
  for (let cuts = 0; remark && cuts < MOST_CUTS; cuts++) {
    const path = pathTo(remark.span, rest);
    const blamed = path.at(-1)!;
    const isOfWhole = encloses(remark.span, nest.span) || !encloses(nest.span, remark.span);
    const isOurDoing =
      isOfWhole || blamed.kind === "continue" || (!CERTAIN.includes(remark.code) && mentions(blamed, lost));
    const key = `${remark.span.start} ${remark.message}`;
    if (cuts === 0 || !(isOurDoing || found.has(key)))
      found.set(key, withRemedy(remark, pathTo(remark.span, nest), given));
    if (isOfWhole || remark.code === "region-too-large") break;
    for (const symbol of setBy(blamed)) lost.add(symbol);
    for (const user of statementsWithin(rest).filter(({ kind }) => kind === "expression" || kind === "declaration"))
      if (mentions(user, lost)) for (const symbol of setBy(user)) lost.add(symbol);
    rest = replaced(path);
    [remark] = modelRegion(around, [rest]).remarks;
  }
  const [first, ...others] = found.values();
  return { ...region, remarks: [first!, ...others.sort((a, b) => a.span.start - b.span.start)] };
}
