/** All pairs of instances that touch one cell, at least one by a write, in the order of the source. */
import { constraintKey, type Constraint } from "../../polyhedral/affine.js";
import { isRead, isWrite, runsBefore, sameCell, type Source, type Touch } from "./source.js";
import { all, isImpossible } from "./suspects.js";

export interface Conflict {
  readonly earlier: Touch;
  /** Its variables are renamed by `Source.second`. */
  readonly later: Touch;
  readonly constraints: readonly Constraint[];
}

/** Conflicts with equal constraints share one list of them. */
export function conflictsOf(source: Source): Conflict[] {
  const lists = new Map<string, readonly Constraint[] | undefined>();
  const conflicts: Conflict[] = [];
  for (const { name } of source.scop.arrays) {
    const touches = source.touches.filter((touch) => touch.array === name);
    for (const earlier of touches) {
      for (const later of touches) {
        if (!isWrite(earlier) && !isWrite(later)) continue;
        const meeting = sameCell(earlier, later, source.second);
        for (const order of runsBefore(source, [earlier.statement], [later.statement, source.second])) {
          const candidate = [...order, ...meeting];
          const key = candidate.map(constraintKey).join();
          if (!lists.has(key)) lists.set(key, isImpossible(all(candidate)) ? undefined : candidate);
          const constraints = lists.get(key);
          if (constraints) conflicts.push({ earlier, later, constraints });
        }
      }
    }
  }
  return conflicts;
}

export function passesValue({ earlier, later }: Conflict): boolean {
  return isWrite(earlier) && isRead(later);
}

/** Whether both ends fold values into the cell with one operator. */
export function isFold({ earlier, later }: Conflict): boolean {
  return earlier.update !== undefined && earlier.update.operator === later.update?.operator;
}

export function describe({ earlier, later }: Conflict): string {
  return `the conflict on ${earlier.array} from ${earlier.statement} to ${later.statement}`;
}
