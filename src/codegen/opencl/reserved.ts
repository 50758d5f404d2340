/** Identifiers that OpenCL C or one of its compilers may have given a meaning, beyond those of C. */

const WORDS: ReadonlySet<string> = new Set(
  `global local constant private generic kernel read_only write_only read_write uniform pipe vec_step imaginary complex
  barrier class template typename namespace this new delete operator`.split(/\s+/),
);

const VECTORS = /^(bool|u?char|u?short|u?int|u?long|u?longlong|half|quad|float|double)(\d+(x\d+)?)?$/;
/** Types, extensions and built-in functions that come in families. */
const FAMILIES = /_t$|^(cl|clk|pocl|get|as|convert|native|half|atom|atomic|memory|work_group|sub_group)_/i;
/** Compilers define many macros of their own, all in capitals. */
const MACROS = /^[A-Z][A-Z\d_]{2,}$/;
/** A name that was taken gets one of these endings. */
const RENAMED = /_\d*$/;

/** The set is endless, so it can only be asked. */
class ReservedInOpenCl extends Set<string> {
  override has(name: string): boolean {
    return WORDS.has(name) || VECTORS.test(name) || ((FAMILIES.test(name) || MACROS.test(name)) && !RENAMED.test(name));
  }
}

export const RESERVED_IN_OPENCL: ReadonlySet<string> = new ReservedInOpenCl();
