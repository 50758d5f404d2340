/**
 * Who makes the vectors of an innermost loop. C compilers leave it scalar for a call that may set `errno`, an integer
 * division, a subscript such as `x / 2`, or a branch among strided cells. We then write the vectors ourselves, if their
 * arithmetic saves more than it costs to gather their lanes. The cost model and the pass both ask here.
 */
import { bitFunctionOf, isUserCall, squaredIn } from "../ir/callees.js";
import {
  alwaysEvaluated,
  expressionKey,
  isLazy,
  nodesOf,
  operandsOf,
  readsData,
  type Element,
  type Expression,
} from "../ir/expression.js";
import { groupBy } from "../ir/groups.js";
import { descendantsOf, type Node } from "../ir/loop-ast.js";
import { isContiguous, type Iterator, type Scop, type ScopArray } from "../ir/scop.js";
import { mayTrap } from "../ir/traps.js";
import { hasVectorForm, INT } from "../ir/types.js";
import { expressionsOfProgram } from "../ir/uses.js";
import { coefficientOf, isConstant, mentions, mentionsInFloor } from "../polyhedral/affine.js";
import { keepsBranch } from "./idioms.js";
import { needsTooManyChecks } from "./overlap-checks.js";
import type { Compiler, Target } from "./target.js";

const ROOT = /^(__builtin_)?sqrtf?$/;
const ROUNDING = /^(__builtin_)?(floor|ceil|trunc|nearbyint|l{0,2}rint|l{0,2}round)f?$/;
const SIMPLE = /^(__builtin_)?(fabsf?|l{0,2}abs|fm(in|ax)f?)$/;
/** glibc's libmvec has these. */
const IN_VECTOR_LIBRARY =
  /^(__builtin_)?(a?(sin|cos|tan)h?|atan2|(exp|log)(2|10)?|expm1|log1p|pow|cbrt|hypot|erfc?)f?$/;
const WITHOUT_ERRNO =
  /^(__builtin_)?(f?abs|l?labs|fm(in|ax)|floor|ceil|trunc|nearbyint|rint|round|copysign|is|signbit)/;

/** The cycles that a vector saves for each lane of an operation, and loses for each lane that it moves by itself. */
const SAVED = { slow: 3, plain: 0.4 };
const MOVED = 1.6;
/** Lanes that disagree at a branch run one by one, and fewer lanes agree more often. */
const MOST_BRANCHING_LANES = 8;
const FEW_CHANNELS = 6;

/** Past this stride, interleaved cells are no longer sorted by shuffles. AVX-512 takes any lanes of two vectors at once. */
export function mostChannels({ vectorBytes }: Target): number {
  return vectorBytes >= 64 ? 2 * FEW_CHANNELS : FEW_CHANNELS;
}

/** The length of the array's rows, where it is fixed and no more than that. */
export function shortRowOf(array: ScopArray, target: Target): number | undefined {
  const stride = isContiguous(array) && array.layout.kind === "flat" ? array.layout.strides.at(-2) : undefined;
  const length = stride?.kind === "index" && isConstant(stride.value) ? stride.value.constant : Infinity;
  return length <= mostChannels(target) ? length : undefined;
}

function isConstantValued(node: Expression): boolean {
  return nodesOf(node).every(({ kind }) => /^(literal|unary|binary|convert|call)$/.test(kind));
}

/** Compilers neither move such a call out of its loop, nor vectorize that. */
export function maySetErrno(node: Expression, { ignoresErrno }: Compiler): boolean {
  if (ignoresErrno || node.kind !== "call" || isUserCall(node) || bitFunctionOf(node.callee)) return false;
  return !WITHOUT_ERRNO.test(node.callee) && !squaredIn(node) && !isConstantValued(node);
}

export function callsLibrary(nodes: readonly Node[], compiler: Compiler): boolean {
  return expressionsOfProgram(nodes).some((root) => nodesOf(root).some((node) => maySetErrno(node, compiler)));
}

export function isInVectorLibrary(node: Expression, { hasVectorLibrary }: Compiler): boolean {
  return hasVectorLibrary === true && node.kind === "call" && IN_VECTOR_LIBRARY.test(node.callee);
}

/** What keeps floating-point work behind a test, the fear of traps, also keeps rounding scalar. */
function compilerVectorizes(call: Expression, compiler: Compiler): boolean {
  const isInstruction = isRoot(call) || (isRounding(call) && compiler.vectorizesGuardedFloats);
  return (isInstruction && !maySetErrno(call, compiler)) || isInVectorLibrary(call, compiler);
}

/** Whether our vectors have a form of the call. */
export function hasVectorCall(call: Extract<Expression, { kind: "call" }>, { vectorBytes }: Target): boolean {
  return SIMPLE.test(call.callee) || !!squaredIn(call) || isRoot(call) || (vectorBytes > 16 && isRounding(call));
}

/** x86 has no instruction with the rule of `fmin` for NaNs. Clang writes out a few, and gcc calls the library. */
export function isLibraryExtremum(node: Expression, { instructionSet, compiler }: Target): boolean {
  const calls = instructionSet.name === "x86-64" && !compiler.vectorizesGuardedFloats;
  return calls && node.kind === "call" && /^(__builtin_)?fm(in|ax)f?$/.test(node.callee);
}

export function isRoot(node: Expression): boolean {
  return node.kind === "call" && ROOT.test(node.callee);
}

export function isRounding(node: Expression): boolean {
  return node.kind === "call" && ROUNDING.test(node.callee);
}

/** The call in `(float)hypot(x, y)`. So few of its bits are kept that vectors can find them without the library. */
export function hypotIn(node: Expression): Extract<Expression, { kind: "call" }> | undefined {
  const call =
    node.kind === "convert" && node.type.kind === "float" && node.type.bits === 32 ? node.operand : undefined;
  return call?.kind === "call" && call.type.bits === 64 && /^(__builtin_)?hypot$/.test(call.callee) ? call : undefined;
}

/** What a rounding works on. A `float` that is widened for it can be rounded as it is. */
export function roundedIn(call: Expression): Expression {
  const operand = operandsOf(call)[0]!;
  const isWidened = operand.kind === "convert" && operand.operand.type.kind === "float" && operand.type.bits === 64;
  return isWidened && operand.operand.type.bits < 64 ? operand.operand : operand;
}

function divides(node: Expression): node is Extract<Expression, { kind: "binary" }> {
  return node.kind === "binary" && (node.operator === "/" || node.operator === "%");
}

/** Compilers multiply and shift instead. */
export function dividesByConstant(node: Expression): boolean {
  return divides(node) && node.type.kind !== "float" && isConstantValued(node.right);
}

/** By how many cells a subscript moves with the counter; NaN unless it is a signed sum whose other terms don't vary. */
export function stepOf(node: Expression, counter: string, varies: (node: Expression) => boolean): number {
  if (!varies(node)) return 0;
  if (node.type.kind !== "integer" || !node.type.signed || node.type.bits < INT.bits) return NaN;
  if (node.kind === "index") return mentionsInFloor(node.value, [counter]) ? NaN : coefficientOf(node.value, counter);
  if (node.kind === "convert")
    return node.type.bits < node.operand.type.bits ? NaN : stepOf(node.operand, counter, varies);
  if (node.kind !== "binary" || (node.operator !== "+" && node.operator !== "-")) return NaN;
  return stepOf(node.left, counter, varies) + (node.operator === "+" ? 1 : -1) * stepOf(node.right, counter, varies);
}

/** An innermost loop, as statements' bodies or in the loop AST. */
export interface LoopBody {
  readonly nodes: readonly Node[];
  readonly counter: string;
}

export interface Vectorization {
  /** Whether the C compiler would leave the loop scalar, even with its invariant work taken out. */
  readonly defeatsCompiler: boolean;
  /** Set where our own vectors pay. */
  readonly lanes?: number;
  /** With a branch: from so many lanes that take it, they pay even if all their cells are gathered. */
  readonly leastTakers?: number;
  /** Whether some cells would be moved lane by lane. */
  readonly gathers: boolean;
}

/** `extracted` counts the values of an iteration that are then taken out of their vectors. */
export function vectorizationOf(
  { nodes, counter }: LoopBody,
  scop: Scop,
  target: Target,
  extracted: number = 0,
): Vectorization {
  const varies = (root: Expression): boolean =>
    nodesOf(root).some((node) => node.kind === "local" || (node.kind === "index" && mentions(node.value, counter)));
  const all = expressionsOfProgram(nodes).flatMap((root) => nodesOf(root));
  const distinct = [...new Map(all.filter(varies).map((node) => [expressionKey(node), node])).values()];
  const arrayOf = ({ array }: Element) => scop.arrays.find(({ name }) => name === array);
  const cells = distinct
    .filter((node) => node.kind === "element")
    .filter((cell) => (arrayOf(cell)?.layout.kind ?? "temporary") !== "temporary");
  const isRepeated = ({ subscripts }: Element): boolean =>
    subscripts.some((subscript) => subscript.kind === "index" && mentionsInFloor(subscript.value, [counter]));
  // Compilers take what `a[row[i] * n + j]` looks up out of the loop over `j`.
  const isLookedUp = (subscript: Expression): boolean =>
    readsData(subscript) && Number.isNaN(stepOf(subscript, counter, varies));
  const strideOf = (cell: Element): number => {
    const last = cell.subscripts.at(-1)!;
    const isAlongRow = isContiguous(arrayOf(cell)!) && !cell.subscripts.slice(0, -1).some(varies);
    return isAlongRow ? stepOf(last, counter, varies) : NaN;
  };
  const isShuffled = (cell: Element): boolean => {
    const [row, length] = [cell.subscripts.at(-2), shortRowOf(arrayOf(cell)!, target)];
    const channels = Math.abs(row && length && varies(row) ? stepOf(row, counter, varies) * length : strideOf(cell));
    const isFilled = cells.filter(({ array }) => array === cell.array).length >= channels;
    return Math.abs(strideOf(cell)) <= FEW_CHANNELS || (channels <= mostChannels(target) && isFilled);
  };
  const gathered = cells.filter((cell) => !isShuffled(cell));
  const divisions = distinct.filter(divides).filter((node) => node.type.kind !== "float" && !dividesByConstant(node));
  const calls = distinct
    .filter((node) => node.kind === "call")
    .filter((call) => !SIMPLE.test(call.callee) && !bitFunctionOf(call.callee) && !squaredIn(call));
  const inner = descendantsOf(nodes);
  const tests = inner.flatMap((node) => (node.kind === "if" && varies(node.condition) ? [node.condition] : []));
  const certain = new Set(expressionsOfProgram(nodes).flatMap(alwaysEvaluated).map(expressionKey));
  const masks = new Set(tests.map(expressionKey));
  const isMask = (node: Expression): boolean => masks.has(expressionKey(node));
  const choices = distinct.filter((node) => {
    const [test] = isLazy(node) ? operandsOf(node) : [];
    return test && readsData(test) && !(node.kind === "conditional" && isMask(test));
  });
  const defeatsCompiler =
    choices.some((choice) => keepsBranch(choice, target.compiler)) ||
    distinct.some((node) => isLibraryExtremum(node, target)) ||
    calls.some((call) => !compilerVectorizes(call, target.compiler)) ||
    divisions.length > 0 ||
    cells.some((cell) => isRepeated(cell) || cell.subscripts.some(isLookedUp)) ||
    (tests.length > 0 && cells.some((cell) => Math.abs(strideOf(cell)) !== 1));

  const scalar = { defeatsCompiler, gathers: gathered.length > 0 };

  const hasWideUnit = target.vectorBytes > 16;
  const narrowed = new Set<Expression | undefined>(scop.readsFlags ? [] : all.map(hypotIn));
  const isPossible =
    calls.every((call) => hasVectorCall(call, target) || narrowed.has(call)) &&
    divisions.every(({ type, right }) => hasWideUnit && type.bits === INT.bits && !varies(right)) &&
    inner.every(({ kind }) => kind !== "loop" && kind !== "while") &&
    all.every(({ type }) => hasVectorForm(type) && !type.lanes) &&
    choices.every((choice) => !operandsOf(choice).some((part) => mayTrap(part, certain))) &&
    tests.every(readsData) &&
    masks.size <= 1;
  if (!defeatsCompiler || !isPossible) return scalar;

  const addressing = new Set(cells.flatMap(operandsOf).flatMap((root) => nodesOf(root).map(expressionKey)));
  const values = distinct.filter((node) => node.kind !== "index" && !addressing.has(expressionKey(node)));
  const isSlow = (node: Expression): boolean =>
    (divides(node) && !dividesByConstant(node)) ||
    isRoot(node) ||
    isLibraryExtremum(node, target) ||
    narrowed.has(node);
  const saved = values
    .filter(({ kind }) => kind !== "local")
    .reduce((sum, node) => sum + (isSlow(node) ? SAVED.slow : isRounding(node) || divides(node) ? 1 : SAVED.plain), 0);
  // The `long` of `lrint` is mostly narrowed at once.
  const widened = values
    .filter(isRounding)
    .flatMap((call) => operandsOf(call).filter((own) => own !== roundedIn(call)));
  const passing = new Set(widened.map(expressionKey));
  const bits = Math.max(
    INT.bits,
    ...values.filter((node) => !isRounding(node) && !passing.has(expressionKey(node))).map(({ type }) => type.bits),
  );
  const widest = Math.min((target.vectorBytes * 8) / bits, 16);
  const takers = Math.ceil(2 + (widest * MOVED * cells.length) / saved);
  const leastTakers = tests.length > 0 && takers <= 0.75 * widest ? takers : undefined;
  const lanes = tests.length > 0 && !leastTakers ? Math.min(widest, MOST_BRANCHING_LANES) : widest;
  const pays = saved * (1 - 1 / lanes) > 1 + (SAVED.plain + MOVED) * gathered.length + (MOVED / 2) * extracted;
  return pays ? { ...scalar, lanes, leastTakers } : scalar;
}

/** Whether the C compiler would leave some loop of the source scalar for one of these reasons, or for fear of overlap. */
export function staysScalar(scop: Scop, target: Target): boolean {
  const loops = groupBy(scop.statements, ({ iterators }) => iterators.at(-1)?.span.start);
  const hasTooManyChecks = [...loops.values()].some((own) => {
    const [nodes, counter] = [own.flatMap(({ body }) => body), own[0]!.iterators.at(-1)?.name];
    return counter !== undefined && needsTooManyChecks({ nodes, counter }, scop, target.compiler);
  });
  return (
    hasTooManyChecks ||
    scop.statements.some(({ body: nodes, iterators }) => {
      const defeats = ({ name }: Iterator): boolean =>
        vectorizationOf({ nodes, counter: name }, scop, target).defeatsCompiler;
      return iterators.length > 0 && (callsLibrary(nodes, target.compiler) || iterators.some(defeats));
    })
  );
}
