import type { DataModel } from "../../../ir/types.js";

/** A C file and the flags it is compiled with. Texts have one character per byte. */
export interface CInput {
  readonly path: string;
  readonly text: string;
  readonly includeDirectories: readonly string[];
  /** `NAME` or `NAME=VALUE`. */
  readonly defines: readonly string[];
  /** Those that can change what the text means, as far as they are known. */
  readonly compilerFlags?: readonly string[];
  readonly readFile: (path: string) => string | undefined;
  readonly dataModel: DataModel;
  /** False passes over the pragmas that direct loops. */
  readonly pragmas?: boolean;
  /** The new loops will stand in another file, which cannot call this one's functions. */
  readonly leavesFile?: boolean;
  /** A rejected nest gets a remark for each of its obstacles, and not just the first. */
  readonly listsObstacles?: boolean;
  /** No other function gets regions. */
  readonly onlyFunction?: string;
}

/**
 * Opens the launcher's stand-in for a system header. With an operand, as in `("tgmath.h")`, it also says that this
 * standard header was read, and that its functions or limits are left for us to know by name.
 */
export const LIBRARY_PRAGMA = "loopwright_library";

/** By this pragma the launcher names the functions that the compilation drops, or that are cold. They get no regions. */
export const UNUSED_PRAGMA = "loopwright_unused";
