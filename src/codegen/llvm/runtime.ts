/** What the IR needs of a thread runtime. */
import type { Loop, Team } from "../../ir/loop-ast.js";
import type { Threading } from "../../ir/threading.js";
import { phaseOf, UNKNOWN_TRIPS } from "../phase.js";
import type { Builder } from "./builder.js";
import { emitExpression } from "./expression.js";
import type { Machine } from "./machine.js";
import type { Setting } from "./setting.js";
import { integer, typed, type Value } from "./value.js";

export interface RuntimeSetting {
  readonly builder: Builder;
  readonly machine: Machine;
  readonly threading: Threading;
}

/** The running thread, in the function of its team. */
export interface Member {
  /** An `i32`, from 0. */
  number(): Value;
  barrier(): void;
  /** One thread at a time runs what `body` writes. */
  inTurn(body: () => void): void;
  /** Divides the iterations from 0 to `last`, which is not negative. `run` gets both ends of a share, maybe empty. */
  share(last: Value, balance: NonNullable<Loop["shared"]>, run: (first: Value, last: Value) => void): void;
}

export interface Runtime {
  /** Runs the function `work` on a team, and waits for it. `threads` is an `i32`, in which 0 means the default. */
  fork(work: Value, data: Value, threads: Value, team: Team, setting: Setting): void;
  /** Starts the function of a team. `data` is one of its parameters. */
  enter(setting: RuntimeSetting): { parameters: Value[]; data: Value; member: Member };
}

/** Of the team's shared loop, by which a runtime tells its short phases from its long ones. */
export function emitTrips(team: Team, setting: Setting): Value {
  const { builder } = setting;
  const { loop } = phaseOf(team, setting.threading);
  if (!loop) return integer(64, UNKNOWN_TRIPS);
  const step = integer(64, loop.step);
  const length = builder.binary("sub nsw", emitExpression(loop.upper, setting), emitExpression(loop.lower, setting));
  return builder.binary("sdiv", builder.binary("add nsw", length, step), step);
}

/**
 * Opens a team of runtime/openmp.c, and closes it after `start` has run it. That gets the team, which it passes to the
 * host's function for members, and the size.
 */
export function inOpenMpTeam(
  [work, data, threads, trips]: readonly [Value, Value, Value, Value],
  survivesFork: boolean,
  builder: Builder,
  start: (team: Value, size: Value) => void,
): void {
  const team = builder.allocate("team", "{ ptr, ptr, [32 x i64] }");
  builder.store(work, team);
  builder.store(data, builder.compute("field", "ptr", `getelementptr inbounds ptr, ${typed(team)}, i32 1`));
  start(team, builder.call("i32", "lw_openmp_open_v2", [team, threads, trips, integer(32, Number(survivesFork))]));
  builder.call("void", "lw_openmp_close_v2", [team]);
}
