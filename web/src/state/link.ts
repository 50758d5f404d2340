/**
 * A workspace as the fragment of a link, which browsers send to no server: `#v1.` and then its JSON, compressed in
 * zlib's format, in base64url. The format's checksum tells a damaged link from a good one.
 */
import type { Control } from "./controls.js";
import { DAMAGED, NEWER, readWorkspace, Unreadable, type Workspace } from "./workspace.js";

const VERSION = 1;
const MiB = 2 ** 20;
/** Of the JSON. */
export const MAX_LINK_BYTES = MiB;
/** Deflate expands about a thousandfold at most, so one piece cannot carry the text far past the limit. */
const PIECE = 1024;

/** Undefined where the workspace is too large for a link. */
export async function writeLink({ source, options, picture, axes }: Workspace): Promise<string | undefined> {
  const json = new Blob([JSON.stringify({ source, options, picture, axes })]);
  if (json.size > MAX_LINK_BYTES) return undefined;
  const packed = await new Response(json.stream().pipeThrough(new CompressionStream("deflate"))).arrayBuffer();
  const base64 = btoa(Array.from(new Uint8Array(packed), (byte) => String.fromCharCode(byte)).join(""));
  return `#v${VERSION}.${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

async function inflate(packed: Uint8Array<ArrayBuffer>): Promise<string> {
  let [given, size] = [0, 0];
  const pieces = new ReadableStream<BufferSource>({
    pull: (stream) => (given < packed.length ? stream.enqueue(packed.slice(given, (given += PIECE))) : stream.close()),
  });
  const reader = pieces.pipeThrough(new DecompressionStream("deflate")).getReader();
  const parts: Uint8Array<ArrayBuffer>[] = [];
  for (let next = await reader.read(); !next.done; next = await reader.read()) {
    parts.push(next.value);
    if ((size += next.value.length) <= MAX_LINK_BYTES) continue;
    await reader.cancel();
    throw new Unreadable(`holds more than ${MAX_LINK_BYTES / MiB} MiB`);
  }
  return new TextDecoder("utf-8", { fatal: true }).decode(await new Blob(parts).arrayBuffer());
}

/** Rejects with `Unreadable`. */
export async function readLink(fragment: string, controls: readonly Control[]): Promise<Workspace> {
  const [, version, text = ""] = /^#v(\d+)\.(.*)$/s.exec(fragment) ?? [];
  if (Number(version) !== VERSION) throw new Unreadable(Number(version) > VERSION ? NEWER : DAMAGED);
  try {
    const packed = Uint8Array.from(atob(text.replaceAll("-", "+").replaceAll("_", "/")), (byte) => byte.charCodeAt(0));
    return readWorkspace(JSON.parse(await inflate(packed)), controls);
  } catch (error) {
    throw error instanceof Unreadable ? error : new Unreadable(DAMAGED);
  }
}
