/** Input past these limits is refused. They are stated in docs/preprocessing.md. */
export const LIMITS = {
  includeDepth: 200,
  /** Brackets, conditional directives, operators in an `#if`, and macro uses in each other's arguments. */
  nesting: 256,
  /** Tokens handled for one use of a macro. */
  tokensPerUse: 1_000_000,
  /** Tokens handled for all macro uses and repeated includes, besides `tokensPerSourceToken` for each one lexed. */
  tokens: 2_000_000,
  tokensPerSourceToken: 20,
  /** In one function, counted by its semicolons. Past it, only that function is passed through. */
  statements: 5000,
} as const;

/** What is left of `LIMITS.tokens`. */
export interface Allowance {
  tokens: number;
}
