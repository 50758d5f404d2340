/** Ends a check with what could not be proved. */
export class Refusal extends Error {
  override readonly name: string = "Refusal";
}
