/** The typedefs of GNU vectors, such as `lw_ushort8`. One can be loaded from any array of its scalar. */
import type { ValueType } from "../../ir/types.js";
import type { Definition } from "./support.js";

/** `ullong` for `unsigned long long`. */
export function shortNameOf(scalar: string): string {
  return scalar.replace("unsigned ", "u").replace("signed ", "s").replace("long long", "llong").replace(/\W/g, "");
}

export function vectorType({ name: scalar, lanes }: Pick<ValueType, "name" | "lanes">): Definition {
  const name = `${shortNameOf(scalar)}${lanes}`;
  const attributes = `__vector_size__(${lanes} * sizeof(${scalar})), __aligned__(1), __may_alias__`;
  return { name, text: `typedef ${scalar} $${name} __attribute__((${attributes}));` };
}

export function vectorTypeNamed(name: string): Definition | undefined {
  const [, sign, scalar, lanes] = /^([us]?)(char|short|int|llong|float|double)(\d+)$/.exec(name) ?? [];
  if (!scalar) return undefined;
  const prefix = sign === "u" ? "unsigned " : sign && "signed ";
  return vectorType({ name: prefix + scalar.replace("llong", "long long"), lanes: Number(lanes) });
}
