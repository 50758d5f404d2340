/** A deliberate bug for each normalization and each pass, under the name of its function, with a nest that meets it. */
import type { Pass } from "../../src/codegen/passes/pass.js";
import type { Options } from "../../src/index.js";
import { mapAction } from "../../src/ir/action.js";
import { binary, index, nodesOf, rewrite } from "../../src/ir/expression.js";
import { descendantsOf, mapBodies, type Node } from "../../src/ir/loop-ast.js";
import { pairedOperationOf } from "../../src/ir/paired.js";
import { mapChildren, type ScheduleTree } from "../../src/ir/schedule-tree.js";
import type { Scop, Statement } from "../../src/ir/scop.js";
import type { Normalization } from "../../src/normalize/index.js";
import { withoutStatements } from "../../src/normalize/scop-edits.js";
import { plus, times } from "../../src/polyhedral/affine.js";
import { intersect, substituteSet } from "../../src/polyhedral/set.js";
import { withExpressions, withNodes } from "./interpreted.js";

export interface Mutant<Run> {
  readonly bug: string;
  readonly source: string;
  readonly options?: Options;
  /** Makes the faulty function from the right one. */
  readonly mutate: (run: Run) => Run;
  /** What the interpreter must say. */
  readonly finding: RegExp;
}

/** Spoils what the function gives, where it had something to do. */
function after<Data>(spoil: (output: Data, input: Data) => Data) {
  return <Setting>(run: (input: Data, setting: Setting) => Data) =>
    (input: Data, setting: Setting) => {
      const output = run(input, setting);
      return output === input ? output : spoil(output, input);
    };
}

const afterPass = after<readonly Node[]>;
const inNodes = (change: Parameters<typeof withNodes>[1]) => afterPass((nodes) => withNodes(nodes, change));
const inExpressions = (change: Parameters<typeof withExpressions>[1]) =>
  afterPass((nodes) => withExpressions(nodes, change));

function inStatements(change: (statement: Statement, scop: Scop) => Partial<Statement>) {
  return after<Scop>((scop) => ({
    ...scop,
    statements: scop.statements.map((own) => ({ ...own, ...change(own, scop) })),
  }));
}

function shiftedDomain({ domain, iterators }: Statement) {
  return substituteSet(domain, (name) => (name === iterators.at(-1)!.name ? plus(name, 1) : undefined));
}

function reversedInside(tree: ScheduleTree): ScheduleTree {
  if (tree.kind !== "band" || tree.child.kind !== "leaf") return mapChildren(tree, reversedInside);
  const members = tree.members.map((member) => ({
    ...member,
    schedule: new Map([...member.schedule].map(([id, value]) => [id, times(value, -1)])),
  }));
  return { ...tree, members };
}

const OTHER_VALUE = /gets another value|is computed by other operations/;

export const IN_NORMALIZATIONS: Record<string, Mutant<Normalization["run"]>> = {
  convertBranches: {
    bug: "stores the new maximum before the statement that still needs the old one",
    source: `void f(int n, int m, const float a[n][m], float *restrict best, int *restrict arg) {
      for (int j = 0; j < m; j++) {
        best[j] = arg[j] = 0;
        for (int i = 0; i < n; i++) if (a[i][j] > best[j]) { best[j] = a[i][j]; arg[j] = i; } } }`,
    mutate: inStatements((own, { statements }) => {
      const other = statements.find((part) => part !== own && own.iterators.length + part.iterators.length === 4);
      return { body: (other ?? own).body, accesses: (other ?? own).accesses };
    }),
    finding: /arg\[\d+\] gets another value/,
  },
  shiftWindows: {
    bug: "shifts the window's bounds by one too many",
    source: `void f(int n, int r, const float *a, float *restrict b) {
      for (int y = r; y < n - r; y++) for (int yy = y - r; yy <= y + r; yy++) b[y] += a[yy]; }`,
    mutate: inStatements((own) => ({ domain: shiftedDomain(own) })),
    finding: /gets another value|a\[-1\] is out of bounds/,
  },
  joinBlocks: {
    bug: "loses the last point of the last block",
    source: "void f(int w, float *a) { for (int x = 0; x < w; x++) for (int c = 0; c < 3; c++) a[3 * x + c] *= 2; }",
    mutate: inStatements((own) => ({ domain: intersect(own.domain, shiftedDomain(own)) })),
    finding: /is never stored to/,
  },
  reroll: {
    bug: "loses the last copy of the last trip",
    source: "void f(int n, float *a) { for (int i = 0; i < n; i += 2) { a[i] *= 3; a[i + 1] *= 3; } }",
    mutate: inStatements((own) => ({ domain: intersect(own.domain, shiftedDomain(own)) })),
    finding: /is never stored to/,
  },
  undoJamming: {
    bug: "loses the last row of the last block",
    source: `void f(int n, int m, const float a[n][m], float *restrict out) {
      for (int b = 0; b + 4 <= n; b += 4) {
        float t[4];
        for (int r = 0; r < 4; r++) t[r] = 0;
        for (int k = 0; k < m; k++) for (int r = 0; r < 4; r++) t[r] += a[b + r][k];
        for (int r = 0; r < 4; r++) out[b + r] = t[r]; } }`,
    mutate: inStatements((own) => ({ domain: intersect(own.domain, shiftedDomain(own)) })),
    finding: /is never stored to|gets another value|is computed by other operations/,
  },
  expandTemporaries: {
    bug: "does not copy the last value back to a variable that is read later",
    source: `float f(int n, const float *a, float *restrict b) {
      float t = 0; for (int i = 0; i < n; i++) { t = a[i] + 1; b[i] = t * t; } return t; }`,
    mutate: after<Scop>((scop, source) =>
      withoutStatements(
        scop,
        new Set(scop.statements.map(({ id }) => id).filter((id) => source.statements.every((own) => own.id !== id))),
      ),
    ),
    finding: /t is never stored to/,
  },
  joinStatements: {
    bug: "forgets the last of them",
    source: `void f(int n, const float *a, float *restrict b) { for (int i = 0; i < n; i++) {
      float t = a[i]; ${"t = t / 2 + 1; ".repeat(100)} b[i] = t; b[i] += 1; } }`,
    mutate: inStatements(({ body }) => ({ body: body.slice(0, -1) })),
    finding: OTHER_VALUE,
  },
  forwardDefinitions: {
    bug: "drops the parentheses around the definition",
    source: `void f(int n, float alpha, const float *a, const float *b, float c[restrict n][n]) {
      for (int i = 0; i < n; i++) { float part = alpha * a[i]; for (int j = 0; j < n; j++) c[i][j] = b[j] * part; } }`,
    mutate: inStatements(({ body }) => ({
      body: body.map((action) =>
        mapAction(action, (root) =>
          rewrite(root, (node) =>
            node.kind === "binary" && node.right.kind === "binary"
              ? binary("*", binary("*", node.left, node.right.left), node.right.right)
              : undefined,
          ),
        ),
      ),
    })),
    finding: OTHER_VALUE,
  },
  reuseDestinations: {
    bug: "takes the final store for a plain copy, and drops it",
    source: `void f(int n, float d, const float l[n][n], float *restrict a) {
      for (int i = 0; i < n; i++) { float w = a[i]; for (int k = 0; k < n; k++) w -= l[i][k]; a[i] = w / d; } }`,
    mutate: after<Scop>((scop) => withoutStatements(scop, new Set([scop.statements.at(-1)!.id]))),
    finding: OTHER_VALUE,
  },
  gatherSums: {
    bug: "adds each cell's terms in the opposite order",
    source: `void f(int n, int m, const float *a, const float *b, float *restrict c) {
      for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) c[i + j] += a[i] * b[j]; }`,
    mutate: after<Scop>((scop) => ({ ...scop, schedule: reversedInside(scop.schedule) })),
    finding: OTHER_VALUE,
  },
  splitBorders: {
    bug: "forgets the border",
    source: `void f(int n, const float *a, float *restrict b) {
      for (int x = 0; x < n; x++) for (int k = 0; k < 3; k++) b[x] += a[x + k < n ? x + k : n - 1]; }`,
    mutate: after<Scop>((scop) =>
      withoutStatements(scop, new Set(scop.statements.flatMap(({ id, origin }) => (origin ? [id] : [])))),
    ),
    finding: /b\[\d+\] is never stored to/,
  },
};

const PRODUCT = `void f(int n, int m, int p, const float a[n][p], const float b[p][m], float c[restrict n][m]) {
  for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) for (int k = 0; k < p; k++) c[i][j] += a[i][k] * b[k][j]; }`;
const RECURRENCE = "void f(int n, float x, float *a) { for (int i = 1; i < n; i++) a[i] = a[i - 1] * x; }";

export const IN_PASSES: Record<string, Mutant<Pass["run"]>> = {
  unswitch: {
    bug: "runs the version for the other outcome",
    source: `void f(int n, float *x, float gain) {
      for (int i = 0; i < n; i++) x[i] = gain > 1 ? x[i] * gain : -x[i]; }`,
    mutate: inNodes((node) =>
      node.kind === "if" && node.whenFalse.length > 0
        ? { ...node, whenTrue: node.whenFalse, whenFalse: node.whenTrue }
        : undefined,
    ),
    finding: OTHER_VALUE,
  },
  vectorizeStrips: {
    bug: "starts the remainder one iteration late",
    source: `void f(int n, const int *a, int *b, int by) { for (int i = 0; i < n; i++) b[i] = a[i] / by; }`,
    options: { target: "x86-64-v3", parallel: false },
    mutate: inNodes((node) =>
      node.kind === "loop" && node.step === 1 ? { ...node, lower: binary("+", node.lower, index(1)) } : undefined,
    ),
    finding: /is never stored to/,
  },
  vectorize: {
    bug: "loads the first lane's cell into all lanes",
    source: PRODUCT,
    mutate: afterPass((nodes) =>
      withNodes(nodes, (node) => {
        if (node.kind !== "assign" || node.value.kind !== "binary") return undefined;
        const value = rewrite(node.value, (load) =>
          load.kind === "element" && load.type.lanes && load.array.startsWith("b")
            ? { kind: "splat", type: load.type, operand: { ...load, type: { ...load.type, lanes: undefined } } }
            : undefined,
        );
        return { ...node, value };
      }),
    ),
    finding: OTHER_VALUE,
  },
  unroll: {
    bug: "writes one copy too many",
    source: PRODUCT,
    mutate: (run) => (nodes, context) =>
      run(
        withNodes(nodes, (node) => node.kind === "loop" && !!node.span && { ...node, span: node.span + node.step }),
        context,
      ),
    finding: /out of bounds|gets another value/,
  },
  placeLoopHints: {
    bug: "asks for vectors in every innermost loop",
    source: RECURRENCE,
    mutate: inNodes((node) => node.kind === "loop" && { ...node, simd: true }),
    finding: /the iterations of a vector loop race/,
  },
  carryValues: {
    bug: "does not hand the value on to the next iteration",
    source: RECURRENCE,
    mutate: inNodes((node) => node.kind === "assign" && node.target.kind === "local" && []),
    finding: /a\[2\] (gets another value|is computed by other operations)/,
  },
  keepInRegisters: {
    bug: "loads and stores the cell even where the loop has no iteration",
    source: `void f(int n, const float *a, float *restrict sum) { for (int k = 0; k < n; k++) sum[0] += a[k]; }`,
    mutate: inNodes((node) => node.kind === "if" && node.whenTrue),
    finding: /sum.* is out of bounds/,
  },
  transposeLoads: {
    bug: "interleaves two rows the wrong way round",
    source: `void f(int n, int m, const float a[n][m], const float *x, float *restrict y) {
      for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) y[i] += a[i][j] * x[j]; }`,
    options: { target: "x86-64-v2" },
    mutate: inExpressions(
      (node) =>
        node.kind === "call" && {
          ...node,
          operands: [node.operands[1]!, node.operands[0]!, ...node.operands.slice(2)],
        },
    ),
    finding: OTHER_VALUE,
  },
  searchInVectors: {
    bug: "never keeps what the later vectors of a round find",
    source: `int f(int n, const float *a) {
      float best = 0; int at = -1; for (int i = 0; i < n; i++) if (a[i] > best) best = a[i], at = i; return at; }`,
    options: { parallel: false, target: "x86-64-v2" },
    mutate: inNodes(
      (node) =>
        node.kind === "assign" &&
        node.value.kind === "conditional" &&
        node.value.whenTrue.kind === "local" &&
        node.value.whenTrue.name.startsWith("top") && { ...node, value: node.value.whenFalse },
    ),
    finding: /at gets another value/,
  },
  runInLockstep: {
    bug: "lets the lanes that are done go on",
    source: `void f(int n, const unsigned *a, int *restrict bits) {
      for (int i = 0; i < n; i++) { unsigned x = a[i]; int k = 0; while (x > 1) x >>= 1, k++; bits[i] = k; } }`,
    options: { parallel: false },
    mutate: inExpressions((node) => node.kind === "conditional" && node.whenFalse.kind === "local" && node.whenTrue),
    finding: /bits\[\d+\] gets another value/,
  },
  splitReductions: {
    bug: "does not clear the partial sums",
    source: "float f(int n, const float *a) { float s = 0; for (int i = 0; i < n; i++) s += a[i]; return s; }",
    options: { fp: "reassociate", parallel: false },
    mutate: inNodes((node) => node.kind === "declare" && !!node.local.type.lanes && { ...node, value: undefined }),
    finding: /s depends on an uninitialized value/,
  },
  spreadBins: {
    bug: "leaves one copy out of the sum",
    source:
      "void f(int n, const unsigned char *a, unsigned *restrict h) { for (int i = 0; i < n; i++) h[a[i] & 3]++; }",
    options: { parallel: false },
    mutate: inNodes(
      (node) => node.kind === "assign" && node.target.kind === "local" && { ...node, value: node.target },
    ),
    finding: /h\[\d\]/,
  },
  linearize: {
    bug: "takes each row of a buffer to be one cell longer",
    source: PRODUCT,
    mutate: (run) => (nodes, context) => {
      const shapes = new Map([...context.shapes].map(([name, sizes]) => [name, sizes.map((size) => plus(size, 1))]));
      return run(nodes, { ...context, shapes });
    },
    finding: /(packed|tile).* is out of bounds/,
  },
  scaleTiles: {
    bug: "ends a loop over tiles before a last one that is partial",
    source:
      "void f(int n, const float a[n][n], float b[restrict n][n]) { for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) b[j][i] = a[i][j]; }",
    options: { tileSizes: [32, 32] },
    mutate: inNodes(
      (node) =>
        node.kind === "loop" && node.step > 1 && { ...node, upper: binary("-", node.upper, index(node.step - 1)) },
    ),
    finding: /is never stored to/,
  },
  mergeTeams: {
    bug: "leaves out the barriers",
    source: `void f(int steps, int n, float *restrict a, float *restrict b) {
      for (int t = 0; t < steps; t++) {
        for (int i = 0; i < n; i++) b[i] = a[n - 1 - i] + 1;
        for (int i = 0; i < n; i++) a[i] = b[i] * b[0]; } }`,
    options: { runtime: "openmp" },
    mutate: inNodes((node) => node.kind === "barrier" && []),
    finding: /threads race on/,
  },
  pairProducts: {
    bug: "does not mirror the factor that is read backwards",
    source:
      "int f(int n, const short *x, const short *h) { int s = 0; for (int k = 0; k < n; k++) s += x[n - k] * h[k]; return s; }",
    options: { parallel: false },
    mutate: inExpressions((node) => node.kind === "call" && pairedOperationOf(node) === "shuffle" && node.operands[0]),
    finding: /s gets another value/,
  },
  shareGuards: {
    bug: "joins neighbouring tests that differ",
    source: `void f(int n, int m, float *restrict a, float *restrict b) {
      for (int i = 0; i < n; i++) { float t = a[i] + 1; if (i < m) a[i] = t; if (i > 2) b[i] = t * t; } }`,
    options: { emit: "opencl" },
    mutate: afterPass(function joined(nodes: readonly Node[]): Node[] {
      const [first, second, ...rest] = nodes;
      if (first?.kind === "if" && second?.kind === "if")
        return joined([{ ...first, whenTrue: [...first.whenTrue, ...second.whenTrue] }, ...rest]);
      return first ? [mapBodies(first, joined), ...joined(nodes.slice(1))] : [];
    }),
    finding: /is out of bounds|gets another value|is never stored to|uninitialized/,
  },
  hoistUniformWork: {
    bug: "moves a division away from the test of its divisor",
    source:
      "void f(int n, const int *k, const int *d, int y[restrict n][n]) { for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) y[i][j] += d[i] ? k[i] / d[i] + j : 1; }",
    mutate: inNodes(
      (node) =>
        node.kind === "declare" && node.value?.kind === "conditional" && { ...node, value: node.value.whenTrue },
    ),
    finding: /it divides by zero/,
  },
  mergeConditions: {
    bug: "evaluates the inner test although it may trap",
    source: `void f(int n, const int *k, const int *d, int *restrict y) {
      for (int i = 0; i < n; i++) if (d[i] != 0) { if (k[i] / d[i] > 1) y[i] = 0; } }`,
    mutate: inExpressions((node) => node.kind === "binary" && node.operator === "&&" && { ...node, operator: "&" }),
    finding: /it divides by zero|out of bounds/,
  },
  sliceChains: {
    bug: "lets a step of a chain overtake the one before it",
    source: `void f(int n, const float *x, const float *y, float *restrict p, float *restrict q) {
      for (int i = 1; i < n; i++) {
        p[i] = p[i - 1] * x[i] + q[i - 1]; p[i] = p[i] * x[i] + 1; p[i] = p[i] * x[i] + 2; p[i] *= x[i];
        q[i] = q[i - 1] * y[i] + p[i - 1]; q[i] = q[i] * y[i] + 3; q[i] = q[i] * y[i] + 4; } }`,
    options: { slicing: "interleave" },
    mutate: inNodes((node) => {
      if (node.kind !== "loop") return undefined;
      const adding = (text: string) =>
        descendantsOf(node.body).find(
          (step) =>
            step.kind === "assign" && nodesOf(step.value).some((part) => part.kind === "literal" && part.text === text),
        );
      const [first, second] = [adding("1"), adding("2")];
      const swapped = (step: Node): Node =>
        step === first ? second! : step === second ? first! : mapBodies(step, (body) => body.map(swapped));
      return swapped(node);
    }),
    finding: OTHER_VALUE,
  },
  shareRepeats: {
    bug: "takes the other arm's cell for the repeated one",
    source: `void f(int n, const int *a, int *restrict b) {
      for (int i = 0; i < n; i++) b[i] = a[b[i] ? i : 0] < 0 ? 0 : a[b[i] ? i : 0]; }`,
    mutate: inNodes(
      (node) =>
        node.kind === "declare" &&
        node.value?.kind === "element" && { ...node, value: { ...node.value, subscripts: [index(0)] } },
    ),
    finding: /b\[\d+\]/,
  },
  lowerSelections: {
    bug: "drops the branch from a choice that guards a load",
    source: `void f(int n, const int *at, const float *a, float *restrict b) {
      for (int i = 0; i < n; i++) b[i] = (at[i] >= 0 ? a[at[i]] : 0) + (b[i] > 0 ? b[i] : 1); }`,
    mutate: inExpressions((node) => node.kind === "conditional" && { ...node, eager: true }),
    finding: /a\[-\d+\] is out of bounds/,
  },
  fenceProducts: {
    bug: "forgets that the source lets the fenced product go unrounded",
    source: `void f(int n, float u, float v, const float *a, float *restrict b) {
      for (int i = 0; i < n; i++) { b[2 * i] = a[2 * i] * u - a[2 * i + 1] * v; b[2 * i + 1] = a[2 * i] * v + a[2 * i + 1] * u; } }`,
    mutate: inExpressions((node) => node.kind === "binary" && node.isFenced && { ...node, fuses: undefined }),
    finding: /is computed by other operations/,
  },
};
