/** Brings declared names into scope. */
import { buildAggregate } from "./aggregates.js";
import type { CSymbol, Declarator } from "./ast.js";
import { hasFlexibleCall } from "./calls.js";
import { constantValue } from "./constant.js";
import type { Context, Declaration, Unit } from "./context.js";
import { readDeclared, type Declared } from "./declarators.js";
import { buildValue } from "./expressions.js";
import { SyntaxTrouble, type Node } from "./grammar.js";
import { THREAD_LOCAL } from "./keywords.js";
import { assigned } from "./operators.js";
import type { Mutable } from "./scope.js";
import { isInteger } from "./types.js";

/** All declarations of a name with linkage share a symbol, which has the most complete of their types. */
function linkedSymbol(context: Context, { name, type, nameToken }: Declared): Mutable<CSymbol> {
  const earlier = context.unit.fileScope.own(name) ?? context.unit.implied.get(`extern ${name}`);
  if (earlier?.kind !== "symbol") {
    return context.newSymbol(name, type, "global", context.tokens.span({ first: nameToken, last: nameToken }));
  }
  const old = earlier.symbol.type;
  const incomplete = (old.kind === "array" && !old.length) || (old.kind === "function" && !old.parameters);
  if ((context.atFileScope && incomplete) || type.kind === "unknown") earlier.symbol.type = type;
  return earlier.symbol;
}

export function recordDeclaration({ declarations }: Unit, name: string, declaration: Declaration): void {
  const all = declarations.get(name) ?? [];
  declarations.set(name, all);
  all.push(declaration);
}

export function declareSymbol(context: Context, declared: Declared): CSymbol {
  const { name, nameToken, type, storage } = declared;
  const linked = context.atFileScope || storage.has("extern") || type.kind === "function";
  const span = context.tokens.span({ first: nameToken, last: nameToken });
  const symbol = linked
    ? linkedSymbol(context, declared)
    : context.newSymbol(name, type, storage.has("static") ? "static" : "automatic", span);
  if (linked) {
    // Those on arithmetic go by the place of the code.
    const pragmas = context.unit
      .pragmasAt(nameToken)
      .filter(({ name, bearing }) => bearing !== "arithmetic" || name === "optimize");
    recordDeclaration(context.unit, name, { ...declared, attributes: [...declared.attributes, ...pragmas] });
  }
  symbol.register = storage.has("register");
  symbol.threadLocal ||= [...storage].some((word) => THREAD_LOCAL.has(word));
  const earlier = context.scope.own(name)?.origin;
  const origin = earlier ? { ...earlier, flexible: earlier.flexible || declared.origin.flexible } : declared.origin;
  const entity = {
    kind: "symbol",
    name,
    token: context.scope.own(name)?.token ?? nameToken,
    symbol,
    origin,
    local: !context.atFileScope,
  } as const;
  if (linked && entity.local) context.unit.implied.set(`extern ${name}`, entity);
  context.declare(entity);
  return symbol;
}

export function buildDeclaration(context: Context, declaration: Node): Declarator[] {
  const declarators: Declarator[] = [];
  readDeclared(context, declaration, (declared) => {
    const { name, type, origin, initializer } = declared;
    if (name === "") throw new SyntaxTrouble("this declaration has no name", declared.nameToken);
    if (declared.storage.has("typedef")) {
      if (context.scope.own(name)?.kind === "typedef" && type.kind !== "unknown") return;
      const entity = {
        kind: "typedef",
        name,
        token: declared.nameToken,
        type,
        origin,
        local: !context.atFileScope,
      } as const;
      const { recordNames } = context.unit;
      if (type.kind === "record" && !recordNames.has(type.record)) recordNames.set(type.record, entity);
      return context.declare(entity);
    }
    const symbol = declareSymbol(context, declared);
    const entity = context.scope.own(name);
    if (
      initializer &&
      context.atFileScope &&
      declared.storage.has("constexpr") &&
      entity?.kind === "symbol" &&
      isInteger(type)
    )
      context.declare({ ...entity, value: constantValue(assigned(buildValue(context, initializer), type)) });
    if (!initializer || context.atFileScope) declarators.push({ symbol });
    else {
      const value =
        buildAggregate(context, symbol.type, initializer) ?? assigned(buildValue(context, initializer), symbol.type);
      declarators.push({ symbol, initializer: value, hasFlexibleCall: hasFlexibleCall(context, initializer) });
    }
  });
  return declarators;
}
