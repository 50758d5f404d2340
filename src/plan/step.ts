/**
 * A step is one choice for one nest, as plain data that a tuning file can hold. Each kind of step is one file in `steps`,
 * which says what its data is, which steps are worth comparing, and how one is applied. The planner prices them.
 */
import { Type, type Static, type TLiteral, type TObject, type TProperties } from "@sinclair/typebox";
import { LARGEST_TILE } from "../ir/directive.js";
import { between, closed } from "../ir/schema.js";
import type { Inner, Nest, Rewrite } from "../transform/site.js";
import type { PlanOptions } from "./options.js";
import type { PlanSite } from "./site.js";

export interface Application {
  /** Plans the loops that the step leaves. Their steps and notes follow its own. */
  readonly inner: Inner;
  /** A draft has the shape and the cost of the real thing, and may skip what only correctness needs. */
  readonly isDraft: boolean;
}

export interface PricedRewrite extends Rewrite {
  /** Cycles for one instance of those statements whose cost the model cannot read off the tree. */
  readonly prices?: ReadonlyMap<string, number>;
  /** The statement instances from which the step pays, where that is less than usual: without and with heap buffers. */
  readonly leastInstances?: { readonly plain: number; readonly buffered?: number };
}

export interface Behaviour<Choice> {
  /** The choices worth comparing for the nest. */
  candidates(nest: Nest, site: PlanSite): Choice[];
  isAllowed(choice: Choice, options: PlanOptions): boolean;
  /** Undefined where the choice does not fit the nest or breaks a dependence. It may come from a file. */
  apply(choice: Choice, nest: Nest, site: PlanSite, how: Application): PricedRewrite | undefined;
  /** More choices, made from the candidates that apply, the best first. Unless `isThorough`, only likely ones. */
  refinements?(ranked: readonly Choice[], nest: Nest, site: PlanSite, isThorough: boolean): Choice[];
  /** Given the candidates that apply, whether the kinds further down the registry need no look. */
  isUnbeatable?(ranked: readonly Choice[], nest: Nest, site: PlanSite): boolean;
  /** What is wrong with a stored choice that the schema cannot say. */
  problemOf?(choice: Choice): string | undefined;
  /** The same choice with tiles of a few points, for the interpreter. No vector has more than `mostLanes`. */
  shrunk?(choice: Choice, mostLanes: number): Choice;
  /** Set where `apply` never calls `inner`. */
  readonly isLeaf?: true;
}

export interface StepKind<Kind extends string, Fields extends TProperties> extends Behaviour<Static<TObject<Fields>>> {
  readonly kind: Kind;
  readonly schema: TObject<{ kind: TLiteral<Kind> } & Fields>;
}

/** Tuning files hold `kind` and the fields, so these can gain optional fields and change in no other way. */
export function defineStep<const Kind extends string, Fields extends TProperties>(
  kind: Kind,
  fields: Fields,
  behaviour: Behaviour<Static<TObject<Fields>>>,
): StepKind<Kind, Fields> {
  return { ...behaviour, kind, schema: closed({ kind: Type.Literal(kind), ...fields }) };
}

export const MAX_LOOPS = 32;
/** A loop, by its place in the nest. */
export const MEMBER = between(0, MAX_LOOPS - 1);
/** A tile size, where 0 leaves the loop whole. */
export const SIZE = between(0, LARGEST_TILE);
