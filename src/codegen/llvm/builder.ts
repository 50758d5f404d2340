/** Collects the blocks of one function. Instructions go to the end of the current block, which is always open. */
import { stemOf } from "../../ir/name-hint.js";
import type { Span } from "../../ir/source.js";
import type { Subprogram } from "./debug-info.js";
import type { IrLine, Module } from "./module.js";
import { comment, typed, type Value } from "./value.js";

export class Builder {
  /** The label of the current block. */
  block: string = "entry";
  /** What the next instructions are attributed to. */
  place: { readonly span: Span; readonly statement?: string };
  /** Processor features that an instruction needs, such as `+dsp`. */
  readonly features: Set<string> = new Set();

  private readonly prologue: IrLine[] = [];
  private readonly lines: IrLine[] = [];
  private readonly counts: Map<string, number> = new Map([["entry", 1]]);

  constructor(
    readonly module: Module,
    private readonly subprogram: Subprogram,
    span: Span,
  ) {
    this.place = { span };
  }

  /** A name that no register or block of the function has. */
  fresh(hint: string): string {
    const words = stemOf(hint).match(/[A-Za-z0-9]+/g) ?? [];
    const stem = words
      .join("_")
      .slice(0, 40)
      .replace(/^(?![A-Za-z])/, "v");
    const count = this.counts.get(stem) ?? 0;
    this.counts.set(stem, count + 1);
    return count === 0 ? stem : `${stem}.${count}`;
  }

  register(hint: string, type: string): Value {
    return { type, text: `%${this.fresh(hint)}` };
  }

  location(): string {
    return this.subprogram.locate(this.place.span);
  }

  /** An instruction whose result, if any, is named in the text. */
  perform(instruction: string): void {
    const { span, statement } = this.place;
    const origin = statement === undefined ? undefined : { statement, span };
    this.lines.push({ text: `  ${instruction}, !dbg ${this.location()}`, origin });
  }

  compute(hint: string, type: string, instruction: string): Value {
    const result = this.register(hint, type);
    this.perform(`${result.text} = ${instruction}`);
    return result;
  }

  /** `operation` may carry flags: `add nsw`. */
  binary(operation: string, left: Value, right: Value, hint: string = operation.split(" ")[0]!): Value {
    return this.compute(hint, left.type, `${operation} ${typed(left)}, ${right.text}`);
  }

  /** `predicate` is such as `icmp slt`. */
  compare(predicate: string, left: Value, right: Value): Value {
    const type = left.type.replace(/\w+(?=>?$)/, "i1");
    return this.compute("test", type, `${predicate} ${typed(left)}, ${right.text}`);
  }

  select(condition: Value, whenTrue: Value, whenFalse: Value): Value {
    return this.compute("chosen", whenTrue.type, `select ${[condition, whenTrue, whenFalse].map(typed).join(", ")}`);
  }

  cast(operation: string, operand: Value, type: string): Value {
    return operand.type === type ? operand : this.compute(operation, type, `${operation} ${typed(operand)} to ${type}`);
  }

  /** Of the function's own memory, which has the type's natural alignment. */
  load(hint: string, type: string, address: Value): Value {
    return this.compute(hint, type, `load ${type}, ${typed(address)}`);
  }

  store(value: Value, address: Value): void {
    this.perform(`store ${typed(value)}, ${typed(address)}`);
  }

  /** Declares the callee, and calls it. For the type `void`, the result has no use. */
  call(type: string, callee: string, operands: readonly Value[]): Value {
    this.module.global(`declare ${type} @${callee}(${operands.map((operand) => operand.type).join(", ")})`);
    const instruction = `call ${type} @${callee}(${operands.map(typed).join(", ")})`;
    if (type !== "void") return this.compute(/^(?:llvm\.)?(\w*)/.exec(callee)![1]!, type, instruction);
    this.perform(instruction);
    return { type, text: "poison" };
  }

  /** Memory on the stack, for as long as the function runs. */
  allocate(hint: string, type: string, alignment?: number): Value {
    const address = this.register(hint, "ptr");
    this.prologue.push({ text: `  ${address.text} = alloca ${type}${alignment ? `, align ${alignment}` : ""}` });
    return address;
  }

  /** Holds the place of a phi whose incoming values are not known yet. */
  phi(result: Value): (incoming: readonly (readonly [Value, string])[]) => void {
    const { lines } = this;
    const at = lines.push({ text: "" }) - 1;
    return (incoming) => {
      const pairs = incoming.map(([value, block]) => `[ ${value.text}, %${block} ]`);
      lines[at] = { text: `  ${result.text} = phi ${result.type} ${pairs.join(", ")}` };
    };
  }

  /** Ends the current block with a branch, and starts the block `next`. */
  branch(condition: Value, whenTrue: string, whenFalse: string, next: string): void {
    this.perform(`br ${typed(condition)}, label %${whenTrue}, label %${whenFalse}`);
    this.start(next);
  }

  jump(target: string, next: string = target, attachments: string = ""): void {
    this.perform(`br label %${target}${attachments}`);
    this.start(next);
  }

  when(condition: Value, whenTrue: () => void, whenFalse?: () => void): void {
    const [taken, end] = [this.fresh("then"), this.fresh("endif")];
    const other = whenFalse ? this.fresh("else") : end;
    this.branch(condition, taken, other, taken);
    whenTrue();
    this.jump(end, other);
    if (!whenFalse) return;
    whenFalse();
    this.jump(end);
  }

  /** Computes one of two values, and never the other. */
  either(condition: Value, whenTrue: () => Value, whenFalse: () => Value): Value {
    const incoming: [Value, string][] = [];
    const arm = (compute: () => Value) => (): void => void incoming.push([compute(), this.block]);
    this.when(condition, arm(whenTrue), arm(whenFalse));
    const result = this.register("chosen", incoming[0]![0].type);
    this.phi(result)(incoming);
    return result;
  }

  repeat(test: () => Value, body: () => void): void {
    const [head, taken, end] = [this.fresh("while"), this.fresh("do"), this.fresh("endwhile")];
    this.jump(head);
    this.branch(test(), taken, end, taken);
    body();
    this.jump(head, end);
  }

  /** Adds the function to the module. `head` is what stands between `define` and the attributes. */
  finish(head: string, description: string): void {
    this.perform("ret void");
    const features = this.features.size > 0 ? ` "target-features"="${[...this.features].sort().join(",")}"` : "";
    this.module.append([
      { text: comment(description) },
      { text: `define ${head} nounwind uwtable${features} !dbg ${this.subprogram.reference} {` },
      { text: "entry:" },
      ...this.prologue,
      ...this.lines,
      { text: "}" },
    ]);
  }

  private start(label: string): void {
    this.lines.push({ text: `${label}:` });
    this.block = label;
  }
}
