/** Affine expressions for the generator, apart from the optimizer's own so that no fault is common to both. */

/** Coefficients by name, none of them 0. The constant has the empty name. */
export type Linear = Readonly<Record<string, number>>;

export function plus(left: Linear, right: Linear, factor = 1): Linear {
  const sum = { ...left };
  for (const [name, coefficient] of Object.entries(right)) sum[name] = (sum[name] ?? 0) + factor * coefficient;
  return Object.fromEntries(Object.entries(sum).filter(([, coefficient]) => coefficient !== 0));
}

/** Reads sums such as `n-1-2*i` and `i+-1`. */
export function linear(text: string | number): Linear {
  let sum: Linear = {};
  for (const [term, signs, digits, name] of String(text).matchAll(/([+-]*)(\d*)\*?([a-z]\w*|)/g)) {
    const sign = signs!.replaceAll("+", "").length % 2 === 0 ? 1 : -1;
    if (term !== "") sum = plus(sum, { [name!]: digits === "" ? 1 : Number(digits) }, sign);
  }
  return sum;
}

export function namesOf(value: Linear): string[] {
  return Object.keys(value).filter((name) => name !== "");
}

export function evaluate(value: Linear, sizes: Readonly<Record<string, number>>): number {
  return Object.entries(value).reduce((sum, [name, factor]) => sum + factor * (name === "" ? 1 : sizes[name]!), 0);
}

/** The terms of one sign, made positive. */
export function part(value: Linear, sign: 1 | -1): Linear {
  const terms = Object.entries(value).map(([name, coefficient]) => [name, sign * coefficient] as const);
  return Object.fromEntries(terms.filter(([, coefficient]) => coefficient > 0));
}

export function printLinear(value: Linear): string {
  const [added, subtracted] = ([1, -1] as const).map((sign) =>
    Object.entries(part(value, sign))
      .sort(([a], [b]) => Number(a === "") - Number(b === ""))
      .map(([name, factor]) => (name === "" ? String(factor) : factor === 1 ? name : `${factor} * ${name}`)),
  ) as [string[], string[]];
  if (added.length === 0) return subtracted.length === 0 ? "0" : `-${subtracted.join(" - ")}`;
  return [added.join(" + "), ...subtracted].join(" - ");
}
