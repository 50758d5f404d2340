/**
 * Puts programs into the user's file. All edits are insertions, so each of the user's bytes appears once and in order.
 * A region becomes
 *
 *     { comment;  parameters;  if (the new loops ran) { exits } else { the original } }
 *
 * and a `#line` mark follows each insertion. A compiler skips the marks in a conditional group that it skips, but still
 * counts the inserted lines, so the end of such a group gets a mark too.
 */
import type { LoopProgram } from "../../ir/loop-ast.js";
import type { Region, SourceModel } from "../../ir/region.js";
import type { BackEndOptions, Printed } from "../back-end.js";
import type { PrintOptions } from "./options.js";
import { writeBlock } from "./block.js";
import { constantVersionLines } from "./constant-versions.js";
import { lineNameOf } from "./line-name.js";
import { Names, supportPrefixFor } from "./names.js";
import { writeFunctions } from "./outlined.js";
import { blockOpening, Output, type PrintedC } from "./output.js";
import { ownCounters } from "./own-counters.js";
import { ORDER, Probes, type ProbeLines } from "./probes.js";
import { runtimeFor } from "./runtimes.js";
import {
  BYTE_ORDER_MARK,
  compilationOf,
  conditionalGroupsOf,
  hasPragmaRegions,
  indentationOf,
  isDeclaredIn,
  isRegister,
  lineBefore,
  lineEndOf,
  type ConditionalGroup,
} from "./source-layout.js";
import {
  printDefinitions,
  QUIET_HINTS,
  redefinitionsOf,
  Support,
  type Definition,
  type SupportStyle,
} from "./support.js";
import { Writer, type Line } from "./writer.js";

export interface SpliceOptions extends PrintOptions, Pick<BackEndOptions, "probes" | "constantVersions"> {
  /** The file's name, for the marks: messages and debuggers then lead to the user's own file. */
  readonly path?: string;
}

interface Insertion {
  readonly offset: number;
  /** Among those at one offset. */
  readonly order?: number;
  readonly write: (output: Output) => void;
}

interface File {
  readonly text: string;
  readonly model: SourceModel;
  readonly style: SupportStyle;
  /** Where the functions start that are `inline` but not `static`. */
  readonly externalInlines: ReadonlySet<number>;
  readonly path: string | undefined;
}

const THREAD_LOCAL = ["__thread", "_Thread_local", "thread_local", "threadprivate"];

export function spliceC(
  text: string,
  model: SourceModel,
  programs: ReadonlyMap<Region, LoopProgram>,
  options: SpliceOptions,
): PrintedC & Pick<Printed, "probes"> {
  const changed = new Set([...programs.keys(), ...(options.constantVersions?.keys() ?? [])]);
  if (changed.size === 0 && !options.probes) return { code: text, sourceMap: [] };
  const regions = [...changed].sort((a, b) => a.span.start - b.span.start);
  const before = (region: Region): string => text.slice(region.functionStart, region.span.start);
  const externalInlines = new Set(
    regions.filter(({ isExternalInline }) => isExternalInline).map(({ functionStart }) => functionStart),
  );
  const hasRegions = hasPragmaRegions(text, model);
  const compilations = new Map(regions.map((region) => [region, compilationOf(region, text, model)]));
  const hasTargets =
    hasRegions || [...compilations.values()].some(({ isCloned, mayMoveCode }) => isCloned || !mayMoveCode);
  const linkage = externalInlines.size === 0 ? "inline" : hasTargets ? "weak_inline" : "extern_inline";
  const style = { prefix: supportPrefixFor(model.takenNames), indentation: indentationOf(text), linkage } as const;
  const file = { text, model, style, externalInlines, path: options.path };
  const hasThreadLocals = THREAD_LOCAL.some((word) => model.takenNames.has(word) || text.includes(word));

  const probes = options.probes && new Probes(options.probes, model, style);
  const supports = new Map<number, Support>();
  const given = new Set<string>();
  const blocks = regions.flatMap((region) => {
    const program = programs.get(region);
    const support = supports.get(region.functionStart) ?? new Support(style.prefix, region.function, given);
    supports.set(region.functionStart, support);
    if (!program) return [];
    const { mayMoveCode, hasOwnTarget, sharesTarget } = compilations.get(region)!;
    const writer = new Writer({
      scop: program.scop,
      buffers: program.buffers,
      names: new Names(
        model.takenNames,
        style.prefix,
        ownCounters(program.scop, text.slice(region.span.start, region.span.end)),
      ),
      support,
      runtime: runtimeFor(options.threading, mayMoveCode),
      foreign: options.foreign,
      mayMoveCode,
      hasOwnTarget,
      targets: region.targets,
      sharesTarget,
      hasLibrary: true,
      guardWatch: probes?.watchFor(region, program),
      mayBeThreadLocal: (place) => hasThreadLocals && !isRegister(place, before(region)),
      isOwnVariable: (place) => (isSeenByTeam(program, place) ? isRegister : isDeclaredIn)(place, before(region)),
    });
    writer.indented(() => writeBlock(program, writer, options));
    const lines = writer.finish().flatMap((line) => withoutUserMacros(line, file));
    return blockInsertions(file, region, program, lines);
  });
  for (const [region, versions] of options.constantVersions ?? []) {
    const { start, end } = region.span;
    const copy = lineBefore(text, start).replace(/[^\t]/g, " ") + text.slice(start, end);
    const body = [...(probes ? [probes.passing(region)] : []), mark(file, start) + lineEndOf(text) + copy];
    const lines = constantVersionLines(region, versions, body, model, supports.get(region.functionStart)!);
    const head = { scop: region.scop!, summary: "the source, with sizes that recur as constants" };
    blocks.push(...blockInsertions(file, region, head, lines, ORDER.constantVersions));
  }
  const groups = conditionalGroupsOf(text);
  const definitions = hasRegions
    ? hoistedInsertions(file, supports)
    : [...quietStart(file, regions, supports), ...supportInsertions(file, supports, groups)];
  const probed = (probes?.lines() ?? []).map((one) => probeInsertion(file, one));
  const insertions = [...definitions, ...blocks, ...probed];
  const marks = groups
    .filter(({ start, end }) => end < text.length && insertions.some(({ offset }) => start <= offset && offset < end))
    .map(({ end }) => linesAt(file, end, []));

  const output = new Output(lineEndOf(text), style.indentation);
  let copied = 0;
  const inOrder = (a: Insertion, b: Insertion): number => a.offset - b.offset || (a.order ?? 0) - (b.order ?? 0);
  for (const { offset, write } of [...marks, ...insertions].sort(inOrder)) {
    output.text(text.slice(copied, offset));
    write(output);
    copied = offset;
  }
  output.text(text.slice(copied));
  return { ...output.finish(), ...(probes && { probes: probes.placed }) };
}

/** It stays at its offset, also where only white space stands before that. */
function probeInsertion(file: File, { offset: wanted, order, lines }: ProbeLines): Insertion {
  const offset = file.text.startsWith(BYTE_ORDER_MARK) ? Math.max(wanted, BYTE_ORDER_MARK.length) : wanted;
  const write = (output: Output): void => {
    for (const line of ["", ...lines, mark(file, offset)]) output.line(line);
    output.text(lineBefore(file.text, offset).replace(/[^\t]/g, " "));
  };
  return { offset, order, write };
}

/** Another thread may write it meanwhile, so a copy must not be stored back. */
function isSeenByTeam({ scop }: LoopProgram, place: string): boolean {
  return (
    !!scop.inTeam &&
    scop.arrays.some(({ layout, liveOut }) => liveOut && layout.kind === "scalar" && layout.place === place)
  );
}

/** OpenMP expands macros in its directives, so one of the user's that is called `single` must be out of force there. */
function withoutUserMacros(line: Line, { model, style }: File): Line[] {
  if (!line.text.startsWith(`${style.prefix}omp(`)) return [line];
  const macros = [...new Set(line.text.match(/\w+/g))].filter(model.mayBeMacro);
  const directives = (texts: string[]): Line[] => texts.map((text) => ({ depth: line.depth, text }));
  return [
    ...directives(macros.flatMap((name) => [`#pragma push_macro("${name}")`, `#undef ${name}`])),
    line,
    ...directives(macros.map((name) => `#pragma pop_macro("${name}")`)),
  ];
}

/** A name that the user's own `#line` has set stays in force, and `<stdin>` is no file. */
function mark({ model, path }: File, offset: number): string {
  const { line, file } = model.presumedPlace(offset);
  const name = file !== undefined || path === undefined || path.startsWith("<") ? undefined : lineNameOf(path);
  return name === undefined ? `#line ${line}` : `#line ${line} ${name}`;
}

function blockInsertions(
  file: File,
  { span, configuration }: Region,
  program: Pick<LoopProgram, "scop" | "summary">,
  lines: readonly Line[],
  order: number = ORDER.block,
): Insertion[] {
  const lead = lineBefore(file.text, span.start);
  const margin = /^[ \t]*/.exec(lead)![0];
  const inner = margin + file.style.indentation;
  const open = (output: Output): void => {
    output.line(blockOpening(program.summary, output.lineEnd + margin));
    if (configuration !== undefined) output.line(`#if ${configuration}`);
    output.lines(lines, margin, program.scop);
    if (configuration === undefined) output.line(`${inner}} else {`);
    else for (const line of [`${inner}} else`, "#endif", `${inner}{`]) output.line(line);
    output.line(mark(file, span.start));
    // The original keeps its columns, so its indentation is as truthful as it was.
    output.text(lead.replace(/[^\t]/g, " "));
  };
  const close = (output: Output): void => {
    for (const line of ["", `${inner}}`, mark(file, span.end)]) output.line(line);
    output.text(`${margin}}`);
  };
  return [
    { offset: span.start, order, write: open },
    { offset: span.end, write: close },
  ];
}

/** Whole lines before `offset`, and a mark after them. */
function linesAt(file: File, wanted: number, lines: readonly string[], support?: Support): Insertion {
  const offset = file.text.startsWith(BYTE_ORDER_MARK) ? Math.max(wanted, BYTE_ORDER_MARK.length) : wanted;
  const lead = lineBefore(file.text, offset);
  const startsLine = /^[ \t]*$/.test(lead);
  return {
    offset: startsLine ? offset - lead.length : offset,
    write(output) {
      for (const line of [...(startsLine ? [] : [""]), ...lines]) output.line(line);
      if (support)
        writeFunctions(support, file.externalInlines.has(wanted), output, (line) => withoutUserMacros(line, file));
      output.line(mark(file, offset));
    },
  };
}

/** An instruction that has been written does not stand for its portable form. */
function keyOf({ name, hasFallback }: Definition): string {
  return hasFallback ? `${name} with fallback` : name;
}

/** Before each function, the definitions that it needs and that are not sure to have been compiled already. */
function supportInsertions(
  file: File,
  supports: ReadonlyMap<number, Support>,
  groups: readonly ConditionalGroup[],
): Insertion[] {
  const visibleUntil = new Map<string, number>();
  return [...supports].flatMap(([offset, support]) => {
    const { used, functions } = support;
    const missing: Definition[] = [...used.values()].filter((own) => (visibleUntil.get(keyOf(own)) ?? 0) <= offset);
    if (missing.length + functions.size === 0) return [];
    const group = groups.find(({ start, end }) => start <= offset && offset < end);
    for (const own of missing) visibleUntil.set(keyOf(own), group?.end ?? Infinity);
    return [linesAt(file, offset, printDefinitions(missing, file.style), support)];
  });
}

/**
 * Where pragmas divide the file, the definitions stand before all of them: a helper that was compiled for one stretch
 * must not run in another. Only the macros that pick instructions follow each function.
 */
function hoistedInsertions(file: File, supports: ReadonlyMap<number, Support>): Insertion[] {
  const all = new Map([...supports.values()].flatMap(({ used }) => [...used.values()]).map((own) => [keyOf(own), own]));
  return [
    linesAt(file, 0, printDefinitions([...all.values()], file.style)),
    ...[...supports].map(([offset, support]) =>
      linesAt(file, offset, printDefinitions(redefinitionsOf([...support.used.values()]), file.style), support),
    ),
  ];
}

/** A function with loop hints can be inlined into a caller further up, where clang's warning is not yet switched off. */
function quietStart(file: File, regions: readonly Region[], supports: ReadonlyMap<number, Support>): Insertion[] {
  const hinted = regions.filter(({ functionStart }) => supports.get(functionStart)!.used.has(QUIET_HINTS.name));
  if (hinted.length === 0) return [];
  const above = file.text.slice(0, hinted[0]!.functionStart);
  const called = new Set(above.match(/\b\w+(?=\s*\()/g));
  return hinted.some((region) => called.has(region.function))
    ? [linesAt(file, 0, printDefinitions([QUIET_HINTS], file.style))]
    : [];
}
