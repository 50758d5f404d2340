/** Parses an outline with tree-sitter-c into plain nodes. Each piece of the outline is one leaf, in order. */
import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import type { Parser, Tree } from "web-tree-sitter";
import type { Piece } from "./outline.js";
import type { Range } from "./token-list.js";

export interface Node extends Range {
  /** The grammar's name for it. */
  readonly type: string;
  /** Punctuation and keywords too. */
  readonly children: readonly Node[];
  /** Of a leaf. */
  readonly role?: Piece["role"];
}

/** Code that we can't read. It costs the function or the declaration that it stands in. */
export class SyntaxTrouble extends Error {
  constructor(
    message: string,
    readonly token: number,
    /** No C compiler would take these tokens either. */
    readonly malformed: boolean = false,
  ) {
    super(message);
  }
}

/** Gives the result of `read`, or the trouble that it met. */
export function attempt<Result>(read: () => Result): Result | SyntaxTrouble {
  try {
    return read();
  } catch (error) {
    if (error instanceof SyntaxTrouble) return error;
    throw error;
  }
}

/** Later stages recurse over the tree. */
const DEEPEST_TREE = 600;

/** A tree in preorder, or the piece at which parsing failed. */
type Parse =
  { readonly types: string[]; readonly childCounts: number[] } | { readonly piece: number; readonly cause?: string };

let loading: Promise<Parser> | undefined;

/** Node loads its whole resolver of ES modules to follow a package's `exports`, so the usual places come first. */
function pathOf(file: string): string {
  const { resolve } = createRequire(import.meta.url);
  return (
    resolve
      .paths(file)
      ?.map((folder) => join(folder, file))
      .find(existsSync) ?? resolve(file)
  );
}

async function createParser(): Promise<Parser> {
  const { Language, Parser } = await import("web-tree-sitter");
  await Parser.init({ locateFile: (name: string) => pathOf(`web-tree-sitter/${name}`) });
  const parser = new Parser();
  parser.setLanguage(await Language.load(readFileSync(pathOf("tree-sitter-c/tree-sitter-c.wasm"))));
  return parser;
}

export type ParseOutline = (pieces: readonly Piece[]) => Node;

/** The parser remembers its results, since many declarations have one outline. */
export async function loadGrammar(): Promise<ParseOutline> {
  const parser = await (loading ??= createParser());
  const known = new Map<string, Parse>();
  return (pieces) => {
    const text = pieces.map(({ shape }) => shape).join(" ");
    const parse = known.get(text) ?? parseText(parser, text);
    known.set(text, parse);
    if ("types" in parse) return instantiate(parse.types, parse.childCounts, pieces);
    const { first } = pieces[Math.min(parse.piece, pieces.length - 1)]!;
    throw new SyntaxTrouble(parse.cause ?? "syntax error", first, parse.cause === undefined);
  };
}

/** Undefined at the first error, since recovering from many can take quadratic time. */
function parseStrictly(parser: Parser, text: string): Tree | undefined {
  const tree = parser.parse(text, null, { progressCallback: ({ hasError }) => hasError });
  if (tree && !tree.rootNode.hasError) return tree;
  tree?.delete();
  parser.reset();
  return undefined;
}

/**
 * The piece that no reading of those before it can be continued with. Error nodes only show how the parser recovered,
 * so we follow its log: it reports each position that it works at, and `resume` once all readings have failed.
 */
function firstError(parser: Parser, text: string): number {
  let offset = 0;
  let failed = false;
  parser.setLogger((message) => {
    if (message.startsWith("resume version")) failed = true;
    else if (!failed && message.startsWith("process version"))
      offset = Math.max(offset, Number(/col:(\d+)/.exec(message)?.[1] ?? 0));
  });
  try {
    parseStrictly(parser, text);
  } finally {
    parser.setLogger(null);
  }
  // The log counts the bytes of UTF-16.
  return text.slice(0, offset / 2 + 1).split(" ").length - 1;
}

function parseText(parser: Parser, text: string): Parse {
  const tree = parseStrictly(parser, text);
  try {
    return tree ? flatten(tree) : { piece: firstError(parser, text) };
  } finally {
    tree?.delete();
  }
}

function flatten(tree: Tree): Parse {
  const cursor = tree.walk();
  const types: string[] = [];
  const childCounts: number[] = [];
  const parents: number[] = [];
  let leaves = 0;
  try {
    for (;;) {
      if (parents.length > DEEPEST_TREE) return { piece: leaves, cause: `code nested more than ${DEEPEST_TREE} deep` };
      if (parents.length > 0) childCounts[parents.at(-1)!]!++;
      types.push(cursor.nodeType);
      childCounts.push(0);
      if (cursor.gotoFirstChild()) {
        parents.push(types.length - 1);
        continue;
      }
      leaves++;
      while (!cursor.gotoNextSibling()) {
        if (!cursor.gotoParent()) return { types, childCounts };
        parents.pop();
      }
    }
  } finally {
    cursor.delete();
  }
}

function instantiate(types: readonly string[], childCounts: readonly number[], pieces: readonly Piece[]): Node {
  let [nextNode, nextPiece] = [0, 0];
  const build = (): Node => {
    const type = types[nextNode]!;
    const children: Node[] = [];
    for (let count = childCounts[nextNode++]!; count > 0; count--) children.push(build());
    if (children.length > 0)
      return { type, first: children[0]!.first, last: children.at(-1)!.last, children, role: undefined };
    const { first, last, role } = pieces[nextPiece++]!;
    return { type, first, last, children, role };
  };
  return build();
}
