/** Arrays, buffers and locals as cells, and the watch for races on them. */
import { Fault } from "./findings.js";
import type { Value } from "./terms.js";

export interface Cell {
  /** Undefined while it is uninitialized, or computed from such a value. */
  value: Value | undefined;
  isWritten: boolean;
  /** Those of the first access, for messages. */
  readonly subscripts: readonly number[];
}

export interface Rules {
  readonly initial?: (address: number) => Value;
  readonly mayRead?: (address: number, subscripts: readonly number[]) => boolean;
  readonly mayWrite?: (address: number) => boolean;
}

const SEVERAL = -1;

/** What tasks that may run at the same time have touched: those between two barriers, or the lanes of a loop. */
export class Phase {
  private readonly uses: Map<Cell, { writer?: number; reader?: number }> = new Map();

  /** `tasks` says what they are. */
  constructor(readonly tasks: string) {}

  /** Whether the access conflicts with one of another task. */
  races(cell: Cell, task: number, isWrite: boolean): boolean {
    let use = this.uses.get(cell);
    if (!use) this.uses.set(cell, (use = { writer: undefined, reader: undefined }));
    const { writer = task, reader = task } = use;
    if (isWrite) use.writer = task;
    else use.reader = reader === task ? task : SEVERAL;
    return writer !== task || (isWrite && reader !== task);
  }

  end(): void {
    this.uses.clear();
  }
}

/** Who makes an access: its task in each phase around it, outermost first. */
export type Tasks = readonly { readonly phase: Phase; readonly task: number }[];

export class Storage {
  readonly cells: Map<number, Cell> = new Map();

  /** It is private within the first `depth` phases, since it was declared inside them. */
  constructor(
    readonly name: string,
    private readonly rules: Rules = {},
    private readonly depth: number = 0,
  ) {}

  nameOf({ subscripts }: Cell): string {
    return this.name + subscripts.map((subscript) => `[${subscript}]`).join("");
  }

  /** The cell `lane` places after the one with these subscripts and this address. */
  touch(first: number, subscripts: readonly number[], lane: number, isWrite: boolean, tasks: Tasks): Cell {
    const { initial, mayRead, mayWrite } = this.rules;
    const address = first + lane;
    let cell = this.cells.get(address);
    if (!cell) {
      const own = lane > 0 && subscripts.length > 0 ? subscripts.with(-1, subscripts.at(-1)! + lane) : subscripts;
      this.cells.set(address, (cell = { value: initial?.(address), isWritten: false, subscripts: own }));
      if (mayRead?.(address, own) === false) throw new Fault(`${this.nameOf(cell)} is out of bounds`);
    }
    if (isWrite && !cell.isWritten) {
      if (mayWrite?.(address) === false) throw new Fault(`it stores to ${this.nameOf(cell)}, and the source does not`);
      cell.isWritten = true;
    }
    for (let at = this.depth; at < tasks.length; at++) {
      const { phase, task } = tasks[at]!;
      if (phase.races(cell, task, isWrite)) throw new Fault(`${phase.tasks} race on ${this.nameOf(cell)}`);
    }
    return cell;
  }
}

export function bufferOf(name: string, size: number, depth: number = 0, initial?: Rules["initial"]): Storage {
  return new Storage(name, { initial, mayRead: (address) => address >= 0 && address < size }, depth);
}
