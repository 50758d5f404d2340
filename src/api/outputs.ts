/** What `--emit` can write. Other files ask for these traits, and none for a name. pipeline/emit.ts has the printers. */

export interface Output {
  /** The input language whose files it stands for: it may take one's place, and passes through what it cannot read. */
  readonly rewrites?: string;
  /** A program that can be built and verified, and no model or schedule. */
  readonly isCode?: boolean;
  /** C that needs no more than a C compiler. */
  readonly isPlainC?: boolean;
  /** LLVM IR: it has no directives, and a C file to go with it. */
  readonly hasHost?: boolean;
  /** The loops run on a device, without the threads and instructions of the target. */
  readonly isOnDevice?: boolean;
  /** Polly will import the schedule. */
  readonly isForPolly?: boolean;
}

const OUTPUTS = {
  c: { rewrites: "c", isCode: true, isPlainC: true },
  llvm: { isCode: true, hasHost: true },
  opencl: { rewrites: "c", isCode: true, isOnDevice: true },
  scop: { rewrites: "scop" },
  jscop: { rewrites: "jscop", isForPolly: true },
  openscop: { rewrites: "openscop" },
  isl: {},
} satisfies Record<string, Output>;

export type OutputName = keyof typeof OUTPUTS;

export const OUTPUT_NAMES = Object.keys(OUTPUTS) as OutputName[];

export function outputOf({ emit = "c" }: { readonly emit?: OutputName } = {}): Output {
  return OUTPUTS[emit];
}
