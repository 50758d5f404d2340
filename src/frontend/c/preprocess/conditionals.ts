/** The open `#if` groups: which text is taken, and which of the skipped text other flags could select. */
import type { Lexeme, Line } from "./lexer.js";
import { LIMITS } from "./limits.js";
import { errorAt } from "../../model/source-file.js";
import { FIXED, type Conditional, type SourceRange, type Test, type Variability } from "./trace.js";

export interface Verdict extends Test {
  readonly variability: Variability;
}

class ConditionalRecord implements Conditional {
  endOffset: number;
  endPosition: number = Infinity;
  readonly tests: Test[] = [];
  readonly skippedLines: Line[][] = [];
  private known: Lexeme[][] | undefined;

  constructor(readonly opening: SourceRange) {
    this.endOffset = opening.end;
  }

  get alternatives(): Lexeme[][] {
    return (this.known ??= this.skippedLines.map((lines) => lines.flatMap(({ tokens }) => tokens)));
  }
}

interface Group {
  readonly record: ConditionalRecord;
  /** Of the groups around it and of its tests so far. */
  variability: Variability;
  /** The present branch is taken, could be under other flags, or never is. */
  state: "taken" | "possible" | "dead";
  /** An earlier branch was taken, under the present flags or under all. */
  decided: "no" | "today" | "always";
  sawElse: boolean;
  /** The groups open inside a skipped branch. */
  skippedDepth: number;
}

export class Conditionals {
  readonly all: Conditional[] = [];
  private readonly groups: Group[] = [];

  get depth(): number {
    return this.groups.length;
  }

  get innermost(): Conditional | undefined {
    return this.groups.at(-1)?.record;
  }

  get state(): Group["state"] {
    return this.groups.at(-1)?.state ?? "taken";
  }

  get variability(): Variability {
    return this.groups.at(-1)?.variability ?? FIXED;
  }

  open(site: SourceRange, test: () => Verdict): void {
    if (this.state !== "taken") {
      this.groups.at(-1)!.skippedDepth++;
      return;
    }
    if (this.depth >= LIMITS.nesting)
      throw errorAt(site.file, site.start, `conditionals nest more than ${LIMITS.nesting} deep`);
    const record = new ConditionalRecord(site);
    this.all.push(record);
    this.groups.push({
      record,
      variability: this.variability,
      state: "dead",
      decided: "no",
      sawElse: false,
      skippedDepth: 0,
    });
    this.branch(site, test);
  }

  /** `#elif`, or without a test `#else`. */
  branch(site: SourceRange, test?: () => Verdict): void {
    const group = this.groups.at(-1)!;
    if (group.skippedDepth > 0) return;
    if (group.sawElse) throw errorAt(site.file, site.start, "this branch follows the #else of its conditional");
    group.sawElse = test === undefined;
    if (group.decided !== "no") group.state = group.decided === "today" ? "possible" : "dead";
    else {
      const verdict = test?.();
      const variable = verdict !== undefined && verdict.variability !== FIXED;
      if (variable) group.record.tests.push(verdict);
      group.variability = Math.max(group.variability, verdict?.variability ?? FIXED);
      const holds = verdict?.outcome ?? true;
      group.state = holds ? "taken" : variable ? "possible" : "dead";
      if (holds) group.decided = variable ? "today" : "always";
    }
    if (group.state === "possible") group.record.skippedLines.push([]);
  }

  close(site: SourceRange): void {
    const group = this.groups.at(-1)!;
    if (group.skippedDepth-- > 0) return;
    group.record.endOffset = site.end;
    group.record.endPosition = site.position + site.end - site.start;
    this.groups.pop();
  }

  /** Keeps a line of a branch that is `possible`. */
  keep(line: Line): void {
    this.groups.at(-1)!.record.skippedLines.at(-1)!.push(line);
  }
}
