/** Collects the lines of one block of C, with the state that its parts share. */
import type { HeapBuffer } from "../../ir/loop-ast.js";
import type { Scop } from "../../ir/scop.js";
import type { Outlined } from "../outline.js";
import type { Arguments } from "./arguments.js";
import type { GuardWatch } from "./guard-watch.js";
import type { Foreign } from "./options.js";
import type { Names, Variable } from "./names.js";
import type { ThreadRuntime } from "./runtime.js";
import type { Support } from "./support.js";

export interface Line {
  readonly depth: number;
  readonly text: string;
  /** The id of the statement whose instance it belongs to. */
  readonly statement?: string;
  /** The variable that it declares. If nothing turns out to read that, the line says so to the compiler. */
  readonly declares?: Variable;
}

export interface Setting {
  readonly scop: Scop;
  readonly buffers: readonly HeapBuffer[];
  readonly names: Names;
  readonly support: Support;
  /** Undefined for code without threads. */
  readonly runtime: ThreadRuntime | undefined;
  /** The registers that the program needs. Without it, nothing is asked for or tested. */
  readonly vectorBytes?: number;
  readonly foreign?: Foreign;
  /** Set where the guard tells a probe which of its tests failed. */
  readonly guardWatch?: GuardWatch;
  /** The function whose body this is, unless it is the user's. */
  readonly outlined?: Outlined;
  /** False where the user's function has attributes or pragmas that code outside it would lose. */
  readonly mayMoveCode: boolean;
  /** Whether the user's function has `target` or `target_clones`. */
  readonly hasOwnTarget?: boolean;
  /** Their operands, or those of such a pragma, as far as they are known. */
  readonly targets?: string;
  /** Whether a pragma gives our functions the instructions of the user's, so that they ask for none. */
  readonly sharesTarget?: boolean;
  /** Set in the guard's function, which can name nothing of the user's. */
  readonly passing?: Arguments;
  /** False where no header declares the C library's functions. */
  readonly hasLibrary: boolean;
  /** Whether the user's variable of this name, or the one that this expression starts from, may differ by thread. */
  readonly mayBeThreadLocal: (place: string) => boolean;
  /** Whether the place is, by the look of it, a variable that the user's function declares, or a field of one. */
  readonly isOwnVariable: (place: string) => boolean;
}

export class Writer {
  lines: Line[] = [];
  depth: number = 0;
  statement: string | undefined;
  inTeam: boolean = false;

  constructor(readonly setting: Setting) {}

  line(text: string, declares?: Variable): void {
    this.lines.push({ depth: this.depth, text, statement: this.statement, declares });
  }

  /** Writes one level deeper, in a scope of its own. */
  indented(write: () => void): void {
    this.depth++;
    this.setting.names.scoped(write);
    this.depth--;
  }

  braced(head: string, write: () => void): void {
    this.line(head === "" ? "{" : `${head} {`);
    this.indented(write);
    this.line("}");
  }

  /** Writes on in the same place, with another setting. */
  changing<T>(changes: Partial<Setting>, write: (writer: Writer) => T): T {
    const writer = new Writer({ ...this.setting, ...changes });
    writer.depth = this.depth;
    const result = write(writer);
    this.append(writer.lines);
    return result;
  }

  /** Holds back what `write` writes, so that lines which depend on it can go first. */
  aside(write: () => void): Line[] {
    const outer = this.lines;
    const lines: Line[] = (this.lines = []);
    write();
    this.lines = outer;
    return lines;
  }

  append(lines: readonly Line[]): void {
    for (const line of lines) this.lines.push(line);
  }

  /** The lines, with no declaration that a compiler would warn of as unused. */
  finish(): Line[] {
    return this.lines.map((line) =>
      line.declares && !line.declares.used ? { ...line, text: `__attribute__((__unused__)) ${line.text}` } : line,
    );
  }
}
