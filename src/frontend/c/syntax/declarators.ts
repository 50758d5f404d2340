/** Declarators: from the type of the specifiers to the type of the declared name. */
import type { CType, Qualifiers } from "./ast.js";
import { attributesIn, type Attribute } from "./attributes.js";
import type { Context } from "./context.js";
import { buildValue } from "./expressions.js";
import { SyntaxTrouble, type Node } from "./grammar.js";
import { ASM, QUALIFIERS } from "./keywords.js";
import { isScalar } from "./operators.js";
import { Scope, type Origin } from "./scope.js";
import { doubtFrom, readSpecifiers } from "./specifiers.js";
import type { Range, TokenList } from "./token-list.js";
import { INT_TYPE, pointerTo, qualified, unknown, unqualified } from "./types.js";

export interface Declared {
  /** Empty in an abstract declarator. */
  readonly name: string;
  readonly nameToken: number;
  readonly type: CType;
  readonly storage: ReadonlySet<string>;
  readonly attributes: readonly Attribute[];
  readonly origin: Origin;
  readonly initializer?: Node;
  /** Of a function declarator. */
  readonly parameters?: Scope;
}

type Shape = Pick<Declared, "name" | "nameToken" | "type" | "parameters"> & {
  /** Those inside the brackets of the outermost array, which an array parameter's pointer takes. */
  readonly arrayQualifiers?: readonly (keyof Qualifiers)[];
};

/** The most pointer, array and function levels in one type. */
const DEEPEST_TYPE = 64;

function qualifiersIn({ tokens }: Context, leaf: Node): (keyof Qualifiers)[] {
  return tokens.slice(leaf).flatMap(({ text }) => QUALIFIERS.get(text) ?? []);
}

function limited(type: CType): CType {
  let inner = type;
  for (let depth = 0; depth < DEEPEST_TYPE; depth++) {
    if (inner.kind !== "pointer" && inner.kind !== "array") return type;
    inner = inner.kind === "pointer" ? inner.target : inner.element;
  }
  return unknown(`its type has more than ${DEEPEST_TYPE} levels`);
}

function readDeclarator(context: Context, base: CType, outermost: Node | undefined, start: number): Shape {
  let shape: Shape = { name: "", nameToken: start, type: base };
  for (let node = outermost; node;) {
    const { children } = node;
    const { type } = shape;
    const kind = node.type.replace("abstract_", "");
    const named = children[0]?.type !== "[" && children[0]?.type !== "parameter_list";
    if (kind === "identifier")
      return { ...shape, name: context.tokens.text(node.first), nameToken: node.first, type: limited(type) };
    if (kind === "pointer_declarator") {
      shape = { name: "", nameToken: start, type: qualified(pointerTo(type), qualifiersIn(context, children[0]!)) };
    } else if (kind === "array_declarator") {
      const [open, size] = children.slice(named ? 1 : 0) as [Node, Node];
      const length = size.type === "]" || size.type === "*" ? undefined : buildValue(context, size);
      shape = {
        name: "",
        nameToken: start,
        type: { kind: "array", element: type, length },
        arrayQualifiers: qualifiersIn(context, open),
      };
    } else if (kind === "function_declarator" && children.length <= 2) {
      const scope = new Scope(context.scope);
      const parameters = context.nested(() => readParameters(context, children.at(-1)!), scope);
      shape = {
        name: "",
        nameToken: start,
        type: { kind: "function", result: unqualified(type), parameters },
        parameters: scope,
      };
    } else if (kind !== "parenthesized_declarator")
      throw new SyntaxTrouble("this declarator is not understood", node.first);
    node =
      kind === "pointer_declarator" || kind === "parenthesized_declarator"
        ? children[1]
        : named
          ? children[0]
          : undefined;
  }
  return { ...shape, type: limited(shape.type) };
}

/** An array without a length has one element for each item of a plain initializer list. */
function completedBy({ tokens, vocabulary }: Context, type: CType, initializer: Node): CType | undefined {
  if (type.kind !== "array" || type.length || tokens.text(initializer.first) !== "{") return undefined;
  const items = tokens.split(",", tokens.inside(initializer.first));
  const isElement = ({ first, last }: Range): boolean => {
    if (!isScalar(type.element)) return tokens.text(first) === "{";
    const undeclared =
      first === last && tokens.isIdentifier(first) && vocabulary.classify(tokens.text(first)) === "undeclared";
    return (
      tokens.text(first) !== "[" &&
      !undeclared &&
      (type.element.kind === "pointer" || tokens.all[first]!.kind !== "string")
    );
  };
  if (!items.every(isElement)) return undefined;
  const span = tokens.span(initializer);
  return {
    ...type,
    length: { kind: "integer", type: INT_TYPE, span, value: BigInt(items.length), text: `${items.length}` },
  };
}

/** The token after the `asm` label and the attributes that follow a declarator. */
function afterTrailers(tokens: TokenList, at: number): number {
  const next = tokens.skipAttributes(at);
  return ASM.has(tokens.text(next)) ? tokens.skipAttributes(tokens.after(next + 1)) : next;
}

/** Calls `take` for each declarator in turn, so that a name is in scope for those after it. */
export function readDeclared(context: Context, declaration: Node, take: (declared: Declared & Shape) => void): void {
  const [specifiers, ...rest] = declaration.children;
  if (specifiers?.role !== "specifiers")
    throw new SyntaxTrouble("this declaration is not understood", declaration.first);
  const before = context.flexibleReferences;
  const { type: base, storage } = readSpecifiers(context, specifiers);
  const lead = context.tokens.attributesBefore(specifiers.first);
  const shared = context.origin({ first: lead, last: specifiers.last }, context.flexibleReferences > before);
  // Those after the specifiers and before the first declarator are shared too.
  const sharedEnd = context.tokens.skipAttributes(specifiers.last + 1) - 1;
  const sharedAttributes = attributesIn(context.tokens, { first: lead, last: sharedEnd });
  const parts: (Node | undefined)[] = rest.filter(({ type }) => type !== "," && type !== ";");
  if (parts.length === 0 && declaration.type !== "expression_statement") parts.push(undefined);
  for (const part of parts) {
    const [declarator, , initializer] = part?.type === "init_declarator" ? part.children : [part];
    const references = context.flexibleReferences;
    const written = readDeclarator(context, base, declarator, specifiers.first);
    const counted = initializer && completedBy(context, written.type, initializer);
    const shape = counted ? { ...written, type: counted } : written;
    const last = declarator?.last ?? specifiers.last;
    const range = {
      first: declarator ? context.tokens.attributesBefore(declarator.first) : last,
      last: afterTrailers(context.tokens, last + 1) - 1,
    };
    const own = context.origin(counted ? part! : range, shared.flexible || context.flexibleReferences > references);
    const attributes = attributesIn(context.tokens, { ...range, first: Math.max(range.first, sharedEnd + 1) });
    const doubt = doubtFrom(sharedAttributes, base) ?? doubtFrom(attributes, shape.type);
    take({
      ...shape,
      // Those of a function are judged where it is called, and where it holds loops.
      type: shape.type.kind === "function" ? shape.type : (doubt ?? shape.type),
      attributes: [...sharedAttributes, ...attributes],
      storage,
      initializer,
      origin: { ...own, stretch: { from: shared.stretch.from, to: own.stretch.to } },
    });
  }
}

export function readTypeName(context: Context, descriptor: Node): CType {
  let result = unknown("this type name is not understood");
  readDeclared(context, descriptor, ({ type }) => (result = type));
  return result;
}

/** Declares a parameter in the present scope, and gives its adjusted type. */
export function declareParameter(context: Context, declared: Declared & Shape): CType {
  const { name, nameToken, type: written, origin, storage, arrayQualifiers } = declared;
  const type =
    written.kind === "array"
      ? qualified(pointerTo(written.element), arrayQualifiers ?? [])
      : written.kind === "function"
        ? pointerTo(written)
        : written;
  if (written.kind === "void") return type;
  const symbol = context.newSymbol(name, type, "parameter", context.tokens.span({ first: nameToken, last: nameToken }));
  symbol.register = storage.has("register");
  if (written.kind === "array") symbol.declaredLength = written.length;
  context.declare({ kind: "symbol", name: name || `#${symbol.id}`, token: nameToken, symbol, origin, local: true });
  return type;
}

function readParameters(context: Context, list: Node): CType[] | undefined {
  const types: CType[] = [];
  for (const node of list.children) {
    if (node.type !== "parameter_declaration") continue;
    readDeclared(context, node, (declared) => types.push(unqualified(declareParameter(context, declared))));
  }
  return list.children.length === 2 ? undefined : types.filter(({ kind }) => kind !== "void");
}
