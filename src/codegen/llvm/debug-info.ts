/** Line tables, so that debuggers, profilers and LLVM's remarks lead to the user's source. */
import type { Span } from "../../ir/source.js";
import type { Module } from "./module.js";
import { quoted } from "./value.js";

const LAST_COLUMN = 65535;

/** The debug information of one function. */
export interface Subprogram {
  readonly reference: string;
  readonly locate: (span: Span) => string;
}

export class DebugInfo {
  private unit: string | undefined;

  constructor(private readonly module: Module) {}

  subprogram(name: string, { file: path, line }: Span): Subprogram {
    const { module } = this;
    const file = this.fileNamed(path);
    const unit = (this.unit ??= this.compileUnit(file));
    const type = module.metadata(`!DISubroutineType(types: ${module.list([])})`);
    const place = `scope: ${file}, file: ${file}, line: ${line}, scopeLine: ${line}`;
    const flags = "spFlags: DISPFlagDefinition | DISPFlagOptimized";
    const reference = module.distinct(
      () => `!DISubprogram(name: ${quoted(name)}, ${place}, type: ${type}, ${flags}, unit: ${unit})`,
    );
    const scopeIn = (other: string): string =>
      module.metadata(`!DILexicalBlockFile(scope: ${reference}, file: ${this.fileNamed(other)}, discriminator: 0)`);
    return {
      reference,
      locate(span) {
        const column = span.column <= LAST_COLUMN ? span.column : 0;
        const scope = span.file === path ? reference : scopeIn(span.file);
        return module.metadata(`!DILocation(line: ${span.line}, column: ${column}, scope: ${scope})`);
      },
    };
  }

  private fileNamed(path: string): string {
    return this.module.metadata(`!DIFile(filename: ${quoted(path)}, directory: "")`);
  }

  private compileUnit(file: string): string {
    const { module } = this;
    const kind = "isOptimized: true, emissionKind: LineTablesOnly";
    const unit = module.distinct(
      () => `!DICompileUnit(language: DW_LANG_C99, file: ${file}, producer: "loopwright", ${kind})`,
    );
    module.name("llvm.dbg.cu", [unit]);
    module.name("llvm.module.flags", [
      module.metadata('!{i32 7, !"Dwarf Version", i32 4}'),
      module.metadata('!{i32 2, !"Debug Info Version", i32 3}'),
    ]);
    return unit;
  }
}
