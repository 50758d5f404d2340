/** From a C file to its regions: each loop nest as a Scop, or with the reason why it has none. */
import type { Region, SourceModel } from "../../ir/region.js";
import { provenanceIn } from "./model/provenance.js";
import { rejected } from "./model/region.js";
import { findRegions } from "./model/search.js";
import { livenessIn } from "./model/usage.js";
import { parseC, type CFunction, type CInput, type CStatement, type TranslationUnit } from "./syntax/index.js";

export type { CInput };

const GENERATED_BLOCK = "{ /* loopwright: ";

/** Generated helpers mark their names as taken, with a macro that expands to itself. */
function isHelper(input: CInput, { name }: CFunction): boolean {
  return /^lw\d*_/.test(name) && input.text.includes(`#define ${name} ${name}`);
}

function regionsOf(input: CInput, unit: TranslationUnit, definition: CFunction, marked: boolean): Region[] {
  const isGenerated = ({ kind, span }: CStatement): boolean =>
    kind === "block" && span.file === definition.span.file && input.text.startsWith(GENERATED_BLOCK, span.start);
  const span = definition.firstLoop ?? definition.span;
  try {
    const { body } = definition;
    if (body.kind === "opaque") {
      const message = `${definition.name} cannot be parsed: ${body.cause}`;
      return [rejected({ function: definition }, span, { code: "unsupported-syntax", message, span: body.span })];
    }
    const [isLive, provenance] = [livenessIn(definition), provenanceIn(unit, definition)];
    return findRegions({ unit, function: definition, isLive, provenance, isGenerated }, marked);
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
  const own = unit.functions.filter((definition) => definition.inMainFile && !isHelper(input, definition));
  const marked = own.some(({ hasScop }) => hasScop);
  const regions = own
    .filter((definition) => (marked ? definition.hasScop : definition.firstLoop !== undefined))
    .flatMap((definition) => regionsOf(input, unit, definition, marked));
  return { regions, takenNames: unit.takenNames, presumedPlace: unit.presumedPlace };
}
