/**
 * Statements that run twice. A strip that holds, with each read of a private buffer, every write that may supply it is a
 * backward slice of the source (Weiser, "Program slicing"), so each of its instances computes what it does there. That
 * other strips run some of them too is invisible, as long as those write nothing but the strip's own buffers.
 */
import { repetitionOf } from "../../ir/overlap.js";
import type { Member } from "../../ir/schedule-tree.js";
import { affine, equal, substituteConstraint, type Affine, type Constraint } from "../../polyhedral/affine.js";
import { isBufferOf } from "./privates.js";
import { Refusal } from "./refusal.js";
import { leavesOf, pathTo, sitesBelow, stripVariableOf, type LocatedNode } from "./sites.js";
import { isWrite, type Source } from "./source.js";

export function checkRepeats(source: Source, root: LocatedNode): void {
  for (const site of sitesBelow(root)) {
    const repeated = site.node.kind === "band" ? site.node.members.flatMap(({ warmUp = [] }) => [...warmUp]) : [];
    for (const [id] of repeated) {
      for (const { array } of source.touches.filter((touch) => touch.statement === id && isWrite(touch))) {
        const isOwn = (leaf: LocatedNode): boolean =>
          pathTo(leaf)
            .slice(pathTo(site).length)
            .some((inner) => isBufferOf(inner, array));
        if (!leavesOf(site, id).every(isOwn)) throw new Refusal(`${id} runs twice, and strips share its ${array}`);
      }
    }
  }
}

/** The strip in which an instance runs, which for a repeated one is a variable of its own. */
export function stripOf(member: Member, statement: string): Affine {
  return member.warmUp?.has(statement) ? affine(stripVariableOf(member)) : member.schedule.get(statement)!;
}

/** An instance of the statement runs in this strip. */
export function runsIn(member: Member, statement: string, strip: Affine): Constraint[] {
  const condition = repetitionOf(member, statement) ?? [equal(member.schedule.get(statement)!, member.counter)];
  return condition.map((one) => substituteConstraint(one, (name) => (name === member.counter ? strip : undefined)));
}
