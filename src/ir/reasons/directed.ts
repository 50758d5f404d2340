/** Why a pragma, a given schedule or a given size is not followed. The codes are stable, and the texts feed the reference page. */
export const DIRECTED_REASONS = {
  "illegal-transformation": "A pragma or the given schedule would break a dependence, so the nest keeps its source.",
  "malformed-directive": "A pragma that directs loops has an unknown name or clause, or a bad operand.",
  "misplaced-directive": "A pragma that directs loops does not stand before the loops that it needs.",
  "directive-not-applied": "A pragma has no effect, for instance because its nest cannot be modelled.",
  "unused-sizes": "The options give tile sizes or a vector width that this nest does not get.",
} as const;
