/** Reads the tokens of the text that is taken, through all included files, and obeys the directives on the way. */
import { headerMacros, predefinedMacros, type BuiltinMacros } from "./builtin-macros.js";
import { Conditionals, type Verdict } from "./conditionals.js";
import { expand, type Surroundings } from "./expander.js";
import { Files, readHeaderName, type HeaderName, type LexedFile } from "./files.js";
import { LIBRARY_PRAGMA, UNUSED_PRAGMA, type CInput } from "./input.js";
import { linesOf, spell, type Lexeme, type Line, type SourceToken } from "./lexer.js";
import { LIMITS, type Allowance } from "./limits.js";
import { LineMarks } from "./line-marks.js";
import { unquote } from "../../model/literals.js";
import { readDefinition, readPlainDefinition, type Macro } from "./macro.js";
import { isLoopHint } from "./loop-pragmas.js";
import { MacroTable } from "./macro-table.js";
import { countBefore, errorAt, sourceFile } from "../../model/source-file.js";
import { BY_FLAGS, BY_UNKNOWNS, FIXED, type SourceRange } from "./trace.js";
import { decide } from "./verdict.js";

interface OpenFile {
  readonly file: LexedFile;
  readonly directory: number;
  readonly conditionalDepth: number;
  readonly marks: LineMarks;
  /** The position of offset 0. It grows as includes are passed. */
  base: number;
  nextLine: number;
  /** It stands for a header of the system's, which is the same under all flags. */
  isLibrary?: boolean;
}

const IGNORED: ReadonlySet<string> = new Set(["", "warning", "ident", "sccs", "assert", "unassert"]);
const INCLUDES: ReadonlySet<string> = new Set(["include", "include_next", "import"]);
/** Pragmas that bind to the next statement or declaration matter even where today's flags skip them. */
const BINDING_PRAGMA =
  /^(?:omp|acc|GCC (?:unroll|novector)|clang (?:loop|fp)|STDC|(?:no)?unroll|weak|scalar_storage_order)/;

export class Reader {
  readonly macros = new MacroTable();
  readonly conditionals = new Conditionals();
  readonly directives: SourceRange[] = [];
  readonly missingHeaders = new Set<string>();
  readonly unusedFunctions = new Set<string>();
  /** Of the definitions that stand in no file. */
  readonly givenTokens: (readonly Lexeme[])[] = [];
  readonly files: Files;
  readonly mainMarks: LineMarks;
  private readonly allowance: Allowance = { tokens: LIMITS.tokens };
  private readonly open: OpenFile[];
  private readonly mainBases = [{ offset: 0, base: 0 }];
  private readonly entered = new Set<LexedFile>();
  private readonly includedOnce = new Set<LexedFile>();
  private readonly pushedMacros = new Map<string, (Macro | undefined)[]>();
  private line: readonly SourceToken[] = [];
  private column = 0;
  private counter = 0;

  constructor(private readonly input: CInput) {
    this.files = new Files(input, this.allowance);
    this.mainMarks = new LineMarks(this.files.main.source);
    this.open = [
      { file: this.files.main, directory: -1, conditionalDepth: 0, marks: this.mainMarks, base: 0, nextLine: 0 },
    ];
    this.defineBuiltins(predefinedMacros(input.dataModel), -1);
    for (const flag of input.defines)
      this.defineText(flag.includes("=") ? flag.replace("=", " ") : `${flag} 1`, "flag", -1);
  }

  next(): SourceToken | undefined {
    while (this.column >= this.line.length) {
      const top = this.open.at(-1)!;
      const line = top.file.lines[top.nextLine++];
      if (!line) {
        if (!this.closeFile(top)) return undefined;
      } else if (line.directive !== undefined) {
        const pragma = this.obey(line);
        if (pragma) return pragma;
      } else if (this.conditionals.state === "taken") {
        this.line = line.tokens;
        this.column = 0;
      } else if (this.conditionals.state === "possible") this.conditionals.keep(line);
    }
    return this.line[this.column++];
  }

  /** Looks no further than the next directive or the end of the file. */
  startsWithParenthesis(): boolean {
    const top = this.open.at(-1)!;
    return (this.line[this.column] ?? top.file.lines[top.nextLine]?.tokens[0])?.text === "(";
  }

  /** Of offsets in the file that is being read. */
  site(start: number, end: number): SourceRange {
    const { file, base, isLibrary } = this.open.at(-1)!;
    const conditional = isLibrary ? undefined : this.conditionals.innermost;
    return { file: file.source, start, end, position: base + start, conditional };
  }

  positionOf(mainOffset: number): number {
    return mainOffset + this.mainBases[countBefore(this.mainBases, ({ offset }) => offset <= mainOffset) - 1]!.base;
  }

  surroundings(site: SourceRange): Surroundings {
    const { marks } = this.open.at(-1)!;
    const dynamicValue = (name: string): Lexeme | undefined => {
      if (name === "__LINE__") return { kind: "number", text: String(marks.placeOf(site.start).line), spaced: false };
      if (name === "__COUNTER__") return { kind: "number", text: String(this.counter++), spaced: false };
      if (name !== "__FILE__") return undefined;
      return { kind: "string", text: JSON.stringify(marks.placeOf(site.start).file ?? site.file.path), spaced: false };
    };
    return { macros: this.macros, allowance: this.allowance, dynamicValue, fail: (message) => fail(site, message) };
  }

  private closeFile(top: OpenFile): boolean {
    if (this.conditionals.depth > top.conditionalDepth)
      fail(this.conditionals.innermost!.opening, "this conditional has no #endif");
    const includer = this.open.at(-2);
    if (!includer) return false;
    this.open.pop();
    const offset = includer.file.lines[includer.nextLine - 1]!.end;
    includer.base = top.base + top.file.source.text.length + 1 - offset;
    if (this.open.length === 1) this.mainBases.push({ offset: offset + 1, base: includer.base });
    return true;
  }

  /** Gives a token for a pragma that the parser must see. */
  private obey(line: Line): SourceToken | undefined {
    const directive = line.directive!;
    const site = this.site(line.start, line.end);
    if (this.steer(directive, line, site) || this.conditionals.state === "dead") return undefined;
    const taken = this.conditionals.state === "taken";
    if (directive === "define" || directive === "undef") return void this.changeMacro(line, site, taken);
    const operands = line.tokens.slice(2);
    if (directive === "pragma") {
      const text = spell(operands);
      const passed = taken
        ? !this.obeyPragma(operands, site)
        : BINDING_PRAGMA.test(text) || isLoopHint({ kind: "pragma", text });
      const { start, end } = site;
      return passed ? { kind: "pragma", text, spaced: true, skipped: !taken, start, end } : undefined;
    }
    if (INCLUDES.has(directive)) this.include(directive, operands, site, taken);
    else if (!taken || IGNORED.has(directive)) return undefined;
    else if (directive === "line" || line.tokens[1]!.kind === "number")
      this.renumber(line.tokens.slice(directive === "line" ? 2 : 1), site);
    else if (directive === "embed")
      return { kind: "name", text: "__embedded_data", spaced: true, start: site.start, end: site.end };
    else if (directive !== "error") fail(site, `#${directive} is not a preprocessing directive`);
    else if (this.conditionals.variability !== BY_UNKNOWNS) fail(site, `#error ${spell(operands)}`.trim());
    return undefined;
  }

  /** Obeys the directive if it is a conditional one. */
  private steer(directive: string, line: Line, site: SourceRange): boolean {
    const top = this.open.at(-1)!;
    const test = (): Verdict => {
      const headerExists = (header: HeaderName): boolean =>
        !!(this.files.find(header, site.file) ?? headerMacros(header.name, this.input.dataModel));
      const { charIsSigned } = this.input.dataModel;
      const verdict = decide(
        { directive, operands: line.tokens.slice(2), position: site.position, charIsSigned, headerExists },
        this.surroundings(site),
      );
      return top.file.guard && top.nextLine === 1 ? { ...verdict, variability: FIXED } : verdict;
    };
    if (/^if(?:n?def)?$/.test(directive)) this.conditionals.open(site, test);
    else if (!/^(?:elif(?:n?def)?|else|endif)$/.test(directive)) return false;
    else if (this.conditionals.depth === top.conditionalDepth) fail(site, `#${directive} has no #if`);
    else if (directive === "endif") this.conditionals.close(site);
    else this.conditionals.branch(site, directive === "else" ? undefined : test);
    return true;
  }

  private changeMacro(line: Line, site: SourceRange, taken: boolean): void {
    const { file, isLibrary } = this.open.at(-1)!;
    const origin = isLibrary ? "library" : "file";
    const plain = readPlainDefinition(line, origin, site.position);
    const name = plain?.name ?? (line.tokens[2]?.kind === "name" ? line.tokens[2].text : undefined);
    const macro =
      line.directive === "define" ? (plain ?? readDefinition(line.tokens.slice(2), origin, site.position)) : undefined;
    if (name === undefined || typeof macro === "string") {
      if (taken) fail(site, typeof macro === "string" ? macro : "#undef needs a macro name");
      return;
    }
    this.directives.push(site);
    const around = isLibrary ? FIXED : this.conditionals.variability;
    const variability = Math.max(around, name === file.guard?.name ? BY_FLAGS : FIXED);
    if (taken) this.macros.set(name, macro, site.position, variability);
    else this.macros.mayChange(name, macro, site.position, variability);
  }

  private include(directive: string, operands: readonly Lexeme[], site: SourceRange, taken: boolean): void {
    this.directives.push(site);
    if (!taken) return this.macros.noteUnreadHeader(site.position, operands[0]?.text !== "<", false);
    const header = readHeaderName(operands) ?? readHeaderName(expand(operands, this.surroundings(site)).tokens);
    if (!header) {
      if (operands[0]?.kind !== "name") fail(site, `#${directive} needs "file" or <file>`);
      return this.macros.noteUnreadHeader(site.position, true, true);
    }
    const found = this.files.find(
      header,
      site.file,
      directive === "include_next" ? this.open.at(-1)!.directory : undefined,
    );
    if (!found) return this.includeMissing(header, site.position);
    const { file, directory } = found;
    if (this.includedOnce.has(file) || (file.guard?.wholeFile && this.macros.get(file.guard.name))) return;
    if (directive === "import") this.includedOnce.add(file);
    if (this.open.length > LIMITS.includeDepth) fail(site, `includes nest more than ${LIMITS.includeDepth} deep`);
    const repeated = this.entered.has(file) ? file.lines.reduce((count, { tokens }) => count + tokens.length, 0) : 0;
    this.entered.add(file);
    this.allowance.tokens -= repeated + LIMITS.tokensPerSourceToken;
    if (this.allowance.tokens < 0) fail(site, "the file's repeated includes pass the limit on tokens");
    const base = site.position + site.end - site.start + 1;
    this.open.push({
      // Where the main file includes itself, that text counts as a header's.
      file: file === this.files.main ? { ...file, source: { ...file.source } } : file,
      directory,
      conditionalDepth: this.conditionals.depth,
      marks: new LineMarks(file.source),
      base,
      nextLine: 0,
    });
  }

  private includeMissing({ name, quoted }: HeaderName, position: number): void {
    const builtin = headerMacros(name, this.input.dataModel);
    if (!builtin) this.macros.noteUnreadHeader(position, quoted, true);
    else if (!this.missingHeaders.has(name)) this.defineBuiltins(builtin, position);
    this.missingHeaders.add(name);
  }

  private renumber(operands: readonly Lexeme[], site: SourceRange): void {
    const [number, name] = expand(operands, this.surroundings(site)).tokens;
    if (!number || !/^\d{1,10}$/.test(number.text)) fail(site, "#line needs a line number");
    this.directives.push(site);
    this.open
      .at(-1)!
      .marks.add(site.end - 1, Number(number.text), name?.kind === "string" ? unquote(name.text) : undefined);
  }

  /** Obeys the pragma if it is meant for the preprocessor. */
  private obeyPragma([verb, ...words]: readonly Lexeme[], site: SourceRange): boolean {
    const operand = words[1];
    if (verb?.text === "once") this.includedOnce.add(this.open.at(-1)!.file);
    else if (verb?.text === UNUSED_PRAGMA) for (const { text } of words) this.unusedFunctions.add(text);
    else if (verb?.text === LIBRARY_PRAGMA) {
      this.open.at(-1)!.isLibrary = true;
      const name = operand && unquote(operand.text);
      if (name === "limits.h" || name === "stdint.h") this.includeMissing({ name, quoted: false }, site.position);
      else if (name) this.missingHeaders.add(name);
    } else if (operand?.kind === "string" && (verb?.text === "push_macro" || verb?.text === "pop_macro")) {
      const name = unquote(operand.text);
      const stack = this.pushedMacros.get(name) ?? [];
      this.pushedMacros.set(name, stack);
      this.directives.push(site);
      const variability = Math.max(this.conditionals.variability, BY_FLAGS);
      if (verb.text === "push_macro") stack.push(this.macros.get(name));
      else if (stack.length > 0) this.macros.set(name, stack.pop(), site.position, variability);
    } else return false;
    return true;
  }

  private defineBuiltins({ exact, guessed }: BuiltinMacros, position: number): void {
    for (const text of exact) this.defineText(text, "library", position);
    for (const text of guessed) this.defineText(text, "compiler", position);
  }

  private defineText(text: string, origin: Macro["origin"], position: number): void {
    const file = sourceFile("<command line>", text);
    const tokens = linesOf(file)[0]?.tokens ?? [];
    const macro = readDefinition(tokens, origin, position);
    if (typeof macro === "string") throw errorAt(file, 0, `-D ${text}: ${macro}`);
    this.givenTokens.push(tokens);
    this.macros.set(macro.name, macro, position, origin === "flag" ? BY_FLAGS : FIXED);
  }
}

function fail(site: SourceRange, message: string): never {
  throw errorAt(site.file, site.start, message);
}
