/**
 * The meaning of each kind of node in the loop AST, and so of a statement's body too.
 *
 * The threads of a team run in step, each in a frame of its own. Each iteration of a shared loop is a task, which any
 * thread may take. Tasks between two barriers must not conflict, so what holds in this order holds in all, and for
 * every split of the loop.
 */
import type { Element, Local } from "../../ir/expression.js";
import type { Loop, Node } from "../../ir/loop-ast.js";
import type { Frame, Lanes, Place } from "./expressions.js";
import { Fault } from "./findings.js";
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
  private readonly undo: (() => void)[] = [];

  /** `perThread` has the sizes of the heap buffers of which each thread has its own. */
  constructor(
    private readonly mostSteps: number,
    private readonly perThread: ReadonlyMap<string, number> = new Map(),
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

  private step(): void {
    if (++this.steps > this.mostSteps) throw new Fault("a loop does not end");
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
      case "buffer":
        for (const { arrays, tasks } of frames)
          this.bind(arrays, node.name, linear(bufferOf(node.name, node.size, tasks.length)));
        return;
      case "instance":
        for (const inner of node.body) this.execute(inner, frames);
        return;
      case "if": {
        const taking = frames.filter((frame) => frame.holds(node.condition));
        this.run(node.whenTrue, taking);
        return this.run(
          node.whenFalse,
          frames.filter((frame) => !taking.includes(frame)),
        );
      }
      case "while":
        for (
          let active = frames;
          (active = active.filter((frame) => frame.holds(node.condition))).length > 0;
          this.step()
        )
          this.run(node.body, active);
        return;
      case "loop":
        return this.loop(node, frames);
      case "team":
        return this.run(node.body, this.team(frames));
      case "barrier":
        if (frames.length !== THREADS) throw new Fault("not all threads of a team come to a barrier");
        return frames[0]!.tasks[0]!.phase.end();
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

  private team([outer]: readonly Frame[]): Frame[] {
    if (outer!.tasks.length > 0) throw new Fault("a team starts inside a team or a vector loop");
    const phase = new Phase("threads");
    return Array.from({ length: THREADS }, () => {
      const frame = outer!.fork();
      frame.tasks = [{ phase, task: this.tasks++ }];
      for (const [name, size] of this.perThread) frame.arrays.set(name, linear(bufferOf(name, size, 1)));
      return frame;
    });
  }

  private anyOf(frames: readonly Frame[]): Frame {
    if (frames.length !== THREADS) throw new Fault("work is shared, but not all threads of a team come to it");
    return frames[Math.floor(THREADS * fractionOf(mix(this.tasks, frames[0]!.inputs.seed)))]!;
  }

  /** Another thread might have taken the task, so nothing may count on what it leaves in this thread's buffers. */
  private task(body: readonly Node[], frame: Frame, task: number): void {
    const outer = frame.tasks;
    frame.tasks = outer.map(({ phase }) => ({ phase, task }));
    this.run(body, [frame]);
    frame.tasks = outer;
    for (const name of this.perThread.keys()) frame.arrays.get(name)!.storage.cells.clear();
  }

  private loop({ counter, lower, upper, step, body, shared, simd }: Loop, frames: readonly Frame[]): void {
    const [first, last] = frames.map((frame) => [frame.number(lower), frame.number(upper)] as const)[0]!;
    const [depth, outer] = [this.undo.length, frames.map(({ tasks }) => tasks)];
    const phase = simd && !shared ? new Phase("the iterations of a vector loop") : undefined;
    for (const frame of frames) this.bind(frame.counters, counter, first);
    for (let value = first; value <= last; value += step) {
      this.step();
      frames.forEach((frame, at) => {
        frame.counters.set(counter, value);
        if (phase) frame.tasks = [...outer[at]!, { phase, task: value - first }];
      });
      if (shared) this.task(body, this.anyOf(frames), this.tasks++);
      else this.run(body, frames);
    }
    frames.forEach((frame, at) => (frame.tasks = outer[at]!));
    this.unbind(depth);
  }
}
