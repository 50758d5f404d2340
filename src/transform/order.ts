/** What the dependences that are still open allow a loop to do. */
import { stronglyConnected } from "../analysis/components.js";
import { primed, type Dependence } from "../ir/dependence.js";
import type { Member } from "../ir/schedule-tree.js";
import type { Scop } from "../ir/scop.js";
import {
  affineKey,
  atLeast,
  atMost,
  equal,
  isConstant,
  minus,
  substitute,
  type Affine,
  type Constraint,
} from "../polyhedral/affine.js";
import { isFeasible } from "../polyhedral/convex.js";

/** Whether a dependence has pairs with a negative, a positive, and a zero distance in some function. */
interface Signs {
  readonly backward: boolean;
  readonly forward: boolean;
  /** The pairs at distance zero. */
  readonly level: Dependence | undefined;
}

export interface Order {
  /** A function of a statement's iterators, at the target of a dependence. */
  readonly atTarget: (value: Affine) => Affine;
  readonly distance: (dependence: Dependence, member: Member) => Affine;
  /** No dependence runs against the member. */
  readonly allows: (open: readonly Dependence[], member: Member) => boolean;
  /** The dependences that join different iterations of the member. */
  readonly carried: (open: readonly Dependence[], member: Member) => Dependence[];
  readonly isParallel: (open: readonly Dependence[], member: Member) => boolean;
  /** What remains open inside one iteration of the member. */
  readonly inside: (open: readonly Dependence[], member: Member) => Dependence[];
}

export function orderOf(scop: Scop): Order {
  const parameters = new Set(scop.parameters.map(({ name }) => name));
  const atTarget = (value: Affine): Affine =>
    substitute(value, (name) => (parameters.has(name) || name.startsWith("@") ? undefined : primed(name)));
  const distance = ({ source, target }: Dependence, { schedule }: Member): Affine =>
    minus(atTarget(schedule.get(target.statement)!), schedule.get(source.statement)!);
  const byMember = new WeakMap<Member["schedule"], WeakMap<Dependence, Signs>>();
  const byDistance = new WeakMap<Dependence, Map<string, Signs>>();

  const measure = (dependence: Dependence, value: Affine): Signs => {
    const has = (constraint: Constraint): boolean => isFeasible([...dependence.constraints, constraint]);
    if (isConstant(value))
      return {
        backward: value.constant < 0,
        forward: value.constant > 0,
        level: value.constant === 0 ? dependence : undefined,
      };
    const [backward, forward] = [has(atMost(value, -1)), has(atLeast(value, 1))];
    if (!backward && !forward) return { backward, forward, level: dependence };
    const level = has(equal(value, 0))
      ? { ...dependence, constraints: [...dependence.constraints, equal(value, 0)] }
      : undefined;
    return { backward, forward, level };
  };

  const signsOf = (dependence: Dependence, member: Member): Signs => {
    const known = byMember.get(member.schedule) ?? new WeakMap<Dependence, Signs>();
    byMember.set(member.schedule, known);
    let signs = known.get(dependence);
    if (!signs) {
      const value = distance(dependence, member);
      const measured = byDistance.get(dependence) ?? new Map<string, Signs>();
      byDistance.set(dependence, measured);
      const key = affineKey(value);
      signs = measured.get(key) ?? measure(dependence, value);
      measured.set(key, signs);
      known.set(dependence, signs);
    }
    return signs;
  };

  const isCarried = (dependence: Dependence, member: Member): boolean =>
    signsOf(dependence, member).level !== dependence;
  return {
    atTarget,
    distance,
    allows: (open, member) => open.every((dependence) => !signsOf(dependence, member).backward),
    carried: (open, member) => open.filter((dependence) => isCarried(dependence, member)),
    isParallel: (open, member) => !open.some((dependence) => isCarried(dependence, member)),
    inside: (open, member) => open.flatMap((dependence) => signsOf(dependence, member).level ?? []),
  };
}

export function among(open: readonly Dependence[], statements: readonly string[]): Dependence[] {
  return open.filter(
    ({ source, target }) => statements.includes(source.statement) && statements.includes(target.statement),
  );
}

/** The smallest groups of statements that can run one after the other. The statements of each tie stay together. */
export function separableGroups(
  open: readonly Dependence[],
  statements: readonly string[],
  ties: readonly (readonly string[])[] = [],
): string[][] {
  return stronglyConnected(statements, [
    ...among(open, statements).map(({ source, target }) => [source.statement, target.statement] as const),
    ...ties.flatMap((ids) => ids.flatMap((id) => [[id, ids[0]!] as const, [ids[0]!, id] as const])),
  ]);
}
