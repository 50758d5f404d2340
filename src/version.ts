import { createRequire } from "node:module";

export const VERSION = (createRequire(import.meta.url)("loopwright/package.json") as { version: string }).version;
