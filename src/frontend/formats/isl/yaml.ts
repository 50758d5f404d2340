/**
 * isl's dialect of YAML. A set or a map may stand without quotes there, and a string has no escapes and needs no
 * indentation. So each is masked by a plain word of its length before the YAML parser sees it, and is then taken from
 * the original text, which also keeps every position exact.
 */
import { isMap, isNode, isScalar, isSeq, parseAllDocuments } from "yaml";
import { quoted, type Document, type Excerpt } from "./document.js";

export interface YamlNode extends Excerpt {
  readonly fields?: ReadonlyMap<string, YamlNode>;
  readonly items?: readonly YamlNode[];
}

const DEPTH_LIMIT = 400;
/** A comment, a string, or a key in front of a set, a map or a list of maps. */
const MASKABLE = /#[^\n]*|"[^"]*"|\b(?!child\b|sequence\b|set\b|coincident\b)\w+:[ \t]+(?=[[{])(?!\{\s*"?\w+"?\s*:)/g;

/** The offset after the set, map or list of maps that begins at `start`. */
export function endOfNotation(text: string, start: number): number {
  const arrow = /\s*->/y;
  let depth = 0;
  for (let at = start; at < text.length; at++) {
    if ("[{".includes(text[at]!)) depth++;
    if (!"]}".includes(text[at]!) || --depth > 0) continue;
    arrow.lastIndex = at + 1;
    if (!arrow.test(text)) return at + 1;
  }
  return text.length;
}

function masked(text: string): string {
  const parts: string[] = [];
  const pattern = new RegExp(MASKABLE);
  let done = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    if (match[0].startsWith("#")) continue;
    const isQuoted = match[0].startsWith('"');
    const start = isQuoted ? match.index + 1 : pattern.lastIndex;
    const end = isQuoted ? pattern.lastIndex - 1 : (pattern.lastIndex = endOfNotation(text, start));
    parts.push(text.slice(done, start), "x".repeat(end - start));
    done = end;
  }
  return parts.join("") + text.slice(done);
}

/** One node for each document of the file. */
export function readYaml(document: Document): YamlNode[] {
  const { start: first, text } = document;
  const convert = (node: unknown, parent: Excerpt, depth: number): YamlNode => {
    if (!isNode(node) || !node.range) return { ...parent, text: "" };
    const [start, end] = [node.range[0] + first, node.range[1] + first];
    const whole = document.excerpt(start, end);
    if (depth > DEPTH_LIMIT) whole.fail(`nested more than ${DEPTH_LIMIT} deep`);
    if (isSeq(node)) return { ...whole, items: node.items.map((item) => convert(item, whole, depth + 1)) };
    if (isMap(node)) {
      const fields = new Map<string, YamlNode>();
      for (const { key, value } of node.items) {
        const name: YamlNode = convert(key, whole, depth + 1);
        if (fields.has(name.text)) name.fail(`the key ${quoted(name.text)} is given twice`);
        fields.set(name.text, convert(value, name, depth + 1));
      }
      return { ...whole, fields };
    }
    if (!isScalar(node)) return whole.fail("expected a value, found an alias");
    if (/^[|>]/.test(whole.text)) return document.excerpt(start + whole.text.search(/\s|$/), end);
    return /^["']/.test(whole.text) ? document.excerpt(start + 1, end - 1) : whole;
  };
  const options = { prettyErrors: false, uniqueKeys: false, schema: "failsafe" };
  // The parser takes no lone CR for the end of a line.
  const lines = text.slice(first).replace(/\r(?!\n)/g, "\n");
  return parseAllDocuments(masked(lines), options).map(({ errors: [error], contents }) => {
    if (error) document.excerpt(error.pos[0] + first, text.length).fail(`not valid YAML: ${error.message}`);
    return convert(contents, document.excerpt(first, text.length), 0);
  });
}

export function fieldsOf(node: YamlNode, known: readonly string[]): ReadonlyMap<string, YamlNode> {
  const fields = node.fields ?? node.fail(`expected keys with values, such as ${known[0]}: "..."`);
  for (const [key, value] of fields) {
    if (!known.includes(key)) value.fail(`unknown key ${quoted(key)}; the known ones are ${known.join(", ")}`);
  }
  return fields;
}

export function itemsOf(node: YamlNode): readonly YamlNode[] {
  return node.items ?? node.fail("expected a list");
}
