/** Exact integer sets: finite unions of convex pieces over named variables. A variable not mentioned is free. */
export * from "./algebra.js";
export { lexmax, lexmin, type Optimum } from "./lexmin.js";
