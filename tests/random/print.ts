/** Writes a random program as a C function. */
import { linear, namesOf, plus, printLinear } from "./linear.js";
import { indented, printComparison, printLoop } from "./print-loop.js";
import { cellsOf, isCell, isWritten, placesOf, POSITIONS } from "./program.js";
import type { Cell, Loop, Program, Statement, Subscript, Value } from "./program.js";
import { isNeverNegative, shapesOf, suitsUnsigned, type Shape } from "./shapes.js";
import {
  cellText,
  declarator,
  grouped,
  isInStructs,
  localDeclaration,
  parameters,
  rowOffset,
  typeDefinition,
} from "./storage.js";

/** Ends each assignment. The optimizer keeps comments only in text that it keeps, so this shows which code ran. */
export const MARK = " /**/";

export const PRELUDE = [
  "#include <complex.h>",
  "#include <math.h>",
  "#include <stddef.h>",
  "#include <stdint.h>",
  "#include <string.h>",
  "#define MIN(a, b) ((a) < (b) ? (a) : (b))",
  "#define MAX(a, b) ((a) > (b) ? (a) : (b))",
  "static inline double halfway(double a, double b) { return 0.5 * (a + b); }",
  // driver.c defines these three.
  "__attribute__((const)) double folded(double, int);",
  "__attribute__((pure)) float weighted(int);",
  "double counted(double);",
  "static double ramp(double x) { return x > 0 ? x : 0; }",
  "static double soft(double x) { return x / (1 + fabs(x)); }",
  "double (*squashes[])(double) = {ramp, soft, counted}, (*squash)(double) = soft;",
  "constexpr int TAPS = 3;",
  "constexpr float GAIN = 0.5f;",
  "enum level : unsigned char { LOW = 2, HIGH = 200 };",
  "static inline bool is_low(int value) { bool low = value < LOW; return low || false; }",
  "static inline double shaped(int kind, double x) {",
  "  switch (kind) { case 0: return x; case 1: case -1: return x > 0 ? x : 0; case 2: return fabs(x); case 3: x *= x; break; }",
  "  return x / 2;",
  "}",
  "static inline double stepped(int kind, double x) {",
  "  switch (kind) { case 2: x = __builtin_fabs(x); case -1: x += 1; break; default: x = -x; case 0: x /= 2; }",
  "  return x;",
  "}",
  "",
].join("\n");

export interface Printed {
  readonly program: Program;
  readonly types: string;
  /** `void kernel_SEED(sizes, arrays with their extents, double *exits)`. */
  readonly definition: string;
  /** The arrays among the parameters, in order. */
  readonly passed: readonly Shape[];
  readonly exits: number;
}

type Case = Extract<Statement, { kind: "if" }> & { readonly test: Extract<Value, { kind: "compare" }> };

function isCase(statement: Statement): statement is Case {
  return statement.kind === "if" && statement.isSwitch === true && statement.test.kind === "compare";
}

function printIrregular({ value, divided, row, before }: Subscript): string {
  const text = (row ? `${row.counter} * ${row.size} + ` : "") + printLinear(value);
  if (!divided) return `(${text} == 0 ? ${before} - 1 : ${text} - 1)`;
  return `(${text}) ${divided.operator} ${grouped(printLinear(linear(divided.by)))}`;
}

class BodyPrinter {
  /** Local scalars that were declared by their first assignment. */
  readonly declaredLate = new Set<string>();
  private readonly rowNames = new Map<Cell, string>();
  private rowCount = 0;

  constructor(
    private readonly program: Program,
    private readonly shapes: ReadonlyMap<string, Shape>,
    private readonly indexType: string,
  ) {}

  private get unsigned(): boolean {
    return this.indexType === "size_t" || this.indexType === "unsigned";
  }

  statements(body: readonly Statement[], loops: readonly Loop[]): string[][] {
    return body.map((statement, index) => {
      switch (statement.kind) {
        case "loop":
          return this.loop(statement, loops);
        case "continue":
          return [`if (${this.value(statement.test)}) ${statement.breaks ? "break" : "continue"};`];
        case "if": {
          if (isCase(statement)) return this.cases(statement, loops);
          const [body, otherwise] = [statement.body, statement.otherwise].map((list) =>
            indented(this.statements(list, loops).flat()),
          );
          return [
            `if (${this.value(statement.test)}) {`,
            ...body!,
            ...(otherwise!.length > 0 ? ["} else {", ...otherwise!] : []),
            "}",
          ];
        }
        case "assign": {
          const text = `${this.value(statement.target)} ${statement.operator} ${this.value(statement.value)}`;
          if (!this.declares(statement, body.slice(index + 1))) return [`${text}${MARK};`];
          this.declaredLate.add(statement.target.variable);
          return [`${this.shapes.get(statement.target.variable)!.variable.type} ${text};`];
        }
      }
    });
  }

  private cases(first: Case, loops: readonly Loop[]): string[] {
    const arm = (label: string, body: readonly Statement[]): string[] => [
      `${label}: {`,
      ...indented([...this.statements(body, loops).flat(), "break;"]),
      "}",
    ];
    const from = ({ test, body, otherwise }: Case): string[] => {
      const [next, other] = otherwise;
      const rest = next && !other && isCase(next) ? from(next) : next ? arm("default", otherwise) : [];
      return [...arm(`case ${printLinear(test.right)}`, body), ...rest];
    };
    return [`switch (${printLinear(first.test.left)}) {`, ...from(first), "}"];
  }

  /** The local arrays that only this loop uses, and that ask to be declared in it. */
  private ownArrays(loop: Loop): string[][] {
    const uses = (body: readonly Statement[], name: string): number =>
      cellsOf(body).filter(({ variable }) => variable === name).length;
    return [...this.shapes.values()].flatMap((shape) => {
      const { name, declaredIn } = shape.variable;
      if (declaredIn !== loop.counter || uses(loop.body, name) < uses(this.program.body, name)) return [];
      this.declaredLate.add(name);
      return [[`${declarator(shape)};`]];
    });
  }

  private declares({ target, operator }: Statement & { kind: "assign" }, rest: readonly Statement[]): boolean {
    const { name, layout, rank, exported } = this.shapes.get(target.variable)!.variable;
    const uses = (body: readonly Statement[]): number => cellsOf(body).filter((cell) => cell.variable === name).length;
    return (
      layout === "local" && rank === 0 && !exported && operator === "=" && uses(this.program.body) === 1 + uses(rest)
    );
  }

  private loop(loop: Loop, loops: readonly Loop[]): string[] {
    const ordered = isNeverNegative(plus(loop.upper, loop.lower, -1), loops, this.program);
    const call = loop.spelling === "library" && ordered ? this.libraryCall(loop) : undefined;
    if (call) return [`${call}${MARK};`];
    const dataBounds = loop.fromData?.map((cell) => this.value(cell));
    const rows = this.nameRows(loop);
    const lines = printLoop(loop, [...this.ownArrays(loop), ...this.statements(loop.body, [...loops, loop])], {
      unsigned: this.unsigned,
      declaration: this.program.counters === "in-loops" ? `${this.indexType} ` : "",
      ordered,
      dataBounds,
      hasContinue: loop.body.some(({ kind }) => kind === "continue"),
    });
    for (const cell of cellsOf(loop.body)) this.rowNames.delete(cell);
    const isCanonical = new RegExp(`^for \\([^;]*; ${loop.counter} [<>]=? [^;&]*; \\w`).test(lines[0]!);
    const wraps = / < [^;]*; \w+--/.test(lines[0]!);
    const leaves = loop.body.some((statement) => statement.kind === "continue" && statement.breaks);
    const constructs =
      loops.length === 0 && isCanonical && !wraps && !leaves && !dataBounds ? this.program.constructs : [];
    const pragmas = constructs?.length
      ? constructs.map((name) => `omp ${name}`)
      : isCanonical
        ? this.program.hints
        : [];
    return [...rows, ...(pragmas ?? []).map((text) => `#pragma ${text}`), ...lines];
  }

  /** For a loop that clears or copies one row. */
  private libraryCall({ counter, lower, upper, body }: Loop): string | undefined {
    const [only, other] = body;
    if (only?.kind !== "assign" || other) return undefined;
    const startOf = (cell: Cell): string | undefined => {
      const last = cell.subscripts.at(-1)!;
      if (isCell(last) || last.value[counter] !== 1 || isInStructs(this.shapes.get(cell.variable)!)) return undefined;
      const value = plus(plus(last.value, linear(counter), -1), lower);
      return `&${this.value({ ...cell, subscripts: cell.subscripts.with(-1, { value }) })}`;
    };
    const [to, from] = [startOf(only.target), only.value.kind === "cell" ? startOf(only.value) : "0"];
    const { type } = this.shapes.get(only.target.variable)!.variable;
    const bytes = `(${printLinear(plus(upper, lower, -1))}) * sizeof(${type})`;
    return to && from && `${from === "0" ? "memset" : "memcpy"}(${to}, ${from}, ${bytes})`;
  }

  /** Declares a pointer to each row that an innermost loop stays in. */
  private nameRows(loop: Loop): string[] {
    if (placesOf(loop.body).some(({ statement }) => statement.kind === "loop")) return [];
    return [...new Set(cellsOf(loop.body))].flatMap((cell) => {
      const shape = this.shapes.get(cell.variable)!;
      const { name, type, layout } = shape.variable;
      const leading = cell.subscripts.slice(0, -1);
      const moves = leading.some((subscript) => isCell(subscript) || namesOf(subscript.value).includes(loop.counter));
      if (layout !== "row-names" || leading.length === 0 || moves) return [];
      const row = `${name}_row${this.rowCount++}`;
      this.rowNames.set(cell, row);
      const constant = isWritten(this.program.body, name) ? "" : "const ";
      return [`${constant}${type} *${row} = ${name} + ${rowOffset(shape, this.subscripts(cell).slice(0, -1))};`];
    });
  }

  private subscripts({ variable, subscripts }: Cell): string[] {
    return subscripts.map((subscript, position) => {
      const { shift } = this.shapes.get(variable)!.dimensions[position]!;
      if (!isCell(subscript) && !subscript.divided && !subscript.before)
        return printLinear(plus(subscript.value, linear(shift)));
      const text = isCell(subscript) ? this.position(subscript) : printIrregular(subscript);
      return shift === 0 ? text : `${text} + ${shift}`;
    });
  }

  private position(cell: Cell): string {
    return cell.mask ? `(${this.value(cell)} & ${POSITIONS - 1})` : this.value(cell);
  }

  private value(value: Value): string {
    switch (value.kind) {
      case "literal":
        return value.text;
      case "counter":
        return value.name;
      case "compare":
        return printComparison(value.left, value.operator, value.right, this.unsigned);
      case "formula":
        return value.text.replace(/\$(\d)/g, (_, digit: string) => {
          const operand = value.operands[Number(digit)]!;
          return operand.kind === "formula" && !/^\w+\([^()]*\)$/.test(operand.text)
            ? `(${this.value(operand)})`
            : this.value(operand);
        });
      case "cell": {
        const [row, subscripts] = [this.rowNames.get(value), this.subscripts(value)];
        return row
          ? `${row}[${subscripts.at(-1)}]`
          : cellText(this.shapes.get(value.variable)!, subscripts, value.isOther);
      }
    }
  }
}

export function printProgram(program: Program): Printed {
  const { seed, body } = program;
  const indexType = program.indexType === "long" || suitsUnsigned(program) ? program.indexType : "int";
  const shapes = shapesOf(program);
  const printer = new BodyPrinter(program, shapes, indexType);
  const statements = printer.statements(body, []).flat();

  const passed = [...shapes.values()].filter(({ variable }) => variable.layout !== "local");
  const locals = [...shapes.values()].filter(
    (shape) => !passed.includes(shape) && !printer.declaredLate.has(shape.variable.name),
  );
  const counters = [
    ...new Set(placesOf(body).flatMap(({ statement }) => (statement.kind === "loop" ? statement.counter : []))),
  ];
  const named = (layout: string): string[] =>
    passed.flatMap(({ variable }) => (variable.layout === layout ? variable.name : []));
  const sizes = Object.entries(program.calls[0]!.sizes);

  const declarations = [
    ...(program.constantSizes
      ? [`const ${indexType} ${sizes.map(([name, size]) => `${name} = ${size}`).join(", ")};`]
      : []),
    ...(program.counters === "in-loops" ? [] : counters.map((counter) => `${indexType} ${counter} = 77;`)),
    ...locals.map(localDeclaration),
    ...named("running").map((name) => `${indexType} ${name}_next = 0;`),
    ...named("walking").map((name) => `const ${shapes.get(name)!.variable.type} *${name}_start = ${name};`),
  ];
  const exits = [
    ...locals.flatMap(({ variable }) => (variable.exported ? [variable.name] : [])),
    ...(program.counters === "exported"
      ? [
          ...counters,
          ...named("running").map((name) => `${name}_next`),
          ...named("walking").map((name) => `${name} - ${name}_start`),
        ]
      : []),
  ];
  const signature = [
    ...(program.constantSizes ? [] : sizes.map(([name]) => `${indexType} ${name}`)),
    ...passed.flatMap((shape) => parameters(shape, seed, indexType, isWritten(body, shape.variable.name))),
    "double *exits",
  ];
  const lines = [...declarations, ...statements, ...exits.map((exit, index) => `exits[${index}] = ${exit};`)];
  return {
    program,
    types: [...passed.flatMap((shape) => typeDefinition(shape, seed, indexType)), ""].join("\n"),
    definition: [`void kernel_${seed}(${signature.join(", ")}) {`, ...indented(lines), "}", ""].join("\n"),
    passed,
    exits: exits.length,
  };
}

/** The file that the optimizer gets. */
export function sourceOf(printed: readonly Printed[]): string {
  return PRELUDE + printed.map(({ types, definition }) => types + definition).join("");
}
