/**
 * Alias scopes. Where the guard holds, cells that are written through one pointer are reached through no other, and
 * no table of rows is written. Two arrays that are only read may overlap, and nothing is claimed of them.
 */
import { stemOf } from "../../ir/name-hint.js";
import type { Outlined } from "../outline.js";
import type { Module } from "./module.js";
import type { RegionSetting } from "./setting.js";
import { quoted } from "./value.js";

export function aliasScopes(name: string, { captures }: Outlined, module: Module): RegionSetting["aliasing"] {
  const parts = captures.flatMap((capture) => {
    if (capture.kind !== "pointer") return [];
    const label = stemOf(capture.name);
    const cells = { key: `cells ${capture.name}`, label, written: capture.written };
    return capture.tables > 0
      ? [cells, { key: `table ${capture.name}`, label: `rows of ${label}`, written: false }]
      : [cells];
  });
  if (parts.length < 2) return () => "";
  const domain = module.distinct((self) => `!{${self}, !${quoted(name)}}`);
  const scopes = parts.map(({ label }) => module.distinct((self) => `!{${self}, ${domain}, !${quoted(label)}}`));
  const attachments = new Map(
    parts.map(({ key, written }, at) => {
      const apart = scopes.filter((_, other) => other !== at && (written || parts[other]!.written));
      const noalias = apart.length > 0 ? `, !noalias ${module.list(apart)}` : "";
      return [key, `, !alias.scope ${module.list([scopes[at]!])}${noalias}`];
    }),
  );
  return (pointer, part) => attachments.get(`${part} ${pointer}`) ?? "";
}
