/** C's arithmetic types by their spellings, and the library functions that a body may call. */
import { DOUBLE, INT, type DataModel, type ScalarType } from "../../../ir/types.js";
import { librarySignature, scalarOrTypedef } from "../../model/library.js";

export const TYPE_WORD: RegExp =
  /^(signed|unsigned|char|short|int|long|float|double|_Bool|bool|size_t|ptrdiff_t|u?int(8|16|32|64)_t)$/;

/** By their words in alphabetical order. */
const INTEGER = /^(?:int\b ?)?(short|long long|long|)(?: ?(un)?signed)?$/;
const OTHERS: Readonly<Record<string, string>> = {
  "char signed": "signed char",
  "char unsigned": "unsigned char",
  "double long": "long double",
  bool: "_Bool",
};

/** Undefined for anything but an arithmetic type. */
export function typeNamed(spelling: string, model: DataModel): ScalarType | undefined {
  const words = spelling.trim().split(/\s+/).sort();
  if (!words.every((word) => TYPE_WORD.test(word))) return undefined;
  const sorted = words.join(" ");
  const integer = INTEGER.exec(sorted);
  const name = integer ? (integer[2] ? "unsigned " : "") + (integer[1] || "int") : (OTHERS[sorted] ?? sorted);
  return scalarOrTypedef(name, model);
}

/** Macros, which take each floating type as it is. */
export const CLASSIFICATIONS: readonly string[] = ["isfinite", "isinf", "isnan", "signbit"];

/** The result's type and then the operands' types, for a function of numbers alone. */
export function signatureOf(callee: string, model: DataModel): ScalarType[] | undefined {
  if (CLASSIFICATIONS.includes(callee)) return [INT, DOUBLE];
  const types = librarySignature(callee).map((spelling) => scalarOrTypedef(spelling, model));
  return types.length > 1 && types.every((each) => each !== undefined) ? types : undefined;
}
