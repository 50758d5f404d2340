import type { Parameter } from "./scop.js";

/** What the user calls the parameter: `m->cols` in place of `m_cols`. */
export function labelOf({ name, value }: Parameter): string {
  const source = value.kind === "convert" ? value.operand : value;
  return source.kind === "captured" ? source.text.replace(/^\(long long\)/, "") : name;
}
