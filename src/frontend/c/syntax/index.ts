/** From the bytes of a C file to its typed tree. */
import type { CInput } from "../preprocess/input.js";
import type { TranslationUnit } from "./ast.js";

export type { CInput };
export type * from "./ast.js";

/** Throws `InputError` for input that is plainly malformed. */
export declare function parseC(input: CInput): Promise<TranslationUnit>;
