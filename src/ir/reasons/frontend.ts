/** Why a nest cannot be modelled. The codes are stable, and the texts feed the reference page. */
export const FRONTEND_REASONS = {
  "non-affine-bound": "A loop bound is not an affine function of outer counters and fixed integers.",
} as const;
