/** Models one run of statements: attempts until the decisions settle, then the compile-time rechecks. */
import type { Region } from "../../../ir/region.js";
import type { Remark } from "../../../ir/remark.js";
import type { Assumption, Scop } from "../../../ir/scop.js";
import type { Span } from "../../../ir/source.js";
import { INT } from "../../../ir/types.js";
import { TooComplex, withBudget } from "../../../polyhedral/budget.js";
import { UNIVERSE } from "../../../polyhedral/set.js";
import { recheck } from "../recheck/index.js";
import type { CFunction, CStatement } from "../syntax/ast.js";
import { mayBeReplaced, obstacleAround, ownOptionsOf } from "../syntax/meaning.js";
import { assemble } from "./assemble.js";
import { Decisions, Draft, NotAffine, Retry, type Surroundings } from "./draft.js";
import { bindDerivedSizes } from "./derived-sizes.js";
import { run } from "./execute.js";
import type { Frame } from "./frame.js";
import { checkConstructs, startsThreads } from "./openmp.js";
import { reject, Rejection } from "./rejection.js";
import { mayRotate, runRotatingLoop } from "./rotation.js";
import { settling, unsetIn } from "./unset.js";
import { usageOf } from "./usage.js";
import { statementsWithin, type CLoop } from "./walk.js";

export const BUDGET = 3_000_000;
const MOST_ATTEMPTS = 100;

export function spanOf(statements: readonly CStatement[]): Span {
  const first = statements[0]!.span;
  const last = statements.at(-1)!.span;
  return last.file === first.file ? { ...first, end: Math.max(first.end, last.end) } : first;
}

export function rejected(around: Pick<Surroundings, "function">, span: Span, remark: Remark): Region {
  return { function: around.function.name, functionStart: around.function.helperOffset, span, remarks: [remark] };
}

function environmentCheck(text: string, description: string): Assumption {
  return { kind: "environment", description, condition: { kind: "captured", type: INT, text } };
}

/** Without `volatile`, clang takes a function and its alias to differ. */
function identityCheck({ name }: CFunction): Assumption {
  const bound = `(void (*volatile)(void)){(void (*)(void))${name}}`;
  return environmentCheck(`${bound} == LOOPWRIGHT_OWN_${name}`, `nothing has replaced the function ${name}`);
}

function attempt(draft: Draft, statements: readonly CStatement[], period: number): Region {
  const { unit, function: definition } = draft.around;
  const frame: Frame = {
    domain: UNIVERSE,
    certain: true,
    iterators: [],
    variables: new Map(),
    storage: new Map(),
    trees: [],
  };
  if (draft.around.followsAllocations) bindDerivedSizes(draft, frame, statements);
  if (period === 1) run(draft, frame, statements);
  const ends = period === 1 ? [frame] : runRotatingLoop(draft, frame, statements[0] as CLoop, period);
  const scop: Scop = {
    ...assemble(draft, ends, statements.at(-1)!),
    ...(statements.flatMap((top) => statementsWithin(top)).some(startsThreads) && { threaded: true }),
    ...(draft.around.team && { inTeam: true }),
    ...((draft.asserting.size > 0 || [...draft.called.values()].some(({ purity }) => purity === "pure")) && {
      needsOwnThread: true,
    }),
  };
  const { span } = draft;
  if (scop.threaded && scop.directions)
    reject("user-directive", "the nest has both #pragma omp parallel and pragmas that transform it", span);
  const fixedConstants = new Map([...draft.fixedConstants].filter(([name]) => !draft.guessed.has(name)));
  const guesses = [...draft.fixedConstants]
    .filter(([name]) => draft.guessed.has(name))
    .map(([name, value]) => `${name} == ${value}`);
  const fixedValues = [...draft.fixedConstants].map(([text, value]) => [text, Number(value)] as const);
  const fixed = fixedValues.length > 0 && { fixedValues };
  const { configuration, conditions, typedefs, doubt } = recheck(unit, {
    function: definition,
    span,
    inlined: [...draft.inlined],
    fixedConstants,
    called: [...draft.called.keys()],
    copied: [...draft.copied],
    hasAsserts: draft.hasAsserts,
  });
  if (doubt) reject("unknown-configuration", doubt.message, doubt.span);
  const arrays = scop.arrays.map((array) => {
    const guessedFor = array.layout.kind === "temporary" ? undefined : typedefs.get(array.type.name);
    return guessedFor ? { ...array, guessedFor } : array;
  });
  const environment = [
    ...unsetIn(draft, statements).map((symbol) =>
      environmentCheck(settling(symbol), `${symbol.name} can be read even where it has no value yet`),
    ),
    ...[...conditions, ...draft.layoutChecks].map((text) =>
      environmentCheck(text, "macros and types are as they were when the file was optimized"),
    ),
    ...[...draft.inlined].filter(mayBeReplaced).map(identityCheck),
    ...guesses.map((text) => environmentCheck(text, text)),
  ];
  return {
    function: definition.name,
    functionStart: definition.helperOffset,
    isExternalInline: definition.isExternalInline,
    ...ownOptionsOf(definition, span),
    span,
    scop: { ...scop, arrays, assumptions: [...environment, ...scop.assumptions], ...fixed },
    remarks: [],
    ...(configuration !== undefined && { configuration }),
  };
}

function settle(around: Surroundings, statements: readonly CStatement[], period: number): Region {
  const { file } = statements[0]!.span;
  if (file !== around.function.span.file)
    reject("macro-boundary", "the nest is in an included file", spanOf(statements));
  const span = around.unit.replaceable(statements[0]!, statements.at(-1)!);
  if (!span)
    reject(
      "macro-boundary",
      "the nest starts or ends inside a macro or a conditional, or is included again",
      spanOf(statements),
    );
  const obstacle = obstacleAround(around.function, span);
  if (obstacle) throw new Rejection(obstacle);
  for (const statement of statements) checkConstructs(around, statement);
  const declarators = statements
    .flatMap((top) => statementsWithin(top))
    .flatMap((inner) => (inner.kind === "declaration" ? inner.declarators : []));
  const declared = new Set(declarators.map(({ symbol }) => symbol));
  const assigned = new Set(statements.flatMap((statement) => [...usageOf(statement).assigned]));
  const decisions = new Decisions();
  for (let attempts = 0; attempts < MOST_ATTEMPTS; attempts++) {
    try {
      return attempt(new Draft(around, span, declared, assigned, decisions), statements, period);
    } catch (error) {
      if (!(error instanceof Retry)) throw error;
    }
  }
  throw new TooComplex(`more than ${MOST_ATTEMPTS} of its variables, arrays and loops depend on data`);
}

/** Where the pointers of one nest follow no fixed step, they may rotate. If so, a later cause is the real one. */
function settleWithPeriods(around: Surroundings, statements: readonly CStatement[]): Region {
  const [loop, other] = statements as [CStatement, CStatement?];
  const periods = !other && mayRotate(loop) ? [1, 2, 3] : [1];
  let first: Rejection | undefined;
  for (const period of periods) {
    try {
      return settle(around, statements, period);
    } catch (error) {
      if (!(error instanceof Rejection) || error.remark.code !== "irregular-pointer") throw error;
      first ??= error;
    }
  }
  throw first!;
}

/** The region of consecutive statements of one list, with a Scop or with the reason why it has none. */
export function modelRegion(around: Surroundings, statements: readonly CStatement[]): Region {
  const span = spanOf(statements);
  try {
    return withBudget(BUDGET, () => settleWithPeriods(around, statements));
  } catch (error) {
    if (error instanceof Rejection) return rejected(around, span, error.remark);
    if (error instanceof TooComplex || error instanceof NotAffine || error instanceof RangeError) {
      return rejected(around, span, {
        code: "too-complex",
        message: `the nest is too complex to model: ${error.message}`,
        span,
      });
    }
    throw error;
  }
}
