import { PRESETS } from "../../src/machine/targets.js";
import { readHostTarget } from "../../src/toolchain/host.js";

const { caches, cores } = PRESETS["x86-64-v3"];

/** This machine's types and vectors, with fixed caches and cores, so that plans are the same wherever the tests run. */
export const MACHINE = { ...readHostTarget(), caches, cores };
