/** One file of textual IR as it grows: its functions, what they refer to, and where each statement's code lies. */
import type { Span } from "../../ir/source.js";
import type { Mapping } from "../back-end.js";
import { quoted } from "./value.js";

export interface IrLine {
  readonly text: string;
  /** The statement whose instance it belongs to. */
  readonly origin?: { readonly statement: string; readonly span: Span };
}

export class Module {
  private readonly lines: IrLine[] = [];
  private readonly globals: Set<string> = new Set();
  private readonly nodes: string[] = [];
  private readonly interned: Map<string, string> = new Map();
  private readonly named: string[] = [];

  constructor(
    private readonly path: string,
    private readonly triple: string,
  ) {}

  /** A declaration or a global variable. Each is written once. */
  global(line: string): void {
    this.globals.add(line);
  }

  append(lines: readonly IrLine[]): void {
    this.lines.push({ text: "" });
    for (const line of lines) this.lines.push(line);
  }

  /** The reference to a metadata node that equals every other with this text. */
  metadata(text: string): string {
    if (!this.interned.has(text)) this.interned.set(text, `!${this.nodes.push(text) - 1}`);
    return this.interned.get(text)!;
  }

  /** The reference to a new node with an identity of its own. It may name itself. */
  distinct(text: (self: string) => string): string {
    const at = this.nodes.push("") - 1;
    this.nodes[at] = `distinct ${text(`!${at}`)}`;
    return `!${at}`;
  }

  list(references: readonly string[]): string {
    return this.metadata(`!{${references.join(", ")}}`);
  }

  name(name: string, references: readonly string[]): void {
    this.named.push(`!${name} = !{${references.join(", ")}}`);
  }

  finish(): { code: string; sourceMap: Mapping[] } {
    const section = (texts: readonly string[]): IrLine[] =>
      (texts.length > 0 ? ["", ...texts] : []).map((text) => ({ text }));
    const lines: IrLine[] = [
      { text: `source_filename = ${quoted(this.path)}` },
      { text: `target triple = ${quoted(this.triple)}` },
      ...this.lines,
      ...section([...this.globals].sort()),
      ...section(this.named),
      ...section(this.nodes.map((text, at) => `!${at} = ${text}`)),
    ];
    const sourceMap: Mapping[] = [];
    lines.forEach(({ origin }, at) => {
      if (!origin) return;
      const last = sourceMap.at(-1);
      const continues = last?.span === origin.span && last.lastLine === at;
      sourceMap.push({ firstLine: continues ? sourceMap.pop()!.firstLine : at + 1, lastLine: at + 1, ...origin });
    });
    return { code: lines.map(({ text }) => `${text}\n`).join(""), sourceMap };
  }
}
