/**
 * Loops around statements that are known only as text, as a block of C to paste into a function. A block cannot define
 * the functions that the C printer's output calls, so it has this printer of its own, whose helpers are macros.
 */
import { index, type Expression } from "../ir/expression.js";
import type { Loop, Node } from "../ir/loop-ast.js";
import type { ScheduleTree } from "../ir/schedule-tree.js";
import type { Scop, Statement } from "../ir/scop.js";
import type { Threading } from "../ir/threading.js";
import { INDEX } from "../ir/types.js";
import type { Affine } from "../polyhedral/affine.js";
import { printInteger } from "../codegen/c/affine.js";
import { call, cast, infix, POSTFIX, postfix, prefixed, ternary, within, type Code } from "../codegen/c/code.js";
import { Names, supportPrefixFor, type Variable } from "../codegen/c/names.js";
import { blockOpening } from "../codegen/c/output.js";
import { generateAst } from "./generate.js";

export interface Skeleton {
  readonly scop: Scop;
  readonly tree: ScheduleTree;
  /** For each statement the macro to call with its iterators, or its text and the names that it has there for them. */
  readonly bodies: ReadonlyMap<string, string | { readonly text: string; readonly iterators: readonly string[] }>;
  readonly summary: string;
}

const MACROS = {
  min: "(a, b) ((a) < (b) ? (a) : (b))",
  max: "(a, b) ((a) > (b) ? (a) : (b))",
  floord: "(a, b) ((a) / (b) - ((a) % (b) < 0))",
  omp: "(directive) _Pragma(directive)",
};

/** No identifier starts with this, so `Names` keeps none free. */
const NO_PREFIX = "#";

class Printer {
  readonly macros: Set<keyof typeof MACROS> = new Set();
  private inTeam: boolean = false;

  constructor(
    private readonly bodies: Skeleton["bodies"],
    private readonly names: Names,
    private readonly prefix: string,
    private readonly threading: Threading,
  ) {}

  list(nodes: readonly Node[]): string[] {
    return this.names.scoped(() => nodes.flatMap((node) => this.node(node)));
  }

  /** A macro in a body may name any variable of the user's, so all of ours have the prefix. */
  declare(counter: string): Variable {
    return this.names.declare("counter", counter, this.prefix + counter);
  }

  private macro(name: keyof typeof MACROS, operands: readonly (Code | string)[]): Code {
    this.macros.add(name);
    return call(this.prefix + name, operands, INDEX);
  }

  private directive(text: string): string {
    return this.macro("omp", [`"omp ${text}"`]).text;
  }

  private affine({ terms, constant }: Affine): Code {
    const summands = terms.map(({ atom, coefficient }) => {
      const code =
        typeof atom === "string"
          ? postfix(this.names.use("counter", atom), INDEX)
          : this.macro("floord", [this.affine(atom.numerator), printInteger(atom.denominator)]);
      const size = Math.abs(coefficient);
      return { sign: Math.sign(coefficient), code: size === 1 ? code : infix("*", printInteger(size), code, INDEX) };
    });
    summands.sort((a, b) => b.sign - a.sign);
    if (constant !== 0 || terms.length === 0) summands.push({ sign: constant, code: printInteger(Math.abs(constant)) });
    const [first, ...others] = summands;
    return others.reduce(
      (sum, { sign, code }) => infix(sign < 0 ? "-" : "+", sum, code, INDEX),
      first!.sign < 0 ? prefixed("-", first!.code, INDEX) : first!.code,
    );
  }

  private expression(value: Expression): Code {
    switch (value.kind) {
      case "index":
        return this.affine(value.value);
      case "literal":
        return postfix(value.text, value.type);
      case "convert":
        return cast(value.type, this.expression(value.operand));
      case "unary":
        return prefixed(value.operator, this.expression(value.operand), value.type);
      case "binary":
        return infix(value.operator, this.expression(value.left), this.expression(value.right), value.type);
      case "conditional": {
        const [test, yes, no] = [value.condition, value.whenTrue, value.whenFalse].map((part) => this.expression(part));
        return ternary(test!, yes!, no!, value.type);
      }
      case "extremum":
        return this.extremum(value.operator, value.operands);
      default:
        throw new Error(`a ${value.kind} node in the control of a loop`);
    }
  }

  /** A macro repeats its operands, so halving keeps its expansion small. */
  private extremum(operator: "min" | "max", operands: readonly Expression[]): Code {
    if (operands.length === 1) return this.expression(operands[0]!);
    const halves = [operands.slice(0, operands.length >> 1), operands.slice(operands.length >> 1)];
    return this.macro(
      operator,
      halves.map((half) => this.extremum(operator, half)),
    );
  }

  private braced(head: string, nodes: readonly Node[]): string[] {
    const [only, other] = nodes;
    const isBlock = only?.kind === "instance" && !other;
    return [`${head} {`.trim(), ...indented(isBlock ? this.instance(only) : this.list(nodes)), "}"];
  }

  private instance({ statement, body }: Extract<Node, { kind: "instance" }>): string[] {
    const given = this.bodies.get(statement)!;
    const values = body.flatMap((node) => (node.kind === "declare" ? [this.expression(node.value!)] : []));
    if (typeof given === "string") return [`${given}(${values.map((value) => within(POSTFIX, value)).join(", ")});`];
    const { text, iterators } = given;
    const declarators = iterators.map((name, at) => `${name} = ${values[at]!.text}`);
    return [
      ...(iterators.length > 0 ? [`__attribute__((__unused__)) const int ${declarators.join(", ")};`] : []),
      text,
    ];
  }

  private loop(loop: Loop): string[] {
    const [lower, upper] = [loop.lower, loop.upper].map((bound) => this.expression(bound));
    const { schedule = loop.shared === "uneven" ? "dynamic" : "static", chunkSize } = this.threading;
    const chunk = schedule === "static-chunked" ? (chunkSize ?? 1) : schedule === "static" ? undefined : chunkSize;
    const clause = `schedule(${schedule.replace("-chunked", "")}${chunk === undefined ? "" : `, ${chunk}`})`;
    const directive = this.inTeam && loop.shared ? `for ${clause} nowait` : loop.simd ? "simd" : undefined;
    return this.names.scoped(() => {
      const counter = this.declare(loop.counter).identifier;
      const test = infix("<=", postfix(counter, INDEX), upper!, INDEX).text;
      const head = `for (long long ${counter} = ${lower!.text}; ${test}; ${counter}${loop.step === 1 ? "++" : ` += ${loop.step}`})`;
      return [...(directive ? [this.directive(directive)] : []), ...this.braced(head, loop.body)];
    });
  }

  private node(node: Node): string[] {
    switch (node.kind) {
      case "loop":
        return this.loop(node);
      case "let": {
        const value = this.expression(node.value).text;
        const counter = this.declare(node.counter).identifier;
        return [`__attribute__((__unused__)) const long long ${counter} = ${value};`];
      }
      case "if": {
        const lines = this.braced(`if (${this.expression(node.condition).text})`, node.whenTrue);
        return node.whenFalse.length === 0 ? lines : [...lines.slice(0, -1), ...this.braced("} else", node.whenFalse)];
      }
      case "instance":
        return typeof this.bodies.get(node.statement) === "string" ? this.instance(node) : this.braced("", [node]);
      case "team": {
        const { threads } = this.threading;
        const clauses =
          (node.when ? ` if(${this.expression(node.when).text})` : "") + (threads ? ` num_threads(${threads})` : "");
        this.inTeam = true;
        const lines = [this.directive(`parallel${clauses}`), ...this.braced("", node.body)];
        this.inTeam = false;
        return lines;
      }
      case "barrier":
        return [this.directive("barrier")];
      case "single":
        return [this.directive("single nowait"), ...this.braced("", node.body)];
      default:
        throw new Error(`a ${node.kind} node around statements that are only text`);
    }
  }
}

function indented(lines: readonly string[]): string[] {
  return lines.map((line) => `  ${line}`);
}

/** The code of each instance then holds the values of its iterators, in order. */
function withIteratorsAsBody(statement: Statement): Statement {
  const body = statement.iterators.map(({ name }) => ({
    kind: "declare" as const,
    local: { kind: "local" as const, type: INDEX, name },
    value: index(name),
  }));
  return { ...statement, body };
}

/** The tree has no buffers, and no marks but `parallel` without reductions and `simd`. */
export function printSkeleton({ scop, tree, bodies, summary }: Skeleton, threading: Threading): string {
  const { body } = generateAst({ ...scop, statements: scop.statements.map(withIteratorsAsBody) }, tree, {
    mergeTeams: true,
  });
  const parameters = scop.parameters.map(({ name, value }) => ({
    name,
    text: value.kind === "captured" ? value.text : name,
  }));
  const texts = [...bodies.values()].map((given) =>
    typeof given === "string" ? given : `${given.text} ${given.iterators.join()}`,
  );
  const prefix = supportPrefixFor(new Set([...texts, ...parameters.map(({ text }) => text)].join().match(/\w+/g)));
  const names = new Names(new Set(Object.keys(MACROS).map((name) => prefix + name)), NO_PREFIX);
  const printer = new Printer(bodies, names, prefix, threading);
  const lines = names.scoped(() => {
    const copies = parameters.map(({ name, text }) => ({ variable: printer.declare(name), text }));
    const loops = printer.list(body);
    const used = copies.filter(({ variable }) => variable.used);
    const declarators = used.map(({ variable, text }) => `${variable.identifier} = ${text}`).join(", ");
    return [...(used.length > 0 ? [`__attribute__((__unused__)) const long long ${declarators};`] : []), ...loops];
  });
  const definitions = [...printer.macros].flatMap((name) => {
    const definition = `#define ${prefix}${name}${MACROS[name]}`;
    return name === "omp"
      ? ["#ifdef _OPENMP", definition, "#else", `#define ${prefix}omp(directive)`, "#endif"]
      : [definition];
  });
  const removals = [...printer.macros].map((name) => `#undef ${prefix}${name}`);
  return [blockOpening(summary), ...definitions, ...indented(lines), ...removals, "}", ""].join("\n");
}
