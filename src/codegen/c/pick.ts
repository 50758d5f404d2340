/**
 * A scalar choice by masks. gcc moves the arms of `?:` behind a branch, and then vectorizes neither their loads nor
 * their floating-point operations, which it takes to trap.
 */
import type { ValueType } from "../../ir/types.js";
import type { Definition } from "./support.js";

/** `pick(test, a, b)` for a type of 32 or 64 bits. It evaluates all three. */
export function pickOf({ kind, name: scalar, bits }: ValueType): Definition {
  const name = `pick_${scalar.replace("unsigned ", "u").replace("long long", "llong")}`;
  const mask = kind !== "float" ? scalar : bits === 32 ? "int" : "long long";
  const text =
    kind === "float"
      ? `#define $${name}($test, $a, $b) __extension__({ \\
  union { ${scalar} $value; ${mask} $bits; } $x = {$a}, $y = {$b}; \\
  const ${mask} $m = ($test) ? -1 : 0; \\
  $x.$bits = ($m & $x.$bits) | (~$m & $y.$bits); \\
  $x.$value; \\
})`
      : `#define $${name}($test, $a, $b) __extension__({ \\
  const ${scalar} $x = $a, $y = $b, $m = -(${scalar})!!($test); \\
  ($m & $x) | (~$m & $y); \\
})`;
  return { name, repeatable: true, text };
}
