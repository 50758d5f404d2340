/**
 * The guard's tests of the sizes, for the report: in disjunctive normal form, without what another part implies.
 *
 *     (n >= 8 && n * m >= 500 || n >= 4 && n * m >= 2000) && n >= 8    →    n >= 8 && n * m >= 500
 */
import type { SizeDemand, SizeTest } from "../api/report/gains.js";
import { usersTermsIn, type UsersTerms } from "../codegen/c/users-terms.js";
import { allOf, anyOf, conditionOfSet, FALSE, TRUE } from "../ir/condition.js";
import type { Expression } from "../ir/expression.js";
import { descendantsOf, type LoopProgram } from "../ir/loop-ast.js";
import { numericValue } from "../ir/numeric-value.js";

/** All must hold. */
type Case = readonly SizeDemand[];

/** Past this, a condition stays in one piece. */
const MOST_CASES = 64;

/** For each comparison, the side that it bounds and how far the bound lies from the number. */
const BOUNDS: Readonly<Record<string, readonly ["least" | "most", number]>> = {
  ">=": ["least", 0],
  ">": ["least", 1],
  "<=": ["most", 0],
  "<": ["most", -1],
};

function numberIn(value: Expression): number | undefined {
  if (value.kind === "literal") return Number(value.text);
  return value.kind === "index" && value.value.terms.length === 0 ? value.value.constant : undefined;
}

function demandOf(test: Expression, terms: UsersTerms): SizeDemand {
  const [side, step = 0] = (test.kind === "binary" && BOUNDS[test.operator]) || [];
  const number = test.kind === "binary" ? numberIn(test.right) : undefined;
  if (test.kind !== "binary" || !side || number === undefined) return { quantity: terms.operand(test) };
  return { quantity: terms.value(test.left), [side]: number + step };
}

function implies(a: SizeDemand, b: SizeDemand): boolean {
  const [least, most] = [a.least ?? -Infinity, a.most ?? Infinity];
  return a.quantity === b.quantity && least >= (b.least ?? -Infinity) && most <= (b.most ?? Infinity);
}

function isWithin(narrow: Case, wide: Case): boolean {
  return wide.every((demand) => narrow.some((own) => implies(own, demand)));
}

function isPossible(demands: Case): boolean {
  return demands.every((a) => demands.every((b) => a.quantity !== b.quantity || !(a.least! > b.most!)));
}

/** Of items that make each other needless, the first stays. */
function needed<Item>(items: readonly Item[], makesNeedless: (other: Item, item: Item) => boolean): Item[] {
  return items.filter(
    (item, at) =>
      !items.some(
        (other, own) => own !== at && makesNeedless(other, item) && (own < at || !makesNeedless(item, other)),
      ),
  );
}

function casesOf(condition: Expression, terms: UsersTerms): Case[] {
  if (condition === TRUE || condition === FALSE) return condition === TRUE ? [[]] : [];
  if (condition.kind !== "binary" || !["&&", "||"].includes(condition.operator)) return [[demandOf(condition, terms)]];
  const [left, right] = [casesOf(condition.left, terms), casesOf(condition.right, terms)];
  if (left.length * right.length > MOST_CASES) return [[demandOf(condition, terms)]];
  const all =
    condition.operator === "||"
      ? [...left, ...right]
      : left.flatMap((a) => right.map((b) => needed([...a, ...b], implies)));
  return needed(all.filter(isPossible), (wide, narrow) => isWithin(narrow, wide));
}

function print(cases: readonly Case[]): string {
  const printOne = ({ quantity, least, most }: SizeDemand): string =>
    least !== undefined ? `${quantity} >= ${least}` : most !== undefined ? `${quantity} <= ${most}` : quantity;
  const all = cases.map((demands) => demands.map(printOne));
  const common = all[0]!.filter((one) => all.every((own) => own.includes(one)));
  if (all.length === 1) return common.join(" && ");
  const rests = all.map((own) => own.filter((one) => !common.includes(one)));
  const choice = rests.map((rest) => (rest.length > 1 ? `(${rest.join(" && ")})` : rest[0]!)).join(" || ");
  return common.length > 0 ? [...common, `(${choice})`].join(" && ") : choice;
}

/** When the new loops run on one thread, and when on several. */
function admitting({ worthwhile = TRUE, needsThreads, sizesFor }: LoopProgram): [Expression, Expression] {
  if (!needsThreads) return [worthwhile, FALSE];
  return [allOf([worthwhile, sizesFor?.one ?? FALSE]), allOf([worthwhile, sizesFor?.several ?? TRUE])];
}

/** False where the tests contradict each other or an assumption, or fail at the values of macros that no flag changes. */
export function mayPassSizeTests(program: LoopProgram): boolean {
  const { scop } = program;
  const present = (name: string): number =>
    scop.parameters.find((own) => own.name === name && own.isConstant)?.typical ?? NaN;
  const assumed = scop.assumptions.flatMap((fact) =>
    fact.kind === "parameters" ? conditionOfSet(fact.set) : fact.kind === "condition" ? fact.condition : [],
  );
  const terms = usersTermsIn(scop);
  const agrees = (tests: Expression) => (fact: Expression) => casesOf(allOf([tests, fact]), terms).length > 0;
  return admitting(program).some(
    (tests) => numericValue(tests, present, () => NaN) !== 0 && [TRUE, ...assumed].every(agrees(tests)),
  );
}

export function sizeTestsOf(program: LoopProgram): SizeTest[] {
  const { scop, body } = program;
  const terms = usersTermsIn(scop);
  const teams = descendantsOf(body).flatMap((node) => (node.kind === "team" ? (node.when ?? TRUE) : []));
  const [alone, shared] = admitting(program).map((tests) => casesOf(tests, terms)) as [Case[], Case[]];
  const threaded = casesOf(anyOf(teams), terms);
  const isAmong = (cases: readonly Case[]) => (own: Case) => cases.some((other) => isWithin(own, other));
  const tests: readonly (readonly [SizeTest["kind"], readonly Case[]])[] = [
    ["runs", alone],
    ["runs-with-threads", shared.filter((own) => !isAmong(alone)(own))],
    ["starts-threads", [...alone, ...shared].every(isAmong(threaded)) ? [] : threaded],
  ];
  return tests
    .filter(([, cases]) => cases[0]?.length)
    .map(([kind, cases]) => ({ kind, condition: print(cases), cases: cases.map((demands) => [...demands]) }));
}
