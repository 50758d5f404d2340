/**
 * Rewrites a kernel's nodes so that they mean in OpenCL C what they meant in the user's C: cells move to their boxes,
 * what only the host can name or compute becomes an argument, and types whose width or sign C leaves open are fixed.
 */
import { NotForDevice, type Transfer } from "../../ir/device.js";
import {
  binary,
  convert,
  expressionKey,
  mapOperands,
  nodesOf,
  type Element,
  type Expression,
  type Local,
} from "../../ir/expression.js";
import { mapBodies, type Node } from "../../ir/loop-ast.js";
import type { Remark } from "../../ir/remark.js";
import type { Scop } from "../../ir/scop.js";
import type { ValueType } from "../../ir/types.js";
import { variablesOf } from "../../polyhedral/affine.js";
import { FALSE, TRUE } from "../../ir/condition.js";
import { mapOwnExpressions } from "../../ir/nodes.js";
import { familyOf, isExact } from "./functions.js";
import { boxName, BYTE, flagsName, inBox, isByValue, scan, type Storage } from "./storage.js";

/** `char` is signed in OpenCL C, and `long` has 64 bits. */
function deviceTypeOf<Type extends ValueType>(type: Type): Type {
  if (type.name === "char") return { ...type, name: type.signed ? "signed char" : "unsigned char" };
  return type.kind === "integer" && type.bits === 32 ? { ...type, name: type.name.replace("long", "int") } : type;
}

function isPortable({ text, type }: Extract<Expression, { kind: "literal" }>): boolean {
  if (type.kind === "float") return /^(0x[\da-f.]+p|[\d.]+e)[+-]?\d+f?$|^[\d.]+f?$/i.test(text);
  return /^(0x[\da-f]+|\d+)u?$/i.test(text);
}

/** OpenCL C takes no floating-point value as the condition of `?:`. */
function withIntegerTest(node: Expression): Expression {
  if (node.kind !== "conditional" || node.condition.type.kind !== "float") return node;
  return { ...node, condition: binary("!=", node.condition, convert(FALSE, node.condition.type)) };
}

export class Lowering {
  /** The host's code that computes the arguments. */
  readonly values: Node[] = [];
  /** One for each function whose result a device may round in its own way. */
  readonly remarks: Map<string, Remark> = new Map();
  private readonly known: Map<string, Local> = new Map();
  private statement: string | undefined;

  constructor(
    private readonly scop: Scop,
    private readonly transfers: readonly Transfer[],
    private readonly storage: Storage,
  ) {}

  nodes(nodes: readonly Node[]): Node[] {
    return nodes.flatMap((node): Node[] => {
      if (node.kind === "instance") this.statement = node.statement;
      if (node.kind === "buffer") return [{ ...node, type: this.typeOf(node.type) }];
      const own = mapOwnExpressions(node, (root) => this.expression(root));
      const lowered = mapBodies(own, (body) => this.nodes(body));
      if (node.kind !== "assign" || node.target.kind !== "element") return [lowered];
      if (!this.transferOf(node.target)?.isFlagged) return [lowered];
      // The flag goes first: the store may change what its own subscript reads.
      const target = inBox(this.subscripted(node.target), this.storage, flagsName(node.target.array));
      return [{ kind: "assign", target, value: convert(TRUE, BYTE, true) }, lowered];
    });
  }

  private expression(node: Expression): Expression {
    const argument = this.argumentFor(node);
    if (argument) return { ...argument, type: this.typeOf(argument.type) };
    const type = this.typeOf(node.type);
    if (node.kind === "element") {
      const element = { ...this.subscripted(node), type };
      return this.storage.boxes.has(node.array) ? inBox(element, this.storage, boxName(node.array)) : element;
    }
    if (node.kind === "call") this.checkCall(node);
    return withIntegerTest({ ...mapOperands(node, (operand) => this.expression(operand)), type });
  }

  private subscripted(element: Element): Element {
    return { ...element, subscripts: element.subscripts.map((subscript) => this.expression(subscript)) };
  }

  private transferOf({ array }: Element): Transfer | undefined {
    return this.transfers.find((transfer) => transfer.array.name === array);
  }

  private remarkOf(code: Remark["code"], message: string): Remark {
    const statement = this.scop.statements.find(({ id }) => id === this.statement);
    return { code, message, span: (statement ?? this.scop).span };
  }

  private typeOf<Type extends ValueType>(type: Type): Type {
    if (type.bits > 64 || type.name === "long double" || (type.kind === "float" && type.bits < 32))
      throw new NotForDevice(this.remarkOf("not-in-opencl", `OpenCL has no ${type.name}`));
    return deviceTypeOf(type);
  }

  private checkCall(call: Extract<Expression, { kind: "call" }>): void {
    const { callee } = call;
    if (!familyOf(call)) throw new NotForDevice(this.remarkOf("not-in-opencl", `OpenCL has no function ${callee}`));
    if (isExact(call) || this.remarks.has(callee)) return;
    const message = `OpenCL leaves the rounding of ${callee} open, so a device may give other bits than the C library`;
    this.remarks.set(callee, this.remarkOf("device-rounding", message));
  }

  /** Whether the host can compute the value before the region runs, even if no instance would have. */
  private isInvariant(root: Expression): boolean {
    const parameters = this.scop.parameters.map(({ name }) => name);
    return nodesOf(root).every((node) => {
      if (node.kind === "index") return [...variablesOf(node.value)].every((name) => parameters.includes(name));
      if (node.kind === "literal" || node.kind === "captured") return true;
      if (node.kind !== "element") return node.kind !== "local" && node.type.kind === "float";
      const transfer = this.transferOf(node);
      return transfer !== undefined && isByValue(transfer);
    });
  }

  /** The C library computes what it can, since only its own results are sure to have its bits. */
  private argumentFor(node: Expression): Local | undefined {
    const transfer = node.kind === "element" ? this.transferOf(node) : undefined;
    const isHostValue =
      node.kind === "captured" ||
      (node.kind === "literal" && !isPortable(node)) ||
      (transfer !== undefined && isByValue(transfer)) ||
      (node.kind === "call" && !isExact(node) && this.isInvariant(node));
    if (!isHostValue) return undefined;
    const key = expressionKey(node);
    if (!this.known.has(key)) this.known.set(key, transfer ? this.readScalar(transfer) : this.compute(node));
    return this.known.get(key);
  }

  private localFor(hint: string, type: ValueType): Local {
    return { kind: "local", type, name: `${hint}#argument${this.values.length}` };
  }

  private readScalar({ array, upload }: Transfer): Local {
    const local = this.localFor(array.name, array.type);
    const read = scan(this.scop, array, upload, (value) => ({ kind: "assign", target: local, value }));
    const [only] = read.length === 1 && read[0]!.kind === "instance" ? read[0]!.body : [];
    if (only?.kind === "assign") this.values.push({ kind: "declare", local, value: only.value });
    else this.values.push({ kind: "declare", local, value: convert(FALSE, array.type, true) }, ...read);
    return local;
  }

  private compute(root: Expression): Local {
    const onHost = (node: Expression): Expression =>
      node.kind === "element" ? this.argumentFor(node)! : mapOperands(node, onHost);
    const value = onHost(root);
    const hint = root.kind === "call" ? `${root.callee}_value` : root.kind === "captured" ? root.text : "constant";
    const local = this.localFor(/^\w+$/.test(hint) ? hint : "value", root.type);
    this.values.push({ kind: "declare", local, value });
    return local;
  }
}
