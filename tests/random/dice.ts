/** Seeded random choices: a counter passed through an integer hash, so that neighbouring seeds share nothing. */
export class Dice {
  private state: number;

  constructor(seed: number) {
    this.state = scramble(seed);
  }

  /** From `low` to `high`, both included. */
  between(low: number, high: number): number {
    this.state = (this.state + 0x9e3779b9) >>> 0;
    return low + Math.floor((scramble(this.state) / 2 ** 32) * (high - low + 1));
  }

  chance(probability: number): boolean {
    return this.between(0, 999) < probability * 1000;
  }

  pick<const T>(choices: readonly T[]): T {
    return choices[this.between(0, choices.length - 1)]!;
  }

  weighted<K extends string>(weights: Readonly<Record<K, number>>): K {
    return this.pick((Object.keys(weights) as K[]).flatMap((key) => Array<K>(weights[key]).fill(key)));
  }

  shuffled<T>(items: readonly T[]): T[] {
    const rest = [...items];
    return items.map(() => rest.splice(this.between(0, rest.length - 1), 1)[0]!);
  }

  several<T>(low: number, high: number, make: (index: number) => T): T[] {
    return Array.from({ length: this.between(low, high) }, (_, index) => make(index));
  }
}

function scramble(value: number): number {
  let bits = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return (bits ^ (bits >>> 16)) >>> 0;
}
