/**
 * The pragmas that we understand, and which are in force at a token. One that sets a state acts as an attribute of all
 * that is declared under it:
 *
 *     #pragma GCC push_options
 *     #pragma GCC target("avx2")        __attribute__((target("avx2")))
 *     void f(void) { ... }              void f(void) { ... }
 *     #pragma GCC pop_options
 *
 * A pragma that is on no list is in force to the end of its block or of the file.
 */
import { wordPattern } from "../flags.js";
import { isLoopHint } from "../preprocess/loop-pragmas.js";
import { bearingOf, plainName, type Attribute, type Bearing } from "./attributes.js";
import type { TokenList } from "./token-list.js";

/** These bind to one statement or declaration and are judged there, or bear on no loop. The guard tests for `pack`. */
const STATELESS = wordPattern(`
  (end)?scop loopwright omp acc novector (no)?unroll(_and_jam)?
  once (push|pop)_macro message warning error (end)?region mark ident comment detect_mismatch deprecated hdrstop
  weak redefine_extname unused pack ms_struct options align intrinsic function (auto_)?inline(_depth|_recursion)?
  GCC.(diagnostic|system_header|poison|dependency|warning|error|unroll|novector|aarch64|arm|pch_preprocess)
  clang.(diagnostic|system_header|loop|deprecated|final|restrict_expansion|max_tokens_*|assume_nonnull|module|riscv)
  clang.(arc_cf_code_audited|unsafe_buffer_usage|__debug) STDC.CX_LIMITED_RANGE`);

interface Change {
  /** What is pushed, popped and reset together. */
  readonly family: string;
  readonly verb?: "push" | "pop" | "reset";
  /** A later one of the same name takes its place. */
  readonly sets?: Pick<Attribute, "name" | "operands" | "bearing">;
  /** It ends with the block that it stands in. */
  readonly isScoped?: boolean;
}

/** `#pragma clang attribute push (__attribute__((target("avx2"))), apply_to = function)` */
function appliedAttribute(text: string): Change["sets"] {
  const [, word = "", operands = "", more] = /(?:\(\(|\[\[(?:\w+::)?)\s*(\w+)\s*(?:\((.*?)\))?\s*(,)?/.exec(text) ?? [];
  const bearing = more ? "unknown" : bearingOf(plainName(word), operands);
  // It may apply to any variable or type.
  return word ? { name: plainName(word), operands, bearing: bearing === "use" ? "unknown" : bearing } : undefined;
}

function changeBy(text: string): Change | undefined {
  const words = text.match(/\w+/g) ?? [];
  const head = words.slice(0, /^(?:GCC|clang|STDC)\b/.test(text) ? 2 : 1).join(" ");
  const rest = words.slice(head.split(" ").length);
  const operands = text.slice(text.indexOf(head.split(" ").at(-1)!)).replace(/^\w+\s*\(?|\)\s*$/g, "");
  const verb = rest.find((word) => word === "push" || word === "pop");
  const setting = (name: string, bearing: Bearing): Change => ({ family: head, sets: { name, operands, bearing } });
  const arithmetic = (name: string): Change => ({ ...setting(name, "arithmetic"), family: "fp", isScoped: true });
  switch (head) {
    case "STDC FP_CONTRACT":
    case "STDC FENV_ACCESS":
    case "fp_contract":
    case "fenv_access":
      return arithmetic(head);
    case "clang fp":
      if (rest.includes("eval_method")) break;
      return arithmetic(rest.filter((_, at) => at % 2 === 0).join());
    case "float_control":
      if (!/^(?:precise|except|push|pop)$/.test(rest[0] ?? "")) break;
      return rest[0] === verb ? { family: "fp", verb } : { ...arithmetic(`${head} ${rest[0]}`), verb };
    case "GCC push_options":
    case "GCC pop_options":
    case "GCC reset_options":
      return { family: "options", verb: /push|pop|reset/.exec(head)![0] as Change["verb"] };
    case "GCC target":
    case "GCC optimize":
      return { ...setting(words[1]!, bearingOf(words[1]!, operands)), family: "options" };
    case "GCC visibility":
      return {
        family: head,
        verb,
        sets: rest[1] ? { name: "visibility", operands: rest[1], bearing: "none" } : undefined,
      };
    case "clang attribute":
      // Namespaces pop in any order.
      return { family: /^[^(]*\./.exec(text)?.[0] ?? head, verb, sets: appliedAttribute(text) };
    case "clang optimize":
      return rest[0] === "on" ? { family: head, verb: "reset" } : setting("optnone", "unknown");
    case "clang section":
      return setting("section", "code");
    case "scalar_storage_order":
      return rest[0] === "default" ? { family: head, verb: "reset" } : setting(head, "none");
    case "omp":
      if (!/^(?:begin|end) declare variant\b/.test(rest.join(" "))) return undefined;
      return rest[0] === "end" ? { family: head, verb: "pop" } : { ...setting("variant", "use"), verb: "push" };
  }
  return head === "" || STATELESS.test(head) ? undefined : { ...setting(text, "unknown"), isScoped: true };
}

interface Event extends Change {
  readonly token: number;
  readonly last: number;
  readonly attribute: Attribute | undefined;
}

function eventsIn(tokens: TokenList): Event[] {
  const events: Event[] = [];
  const blockEnds: number[] = [];
  tokens.all.forEach(({ kind, text, skipped }, token) => {
    if (kind === "punctuator" && text === "{") blockEnds.push(tokens.partner(token));
    else if (token === blockEnds.at(-1)) blockEnds.pop();
    const change = kind === "pragma" && !isLoopHint({ kind, text }) ? changeBy(text) : undefined;
    if (!change || (skipped && change.sets?.bearing === "unknown")) return;
    // One that other flags may bring in counts, but undoes none of the others.
    const family = skipped ? `skipped ${change.family}` : change.family;
    const attribute = change.sets && { ...change.sets, label: `#pragma ${text}`, token };
    events.push({ ...change, family, attribute, token, last: (change.isScoped && blockEnds.at(-1)) || Infinity });
  });
  return events;
}

/** Gives the pragmas that are in force at a token. Each is one object, wherever it is in force. */
export function pragmasInForce(tokens: TokenList): (token: number) => Attribute[] {
  const events = eventsIn(tokens);
  return (token) => {
    const families = new Map<string, Event[]>();
    for (const event of events) {
      if (event.token >= token || event.last < token) continue;
      const stack = families.get(event.family) ?? [];
      families.set(event.family, stack);
      const pushed = event.verb === "pop" || event.verb === "reset" ? stack.findLastIndex(isPush) : undefined;
      if (pushed === undefined) stack.push(event);
      else if (event.verb === "reset") stack.length = pushed + 1;
      else if (pushed >= 0) stack.length = pushed;
    }
    return [...families].flatMap(([family, stack]) => {
      const attributes = stack.flatMap(({ attribute }) => attribute ?? []);
      // Options add up.
      return family.endsWith("options") ? attributes : [...new Map(attributes.map((one) => [one.name, one])).values()];
    });
  };
}

function isPush({ verb }: Change): boolean {
  return verb === "push";
}

/** The names that a pragma lets stand for something else, each with its pragma. */
export function namesUnderPragmas(tokens: TokenList): (readonly [string, Attribute])[] {
  return tokens.all.flatMap(({ kind, text }, token) => {
    if (kind !== "pragma") return [];
    const names = /^(?:weak|redefine_extname)\s+([\w$]+)/.exec(text)?.slice(1) ?? [];
    // It stands before the function whose calls it redirects.
    if (/^omp\s+declare\s+variant\b/.test(text)) {
      for (let at = token; !/^[;{]?$/.test(tokens.text(at)); at++)
        if (tokens.isIdentifier(at) && /^\)?\(/.test(tokens.text(at + 1) + tokens.text(at + 2)))
          names.push(tokens.text(at));
    }
    const attribute = { name: "", operands: "", bearing: "use", label: `#pragma ${text}`, token } as const;
    return names.map((name) => [name, attribute] as const);
  });
}
