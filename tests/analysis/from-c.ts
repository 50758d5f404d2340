import { readC } from "../../src/frontend/c/index.js";
import type { Scop } from "../../src/ir/scop.js";
import { LP64 } from "../../src/ir/types.js";

/** The model of the first region of a C file. */
export async function modelOf(text: string): Promise<Scop> {
  const { regions } = await readC({
    path: "a.c",
    text,
    includeDirectories: [],
    defines: [],
    readFile: () => undefined,
    dataModel: LP64,
  });
  if (!regions[0]?.scop) throw new Error(`not modelled: ${regions[0]?.remarks[0]?.message}`);
  return regions[0].scop;
}
