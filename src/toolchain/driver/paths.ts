/**
 * A path names the memory that is reached from a variable, with all subscripts left out: `m->data[i]` is `m[].data[]`
 * and `*count` is `count[]`. Paths connect the C texts of a Scop with the inputs that the driver makes.
 */
import type { CExpression } from "../../frontend/c/syntax/index.js";

/** Local variables that start as a copy of something else, by name. */
export type Aliases = ReadonlyMap<string, string>;

/** C text for the expressions that occur in array lengths and in aliases. */
export function textOf(expression: CExpression): string | undefined {
  const around = (operand: CExpression, print: (text: string) => string | undefined): string | undefined => {
    const text = textOf(operand);
    return text === undefined ? undefined : print(text);
  };
  switch (expression.kind) {
    case "integer":
      return expression.text;
    case "constant":
      return expression.name;
    case "variable":
      return expression.symbol.name;
    case "convert":
    case "decay":
      return textOf(expression.operand);
    case "dereference":
      return around(expression.operand, (text) => `(*${text})`);
    case "member":
      return around(expression.base, (text) => `${text}.${expression.field.name}`);
    case "binary":
      return around(expression.left, (a) => around(expression.right, (b) => `(${a} ${expression.operator} ${b})`));
    default:
      return undefined;
  }
}

/** Text that is no path comes out as something that matches none. */
export function pathOf(text: string, aliases: Aliases): string {
  // An array of structs may be read as numbers.
  const uncast = text.replace(/^\(\([\w ]+ \*\)/, "(");
  let path = `(${uncast.replace(/\s/g, "").replaceAll("->", "[].").replaceAll("[0]", "[]")})`;
  for (let before = ""; before !== path;) {
    before = path;
    path = path.replace(
      /\((\**)([\w.[\]]+)\)/g,
      (_, stars: string, inner: string) => inner + "[]".repeat(stars.length),
    );
  }
  return path.replace(/^\w+/, (root) => aliases.get(root) ?? root);
}

/** As a person would write it: `m->cols`, `*count`. */
export function spellPath(path: string): string {
  return path.replaceAll("[].", "->").replace(/^(.*)\[\]$/, "*$1");
}
