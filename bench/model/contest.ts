/** What `build` leaves for `time`: a program for each family, and a list of what it holds. */
import { join } from "node:path";
import type { Recipe } from "../../src/plan/recipe.js";
import type { Timings } from "./store.js";

export interface Entrant {
  readonly function: string;
  readonly isParallel: boolean;
  /** What the report says; empty where the source stays. */
  readonly plan: string;
}

export interface Contest {
  readonly nest: string;
  readonly digest: string;
  /** The output under the default options, with its guards. */
  readonly usual: Entrant;
  readonly variants: readonly (Entrant & { readonly recipe: Recipe })[];
}

export interface Contests {
  readonly host: Omit<Timings, "nests">;
  /** The file of timings that they belong in. */
  readonly file: string;
  readonly program: string;
  readonly contests: readonly Contest[];
}

export interface Contender {
  readonly function: string;
  readonly isThreaded: boolean;
}

export function contestsPath(folder: string, family: string): string {
  return join(folder, `${family}.json`);
}

/** In the order of their turns. */
export function contendersOf({ nest, usual, variants }: Contest): Contender[] {
  const all = [{ function: nest, isParallel: false }, usual, ...variants];
  return [
    ...all.map((entrant) => ({ function: entrant.function, isThreaded: false })),
    ...all.flatMap((entrant) => (entrant.isParallel ? [{ function: entrant.function, isThreaded: true }] : [])),
  ];
}
