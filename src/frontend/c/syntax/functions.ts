/** Function definitions. The header is read at once, and the body when it is first asked for. */
import { InputError } from "../../../ir/source.js";
import { LIMITS } from "../preprocess/limits.js";
import { conditionalsAround, within, type Token } from "../preprocess/trace.js";
import type { CFunction, CStatement } from "./ast.js";
import { Context, type Unit } from "./context.js";
import { declareSymbol } from "./declarations.js";
import { declareParameter, readDeclared, type Declared } from "./declarators.js";
import type { Definition } from "./externals.js";
import { attempt, SyntaxTrouble } from "./grammar.js";
import { markHiddenUses } from "./hidden-uses.js";
import { Scope } from "./scope.js";
import { buildBlock, placed } from "./statements.js";
import type { Range } from "./token-list.js";
import { INT_TYPE, unknown } from "./types.js";

export interface BuiltFunction {
  readonly function: CFunction;
  readonly context: Context;
}

function readHeader(context: Context, { header, oldStyle }: Definition): Declared {
  const { tokens } = context;
  const list = oldStyle && tokens.partner(header.last);
  const found: Declared[] = [];
  const parsed = context.parse(header, "declaration", list === undefined ? undefined : tokens.inside(list));
  readDeclared(context, parsed, (declared) => found.push(declared));
  const [declared] = found;
  if (!declared?.parameters || found.length > 1)
    throw new SyntaxTrouble("this function's header is not understood", header.first);
  if (!oldStyle) return declared;
  const written = new Scope(context.scope);
  context.nested(() => {
    for (const part of tokens.split(";", oldStyle)) {
      readDeclared(context, context.parse(part, "declaration"), (parameter) => declareParameter(context, parameter));
    }
  }, written);
  for (const { first } of tokens.split(",", tokens.inside(list!))) {
    const [name, entity] = [tokens.text(first), written.own(tokens.text(first))];
    if (entity) declared.parameters.declare(entity);
    else
      context.nested(
        () => declareParameter(context, { ...declared, name, nameToken: first, type: INT_TYPE }),
        declared.parameters,
      );
  }
  return declared;
}

/** A stand-in for a header that can't be read: the name before the last parameter list. */
function guessHeader(context: Context, { header }: Definition, trouble: SyntaxTrouble): Declared {
  const { tokens } = context;
  let nameToken = header.last;
  while (nameToken > header.first && !(tokens.isIdentifier(nameToken) && tokens.text(nameToken + 1) === "(")) {
    nameToken = Math.min(nameToken - 1, tokens.partner(nameToken));
  }
  const type = { kind: "function", result: unknown(trouble.message) } as const;
  const origin = context.origin(header, false);
  return { name: tokens.text(nameToken), nameToken, type, storage: new Set(), attributes: [], origin };
}

/** After the previous declaration, and outside the conditionals that hold only a part of the function. */
function helperOffset({ tokens, unit }: Context, { first, last }: Range): number {
  const { invocations, conditionals, main } = unit.source;
  const start = tokens.site(first);
  if (start.file !== main) return 0;
  const previousEnd = first === 0 ? 0 : tokens.stretch({ first: first - 1, last: first - 1 }).to;
  const gap = { from: Math.min(previousEnd, start.position), to: start.position };
  const whole = new Set(conditionalsAround(tokens.site(last)));
  const prefixes = [
    ...within(invocations, gap, ({ site }) => site.position).map(({ site }) => site),
    ...within(conditionals, gap, ({ opening }) => opening.position)
      .filter(({ alternatives }) => alternatives.some((text) => text.length > 0 && !/^[;}]$/.test(text.at(-1)!.text)))
      .map(({ opening }) => opening),
  ];
  let offset = start.start;
  for (const site of [start, ...prefixes].filter(({ file }) => file === main)) {
    const around = conditionalsAround(site);
    if (around.filter((conditional) => whole.has(conditional)).length < whole.size && site !== start) continue;
    offset = Math.min(offset, around.findLast((conditional) => !whole.has(conditional))?.opening.start ?? site.start);
  }
  return offset;
}

/** A syntax error between `#pragma scop` and `#pragma endscop` is the user's, unless unread macros may explain it. */
function refuseBrokenScop(context: Context, trouble: SyntaxTrouble): void {
  const { tokens, unit } = context;
  const isMark = ({ kind, text }: Token): boolean => kind === "pragma" && /^(?:end)?scop\b/.test(text);
  const mark = tokens.slice({ first: context.range.first, last: trouble.token - 1 }).findLast(isMark);
  if (!trouble.malformed || !mark?.text.startsWith("scop")) return;
  const unread = [...unit.source.missingHeaders].some((header) => !STANDARD_HEADER.test(header));
  const nearby = tokens.slice({ first: Math.max(0, trouble.token - 16), last: trouble.token + 4 });
  const mayBeMacro = ({ kind, text }: Token): boolean =>
    kind === "name" && /^[A-Z_]{2}/.test(text) && !context.find(text);
  if (unread && nearby.some(mayBeMacro)) return;
  const { file, line, column } = tokens.span({ first: trouble.token, last: trouble.token });
  throw new InputError(`${describe(context, trouble)} inside #pragma scop`, { file, line, column });
}

const STANDARD_HEADER = /^(?:std\w+|math|string|limits|float|assert|time|unistd)\.h$/;

function describe({ tokens }: Context, { malformed, message, token }: SyntaxTrouble): string {
  return malformed ? `${message} near '${tokens.text(token).slice(0, 40)}'` : message;
}

/** The two semicolons in the head of a `for` count as one. */
function statementsAmong(tokens: readonly Token[]): number {
  return tokens.reduce((count, { text }) => count + Number(text === ";") - Number(text === "for"), 0);
}

export function readFunction(unit: Unit, definition: Definition): BuiltFunction {
  const { tokens } = unit;
  const range = { first: definition.first, last: definition.body.last };
  const context = new Context(unit, range);
  const header = attempt(() => readHeader(context, definition));
  const declared = header instanceof SyntaxTrouble ? guessHeader(context, definition, header) : header;
  const symbol = declareSymbol(context, declared);
  const scope = declared.parameters ?? new Scope(unit.fileScope);
  const parameters = scope.all().flatMap((entity) => (entity.kind === "symbol" ? [entity.symbol] : []));
  unit.definedNames.add(declared.name);

  const inside = tokens.slice(definition.body);
  const isTooLarge = statementsAmong(inside) > LIMITS.statements;
  const tooLarge = `it has more than ${LIMITS.statements} statements`;
  const trouble =
    header instanceof SyntaxTrouble ? header : isTooLarge && new SyntaxTrouble(tooLarge, definition.body.first);

  let body: CStatement | undefined;
  function build(): CStatement {
    const built =
      trouble ||
      attempt(() => context.nested(() => buildBlock(context, context.parse(definition.body, "block")), scope));
    markHiddenUses(context);
    context.notes.sort((a, b) => a.token - b.token);
    if (!(built instanceof SyntaxTrouble)) return built;
    refuseBrokenScop(context, built);
    const { span } = placed(context, { first: built.token, last: built.token });
    return {
      kind: "opaque",
      cause: describe(context, built),
      mentions: parameters,
      span,
      cleanStart: false,
      cleanEnd: false,
    };
  }

  const loop = inside.findIndex(
    ({ kind, text }) => kind === "name" && (text === "for" || text === "while" || text === "do"),
  );
  const loopToken = definition.body.first + loop;
  const specifiers = tokens.slice({ first: definition.first, last: declared.nameToken }).map(({ text }) => text);
  return {
    context,
    function: {
      name: declared.name,
      span: tokens.span(range),
      inMainFile:
        tokens.site(range.first).file === unit.source.main && tokens.site(range.last).file === unit.source.main,
      isUnused: unit.source.unusedFunctions.has(declared.name),
      helperOffset: helperOffset(context, range),
      isExternalInline:
        specifiers.some((text) => /^(?:__)?(?:force)?inline(?:__)?$/.test(text)) && !specifiers.includes("static"),
      firstLoop: loop < 0 ? undefined : tokens.span({ first: loopToken, last: loopToken }),
      hasScop: inside.some(({ kind, text }) => kind === "pragma" && /^scop\b/.test(text)),
      callsSetjmp: inside.some(({ kind, text }) => kind === "name" && text.endsWith("setjmp")),
      isTooLarge,
      symbol,
      get parameters() {
        body ??= build();
        return parameters;
      },
      get body() {
        return (body ??= build());
      },
    },
  };
}
