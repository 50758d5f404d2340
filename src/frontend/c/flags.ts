/**
 * The flags of gcc and clang that we understand: under each, the optimized program means what the original does. Any
 * other `-f` or `-m` flag keeps the loops as they are. It imports nothing, since the launcher loads it for every call.
 */

/** Each word is a regular expression, in which `*` stands for any text. */
export function wordPattern(words: string): RegExp {
  return new RegExp(`^(?:${words.trim().replaceAll("*", ".*").split(/\s+/).join("|")})$`, "s");
}

/** These change what C means, or take away the allocator that generated code may call. */
const OTHER_DIALECT = wordPattern(`
  -f(trapv|rounding-math|single-precision-constant|pack-struct|exec-charset|freestanding|non-call-exceptions)(=*)?
  -fno-(hosted|strict-float-cast-overflow) -ffp-eval-method=(double|extended)
  -m(general-regs-only|no-implicit-float|no-sse2?|kernel) -(nostdlib|nodefaultlibs|nolibc|traditional(-cpp)?)`);

/** The front end is told of these, and keeps only the nests that they bear on. */
const FOR_FRONT_END = wordPattern(
  `-f(no-)?(openmp-simd|builtin*|semantic-interposition|visibility=*|short-enums|sso-struct=*|wrapv*|strict-overflow)`,
);

/** Without `-f`, `no-` and `=VALUE`. */
const F_FLAGS = wordPattern(
  [
    // Messages, dumps and debug information.
    `diagnostics-* *-diagnostics* message-length max-errors error-limit *-backtrace-limit show-* ansi-escape-codes tabstop
     spell-checking* elide-type track-macro-expansion analyzer* dump-* opt-info* *optimization-record* *-report* report-bug
     time-trace* stack-usage callgraph-info checking compare-debug* verify-* verbose-asm debug-* dwarf* standalone-debug
     limit-debug-info eliminate-* emit-* var-tracking* merge-debug-strings split-dwarf-inlining force-dwarf-frame *-prefix-map
     *-compilation-dir file-reproducible random-seed record-* ident working-directory extend-variable-liveness
     discard-value-names parse-all-comments crash-diagnostics* syntax-only`,
    // The preprocessor and the dialect, whose effects show in the macros, the headers or the syntax.
    `pch-* *module* directives-only canonical-system-headers max-include-depth bracket-depth dollars-in-identifiers
     extended-identifiers input-charset wide-exec-charset trigraphs digraphs asm asm-blocks gnu-keywords gnu89-inline
     gnuc-version ms-* msc-version declspec plan9-extensions blocks hosted permissive lax-vector-conversions
     (un)?signed-(char|bitfields) short-wchar strict-flex-arrays strict-volatile-bitfields aapcs-bitfield-* pascal-strings
     constant-cfstrings openmp* openacc* define-target-os-macros`,
    // Linking and calls.
    `pic PIC pie PIE plt common *-sections *-section-names visibility* lto* *-lto* thinlto-* whole-program* use-* *linker*
     embed-bitcode* plugin-arg-annobin* addrsig integrated-* tls-model emulated-tls direct-access-external-data gnu-unique keep-* section-anchors
     zero-initialized-in-bss init-global-zero (reg|pcc)-struct-return *exceptions *unwind* omit-frame-pointer ropi rwpi
     patchable-function-entry trampolines fixed-[a-z]+[0-9]+ call-(saved|used)-* rtlib-* autolink application-extension
     binutils-version clang-abi-compat temp-file unique-* android-pad-segment max-type-align build-session-* live-patching`,
    // Hardening and checks.
    `stack-(protector*|clash-protection|check|reuse|size-section) cf-protection hardened harden-* zero-call-used-regs
     trivial-auto-var-init* zero-init-padding-bits sanitize* asan-* ptrauth-* conserve-stack bounds-check`,
    // Floating point, where the compiler gets freedoms that it may use alike in both programs.
    `fast-math unsafe-math-optimizations (associative|reciprocal|trapping|signaling)-math finite-math-only math-errno
     signed-zeros signaling-nans honor-* approx-func fp-(contract|model|exception-behavior|eval-method|int-builtin-inexact)
     denormal-fp-math excess-precision float-store protect-parens cx-* complex-arithmetic permitted-flt-eval-methods`,
    // Optimizations.
    `*inlin* align-* *loop* unroll-* *vectorize vect-* simd-cost-model tree-* ipa-* ira-* lra-* ssa-* gcse* *cse* *sched*
     graphite* *reorder* devirtualize* split-(paths|ivs-*|wide-*|machine-*) shrink-wrap* if-conversion2? peephole2? optimize-*
     isolate-* merge-* *strict-* *-tbaa delete-* *-dce dce *dse ivopts web tracer ree regmove *-registers caller-saves
     crossjumping code-hoisting combine-* compare-elim defer-pop delayed-branch expensive-optimizations forward-propagate
     guess-branch-probability hoist-* jump-tables bit-tests thread-jumps live-range-shrinkage predictive-commoning
     printf-return-value store-merging stdarg-opt strength-reduce unit-at-a-time auto-inc-dec branch-count-reg force-addr
     variable-expansion-in-unroller allow-store-data-races limit-function-alignment min-function-alignment global-isel
     experimental-new-pass-manager legacy-pass-manager profile-* coverage-* test-coverage`,
    // For C++, in flags that a project shares between the languages.
    `rtti threadsafe-statics check-new sized-deallocation aligned-(new|allocation) char8_t operator-names template-*
     constexpr-* abi-version elide-constructors coroutines delayed-template-parsing access-control experimental-library
     virtual-function-elimination`,
  ].join(" "),
);

/** Without `-m`, `no-` and `=VALUE`. */
const M_FLAGS = wordPattern(
  [
    // Processors and systems. The predefined macros tell the types.
    `arch cpu tune* fpu fpmath abi 32 64 x32 float-abi (soft|hard)-float long-double-* (big|little)-endian thumb* arm
     *-version-min targetos glibc musl uclibc bionic android windows console dll unicode threads thread-model`,
    // Instruction sets.
    `mmx 3dnow* s?sse* avx* amx-* apx* evex512 fma4? f16c xop bmi2? abm tbm adx aes vaes gfni sha* sm[34] v?pclmul* popcnt*
     lzcnt movbe movdir* cx16 sahf crc* crypto rd* xsave* fxsr fsgsbase pr(ef|fchw)* cl(flushopt|wb|zero|demote) rtm hle pku
     shstk mwaitx? waitpkg serialize lwp sgx invpcid 80387 x87 gather scatter altivec vsx power* htm vx l(a)?sx msa simd*
     sve-* rvv-* bulk-memory sign-ext nontrapping-fptoint atomics enqcmd hreset (wide)?kl pconfig ptwrite tsxldtrk
     uintr wbnoinvd mpx cmpccxadd raoint usermsr movrs`,
    // Calls, layout and tuning.
    `cmodel large-data-threshold small-data-* *frame-pointer* red-zone stackrealign *stack-(boundary|alignment) stack-*
     accumulate-outgoing-args push-args regparm *align* ms-bitfields tls-* tp direct-extern-access long-?calls? relax*
     *outline* *pic* *stringop* mem(cpy|set)-strategy (move|store)-max vzeroupper branch-cost branches-* 8bit-idiv
     global-merge implicit-it restrict-it movt execute-only asm daz-ftz ieee-fp fancy-math-387 backchain secure-plt
     save-restore fix-* *fentry* *mcount incremental-linker-compatible linker-version needed skip-rax-setup
     force-drap cld manual-endbr`,
    // Hardening.
    `branch-protection sign-return-address harden-* indirect-branch* function-return retpoline* lvi-* cet* cmse
     speculative-load-hardening track-speculation`,
  ].join(" "),
);

const OWN_OPTIMIZER = /^--?(?:inline|unroll|vectorize|force-vector|align|polly|enable-ml|regalloc)/;
const FOR_CC1 = /^(?:[^-]|-[IDUWM]|-(?:include|include-pch|emit-pch|dependency-file|isystem|iquote)$)/;

/** Of a flag with its operand. */
export function isUnderstood([flag = "", operand = ""]: readonly string[]): boolean {
  if (flag === "-mllvm") return OWN_OPTIMIZER.test(operand);
  if (flag === "-Xclang") return FOR_CC1.test(operand) || (/^-[fm]/.test(operand) && isUnderstood([operand]));
  if (OTHER_DIALECT.test(flag)) return false;
  if (FOR_FRONT_END.test(flag) || OTHER_DIALECT.test(oppositeOf(flag))) return true;
  const [, letter, stem] = /^-([fm])(?:no-)?([^=]*)/.exec(flag) ?? [];
  return (
    !letter ||
    /^-f(?:ramework|plugin=(?:.*\/)?annobin.*)$/.test(flag) ||
    (letter === "f" ? F_FLAGS : M_FLAGS).test(stem!)
  );
}

function oppositeOf(flag: string): string {
  return flag.replace(/^(-[fm])(no-)?/, (_, start: string, negation?: string) => (negation ? start : `${start}no-`));
}

/** Without those that a later one takes back or gives another value. */
export function inEffect<Flag extends readonly string[]>(flags: readonly Flag[]): Flag[] {
  const keyOf = (words: Flag): string => words.join(" ").replace(/^(-[fm])no-|=.*/gs, "$1");
  const last = new Map(flags.map((words) => [keyOf(words), words]));
  return flags.filter((words) => last.get(keyOf(words)) === words);
}

/** Whether it is known to change the language, as opposed to merely unknown. */
export function changesDialect(flag: string): boolean {
  return OTHER_DIALECT.test(flag);
}

export function isForFrontEnd(flag: string): boolean {
  return FOR_FRONT_END.test(flag);
}

/** Whether the flags say that the compiler passes over the pragma. Where they say nothing, it may obey it. */
export function isIgnoredPragma(text: string, flags: readonly string[]): boolean {
  if (/^acc\b/.test(text)) return flags.includes("-fno-openacc");
  const isForSimd = flags.includes("-fopenmp-simd") && /\b(?:simd|loop|scan|declare|ordered)\b/.test(text);
  return /^omp\b/.test(text) && flags.includes("-fno-openmp") && !isForSimd;
}
