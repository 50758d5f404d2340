/**
 * Stages that each loop over the planes of an image, and pass nothing from one plane to another, share that loop. They can
 * then advance together by rows, and not by planes.
 *
 *     for c  for y  for x  t[c][y][x] = …              for c
 *     for k  for y  for x  … = t[k][y - 1][x]      →     for y  for x  t[c][y][x] = …
 *                                                        for y  for x  … = t[c][y - 1][x]
 */
import { chainsOf, type Chain } from "../../analysis/chains.js";
import { computeDependences } from "../../analysis/dependences.js";
import { writesOf } from "../../analysis/stages.js";
import { primed } from "../../ir/dependence.js";
import { sequenceOf, statementsOf, type Band, type ScheduleTree } from "../../ir/schedule-tree.js";
import { statementNamed, type Scop, type Statement } from "../../ir/scop.js";
import { affine, affineKey, equal, mentions } from "../../polyhedral/affine.js";
import { implies } from "../../polyhedral/convex.js";
import { freshIterator, loopOver, replaced, substituted } from "../reindex/change.js";

/** Whether the statement's loop at this depth has so many iterations that it can be a row. */
export type IsLong = (statement: Statement, depth: number) => boolean;

function joined(scop: Scop, { sequence, depth }: Chain, isLong: IsLong): Scop {
  const iteratorOf = (id: string): string => statementNamed(scop, id).iterators[depth]!.name;
  const walksPlanes = (child: ScheduleTree): child is Band => {
    if (child.kind !== "band" || child.members.length > 1) return false;
    const statements = statementsOf(child).map((id) => statementNamed(scop, id));
    const countsUp = ({ id }: Statement): boolean =>
      affineKey(child.members[0]!.schedule.get(id)!) === affineKey(affine(iteratorOf(id)));
    const writesPlane = (statement: Statement): boolean =>
      writesOf(statement).some(({ subscripts }) => {
        const first = subscripts.at(-3);
        return first !== undefined && mentions(first, iteratorOf(statement.id));
      });
    return statements.every(countsUp) && statements.some(writesPlane);
  };
  const { children } = sequence;
  const [start, end] = [children.findIndex(walksPlanes), children.findLastIndex(walksPlanes) + 1];
  const nests = children.slice(start, end);
  if (nests.length < 2 || !nests.every(walksPlanes)) return scop;
  const ids = nests.flatMap(statementsOf);
  // In an image of interleaved channels, the outer loop is that of the rows.
  if (!ids.some((id) => isLong(statementNamed(scop, id), depth + 2))) return scop;
  const staysInPlane = computeDependences(scop, { reassociate: false }).every(({ source, target, ...dependence }) => {
    if (dependence.depth < depth || !ids.includes(source.statement) || !ids.includes(target.statement)) return true;
    return implies(dependence.constraints, equal(iteratorOf(source.statement), primed(iteratorOf(target.statement))));
  });
  if (!staysInPlane) return scop;

  const name = freshIterator(scop, "plane");
  const statements = scop.statements.map((statement) => {
    if (!ids.includes(statement.id)) return statement;
    const { iterators, ...rest } = substituted(statement, iteratorOf(statement.id), affine(name));
    const { source, label = iteratorOf(statement.id), span } = iterators[depth]!;
    return { ...rest, iterators: iterators.with(depth, { name, source, label, span }) };
  });
  const shared = loopOver(name, affine(name), sequenceOf(nests.map(({ child }) => child)));
  const order = sequenceOf(children.toSpliced(start, nests.length, shared));
  return { ...scop, statements, schedule: replaced(scop.schedule, sequence, order) };
}

export function joinPlanes(scop: Scop, isLong: IsLong): Scop {
  const [chain, other] = chainsOf(scop);
  const result = chain && !other ? joined(scop, chain, isLong) : scop;
  // Arrays that must be kept are streamed only outside loops.
  return chainsOf(result).length > 0 ? result : scop;
}
