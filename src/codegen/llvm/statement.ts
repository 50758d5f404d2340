/** The nodes of the loop AST as blocks and instructions. Locals live on the stack until LLVM promotes them. */
import type { Node } from "../../ir/loop-ast.js";
import { TRUE } from "../../ir/condition.js";
import { emitExpression, emitTest } from "./expression.js";
import { emitLoop } from "./loop.js";
import { typeOf } from "./machine.js";
import { emitAddress, emitWrite } from "./memory.js";
import { Scope, type Setting } from "./setting.js";
import { emitTeam } from "./team.js";
import { integer, zeroOf, type Value } from "./value.js";

const BUFFER_ALIGNMENT = 64;

/** The size and the address of each stack buffer of a list. They die at its end. */
type Buffers = Value[][];

/** The nodes in a scope of their own. */
export function emitNodes(nodes: readonly Node[], outer: Setting): void {
  const setting = { ...outer, scope: new Scope(outer.scope) };
  const buffers: Buffers = [];
  for (const node of nodes) emitNode(node, buffers, setting);
  for (const buffer of buffers) setting.builder.call("void", "llvm.lifetime.end.p0", buffer);
}

function emitNode(node: Node, buffers: Buffers, setting: Setting): void {
  const { builder, machine, member, scope } = setting;
  const nested = (nodes: readonly Node[]) => (): void => emitNodes(nodes, setting);
  switch (node.kind) {
    case "assign":
      return emitWrite(node.target, emitExpression(node.value, setting), setting);
    case "declare": {
      const type = typeOf(node.local.type, machine);
      const address = builder.allocate(node.local.name, type);
      builder.store(node.value ? emitExpression(node.value, setting) : zeroOf(type), address);
      return scope.bind("local", node.local.name, { value: address, isAddress: true });
    }
    case "let":
      return scope.bind("counter", node.counter, { value: emitExpression(node.value, setting) });
    case "buffer": {
      const size = Math.max(1, node.size);
      const address = builder.allocate(node.name, `[${size} x ${typeOf(node.type, machine)}]`, BUFFER_ALIGNMENT);
      const buffer = [integer(64, (size * node.type.bits) / 8), address];
      builder.call("void", "llvm.lifetime.start.p0", buffer);
      buffers.push(buffer);
      return scope.bind("pointer", node.name, { value: address, reusedBy: setting.accessGroup });
    }
    case "if": {
      if (node.condition === TRUE) return emitNodes(node.whenTrue, setting);
      const whenFalse = node.whenFalse.length > 0 ? nested(node.whenFalse) : undefined;
      return builder.when(emitTest(node.condition, setting), nested(node.whenTrue), whenFalse);
    }
    case "while":
      return builder.repeat(() => emitTest(node.condition, setting), nested(node.body));
    case "loop":
      return emitLoop(node, setting);
    case "instance": {
      const { place } = builder;
      // A statement that analysis derived has its origin's id, a space and more. Its instances name the origin.
      const span = setting.program.scop.statements.find(({ id }) => id === node.statement)?.span;
      if (span) builder.place = { span, statement: node.statement };
      for (const inner of node.body) emitNode(inner, buffers, setting);
      builder.place = place;
      return;
    }
    case "prefetch": {
      // For a read, into all cache levels, of data.
      const kind = [0, 3, 1].map((flag) => integer(32, flag));
      return void builder.call("void", "llvm.prefetch.p0", [emitAddress(node.element, setting), ...kind]);
    }
    case "team":
      return emitTeam(node, setting);
    case "barrier":
      return member?.barrier();
    case "single":
      if (!member) return emitNodes(node.body, setting);
      return builder.when(builder.compare("icmp eq", member.number(), integer(32, 0)), nested(node.body));
    case "reduce":
      return member ? member.inTurn(nested(node.body)) : emitNodes(node.body, setting);
  }
}
