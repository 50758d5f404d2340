import type { DataModel } from "../../../ir/types.js";

/** A C file and the flags it is compiled with. Texts have one character per byte. */
export interface CInput {
  readonly path: string;
  readonly text: string;
  readonly includeDirectories: readonly string[];
  /** `NAME` or `NAME=VALUE`. */
  readonly defines: readonly string[];
  readonly readFile: (path: string) => string | undefined;
  readonly dataModel: DataModel;
  /** False passes over the pragmas that direct loops. */
  readonly pragmas?: boolean;
}
