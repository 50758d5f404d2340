/**
 * Makes a request from what the compiler saw. It holds the project's headers, the system's in short, and every macro
 * that matters. So it stands for itself: it is the key of the cache, and a server can answer it.
 */
import { existsSync } from "node:fs";
import { dirname, join, normalize, resolve, sep } from "node:path";
import { followsOpenmpFlag } from "../../ir/threading.js";
import { toBytes, toByteText } from "../../bytes.js";
import type { Options } from "../../api/options.js";
import { UNUSED_PRAGMA } from "../../frontend/c/preprocess/input.js";
import type { OptimizeResult, SourceRequest } from "../../pipeline/request.js";
import { lastFlag, operandsOf, readInput, type CommandLine } from "./command-line.js";
import { allowsReassociation, floatFlags } from "./fast-math.js";
import { BYTE_ORDER_MARK } from "./line-marks.js";
import { causeInDialect, dispatchFor, frontEndFlags, machineFor } from "./machine.js";
import type { Cause } from "./passing.js";
import { withPlaces, type Reach } from "./reach.js";
import { abridgeSystemHeaders } from "./system-headers.js";
import { isImplicit, type Header, type Unit } from "./unit.js";

export interface ClosedRequest extends Omit<SourceRequest<Uint8Array>, "readFile"> {
  readonly path: string;
  readonly files: Readonly<Record<string, Uint8Array>>;
  readonly options: Options;
}

export interface Prepared {
  readonly request: ClosedRequest;
  /** The lines that stand in the request's source for `-include` and `-imacros`, or name unused functions; one character per byte. */
  readonly prelude: string;
  /** Why a build should compile the original all the same. */
  readonly cause?: Cause;
}

/**
 * Those that are read in full. Of the system's, these are the ones in a folder without the C library that the command
 * names, or that holds the source. Whatever a system header includes counts as one too, and so does all of a
 * precompiled header that CMake writes.
 */
function projectHeaders(line: CommandLine, source: string, { headers, directories }: Unit): Header[] {
  const absolute = (path: string): string => resolve(line.directory, path);
  const named = [dirname(source), ...["-isystem", "-I", "-iquote"].flatMap((flag) => operandsOf(line, flag))];
  const own = named
    .map(absolute)
    .filter((folder) => !["stdio.h", "stddef.h", "sys/types.h"].some((name) => existsSync(join(folder, name))));
  // A toolchain may lie inside the project, so the innermost folder decides.
  const folders = [...own, ...directories.map(absolute)].sort((a, b) => b.length - a.length);
  const isOwn = (path: string): boolean => own.includes(folders.find((one) => path.startsWith(one + sep)) ?? "");
  return headers.filter(({ path, isSystem }) => !isSystem || isOwn(absolute(path)));
}

/** The command line's macros, and the predefined ones that the text can reach. */
function definesFor({ macros }: Unit, text: string): string[] {
  const given = [...macros].flatMap(([name, { isPredefined }]) => (isPredefined ? [] : name));
  const names = new Set([...given, ...(text.match(/\b(?:_\w+|linux|unix|i386)\b/g) ?? [])]);
  for (const name of names) for (const word of macros.get(name)?.definition.match(/\w+/g) ?? []) names.add(word);
  for (const builtIn of ["__STDC__", "__CHAR_BIT__"]) names.delete(builtIn);
  return [...macros].flatMap(([name, { definition }]) => (names.has(name) && /^\w+$/.test(name) ? definition : []));
}

/** The optimizer has one search path, where the compiler keeps the `-iquote` folders from `<...>`. */
function causeInSearch(unit: Unit, files: object, text: string): Cause | undefined {
  const onlyQuoted = unit.quoteDirectories.filter((folder) => !unit.directories.includes(folder));
  const name = [...text.matchAll(/\binclude\s*<([^>\n]+)>/g)]
    .map((match) => match[1]!)
    .find((one) => onlyQuoted.some((folder) => join(folder, one) in files));
  return name === undefined ? undefined : { code: "dialect", message: `"${name}" and <${name}> may be two files` };
}

/** The optimizer takes `link/../a.h` for `a.h`, where the compiler follows the link. */
function causeInLinks(
  contents: readonly (readonly [string, Buffer])[],
  files: Record<string, Buffer>,
): Cause | undefined {
  const name = contents.find(([path, content]) => !content.equals(files[path]!))?.[0];
  return name === undefined ? undefined : { code: "dialect", message: `a symbolic link makes ${name} two files` };
}

/** Without `-fopenmp` there are no threads, unless a runtime is named that needs no such flag. */
export function runtimeFor(line: CommandLine, { runtime = "auto" }: Options, unit?: Unit): Options["runtime"] {
  const hasOpenmp = unit?.macros.has("_OPENMP") ?? lastFlag(line, /^-f(?:no-)?openmp(?:=|$)/)?.startsWith("-fopenmp");
  return followsOpenmpFlag(runtime) && !hasOpenmp ? "none" : runtime;
}

/** The optimizer passes over the functions in `idle`. */
export function prepare(
  line: CommandLine,
  path: string,
  unit: Unit,
  options: Options,
  reach?: Reach,
  idle: readonly string[] = [],
): Prepared {
  const headers = projectHeaders(line, path, unit);
  const contents = [
    ...headers.map((header) => [normalize(header.path), readInput(line, header.path)] as const),
    ...Object.entries(reach?.files ?? {}).map(
      ([name, text]) => [join(dirname(path), name), Buffer.from(text, "latin1")] as const,
    ),
  ];
  const source = reach?.text ?? toByteText(readInput(line, path));
  const text = [source, ...contents.map(([, content]) => toByteText(content))].join("\n");
  const given = [...unit.macros.values()].flatMap(({ definition, isPredefined }) => (isPredefined ? [] : definition));
  const system = abridgeSystemHeaders(unit, headers, [text, ...given].join("\n"));
  const standIns = [...system.texts].map(
    ([name, content]) => [normalize(name), Buffer.from(content, "latin1")] as const,
  );
  const files = Object.fromEntries([...standIns, ...contents]);

  const forced = unit.headers.filter(
    (header) => header.isForced && !isImplicit(header) && !(reach?.holdsForced && reach.headers.has(header)),
  );
  const includeOf = (header: Header): string => `#include <${header.path}>\n`;
  const passed = [...(reach?.unused ?? []), ...idle.map(toByteText)];
  const unused = passed.length > 0 ? `#pragma ${UNUSED_PRAGMA} ${passed.join(" ")}\n` : "";
  const opening = toByteText(forced.map(includeOf).join("")) + unused;
  const prelude = opening && `${opening}#line 1\n`;
  const holdsHeader = (folder: string): boolean =>
    [...headers.map((one) => one.path), ...system.texts.keys()].some((one) =>
      one.startsWith(folder.replace(/\/*$/, "/")),
    );
  const searched = [...unit.quoteDirectories, ...unit.directories].filter(holdsHeader);

  return {
    request: {
      source: toBytes(source.replace(BYTE_ORDER_MARK, (mark) => mark + prelude)),
      path,
      files,
      machine: machineFor(line, unit, options.target),
      options: {
        ...options,
        ...(options.fp === undefined && allowsReassociation(line, unit) && { fp: "reassociate" }),
        target: "native",
        runtime: runtimeFor(line, options, unit),
        dispatch: dispatchFor(line, unit, options),
        defines: definesFor(unit, [text, ...system.texts.values()].join("\n")),
        compilerFlags: [...frontEndFlags(line, unit), ...floatFlags(line, unit)],
        includeDirectories: forced.length === 0 ? searched : [...searched, "."],
      },
    },
    prelude,
    cause:
      causeInDialect(line, unit, text) ??
      causeInSearch(unit, files, text) ??
      causeInLinks(contents, files) ??
      (system.changing === undefined
        ? undefined
        : { code: "dialect", message: `${system.changing} is included twice, and gives other text each time` }),
  };
}

/** The result as if the source had had no prelude. */
export function withoutPrelude(
  result: OptimizeResult<Uint8Array>,
  { request, prelude }: Prepared,
): OptimizeResult<Uint8Array> {
  if (prelude === "") return result;
  const lines = prelude.split("\n").length - 1;
  const report = withPlaces(result.report, ({ file, line, start, end }) =>
    file === request.path ? { line: line - lines, start: start - prelude.length, end: end - prelude.length } : {},
  );
  return { code: toBytes(toByteText(result.code).replace(prelude, "")), report };
}
