/** A Lehmer generator: integers in `[least, most]`, the same for the same seed. */
export function seeded(seed: number) {
  let state = (seed * 7919 + 104729) % 2147483647;
  const between = (least: number, most: number): number => {
    state = (state * 48271) % 2147483647;
    return least + ((state >> 4) % (most - least + 1));
  };
  return { between, pick: <Item>(items: readonly Item[]): Item => items[between(0, items.length - 1)]! };
}
