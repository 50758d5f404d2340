/** The nodes of the loop AST as C statements. */
import type { Assign, If } from "../../ir/action.js";
import { binary, index, isTruthValued, type Expression } from "../../ir/expression.js";
import type { Loop, Node } from "../../ir/loop-ast.js";
import type { Scop } from "../../ir/scop.js";
import { INDEX } from "../../ir/types.js";
import { isConstant, minus, plus, substitute } from "../../polyhedral/affine.js";
import { TRUE } from "../../ir/condition.js";
import { printAddress, printCell } from "./cell.js";
import { CONDITIONAL, infix, postfix, within } from "./code.js";
import { operation } from "./embedded.js";
import { printAssigned, printExpression, printTest } from "./expression.js";
import { QUIET_HINTS } from "./support.js";
import { printVectorCell, typeName } from "./vector.js";
import type { Setting, Writer } from "./writer.js";

export function writeNodes(nodes: readonly Node[], writer: Writer): void {
  for (const node of nodes) writeNode(node, writer);
}

function writeNode(node: Node, writer: Writer): void {
  const { setting } = writer;
  const { names, runtime } = setting;
  switch (node.kind) {
    case "assign":
      return writer.line(printAssignment(node, setting));
    case "declare": {
      const { type, name } = node.local;
      // No path reads the zero, but compilers cannot always see that.
      const value = node.value ? within(CONDITIONAL, printAssigned(node.value, setting)) : type.lanes ? "{0}" : "0";
      const variable = names.declare("local", name, name, false);
      return writer.line(`${typeName(type, setting)} ${variable.identifier} = ${value};`, variable);
    }
    case "let": {
      const value = printAssigned(node.value, setting).text;
      const variable = names.declare("counter", node.counter);
      return writer.line(`const ${INDEX.name} ${variable.identifier} = ${value};`, variable);
    }
    case "buffer": {
      const variable = names.declare("array", node.name, node.name, false);
      const size = Math.max(1, node.size);
      return writer.line(
        `${node.type.name} ${variable.identifier}[${size}] __attribute__((__aligned__(64)));`,
        variable,
      );
    }
    case "if":
      return writeIf(node, writer);
    case "while":
      return writeControlled(`while (${printTest(node.condition, setting).text})`, node.body, writer);
    case "loop":
      return runtime && writer.inTeam && node.shared ? runtime.writeSharedLoop(node, writer) : writeLoop(node, writer);
    case "instance": {
      const outer = writer.statement;
      writer.statement = node.statement;
      writeNodes(node.body, writer);
      writer.statement = outer;
      return;
    }
    case "prefetch": {
      const address = printAddress(node.element, setting);
      return address === undefined ? undefined : writer.line(`__builtin_prefetch((const void *)(${address}));`);
    }
    case "team":
      if (!runtime || writer.inTeam) throw new Error("a team needs a thread runtime, and cannot be inside another");
      return runtime.writeTeam(node, writer);
    case "barrier":
    case "single":
    case "reduce":
      // Outside our own team, a directive would bind to one of the caller's.
      if (runtime && writer.inTeam) runtime.writeCoordination(node, writer);
      else if (node.kind !== "barrier") writer.braced("", () => writeNodes(node.body, writer));
  }
}

function printAssignment({ target, value }: Assign, setting: Setting): string {
  const local = target.kind === "local" ? setting.names.find("local", target.name) : undefined;
  const wasUsed = local?.used;
  const code = printAssigned(value, setting);
  // A variable that only feeds itself counts as unused for clang.
  if (local) local.used = wasUsed!;
  const isVectorCell = target.kind === "element" && target.type.lanes !== undefined;
  let place: string;
  if (target.kind === "local") place = setting.names.use("local", target.name, "store");
  else place = (isVectorCell ? printVectorCell(target, "store", setting) : printCell(target, setting, "store")).text;
  const current = isVectorCell ? printVectorCell(target, "read", setting).text : place;
  if (code.parts && !isTruthValued(code.parts.operator) && code.parts.left.text === current) {
    return `${place} ${code.parts.operator}= ${within(CONDITIONAL, code.parts.right)};`;
  }
  return code.text === place && target.kind === "local"
    ? `(void)${place};`
    : `${place} = ${within(CONDITIONAL, code)};`;
}

function isOneAssignment(nodes: readonly Node[]): boolean {
  const [only] = nodes;
  return nodes.length === 1 && (only!.kind === "assign" || (only!.kind === "instance" && isOneAssignment(only!.body)));
}

function writeControlled(head: string, body: readonly Node[], writer: Writer): void {
  if (!isOneAssignment(body)) return writer.braced(head, () => writeNodes(body, writer));
  writer.line(head);
  writer.indented(() => writeNodes(body, writer));
}

function writeIf(node: If<Node>, writer: Writer): void {
  const test = ({ condition }: If<Node>): string => `if (${printTest(condition, writer.setting).text})`;
  if (node.condition === TRUE) return writer.braced("", () => writeNodes(node.whenTrue, writer));
  if (node.whenFalse.length === 0) return writeControlled(test(node), node.whenTrue, writer);
  let head = test(node);
  for (let arm = node; ;) {
    const { whenTrue, whenFalse } = arm;
    writer.line(`${head} {`);
    writer.indented(() => writeNodes(whenTrue, writer));
    const [next] = whenFalse;
    if (whenFalse.length === 1 && next?.kind === "if") {
      [arm, head] = [next, `} else ${test(next)}`];
      continue;
    }
    return next ? writer.braced("} else", () => writeNodes(whenFalse, writer)) : writer.line("}");
  }
}

function isOne(value: Expression): boolean {
  return value.kind === "index" && isConstant(value.value) && value.value.constant === 1;
}

/** The bound plus one, where that can be written without growing: `n` for `n - 1`. */
function successorOf(bound: Expression): Expression | undefined {
  if (bound.kind === "index") return index(plus(bound.value, 1));
  if (bound.kind === "binary" && bound.operator === "-" && isOne(bound.right)) return bound.left;
  if (bound.kind !== "extremum") return undefined;
  const operands = bound.operands.map(successorOf);
  return operands.every((operand) => operand !== undefined) ? { ...bound, operands } : undefined;
}

/** The exclusive bound. */
export function endOf({ upper }: Loop): Expression {
  return successorOf(upper) ?? binary("+", upper, index(1));
}

/** gcc writes out a loop of up to 16 known trips before it vectorizes, and may then leave the copies scalar. */
function isUnrolledEarly({ lower, upper }: Loop, { parameters }: Scop): boolean {
  if (lower.kind !== "index" || upper.kind !== "index") return false;
  const typicalOf = (name: string): number | undefined => parameters.find((one) => one.name === name)?.typical;
  const span = substitute(minus(upper.value, lower.value), typicalOf);
  return isConstant(span) && span.constant >= 7 && span.constant < 16;
}

/** A `directed` loop follows an OpenMP directive. The bounds of a `chunk` are variables whose addresses are taken. */
export function writeLoop(loop: Loop, writer: Writer, role?: "directed" | "chunk"): void {
  const { setting } = writer;
  const { names, support } = setting;
  const { upper, step, unroll = 1 } = loop;
  const endsPlainly = (bound: Expression): boolean =>
    bound.kind === "extremum"
      ? bound.operands.every(endsPlainly)
      : bound.kind === "index" && bound.value.terms.length > 0 && bound.value.constant === 0;
  const isShared = role === "directed";
  const end = isShared ? endOf(loop) : endsPlainly(upper) ? undefined : successorOf(upper);
  const first = printAssigned(loop.lower, setting).text;
  const bound =
    (end ?? upper).kind === "index" ? printAssigned(end ?? upper, setting) : printExpression(end ?? upper, setting);
  if (loop.simd || (!isShared && unroll > 1)) support.use(QUIET_HINTS);
  if (!isShared && loop.simd)
    writer.line(support.use(operation(unroll === 1 && isUnrolledEarly(loop, setting.scop) ? "rolled_simd" : "simd")));
  if (!isShared && unroll > 1) writer.line(`${support.use(operation("hint"))}("GCC unroll ${unroll}")`);
  // OpenMP evaluates a bound once by itself. gcc drops a hint, and warns, if the test of a loop has branches.
  const hoists =
    role === "chunk" ||
    (!isShared && !/^\w+$/.test(bound.text) && (loop.simd === true || unroll > 1 || bound.text.includes("(")));
  names.scoped(() => {
    const counter = names.declare("counter", loop.counter).identifier;
    const limit = hoists ? names.declare("own", `${counter}_${end ? "end" : "last"}`).identifier : undefined;
    const start = `${INDEX.name} ${counter} = ${first}${limit ? `, ${limit} = ${bound.text}` : ""}`;
    const test = infix(end ? "<" : "<=", postfix(counter, INDEX), limit ? postfix(limit, INDEX) : bound, INDEX).text;
    writeControlled(`for (${start}; ${test}; ${counter}${step === 1 ? "++" : ` += ${step}`})`, loop.body, writer);
  });
}
