/** The forms of `/`, `%`, `>>` and `&`, with C's rounding toward zero. */
import { atLeast, floorDiv, lessThan, minus, modulo, plus, times, type Affine } from "../../../polyhedral/affine.js";
import { assumeNonnegative, provesNonnegative, type Evaluation } from "./assumptions.js";
import { NotAffine, type Draft } from "./draft.js";
import { affineOf, formOf, refine, residueOf, whole, type Binary, type Form } from "./forms.js";
import { groupNumberOf } from "./group-numbers.js";
import { isFixed, linearize, pinIfConstant } from "./parameters.js";
import { asConstant, polynomial, type Polynomial } from "./polynomial.js";

/** `f(x)` where `x >= 0`, and `sign * f(-x)` elsewhere. */
export function bySign(x: Affine, f: (x: Affine) => Affine, sign: 1 | -1): Form {
  return [
    { when: [atLeast(x, 0)], value: polynomial(f(x)) },
    { when: [lessThan(x, 0)], value: polynomial(times(f(times(x, -1)), sign)) },
  ];
}

function constantOf(draft: Draft, value: Polynomial): number | undefined {
  pinIfConstant(draft, value);
  return asConstant(value);
}

export function powerOfTwo(draft: Draft, exponent: Polynomial): number {
  const shift = constantOf(draft, exponent);
  if (shift === undefined || shift < 0 || shift > 30) throw new NotAffine("shifts by a variable");
  return 2 ** shift;
}

export function quotientOf(draft: Draft, { operator, left, right }: Binary, site: Evaluation): Form {
  const [dividends, divisors] = [
    (operator === "&" ? residueOf : formOf)(draft, left, site),
    formOf(draft, right, site),
  ];
  const isFixedDividend = isFixed(draft, left);
  return refine(draft, dividends, site, (dividend, outer) =>
    refine(draft, divisors, outer, (divisor, there) => {
      const group = operator === "/" && groupNumberOf(draft, dividend, divisor, there);
      if (group) return whole(group);
      const x = affineOf(draft, dividend);
      if (operator === ">>") return whole(polynomial(floorDiv(x, powerOfTwo(draft, divisor))));
      const wrapped = operator === "%" && !isFixedDividend && periodic(draft, x, divisor, there);
      if (wrapped) return wrapped;
      const d = constantOf(draft, divisor);
      if (d === undefined || d === 0) throw new NotAffine(operator === "&" ? "masks bits" : "divides by a variable");
      if (operator === "&") return whole(polynomial(masked(x, d)));
      const f = (y: Affine): Affine =>
        operator === "%" ? modulo(y, Math.abs(d)) : times(floorDiv(y, Math.abs(d)), Math.sign(d));
      const isNonnegative = assumeNonnegative(
        draft,
        there.domain,
        x,
        "a size that is divided is not negative",
        "sizes",
      );
      return isNonnegative ? whole(polynomial(f(x))) : bySign(x, f, -1);
    }),
  );
}

/** `x & mask`, where the mask keeps or clears the low bits. */
function masked(x: Affine, mask: number): Affine {
  const modulus = mask > 0 ? mask + 1 : -mask;
  if (2 ** Math.round(Math.log2(modulus)) !== modulus) throw new NotAffine("masks bits");
  return mask > 0 ? modulo(x, modulus) : minus(x, modulo(x, modulus));
}

/** `x % n` for a parameter `n`, where `x` is known to be in the first few periods, as in `(i + n - 1) % n`. */
function periodic(draft: Draft, x: Affine, divisor: Polynomial, site: Evaluation): Form | undefined {
  const n = asConstant(divisor) === undefined ? linearize(draft, divisor) : undefined;
  if (!n || n.terms.some(({ atom }) => typeof atom !== "string" || draft.varies(atom))) return undefined;
  const holds = (value: Affine): boolean =>
    assumeNonnegative(draft, site.domain, value, "a period is long enough", "sizes");
  return draft.tentatively(() => {
    if (!holds(x) || !holds(plus(n, -1))) return undefined;
    const below = (periods: number): Affine => minus(times(n, periods), plus(x, 1));
    const count =
      [1, 2].find((periods) => provesNonnegative(draft, site.domain, below(periods))) ?? (holds(below(3)) ? 3 : 0);
    const pieces = Array.from({ length: count }, (_, period) => minus(x, times(n, period)));
    return count > 0
      ? pieces.map((rest) => ({ when: [atLeast(rest, 0), lessThan(rest, n)], value: polynomial(rest) }))
      : undefined;
  });
}
