/** Inside the optimizer every string has one character per byte. These functions cross that border. */
import { Buffer } from "node:buffer";

/** Text is taken as UTF-8. */
export function toByteText(content: string | Uint8Array): string {
  return Buffer.from(content).toString("latin1");
}

export function toBytes(byteText: string): Uint8Array {
  return Buffer.from(byteText, "latin1");
}

/** Bytes that are not UTF-8 become U+FFFD. */
export function toText(byteText: string): string {
  return Buffer.from(byteText, "latin1").toString("utf8");
}
