/** From the grammar's statement nodes to typed ones. */
import { isLoopHint } from "../preprocess/loop-pragmas.js";
import type { CExpression, CPragma, CStatement, Placed } from "./ast.js";
import { constantValue } from "./constant.js";
import type { Context } from "./context.js";
import { buildDeclaration } from "./declarations.js";
import { readDirective } from "./directives.js";
import { buildValue, describeOpaque } from "./expressions.js";
import { attempt, SyntaxTrouble, type Node } from "./grammar.js";
import { readOpenMp } from "./openmp.js";
import { mentionedIn } from "./operands.js";
import type { Range } from "./token-list.js";

export function placed({ tokens, unit }: Context, range: Range): Placed {
  const [first, last] = [tokens.site(range.first), tokens.site(range.last)];
  const inMainFile = first.file === unit.source.main && last.file === unit.source.main;
  return {
    span: tokens.span(range),
    cleanStart: inMainFile && tokens.all[range.first - 1]?.site !== first,
    cleanEnd: inMainFile && tokens.all[range.last + 1]?.site !== last,
  };
}

export function buildPragma(context: Context, token: number): CPragma {
  const { text, words, skipped } = context.tokens.all[token]!;
  const enumerator = (name: string): bigint | undefined => {
    const entity = context.find(name);
    return entity?.kind === "enumerator" ? entity.value : undefined;
  };
  const directive = words === "ignored" ? { kind: words } : words && readDirective(words, enumerator);
  return { kind: "pragma", text, directive, skipped, ...placed(context, { first: token, last: token }) };
}

function buildLabel(context: Context, label: Range): CStatement {
  const { tokens } = context;
  const text = tokens.text(label.first);
  const where = placed(context, label);
  if (tokens.isIdentifier(label.first)) return { kind: "label", name: text, ...where };
  if (text !== "case") return { kind: "label", isDefault: true, ...where };
  const range = { first: label.first + 1, last: label.last - 1 };
  const value =
    tokens.find("...", range) < 0 ? attempt(() => buildValue(context, context.parse(range, "expression"))) : undefined;
  const isPlain = value && !(value instanceof SyntaxTrouble) && constantValue(value) !== undefined;
  return { kind: "label", value: isPlain ? value : undefined, ...where };
}

function joined(body: CStatement[]): Placed & { readonly body: CStatement[] } {
  const [first, last] = [body[0]!, body.at(-1)!];
  const span = first.span.file === last.span.file ? { ...first.span, end: last.span.end } : last.span;
  return { body, span, cleanStart: first.cleanStart, cleanEnd: last.cleanEnd };
}

/** Joins the last statement of the list, which is `node`, to the pragmas directly before it that direct loops. */
function bindDirectives(node: Node, list: CStatement[]): void {
  if (!/^(?:for|while|do|compound)_statement$/.test(node.type) || list.at(-1)!.kind === "switch") return;
  const directs = (statement: CStatement | undefined): boolean =>
    statement?.kind === "pragma" && statement.directive !== undefined && statement.directive.kind !== "off";
  let count = 0;
  while (directs(list.at(-2 - count))) count++;
  if (count === 0) return;
  list.push({ kind: "block", directed: true, ...joined(list.splice(-1 - count)) });
}

/** Joins the last statement of the list to the OpenMP pragmas directly before it. */
function bindConstructs(context: Context, list: CStatement[]): void {
  for (;;) {
    const [pragma, target] = [list.at(-2), list.at(-1)!];
    if (pragma?.kind !== "pragma" || /^(?:declaration|pragma|label)$/.test(target.kind)) return;
    const construct = pragma.span.file === target.span.file ? readOpenMp(context, pragma.text) : undefined;
    if (!construct || (construct.loops > 0 && target.kind !== "for")) return;
    list.push({ kind: "block", construct, ...joined(list.splice(-2)) });
  }
}

/** A barrier is a construct without a statement. */
function buildPrefix(context: Context, label: Node): CStatement {
  if (context.tokens.all[label.first]!.kind !== "pragma") return buildLabel(context, label);
  const pragma = buildPragma(context, label.first);
  const construct = /^omp\s+barrier\b/.test(pragma.text) && readOpenMp(context, pragma.text);
  return construct ? { kind: "block", construct, body: [pragma], ...placed(context, label) } : pragma;
}

/** Appends a statement and the labels and pragmas before it, other than hints. */
function addStatements(context: Context, outermost: Node, list: CStatement[]): CStatement[] {
  const { tokens } = context;
  let node = outermost;
  for (; node.type === "labeled_statement"; node = node.children[2]!)
    if (!isLoopHint(tokens.all[node.first]!)) list.push(buildPrefix(context, node.children[0]!));
  // The outline puts a `;` between a label and a closing brace.
  if (tokens.text(node.first) === "}") return list;
  list.push(buildStatement(context, node));
  bindDirectives(node, list);
  bindConstructs(context, list);
  return list;
}

function buildBody(context: Context, node: Node): CStatement {
  const body = addStatements(context, node, []);
  return body.length === 1 ? body[0]! : { kind: "block", body, ...placed(context, node) };
}

/** In the present scope. */
export function buildBlock(context: Context, node: Node): CStatement {
  const body: CStatement[] = [];
  context.enterBlock(node);
  for (const child of node.children.slice(1, -1)) addStatements(context, child, body);
  return { kind: "block", body, ...placed(context, node) };
}

function buildFor(context: Context, node: Node): CStatement {
  context.enterBlock(node);
  const clauses: (Node | undefined)[] = [undefined];
  for (const child of node.children.slice(2, -2)) {
    if (child.type !== ";") clauses[clauses.length - 1] = child;
    if (child.type === ";" || child.type === "declaration") clauses.push(undefined);
  }
  const [start, test, advance] = clauses;
  const initial: CStatement | undefined =
    start?.type === "declaration"
      ? buildStatement(context, start)
      : start && { kind: "expression", expression: buildValue(context, start), ...placed(context, start) };
  const [condition, step] = [test, advance].map((clause) => clause && buildValue(context, clause));
  return {
    kind: "for",
    initial,
    condition,
    step,
    body: buildBody(context, node.children.at(-1)!),
    ...placed(context, node),
  };
}

function buildStatement(context: Context, node: Node): CStatement {
  const where = placed(context, node);
  const [first, second, third, fourth] = node.children as [Node, Node, Node, Node | undefined];
  const tested = (parenthesized: Node): CExpression => buildValue(context, parenthesized.children[1]!);
  if (node.type === "declaration" || first?.role === "specifiers") {
    if (node.type === "function_definition") throw new SyntaxTrouble("a nested function is not modelled", node.first);
    const before = context.typesDeclared;
    const declarators = buildDeclaration(context, node);
    return { kind: "declaration", declarators, declaresTypes: context.typesDeclared > before, ...where };
  }
  switch (node.type) {
    case "compound_statement":
      return context.nested(() => buildBlock(context, node));
    case "expression_statement":
      if (first.type === ";") {
        const asserts = context.tokens.text(context.tokens.partner(node.first - 1) - 1) === "_Static_assert";
        return { kind: "block", body: [], ...where, cleanStart: where.cleanStart && !asserts };
      }
      if (first.role !== "opaque") return { kind: "expression", expression: buildValue(context, first), ...where };
      return { kind: "opaque", cause: describeOpaque(context, first), mentions: mentionedIn(context, first), ...where };
    case "if_statement": {
      const [condition, whenTrue] = [tested(second), buildBody(context, third)];
      return {
        kind: "if",
        condition,
        whenTrue,
        whenFalse: fourth && buildBody(context, fourth.children[1]!),
        ...where,
      };
    }
    case "for_statement":
      return context.nested(() => buildFor(context, node));
    case "while_statement": {
      const kind = context.tokens.text(node.first) === "switch" ? "switch" : "while";
      return { kind, condition: tested(second), body: buildBody(context, third), ...where };
    }
    case "do_statement":
      return { kind: "do", body: buildBody(context, second), condition: tested(fourth!), ...where };
    case "return_statement":
      return { kind: "return", value: second.type === ";" ? undefined : buildValue(context, second), ...where };
    case "goto_statement":
      return { kind: "goto", label: context.tokens.text(second.first), ...where };
    case "break_statement":
    case "continue_statement":
      return { kind: node.type === "break_statement" ? "break" : "continue", ...where };
    default:
      throw new SyntaxTrouble("this statement is not understood", node.first);
  }
}
