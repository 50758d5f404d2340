/** The examples to start from. */
import convolution from "../examples/convolution.c?raw";
import factorization from "../examples/factorization.c?raw";
import filter from "../examples/filter.c?raw";
import pragma from "../examples/pragma.c?raw";
import product from "../examples/product.c?raw";
import rejected from "../examples/rejected.c?raw";
import stencil from "../examples/stencil.c?raw";
import { readWorkspace, type Workspace } from "./state/workspace.js";

function example(
  title: string,
  source: string,
  more: Partial<Workspace> = {},
): { title: string; workspace: Workspace } {
  const given = { source, options: {}, picture: { region: 0, sizes: {} }, ...more };
  return { title, workspace: readWorkspace(given, OPTION_CONTROLS) };
}

export const GALLERY = [
  example("Matrix product", product, { picture: { region: 0, sizes: { n: 4 } } }),
  example("Stencil", stencil, { picture: { region: 0, sizes: { steps: 8, n: 18 } } }),
  example("LU factorization", factorization, { axes: { down: "i", across: "j" } }),
  example("Convolution", convolution, { picture: { region: 0, sizes: { k: 3 } } }),
  example("16-bit filter", filter, { picture: { region: 0, sizes: { n: 8, taps: 6 } } }),
  example("A rejected loop", rejected),
  example("A refused pragma", pragma, { picture: { region: 0, sizes: { n: 8 } } }),
];
