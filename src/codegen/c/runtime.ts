/** How teams of threads are written for one thread runtime. */
import type { Loop, Node, Team } from "../../ir/loop-ast.js";
import type { Support } from "./support.js";
import type { Writer } from "./writer.js";

export type Coordination = Extract<Node, { kind: "single" | "reduce" | "barrier" }>;

export interface ThreadRuntime {
  /** Whether a team's body becomes a function of ours, which knows none of the user's types. */
  readonly outlines: boolean;
  writeTeam(team: Team, writer: Writer): void;
  /** A loop that the team divides. */
  writeSharedLoop(loop: Loop, writer: Writer): void;
  writeCoordination(node: Coordination, writer: Writer): void;
  /** An expression for the most threads that the next team can have. */
  threadCount(support: Support): string;
  /** An expression for the number of the running thread in its team, from 0. */
  threadNumber(support: Support): string;
}
