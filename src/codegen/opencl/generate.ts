/**
 * From a tree that is mapped to a device to the loop AST. The usual generator writes the host's loops and the serial
 * loops of a work-item. Each kernel becomes a `team` whose outer loops are its grid.
 *
 * The grid is a box, and a work-item keeps one point of it for the whole kernel. The context claims no more than that,
 * so the usual generator adds the tests that make spare work-items idle. Loops around a barrier take their bounds from
 * the whole work-group instead, so that all of its work-items reach the barrier equally often.
 */
import { hasKernel, membersOf, type DeviceMember, type GridLoop } from "../../ir/device.js";
import { extremum, index } from "../../ir/expression.js";
import type { Loop, Lowered, Node } from "../../ir/loop-ast.js";
import { enter, restrict, shadowOf } from "../../ir/placement.js";
import {
  bandOf,
  mapChildren,
  sequenceOf,
  statementsOf,
  type Promote,
  type ScheduleTree,
} from "../../ir/schedule-tree.js";
import { arrayNamed, type Scop } from "../../ir/scop.js";
import { affine, atLeast, atMost, inequalitiesOf, plus, times, type Constraint } from "../../polyhedral/affine.js";
import { shadow, simplify } from "../../polyhedral/convex.js";
import { allocate } from "../lower/buffers.js";
import { generate, loweredOf, rootScope } from "../lower/generate.js";
import { generateLoops } from "../lower/loops.js";
import { guarded } from "../../ir/nodes.js";
import { hullOf, lowerBound, rangeFrom, upperBound, type Range } from "../lower/range.js";
import { assuming, type Scope } from "../lower/scope.js";
import { generateStages, type WorkGroup } from "./staging.js";
import type { Storage } from "./storage.js";

interface Header {
  readonly loop: Omit<Loop, "body">;
  readonly guards: readonly Constraint[];
  readonly inner: Scope;
}

function scopeOf(tree: ScheduleTree, outer: Scope): Scope {
  const present = statementsOf(tree);
  return { ...outer, placements: outer.placements.filter(({ statement }) => present.includes(statement.id)) };
}

/** One loop for all instances of the member, whose bounds name none of the `hidden` counters. */
function headerOf(member: DeviceMember, hidden: readonly string[], scope: Scope): Header | undefined {
  const { counter } = member;
  const items = scope.placements.flatMap((outer) => {
    const placement = enter(outer, member);
    const bounds = simplify(shadow(shadowOf(placement), hidden), shadow(scope.context, hidden));
    return bounds ? [{ placement, bounds }] : [];
  });
  if (items.length === 0) return undefined;
  const shadows = items.map(({ bounds }) => bounds);
  // Without equations no stride is found, and the instances test for it themselves.
  const rangeIn = (bounds: readonly Constraint[]): Range => rangeFrom(bounds.flatMap(inequalitiesOf), counter);
  const range = rangeIn(hullOf(shadows, counter, shadow(scope.context, hidden)));
  const lower = range.lower.length > 0 ? lowerBound(range) : extremum("min", shadows.map(rangeIn).map(lowerBound));
  const upper = range.upper.length > 0 ? upperBound(range) : extremum("max", shadows.map(rangeIn).map(upperBound));
  return {
    loop: { kind: "loop", counter, lower, upper, step: 1, tile: member.tile },
    guards: range.guards,
    inner: { ...assuming(scope, range.facts), placements: items.map(({ placement }) => placement) },
  };
}

/** The part of a kernel that all work-items of a group go through together. */
function generateTogether(tree: ScheduleTree, outer: Scope, group: WorkGroup): Node[] {
  if (!membersOf(tree).some(({ stages }) => stages)) return generate(tree, outer);
  const scope = scopeOf(tree, outer);
  if (tree.kind === "sequence") return tree.children.flatMap((child) => generateTogether(child, scope, group));
  if (tree.kind === "promote" && tree.role === "private") {
    const own = { ...tree, buffer: scope.output.fresh(tree.buffer) };
    const declaration = allocate(own, arrayNamed(scope.output.scop, own.array).type, scope);
    return [
      ...declaration,
      ...generateTogether(tree.child, { ...scope, promotions: [...scope.promotions, own] }, group),
    ];
  }
  if (tree.kind !== "band") throw new Error(`a ${tree.kind} node above a barrier`);
  const [strips, ...rest]: readonly DeviceMember[] = tree.members;
  const hidden = group.items.map(({ counter }) => counter);
  const header = headerOf(strips!, hidden, scope);
  if (!header) return [];
  const { copies, inner } = generateStages(strips!.stages!, header.inner, group);
  const body: Node[] = [...copies, ...generate(bandOf(rest, tree.child), inner), { kind: "barrier" }];
  return guarded(header.guards, [{ ...header.loop, body }]);
}

function generateKernel(tree: ScheduleTree, host: Scope, storage: Storage): Node[] {
  const grid: DeviceMember[] = [];
  let body = tree;
  for (; body.kind === "band" && membersOf(body)[0]!.axis; body = bandOf(body.members.slice(1), body.child))
    grid.push(body.members[0]!);
  if (hasKernel(body)) throw new Error("the members of a grid must follow each other");

  const loops: Omit<GridLoop, "body">[] = [];
  const guards: Constraint[] = [];
  const items: WorkGroup["items"][number][] = [];
  let scope: Scope = { ...host, inTeam: true };
  for (const member of grid) {
    const { counter, axis } = member;
    if (axis?.level === "item") {
      const first = times(axis.group, axis.size);
      const last = plus(first, axis.size - 1);
      loops.push({ kind: "loop", counter, lower: index(first), upper: index(last), step: 1, axis });
      items.push({ counter, first, size: axis.size });
      scope = {
        ...assuming(scope, [atLeast(counter, first), atMost(counter, last)]),
        placements: scope.placements.map((placement) => enter(placement, member)),
      };
      continue;
    }
    const hidden = loops.map((loop) => loop.counter);
    const header = headerOf(member, hidden, scope);
    if (!header) return [];
    loops.push({ ...header.loop, axis });
    guards.push(...header.guards);
    scope = header.inner;
  }
  const group: WorkGroup = { items, storage, buffers: [] };
  const { copies, inner } = generateStages(grid.at(-1)!.stages ?? [], scope, group);
  const work = generateTogether(body, inner, group);
  if (work.length === 0) return [];
  const nest = loops.reduceRight(
    (nodes: Node[], loop) => [{ ...loop, body: nodes }],
    [...group.buffers, ...copies, ...work],
  );
  return guarded(guards, [{ kind: "team", body: nest }]);
}

/** A buffer above the kernels lies in the device's global memory, however small it is. */
function inGlobalMemory(promote: Extract<Promote, { role: "private" }>, { output }: Scope): Promote {
  const name = output.fresh(promote.buffer);
  const dimensions = promote.dimensions.length > 0 ? promote.dimensions : [{ position: affine(0), size: affine(1) }];
  const sizes = dimensions.map(({ size }) => size);
  const { type } = arrayNamed(output.scop, promote.array);
  output.shapes.set(name, sizes);
  output.heap.set(name, { name, type, size: sizes.map((size) => index(size)), perThread: false });
  return { ...promote, buffer: name, dimensions };
}

/** Neighbours without a kernel share one launch. */
function launchesOf(children: readonly ScheduleTree[]): ScheduleTree[] {
  const runs: ScheduleTree[][] = [];
  for (const child of children) {
    const last = runs.at(-1);
    if (last && !hasKernel(last[0]!) && !hasKernel(child)) last.push(child);
    else runs.push([child]);
  }
  return runs.map(sequenceOf);
}

/** The source order of a SCoP has buffers too, on the host. */
function withOwnBuffers(tree: ScheduleTree): ScheduleTree {
  return mapChildren(tree.kind === "promote" ? { ...tree, buffer: `${tree.buffer} device` } : tree, withOwnBuffers);
}

/** The buffers are those in the device's global memory. */
export function lowerForDevice(scop: Scop, root: ScheduleTree, storage: Storage): Lowered {
  const start = rootScope(scop);
  const { output } = start;
  const onHost = (tree: ScheduleTree, outer: Scope): Node[] => {
    const scope = scopeOf(tree, outer);
    if (scope.placements.length === 0) return [];
    if (tree.kind === "filter") {
      const placements = scope.placements.map((piece) =>
        restrict(piece, tree.conditions.get(piece.statement.id) ?? []),
      );
      return onHost(tree.child, { ...scope, placements });
    }
    if (!hasKernel(tree)) {
      const body = generate(tree, { ...scope, output });
      return body.length === 0 ? [] : [{ kind: "team", body }];
    }
    if (tree.kind === "sequence") return launchesOf(tree.children).flatMap((child) => onHost(child, scope));
    if (tree.kind === "promote" && tree.role === "private")
      return onHost(tree.child, { ...scope, promotions: [...scope.promotions, inGlobalMemory(tree, scope)] });
    if (tree.kind !== "band") throw new Error(`a ${tree.kind} node above a kernel`);
    if (membersOf(tree)[0]!.axis) return generateKernel(tree, { ...scope, output }, storage);
    return generateLoops(tree.members[0]!, bandOf(tree.members.slice(1), tree.child), scope);
  };
  const nodes = onHost(withOwnBuffers(root), { ...start, output: { ...output, generate: onHost } });
  return loweredOf(nodes, output);
}
