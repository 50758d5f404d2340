/** The attributes of gcc and clang that we understand, by how each bears on loops. */
import { wordPattern, isUnderstood } from "../flags.js";
import { spell } from "../preprocess/lexer.js";
import { ASM } from "./keywords.js";
import type { Range, TokenList } from "./token-list.js";

export type Bearing =
  | "none"
  /** It says how or where a function's code is made, so that code must stay in the function. */
  | "code"
  /** Likewise, and it can change floating-point results. */
  | "arithmetic"
  /** It changes a type, or what a name stands for. That bears on the loops which use the type or the name. */
  | "use"
  /** It bears on the loops in the function too. */
  | "unknown";

/** An attribute, an `asm` label, or a pragma that acts as one. */
export interface Attribute {
  readonly name: string;
  readonly operands: string;
  readonly bearing: Bearing;
  /** For messages: `the attribute weak`. */
  readonly label: string;
  readonly token: number;
}

const BEARINGS: readonly (readonly [Bearing, RegExp])[] = [
  [
    "none",
    wordPattern(`
      unused maybe_unused used retain deprecated unavailable availability warning error diagnose_if warn_* nodiscard
      fallthrough likely unlikely suppress annotate btf_* format* nonnull* returns_nonnull sentinel nonstring
      null_terminated_string_arg fd_arg* access alloc_(size|align) assume_aligned align_value malloc restrict noalias
      noescape lifetimebound counted_by* sized_by* strict_flex_array designated_init flag_enum enum_extensibility
      tainted_args ownership_* analyzer_noreturn *capability *lockable *guarded_* *locks?_required *lock_function
      locks_excluded lock_returned acquired_* no_thread_safety_analysis swift_* (cf|ns|os)_* objc_*
      const pure reproducible unsequenced nothrow leaf noreturn _Noreturn hot cold artificial nodebug nomerge
      always_inline gnu_inline noinline noclone noipa no_icf flatten no_reorder not_tail_called disable_tail_calls
      musttail min_vector_width code_align simd constructor destructor aligned align uninitialized visibility
      externally_visible dll(ex|im)port (no)?common noplt nodirect_extern_access tls_model symver internal_linkage
      transparent_union (ms|gcc)_struct (ms|sysv)_abi (c|std|fast|this|vector)(decl|call) regparm pcs aarch64_*_pcs
      (long|short)_call force_align_arg_pointer (no)?cf_check ms_hook_prologue patchable_function_entry fentry_*`),
  ],
  [
    "code",
    wordPattern(`
      target target_clones optimize section minsize no_sanitize* no_address_safety_analysis disable_sanitizer_instrumentation
      no_(profile_)?instrument_function xray_* stack_protect no_stack_(protector|limit) no_split_stack zero_call_used_regs
      indirect_branch function_return (no_)?speculative_load_hardening`),
  ],
  [
    "use",
    wordPattern(`
      weak weak_import weakref selectany alias ifunc asm overloadable enable_if returns_twice cleanup thread noinit persistent
      mode packed may_alias scalar_storage_order address_space hardbool *vector_(size|type|bits) matrix_type
      pass_(dynamic_)?object_size randomize_layout`),
  ],
];

/** `optimize("O3", "unroll-loops")` holds flags. */
function bearingOfOptions(operands: string): Bearing {
  const options = operands.match(/[^\s",()]+/g) ?? [];
  const flags = options.map((one) => one.replace(/^(?:-?O|(?=\d))/, "-O").replace(/^(?!-)/, "-f"));
  if (
    flags.some(
      (flag) =>
        /^-O[0g]$|short-enums|sso-struct|builtin|^-fwrapv|no-strict-overflow/.test(flag) || !isUnderstood([flag]),
    )
  )
    return "unknown";
  return flags.some((flag) => /fast|math|fp-|zeros|excess/.test(flag)) ? "arithmetic" : "code";
}

export function bearingOf(name: string, operands: string = ""): Bearing {
  if (name === "optimize") return bearingOfOptions(operands);
  if (name === "target" && /general-regs-only|no-sse2?\b|fpmath=/.test(operands)) return "unknown";
  return BEARINGS.find(([, names]) => names.test(name))?.[0] ?? "unknown";
}

export function plainName(word: string): string {
  return word.replace(/^__(.+)__$/, "$1");
}

/** `list` is what stands in `__attribute__(( ))`, `[[ ]]` or `__declspec( )`. */
function readList(tokens: TokenList, list: Range): Attribute[] {
  const attributes: Attribute[] = [];
  let scope = "";
  for (let token = list.first; token <= list.last; token = tokens.after(token)) {
    if (tokens.all[token]!.kind !== "name") continue;
    const word = plainName(tokens.text(token));
    if (tokens.text(token + 1) === ":") {
      scope = /^(?:gnu|clang|_Clang)$/.test(word) ? "" : `${word}::`;
      continue;
    }
    const name = scope + word;
    const operands = tokens.text(token + 1) === "(" ? spell(tokens.slice(tokens.inside(token + 1))) : "";
    const label = `the attribute ${name}${/^(?:optimize|target|aligned)$/.test(name) ? `(${operands})` : ""}`;
    attributes.push({ name, operands, bearing: bearingOf(name, operands), label, token });
    scope = "";
  }
  return attributes;
}

/** Those outside braces, with the `asm` labels. */
export function attributesIn(tokens: TokenList, { first, last }: Range, entersBraces: boolean = false): Attribute[] {
  const attributes: Attribute[] = [];
  for (let at = first; at <= last; at = !entersBraces && tokens.text(at) === "{" ? tokens.after(at) : at + 1) {
    const text = tokens.text(at);
    if (text !== "[" && text !== "asm" && text[1] !== "_") continue;
    const next = tokens.text(at + 1);
    if (text === "[" && next === "[") attributes.push(...readList(tokens, tokens.inside(at + 1)));
    else if (text === "__declspec" && next === "(") attributes.push(...readList(tokens, tokens.inside(at + 1)));
    else if (text.startsWith("__attribute") && next + tokens.text(at + 2) === "((")
      attributes.push(...readList(tokens, tokens.inside(at + 2)));
    else if (ASM.has(text))
      attributes.push({ name: "asm", operands: "", bearing: "use", label: "the keyword asm", token: at });
  }
  return attributes;
}

/** Whether it makes a type, a variable or a field mean more than its declaration says otherwise. */
export function changesMeaning({ bearing }: Attribute): boolean {
  return bearing === "use" || bearing === "unknown";
}
