/** The JSON SCoP, for callers that have no C. docs/scop-json.md describes the format. */
export { readScopJson } from "./read.js";
export { ScopListSchema, ScopSchema } from "./schema.js";
export { writeScopJson } from "./write.js";
