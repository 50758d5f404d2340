/** Why a SCoP in an exchange format keeps its order. The codes are stable, and the texts feed the reference page. */
export const EXCHANGE_REASONS = {
  "unknown-effects": "The input names neither accesses nor dependences, so only its own order is known to be legal.",
  "unsupported-scop": "The SCoP is well formed, but has an endless loop, a huge number or an instance with two times.",
} as const;
