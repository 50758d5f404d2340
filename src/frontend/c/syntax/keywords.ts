/** The keywords of C and its GNU dialect, by what they do. */
import type { Qualifiers } from "./ast.js";

function words(list: string): ReadonlySet<string> {
  return new Set(list.split(" "));
}

export const QUALIFIERS: ReadonlyMap<string, keyof Qualifiers> = new Map([
  ...(["const", "volatile", "restrict"] as const).flatMap((word) =>
    [word, `__${word}`, `__${word}__`].map((spelling) => [spelling, word] as const),
  ),
  ["_Atomic", "atomic"],
]);

export const THREAD_LOCAL = words("_Thread_local thread_local __thread");
export const STORAGE = new Set([
  ...words("typedef extern static constexpr auto register inline __inline __inline__ __forceinline _Noreturn"),
  ...THREAD_LOCAL,
]);
export const BASIC_TYPES = words("void char short int long float double signed __signed __signed__ unsigned _Bool");
/** Types that we don't model. */
export const FOREIGN_TYPES = words(
  "_Complex __complex__ _Imaginary __int128 __int128_t __uint128_t __int64 __float128 __float80 __fp16 __bf16 _Float16 " +
    "_Float32 _Float64 _Float128 _Float32x _Float64x _Decimal32 _Decimal64 _Decimal128 __auto_type __builtin_va_list",
);
export const TAGS = words("struct union enum");
export const TYPEOF = words("typeof __typeof __typeof__");
/** Each is followed by one parenthesized group. */
export const ATTRIBUTES = words("__attribute__ __attribute __declspec _Alignas _Static_assert");
export const NOISE = words("__extension__ __cdecl __stdcall __fastcall __vectorcall _Nonnull _Nullable");
export const ASM = words("asm __asm __asm__");
/** Operators whose operands are not plain expressions. */
export const SPECIAL_FORMS = words(
  "_Generic _Alignof __alignof __alignof__ offsetof __builtin_offsetof va_arg __builtin_va_arg " +
    "__builtin_types_compatible_p __builtin_choose_expr __builtin_constant_p",
);
export const CONTROL = words("if else for while do switch case default goto break continue return sizeof");

export function isTypeKeyword(word: string): boolean {
  return BASIC_TYPES.has(word) || FOREIGN_TYPES.has(word) || TAGS.has(word) || TYPEOF.has(word);
}

export function isSpecifierKeyword(word: string): boolean {
  return isTypeKeyword(word) || QUALIFIERS.has(word) || STORAGE.has(word);
}

export function isKeyword(word: string): boolean {
  return isSpecifierKeyword(word) || CONTROL.has(word) || ATTRIBUTES.has(word) || NOISE.has(word) || ASM.has(word);
}
