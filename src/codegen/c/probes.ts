/**
 * Puts a probe around each nest, for a profile. runtime/profile.h stands at the top of the file, and a nest becomes
 *
 *     { lw_probe_watch lw_watch __attribute__((cleanup(lw_leave_nest))) = lw_enter_nest(lw_slot_0, lw_own_place);
 *       lw_note_size(lw_slot_0, 0, n);  lw_count_call(lw_slot_0, 1);
 *       the nest }
 *
 * An optimized nest is counted at its end, when the outcome of its guard is known.
 */
import type { LoopProgram } from "../../ir/loop-ast.js";
import { labelOf } from "../../ir/parameter-label.js";
import type { PlacedProbe, ProbeSite, Probing } from "../../ir/probe.js";
import type { Region, SourceModel } from "../../ir/region.js";
import type { Scop } from "../../ir/scop.js";
import type { Span } from "../../ir/source.js";
import { attempt } from "../../polyhedral/budget.js";
import { variablesOfSet } from "../../polyhedral/set.js";
import type { ProbeOrder } from "../back-end.js";
import { embedded } from "./embedded.js";
import { GuardWatch } from "./guard-watch.js";
import { stringLiteralOf } from "./line-name.js";
import { shapeWordOf, wordsOf } from "./probe-layout.js";
import { linesWithSizes } from "./size-reading.js";
import { printDefinitions, QUIET, Support, type SupportStyle } from "./support.js";

/** Whole lines for the user's file. Of those at one offset, the lower `order` comes first. */
export interface ProbeLines {
  readonly offset: number;
  readonly order: number;
  readonly lines: readonly string[];
}

/** Blocks end before any starts. */
export const ORDER = { top: -1, guardedEnd: 1, end: 2, probe: 3, block: 4, constantVersions: 5, fallback: 6 } as const;

const MOST_SIZES = 12;
const OUTER_PLACES = 3;
const BUDGET = 1_000_000;
/** glibc's `setjmp` and `sigsetjmp` are macros for the first two, and other libraries have functions. */
const SETJMPS = ["_setjmp", "__sigsetjmp", "setjmp", "sigsetjmp"];

interface Sizes extends Pick<PlacedProbe, "sizes" | "bounds"> {
  readonly lines: readonly string[];
}

export class Probes {
  readonly placed: Map<Region, PlacedProbe> = new Map();
  private readonly sites: Map<Region, ProbeSite & { readonly slot: number }> = new Map();
  private readonly watches: Map<Region, GuardWatch> = new Map();
  private readonly heights: Map<Region, number> = new Map();
  private readonly support: Support;
  private readonly probing: Probing;

  constructor(
    private readonly order: ProbeOrder,
    private readonly model: SourceModel,
    private readonly style: SupportStyle,
  ) {
    this.probing = model.probing!();
    for (const region of order.regions) {
      const site = this.probing.siteOf(region);
      if (site) this.sites.set(region, { ...site, slot: this.sites.size });
    }
    this.support = new Support(style.prefix);
  }

  private call(name: string, slot: number, ...rest: readonly (string | number)[]): string {
    const { prefix } = this.style;
    return `${prefix}${name}(${[`${prefix}slot_${slot}`, ...rest].join(", ")})`;
  }

  /** For the setting in which the region's guard is printed, before `lines` is called. */
  watchFor(region: Region, program?: LoopProgram): GuardWatch {
    const watch = new GuardWatch(program, (test) => this.call("fails", this.sites.get(region)!.slot, test));
    return this.watches.set(region, watch).get(region)!;
  }

  /** For the start of a version that runs where the guard has failed, or where there is none. */
  passing(region: Region): string {
    if (!this.watches.has(region)) this.watchFor(region);
    return `${this.call("fails", this.sites.get(region)!.slot, 0)};`;
  }

  private parametersOf(scop: Scop, slot: number, tested: ReadonlySet<string>): Sizes {
    const bounding = new Set(scop.statements.flatMap(({ domain }) => variablesOfSet(domain)));
    const bounds = scop.parameters.filter(({ name }) => bounding.has(name)).slice(0, MOST_SIZES);
    const all = [...bounds, ...scop.parameters.filter(({ name }) => tested.has(name) && !bounding.has(name))];
    const noted = all.slice(0, MOST_SIZES);
    const written = linesWithSizes(scop, this.model, this.support, (writer) => {
      for (const [at, { name }] of noted.entries())
        writer.line(`${this.call("note_size", slot, at, writer.setting.names.use("counter", name))};`);
    });
    const lines = noted.length > 0 ? ["{", ...written.map(({ text }) => text), "}"] : [];
    return { sizes: noted.map(labelOf), bounds: bounds.length, lines };
  }

  private sizesOf(region: Region, site: ProbeSite, slot: number): Sizes {
    const { scop } = region;
    const tested = this.watches.get(region)?.parameters ?? new Set();
    const sizes = site.sizes.slice(0, MOST_SIZES);
    const lines = sizes.map((text, at) => `${this.call("note_size", slot, at, `(long long)${text}`)};`);
    return (
      (scop && attempt(BUDGET, () => this.parametersOf(scop, slot, tested))) ?? { sizes, bounds: sizes.length, lines }
    );
  }

  /** How deep the probed nests go that run the region's statements: those of callees, and its parts. */
  private heightOf(region: Region): number {
    const holds = (outer: Span, inner: Span): boolean =>
      outer.file === inner.file && outer.start <= inner.start && inner.end <= outer.end;
    const isInner = (other: Region): boolean =>
      !holds(other.span, region.span) && region.scop!.statements.some(({ span }) => holds(other.span, span));
    if (!this.heights.has(region)) {
      this.heights.set(region, 0);
      const inner = region.scop ? [...this.sites.keys()].filter(isInner) : [];
      this.heights.set(region, Math.max(0, ...inner.map((other) => 1 + this.heightOf(other))));
    }
    return this.heights.get(region)!;
  }

  private around(region: Region, { slot, ...site }: ProbeSite & { readonly slot: number }): ProbeLines[] {
    const { prefix } = this.style;
    const { start, end } = site.span;
    const watch = this.watches.get(region);
    const { lines, ...sizes } = this.sizesOf(region, site, slot);
    this.placed.set(region, { slot, ...sizes, tests: watch?.tests ?? [] });
    const enter = (name: string, place: string): string =>
      `${prefix}probe_watch ${prefix}${name} __attribute__((__cleanup__(${prefix}leave_nest))) = ${this.call("enter_nest", slot, prefix + place)};`;
    const height = Math.min(this.heightOf(region), OUTER_PLACES);
    const opening = [
      `{ ${enter("watch", "own_place")}`,
      ...(site.startsTeam ? [enter("team_watch", "team_place")] : []),
      ...(height > 0 ? [enter("outer_watch", `first_outer_place + ${height - 1}`)] : []),
      ...lines,
      `${watch ? this.call("fails", slot, 0) : this.call("count_call", slot, sizes.sizes.length)};`,
    ];
    const counting = watch ? [`${this.call("count_outcome", slot, sizes.sizes.length)};`] : [];
    return [
      { offset: start, order: ORDER.probe, lines: opening },
      ...(watch ? [{ offset: start, order: ORDER.fallback, lines: [`${this.call("falls_back", slot)};`] }] : []),
      { offset: end, order: watch ? ORDER.guardedEnd : ORDER.end, lines: [...counting, "}"] },
    ];
  }

  private landings(): ProbeLines[] {
    const { prefix } = this.style;
    const redefined = (name: string): string[] => [
      `#pragma push_macro("${name}")`,
      ...(name.startsWith("_") ? [`#ifndef ${name}`] : ["#ifndef __GLIBC__", `#undef ${name}`]),
      `#define ${name}(...) ${prefix}watching_jumps(${name}(__VA_ARGS__))`,
      "#endif",
    ];
    return this.probing.jumpTargets.flatMap(({ start, end }) => [
      { offset: start, order: ORDER.probe, lines: SETJMPS.flatMap(redefined) },
      { offset: end, order: ORDER.top, lines: SETJMPS.map((name) => `#pragma pop_macro("${name}")`) },
    ]);
  }

  private top(): ProbeLines {
    const { folder, key, build } = this.order;
    const probes = [...this.placed.values()];
    let words = 0;
    const slots = probes.map(
      (probe) => `${this.style.prefix}slot_${probe.slot} = ${(words += wordsOf(probe)) - wordsOf(probe)},`,
    );
    for (const definition of [QUIET, embedded("profile.h")]) this.support.use(definition);
    const lines = [
      `#define LOOPWRIGHT_RUNS ${stringLiteralOf(folder)}`,
      `#define LOOPWRIGHT_SOURCE 0x${key}ll, 0x${build}ll`,
      `#define LOOPWRIGHT_SHAPES ${probes.map(shapeWordOf).join(", ") || 256}`,
      `#define LOOPWRIGHT_WORDS ${words || wordsOf({ sizes: [], tests: [] })}`,
      ...(slots.length > 0 ? ["enum {", ...slots, "};"] : []),
      ...printDefinitions([...this.support.used.values()], this.style),
    ];
    return { offset: 0, order: ORDER.top, lines };
  }

  lines(): ProbeLines[] {
    const around = [...this.sites].flatMap(([region, site]) => this.around(region, site));
    return [this.top(), ...this.landings(), ...around];
  }
}
