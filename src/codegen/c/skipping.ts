/** Choices on vectors that leave something out: an arm that no lane chooses, or the cells of the other lanes. */
import type { ValueType } from "../../ir/types.js";
import { vectorType } from "./support-vectors.js";
import type { Definition } from "./support.js";

/** The vector type that AVX's instruction for masks of this shape takes, and the end of its name. */
function avxFormOf({ bits, lanes }: ValueType): { vector: Definition; suffix: string } | undefined {
  const width = bits * lanes!;
  if (bits < 32 || (width !== 128 && width !== 256)) return undefined;
  const vector = vectorType({ kind: "float", name: bits === 32 ? "float" : "double", bits, signed: true, lanes });
  return { vector, suffix: `${bits === 32 ? "ps" : "pd"}${width === 256 ? width : ""}` };
}

function withAvx(head: string, native: string | undefined, portable: string): string {
  const line = (text: string): string => `#define ${head} ${text}`;
  return native ? `#ifdef __AVX__\n${line(native)}\n#else\n${line(portable)}\n#endif` : line(portable);
}

function eachLane({ lanes }: ValueType, text: (lane: number) => string): string[] {
  return Array.from({ length: lanes! }, (_, lane) => text(lane));
}

/** `any(mask)` */
export function anyLane(maskType: ValueType): Definition {
  const [mask, avx] = [vectorType(maskType), avxFormOf(maskType)];
  const name = `any_${mask.name}`;
  const lanes = eachLane(maskType, (lane) => `$m[${lane}]`).join(" | ");
  const text = withAvx(
    `$${name}($mask)`,
    avx && `__builtin_ia32_movmsk${avx.suffix}(($${avx.vector.name})($mask))`,
    `__extension__({ const $${mask.name} $m = ($${mask.name})($mask); ${lanes}; })`,
  );
  return { name, repeatable: true, needs: [mask, ...(avx ? [avx.vector] : [])], text };
}

/** `load(mask, pointer)` gives 0 in the other lanes. */
export function maskedLoad(type: ValueType, maskType: ValueType): Definition {
  const [vector, mask, avx] = [vectorType(type), vectorType(maskType), avxFormOf(type)];
  const name = `load_${vector.name}`;
  const lanes = eachLane(type, (lane) => `$m[${lane}] ? $p[${lane}] : 0`).join(", ");
  const text = withAvx(
    `$${name}($mask, $at)`,
    avx && `(($${vector.name})__builtin_ia32_maskload${avx.suffix}((const void *)($at), ($${mask.name})($mask)))`,
    `__extension__({ const $${mask.name} $m = ($${mask.name})($mask); const ${type.name} *$p = ($at); ($${vector.name}){${lanes}}; })`,
  );
  return { name, repeatable: true, needs: [vector, mask], text };
}
