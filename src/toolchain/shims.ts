/** C that is linked into both programs, so that their output shows every bit and nothing else. */
import { SOURCES } from "../codegen/runtime/sources.js";

/** A file of codegen/runtime that is compiled by itself, with our headers written out. */
export function standaloneSource(file: string): string {
  return SOURCES[file]!.replace(/^#include "(.+)"$/gm, (_, name: string) => standaloneSource(name));
}

export const EXACT_PRINTING: string = standaloneSource("driver-printing.c");
export const FAKE_CLOCKS: string = standaloneSource("driver-clocks.c");

/** Our thread pool reads the clock too. It needs the true time, and must not move the program's. */
export function withTrueClockForPool(source: string): string {
  return source.replaceAll('_imported("clock_gettime")', '_imported("lwv_true_clock")');
}

/** Lets a file without `main` link, and prints nothing. */
export const SILENT_MAIN = "__attribute__((weak)) int main(void) { return 0; }\n";
