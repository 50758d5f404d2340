/** Why a nest cannot be modelled. The codes are stable, and the texts feed the reference page. */
export const FRONTEND_REASONS = {
  "non-affine-bound": "A loop bound is not an affine function of outer counters and fixed integers.",
  "call-with-effects": "The nest calls a function that is not known to be free of side effects.",
  "volatile-access": "The nest touches a volatile, atomic or thread-local object, whose accesses must stay as written.",
  jump: "The nest holds a `return`, a `goto`, a label, or a `break` that leaves a loop which must be counted.",
  "user-directive": "A pragma of the user's applies to the nest or stands inside it.",
  "possible-overlap": "An array is indexed by data, and no run-time check can show that it overlaps no other.",
  "irregular-pointer": "A pointer is stored, cast or moved in a way that no subscript describes.",
  "unsafe-load": "The guard would have to read memory that the source reads only under a condition.",
  "subscript-leaves-row": "A subscript of a multi-dimensional array always runs past its row.",
  "conflicting-assumptions": "No call could meet all the conditions under which the model holds.",
  "unsupported-type":
    "The nest computes with two members of a union, or a bit-field, large struct, complex number or unknown type.",
  "unsupported-syntax": "The nest or its function holds a construct that is not understood, such as `asm`.",
  "escaping-declaration": "A name that the region declares is used after it.",
  "macro-boundary": "The nest starts or ends inside a macro, a conditional directive or another file.",
  "unknown-configuration": "The nest's meaning depends on a macro or conditional that cannot be rechecked.",
  "unknown-meaning":
    "An attribute, pragma or compiler flag that is not modelled bears on the nest, or the linker may replace what it uses.",
  "region-too-large": "The nest has too many statements or levels; the loops inside it are tried one by one.",
  "empty-nest": "The nest stores nothing.",
  "already-optimized": "The code is loopwright's own output.",
} as const;
