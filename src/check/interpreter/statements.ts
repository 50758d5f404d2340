/**
 * The meaning of each kind of node in the loop AST, and so of a statement's body too.
 *
 * The threads of a team run in step, each in a frame of its own. Each iteration of a shared loop is a task, which any
 * thread may take. Tasks between two barriers must not conflict, so what holds in this order holds in all, and for
 * every split of the loop. On a device, work-groups are such tasks, and the work-items of one run in step.
 */
import { partsOfKernel, type GridLoop, type KernelBuffer } from "../../ir/device.js";
import type { Element, Local } from "../../ir/expression.js";
import { changesOf } from "../../ir/effects.js";
import { descendantsOf, type Loop, type Node, type Team } from "../../ir/loop-ast.js";
import type { Frame, Lanes, Place } from "./expressions.js";
import { Fault, Undecided } from "./findings.js";
import { bufferOf, Phase, Storage } from "./memory.js";
import { fractionOf, mix } from "./terms.js";

const THREADS = 3;

export function linear(storage: Storage): Place {
  return { storage, addressOf: ([subscript = 0]) => subscript };
}

function store(frame: Frame, target: Element | Local, values: Lanes): void {
  frame.cells(target, true).forEach((cell, lane) => (cell!.value = values[lane]));
}

export class Runner {
  /** The lists of nodes that ran. */
  readonly reached: Set<readonly Node[]> = new Set();
  /** The trips of loops so far, and the instances where the caller counts them. */
  steps: number = 0;
  private tasks: number = 0;
  /** How many threads the present team or work-group has. */
  private threads: number = 0;
  /** What each thread of the present team fills for itself, outside the work that they share. */
  private lasting: ReadonlySet<string> = new Set();
  private readonly undo: (() => void)[] = [];

  /** `perThread` has the sizes of the heap buffers of which each thread has its own. */
  constructor(
    private readonly mostSteps: number,
    private readonly perThread: ReadonlyMap<string, number> = new Map(),
    private readonly isOnDevice: boolean = false,
  ) {}

  /** Runs the list as a scope, on all threads that come to it. */
  run(nodes: readonly Node[], frames: readonly Frame[]): void {
    if (frames.length === 0) return;
    const depth = this.undo.length;
    this.reached.add(nodes);
    for (const node of nodes) this.execute(node, frames);
    this.unbind(depth);
  }

  private bind<T>(names: Map<string, T>, name: string, value: T): void {
    const outer = names.get(name);
    this.undo.push(() => (outer === undefined ? names.delete(name) : names.set(name, outer)));
    names.set(name, value);
  }

  private unbind(depth: number): void {
    while (this.undo.length > depth) this.undo.pop()!();
  }

  private execute(node: Node, frames: readonly Frame[]): void {
    switch (node.kind) {
      case "assign":
        for (const frame of frames) store(frame, node.target, frame.evaluate(node.value));
        return;
      case "declare":
        for (const frame of frames) {
          const values = node.value && frame.evaluate(node.value);
          this.bind(frame.locals, node.local.name, new Storage(node.local.name, {}, frame.tasks.length));
          if (values) store(frame, node.local, values);
        }
        return;
      case "let":
        for (const frame of frames) this.bind(frame.counters, node.counter, frame.number(node.value));
        return;
      case "buffer": {
        const common = (node as KernelBuffer).isLocal ? bufferOf(node.name, node.size, 1) : undefined;
        for (const { arrays, tasks } of frames)
          this.bind(arrays, node.name, linear(common ?? bufferOf(node.name, node.size, tasks.length)));
        return;
      }
      case "instance":
        for (const inner of node.body) this.execute(inner, frames);
        return;
      case "if": {
        const [taking, others]: [Frame[], Frame[]] = [[], []];
        for (const frame of frames) (frame.holds(node.condition) ? taking : others).push(frame);
        this.run(node.whenTrue, taking);
        return this.run(node.whenFalse, others);
      }
      case "while":
        for (let active = frames; active.length > 0; this.run(node.body, active)) {
          if (++this.steps > this.mostSteps) throw new Fault("a loop does not end");
          active = active.filter((frame) => frame.holds(node.condition));
        }
        return;
      case "loop":
        return this.loop(node, frames);
      case "team":
        if (frames[0]!.tasks.length > 0) throw new Fault("a team starts inside a team or a vector loop");
        return this.isOnDevice ? this.kernel(node, frames[0]!) : this.team(node, frames[0]!);
      case "barrier":
        return this.anyOf(frames).tasks.at(-1)!.phase.end();
      case "single":
        return this.task(node.body, this.anyOf(frames), this.tasks++);
      case "reduce": {
        // The threads take turns, so they count as one task.
        const task = this.tasks++;
        for (const frame of frames) this.task(node.body, frame, task);
        return;
      }
      case "prefetch":
        return;
    }
  }

  private team({ body }: Team, outer: Frame): void {
    const phase = new Phase("threads");
    const frames = Array.from({ length: THREADS }, () => outer.fork([{ phase, task: this.tasks++ }]));
    for (const [name, size] of this.perThread)
      for (const { arrays } of frames) arrays.set(name, linear(bufferOf(name, size, 1)));
    const own = body.filter(
      (node) => node.kind === "loop" && !descendantsOf([node]).some((inner) => inner.kind === "loop" && inner.shared),
    );
    this.lasting = changesOf(own);
    this.threads = frames.length;
    this.run(body, frames);
  }

  private kernel(team: Team, host: Frame): void {
    const { grid, body } = partsOfKernel(team);
    const pointsOf = (level: "group" | "item", start: Frame, phase: Phase): Frame[] => {
      const along = (frame: Frame, { counter, lower, upper, step }: GridLoop): Frame[] => {
        const points: Frame[] = [];
        for (let value = frame.number(lower); value <= frame.number(upper); value += step)
          points.push(frame.fork([], [[counter, value]]));
        return points;
      };
      const loops = grid.filter(({ axis }) => axis?.level === level);
      const points = loops.reduce((frames, loop) => frames.flatMap((frame) => along(frame, loop)), [start]);
      return points.map((point) => point.fork([...start.tasks, { phase, task: this.tasks++ }]));
    };
    for (const group of pointsOf("group", host, new Phase("work-groups"))) {
      const items = pointsOf("item", group, new Phase("work-items"));
      this.threads = items.length;
      for (const outer of [team, ...grid]) this.reached.add(outer.body);
      this.run(body, items);
    }
  }

  /** One of the threads, at a place that all of them must come to. */
  private anyOf(frames: readonly Frame[]): Frame {
    if (frames.length !== this.threads || frames[0]!.tasks.length === 0)
      throw new Fault("not all threads of a team come to a barrier or to shared work");
    return frames[Math.floor(frames.length * fractionOf(mix(this.tasks, frames[0]!.inputs.seed)))]!;
  }

  /** Another thread might have taken the task, so nothing may count on what it leaves in this thread's buffers. */
  private task(body: readonly Node[], frame: Frame, task: number): void {
    const outer = frame.tasks;
    frame.tasks = outer.map(({ phase }) => ({ phase, task }));
    this.run(body, [frame]);
    frame.tasks = outer;
    for (const name of this.perThread.keys())
      if (!this.lasting.has(`array ${name}`)) frame.arrays.get(name)!.storage.cells.clear();
  }

  private loop({ counter, lower, upper, step, body, shared, simd }: Loop, frames: readonly Frame[]): void {
    const depth = this.undo.length;
    const phase = simd && !shared ? new Phase("the iterations of a vector loop") : undefined;
    const ranges = frames.map((frame) => ({
      frame,
      first: frame.number(lower),
      last: frame.number(upper),
      outer: frame.tasks,
    }));
    for (const { frame, first } of ranges) this.bind(frame.counters, counter, first);
    for (let offset = 0; ; offset += step) {
      const active: Frame[] = [];
      for (const { frame, first, last, outer } of ranges) {
        if (first + offset > last) continue;
        frame.counters.set(counter, first + offset);
        if (phase) frame.tasks = [...outer, { phase, task: offset }];
        active.push(frame);
      }
      if (active.length === 0) break;
      if (++this.steps > this.mostSteps) throw new Undecided("its loops are far longer than those of the source");
      if (shared) this.task(body, this.anyOf(active), this.tasks++);
      else this.run(body, active);
    }
    for (const { frame, outer } of ranges) frame.tasks = outer;
    this.unbind(depth);
  }
}
