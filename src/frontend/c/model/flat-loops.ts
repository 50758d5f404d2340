/**
 * A flat array may be used both by rows, as `a[y*w + x]`, and as a whole, as in `for (i = 0; i < h*w; i++) a[i] = 0`.
 * No one shape fits both, so the flat loop is split into a loop for each dimension: `i` becomes `y*w + x`.
 */
import { expressionsOf, mapAction } from "../../../ir/action.js";
import { nodesOf, rewrite, type Expression } from "../../../ir/expression.js";
import { bandOf, mapChildren, type ScheduleTree } from "../../../ir/schedule-tree.js";
import type { Iterator } from "../../../ir/scop.js";
import { INDEX } from "../../../ir/types.js";
import {
  atLeast,
  coefficientOf,
  lessThan,
  mentions,
  mentionsInFloor,
  minus,
  plus,
  times,
  variablesOf,
  type Affine,
  type Constraint,
} from "../../../polyhedral/affine.js";
import { piecesOf, setOf, unite, UNIVERSE } from "../../../polyhedral/set.js";
import { assumeNonnegative } from "./assumptions.js";
import { freeName, type Draft, type DraftStatement } from "./draft.js";
import { expressionOfPolynomial, narrowTo } from "./expressions.js";
import { linearize } from "./parameters.js";
import { add, asConstant, multiply, polynomial, viewAsLinear, type Polynomial } from "./polynomial.js";
import { likelySignOf } from "./ranges.js";
import { ONE, ratioOf, symbolicStrides } from "./strides.js";
import type { Use } from "./uses.js";

/** With the factors of each parameter that stands for a product. */
function multipliedOut(draft: Draft, { terms, constant }: Affine): Polynomial {
  return terms.reduce((sum, { atom, coefficient }) => {
    const value = typeof atom === "string" ? draft.parametersByName.get(atom)?.value : undefined;
    const isProduct = value?.kind === "binary" && value.operator === "*" && value.type.name === INDEX.name;
    const term =
      isProduct && value.left.kind === "index" && value.right.kind === "index"
        ? multiply(multipliedOut(draft, value.left.value), multipliedOut(draft, value.right.value))
        : [{ factors: [atom], coefficient: 1 }];
    return add(sum, term, coefficient);
  }, polynomial(constant));
}

/** The fixed ends of the iterator in a piece, if nothing else there mentions it. */
function endsIn(draft: Draft, piece: readonly Constraint[], name: string): [Affine, Affine] | undefined {
  const own = piece.filter(({ expression }) => mentions(expression, name));
  const [first, last] = [1, -1].map((side) => {
    const bound = own.find(
      ({ kind, expression }) => kind === "nonnegative" && coefficientOf(expression, name) === side,
    );
    const end = bound && minus(name, times(bound.expression, side));
    return end && ![...variablesOf(end)].some(draft.varies) ? end : undefined;
  });
  return own.length === 2 && first && last ? [first, last] : undefined;
}

/** The strides of the written arrays that the statements use, as far as each divides the count and the one before. */
function stridesFor(draft: Draft, uses: readonly Use[], iterator: Iterator, count: Polynomial): Polynomial[] {
  const inLoop = new Set(uses.flatMap((use) => (use.statement.iterators.includes(iterator) ? [use.memory] : [])));
  const written = new Set(uses.flatMap(({ isWrite, memory }) => (isWrite && inLoop.has(memory) ? [memory] : [])));
  const samples = uses
    .filter(({ memory, statement }) => written.has(memory) && !statement.iterators.includes(iterator))
    .flatMap(({ forms, domain }) =>
      (forms.at(-1) ?? []).flatMap(({ value }) => {
        const view = viewAsLinear(value, draft.varies);
        return view
          ? [{ view, iterators: [], signOf: (stride: Polynomial) => likelySignOf(draft, domain, stride) }]
          : [];
      }),
    );
  const chain = [count];
  for (const stride of symbolicStrides(samples)) {
    const ratio = ratioOf(chain.at(-1)!, stride);
    if (ratio && (stride === ONE || (asConstant(ratio) ?? 2) > 1)) chain.push(stride);
  }
  return chain.slice(1);
}

function withLoops(tree: ScheduleTree, statement: string, name: string, names: readonly string[]): ScheduleTree {
  const [member] = tree.kind === "band" ? tree.members : [];
  if (tree.kind !== "band" || member?.counter !== `@${name}` || !member.schedule.has(statement))
    return mapChildren(tree, (child) => withLoops(child, statement, name, names));
  const direction = coefficientOf(member.schedule.get(statement)!, name);
  const loop = (child: ScheduleTree, own: string): ScheduleTree => {
    const schedule = new Map([...member.schedule.keys()].map((id) => [id, times(own, direction)]));
    return bandOf([{ counter: `@${own}`, schedule }], child);
  };
  return names.reduceRight(loop, tree.child);
}

/** Splits the iterator's loop in the draft's statements, and gives the new tree. Undefined where it stays whole. */
function split(draft: Draft, uses: readonly Use[], iterator: Iterator, tree: ScheduleTree): ScheduleTree | undefined {
  const { name, span } = iterator;
  const statements = [...draft.statements.values()].filter(({ iterators }) => iterators.includes(iterator));
  const all = statements.flatMap(({ domain }) => piecesOf(domain).map((piece) => endsIn(draft, piece, name)));
  const [ends] = all;
  const count = ends && multipliedOut(draft, plus(minus(ends[1], ends[0]), 1));
  if (!ends || !count?.some(({ factors }) => factors.length > 1)) return undefined;
  const isPlain = ({ facts, body }: DraftStatement): boolean =>
    facts.length === 0 &&
    expressionsOf(body).every((value) =>
      nodesOf(value).every((node) => node.kind !== "index" || !mentionsInFloor(node.value, [name])),
    );
  if (new Set(all.map((other) => JSON.stringify(other))).size > 1 || !statements.every(isPlain)) return undefined;
  const strides = stridesFor(draft, uses, iterator, count);
  if (strides.length < 2) return undefined;
  const counts = strides.map((stride, at) => linearize(draft, ratioOf(strides[at - 1] ?? count, stride)!)!);
  // Two negative factors would give trips that the new loops lack.
  if (!counts.slice(1).every((own) => assumeNonnegative(draft, UNIVERSE, own, "the length of a row is not negative")))
    return undefined;

  const label = iterator.source?.name ?? iterator.label ?? name;
  const names = strides.map((_, at) => {
    if (at === strides.length - 1) return name;
    const own = freeName(`${name} row`, (taken) => draft.parametersByName.has(taken) || draft.iteratorNames.has(taken));
    draft.iteratorNames.add(own);
    return own;
  });
  const iterators = names.map((own): Iterator => ({ name: own, label, span }));
  const position = strides.reduce(
    (sum, stride, at) => add(sum, multiply(stride, polynomial(names[at]!))),
    polynomial(ends[0]),
  );
  const bounds = names.flatMap((own, at) => [atLeast(own, 0), lessThan(own, counts[at]!)]);
  const replaced = (node: Expression): Expression | undefined => {
    if (node.kind !== "index" || !mentions(node.value, name)) return undefined;
    const value = add(polynomial(node.value), add(position, polynomial(name), -1), coefficientOf(node.value, name));
    return narrowTo(expressionOfPolynomial(value), node.type);
  };
  for (const statement of statements) {
    const pieces = piecesOf(statement.domain).map((piece) =>
      piece.filter(({ expression }) => !mentions(expression, name)),
    );
    draft.statements.set(statement.id, {
      ...statement,
      iterators: statement.iterators.flatMap((one) => (one === iterator ? iterators : [one])),
      domain: unite(...pieces.map((piece) => setOf([...piece, ...bounds]))),
      body: statement.body.map((action) => mapAction(action, (value) => rewrite(value, replaced))),
    });
  }
  return withLoops(tree, statements[0]!.id, name, names);
}

/** Splits innermost loops only. Gives the same tree where there is none to split. */
export function splitFlatLoops(draft: Draft, uses: readonly Use[], tree: ScheduleTree): ScheduleTree {
  const statements = [...draft.statements.values()];
  const outer = new Set(statements.flatMap(({ iterators }) => iterators.slice(0, -1)));
  const innermost = new Set(
    statements.flatMap(({ iterators }) => iterators.slice(-1)).filter((one) => !outer.has(one)),
  );
  if (innermost.size < 2 || draft.directives.size > 0) return tree;
  return [...innermost].reduce((current, iterator) => split(draft, uses, iterator, current) ?? current, tree);
}
