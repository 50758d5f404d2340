/** An option as the page knows it, and its values as the text of a field. */
import type { Options } from "../../../src/api/options.js";

export type Value = NonNullable<Options[keyof Options]>;

export interface Control {
  readonly name: keyof Options;
  readonly group: string;
  readonly kind: "switch" | "choice" | "number" | "numbers" | "names" | "bindings" | "text";
  readonly description: string;
  /** For a switch, the flag that changes it from its usual value. */
  readonly flag: string;
  readonly choices?: readonly string[];
  readonly usual?: Value;
  readonly example?: Value;
}

/** What the service takes the target `native` for. */
export const SERVICE_TARGET = "x86-64-v3";

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Only the shape: the service checks the ranges, and words their faults. */
export function fits({ kind, choices }: Control, value: unknown): boolean {
  switch (kind) {
    case "switch":
      return typeof value === "boolean";
    case "choice":
      return choices!.includes(value as string);
    case "number":
      return Number.isSafeInteger(value);
    case "numbers":
      return Array.isArray(value) && value.every(Number.isSafeInteger);
    case "names":
      return Array.isArray(value) && value.every((name) => typeof name === "string");
    case "bindings":
      return isRecord(value) && Object.values(value).every(Number.isSafeInteger);
    case "text":
      return typeof value === "string";
  }
}

export function printValue({ kind }: Control, value: Value | undefined): string {
  if (Array.isArray(value)) return value.join(kind === "names" ? "\n" : ",");
  if (typeof value !== "object") return String(value ?? "");
  return Object.entries(value)
    .map(([name, size]) => `${name}=${size}`)
    .join(",");
}

/** Undefined for an empty field, and null for text that is no such value. */
export function parseValue(control: Control, text: string): Value | undefined | null {
  if (text.trim() === "") return undefined;
  const integer = (digits = ""): number => (/^\s*-?\d+\s*$/.test(digits) ? Number(digits) : NaN);
  const parts = (separator: RegExp): string[] => text.split(separator).filter((part) => part.trim() !== "");
  const binding = (part: string): [string, number] => {
    const [, name = "", digits] = /^([^=]*)=(.*)$/.exec(part) ?? [];
    return [name.trim(), integer(digits)];
  };
  const readers: Partial<Record<Control["kind"], () => Value>> = {
    number: () => integer(text),
    numbers: () => parts(/[\s,x×]/).map(integer),
    names: () => parts(/\n/).map((name) => name.trim()),
    bindings: () => Object.fromEntries(parts(/,/).map(binding)),
  };
  const value = readers[control.kind]?.() ?? text;
  return fits(control, value) ? value : null;
}
