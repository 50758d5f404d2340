/** From a C file to its regions: each loop nest as a Scop, or with the reason why it has none. */
import type { Region, SourceModel } from "../../ir/region.js";
import type { Surroundings } from "./model/draft.js";
import { expandCalls } from "./model/expand-calls.js";
import { findPipelines, possibleHostsAmong } from "./model/pipelines.js";
import { probingOf } from "./model/probe-sites.js";
import { provenanceIn } from "./model/provenance.js";
import { rejected } from "./model/region.js";
import { findRegions } from "./model/search.js";
import { withUnappliedPragmas } from "./model/unapplied.js";
import { livenessIn } from "./model/usage.js";
import { parseC, type CFunction, type CInput, type CStatement, type TranslationUnit } from "./syntax/index.js";

export type { CInput };

const GENERATED_BLOCK = "{ /* loopwright:";

/** gcc knows no `FENV_ACCESS`, so its users just ask for the flags. */
const READS_FLAGS =
  /\b(?:FENV_ACCESS\s+ON|fenv_access\s*\(\s*on|fetestexcept|fegetexceptflag|_MM_GET_EXCEPTION_STATE)\b/;

/** A generated helper starts with the macro for its linkage, or with one more macro of ours before that. */
function isHelper(input: CInput, { span }: CFunction): boolean {
  return /^(?:lw\d*_\w+\s+)?lw\d*_(?:\w*inlined?|outlined|local|shared) /.test(
    input.text.slice(span.start, span.start + 64),
  );
}

function surroundingsOf(input: CInput, unit: TranslationUnit, definition: CFunction): Omit<Surroundings, "isLive"> {
  const isGenerated = ({ kind, span }: CStatement): boolean =>
    kind === "block" && span.file === definition.span.file && input.text.startsWith(GENERATED_BLOCK, span.start);
  const provenance = provenanceIn(unit, definition);
  return { unit, function: definition, provenance, isGenerated, leavesFile: input.leavesFile };
}

function pipelinesOf(input: CInput, unit: TranslationUnit, definition: CFunction, regions: Region[]): Region[] {
  try {
    return findPipelines(unit, definition, () => surroundingsOf(input, unit, definition), regions);
  } catch (error) {
    if (error instanceof RangeError) return [];
    throw error;
  }
}

function regionsOf(input: CInput, unit: TranslationUnit, definition: CFunction, marked: boolean): Region[] {
  const span = definition.firstLoop ?? definition.span;
  try {
    const { body } = definition;
    if (body.kind === "opaque") {
      const { name, isTooLarge } = definition;
      const code = isTooLarge ? "region-too-large" : "unsupported-syntax";
      const message = `${name} ${isTooLarge ? "is not read" : "cannot be parsed"}: ${body.cause}`;
      return [rejected({ function: definition }, span, { code, message, span: body.span })];
    }
    const expanded = expandCalls(unit, definition, body);
    return findRegions(
      {
        ...surroundingsOf(input, unit, definition),
        isLive: livenessIn(expanded),
        listsObstacles: input.listsObstacles,
      },
      expanded,
      marked,
    );
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    return [
      rejected({ function: definition }, span, {
        code: "too-complex",
        message: `${definition.name} is nested too deeply`,
        span,
      }),
    ];
  }
}

/** Throws `InputError` for a file that cannot be read at all. */
export async function readC(input: CInput): Promise<SourceModel> {
  const unit = await parseC(input);
  const own = unit.functions.filter(
    (definition) => definition.inMainFile && !definition.isUnused && !isHelper(input, definition),
  );
  const marked = own.some(({ hasScop }) => hasScop);
  const found = own
    .filter((definition) => (marked ? definition.hasScop : definition.firstLoop !== undefined))
    .filter(({ name }) => name === (input.onlyFunction ?? name))
    .flatMap((definition) => regionsOf(input, unit, definition, marked));
  const readsFlags = READS_FLAGS.test(input.text);
  const flagged = ({ scop, parts, ...region }: Region): Region => ({
    ...region,
    ...(scop && { scop: readsFlags ? { ...scop, readsFlags } : scop }),
    ...(parts && { parts: () => parts().map(flagged) }),
  });
  const regions = withUnappliedPragmas(unit, found, marked).map(flagged);
  const pipelines = (): Region[] =>
    possibleHostsAmong(unit, marked || readsFlags ? [] : own).flatMap((host) =>
      pipelinesOf(input, unit, host, regions),
    );
  const { hasOpenMp, mayBeMacro, possibleWords, presumedPlace } = unit;
  return {
    regions,
    pipelines,
    hasOpenMp,
    get takenNames() {
      return unit.takenNames;
    },
    mayBeMacro,
    possibleWords,
    presumedPlace,
    probing: () => probingOf(unit),
  };
}
