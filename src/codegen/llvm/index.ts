/** LLVM IR output: one function for each region, and the C file that guards and calls them. */
import { createHash } from "node:crypto";
import { rewrite } from "../../ir/expression.js";
import { descendantsOf, type LoopProgram, type Node } from "../../ir/loop-ast.js";
import type { Threading } from "../../ir/threading.js";
import { VERSION } from "../../version.js";
import type { BackEnd, BackEndOptions } from "../back-end.js";
import { printFunction } from "../c/function.js";
import type { Foreign } from "../c/options.js";
import { withoutThreads } from "../c/runtime-none.js";
import { spliceC } from "../c/splice.js";
import { threadSupportOf } from "../c/support-threads.js";
import { mapExpressions } from "../../ir/nodes.js";
import { outline, type Outlined } from "../outline.js";
import { aliasScopes } from "./aliasing.js";
import { constantOf } from "./constants.js";
import { DebugInfo } from "./debug-info.js";
import { defineFunction, hasContractibleSums } from "./function.js";
import { writeHostCall } from "./host.js";
import { typeOf, type Machine } from "./machine.js";
import { Module } from "./module.js";

const FINGERPRINT_DIGITS = 12;

/** The runtime is never `openmp`. */
export const LLVM: BackEnd = {
  splice(text, model, programs, options) {
    const { module, foreign } = startModule(options);
    const host = spliceC(text, model, programs, { ...options, foreign: foreign(true) }).code;
    return { ...module.finish(), host };
  },
  printFunctions(programs, options) {
    const { module, foreign } = startModule(options);
    const functions = programs.map((program) => {
      // A program in source order runs without a guard, also on arrays that overlap.
      const isGuarded = program.fallback !== undefined;
      return printFunction(program, { ...options, foreign: foreign(isGuarded) }).code;
    });
    return { ...module.finish(), host: functions.join("\n") };
  },
};

function startModule({ path, threading: given, target: machine }: BackEndOptions): {
  module: Module;
  foreign: (isGuarded: boolean) => Foreign;
} {
  // Whoever builds IR need not pass -fopenmp, so the pool always runs.
  const threading: Threading = given.runtime === "auto" ? { ...given, runtime: "thrd" } : given;
  const abi = { architecture: machine.instructionSet.name, triple: machine.triple, dataModel: machine.dataModel };
  const module = new Module(path, machine.triple);
  const debugInfo = new DebugInfo(module);
  const defined = new Set<string>();
  const foreign =
    (isGuarded: boolean): Foreign =>
    (program, writer) => {
      const body = threading.runtime === "none" ? withoutThreads(program.body) : program.body;
      const outlined = outline(withReadableLiterals(body, machine), program);
      const hasBothForms = machine.fusedMultiplyAdd && hasContractibleSums(outlined);
      const name = nameOf(program, outlined, [abi, threading, isGuarded, hasBothForms]);
      if (threading.runtime !== "none" && descendantsOf(body).some(({ kind }) => kind === "team"))
        writer.setting.support.use(threadSupportOf(threading.runtime));
      writeHostCall(name, outlined, hasBothForms, writer);
      if (defined.has(name)) return;
      defined.add(name);
      let teams = 0;
      const nameTeam = (): string => `${name}.team${++teams}`;
      const aliasing = isGuarded ? aliasScopes(name, outlined, module) : (): string => "";
      defineFunction(
        { name, program, outlined, machine, threading, debugInfo, aliasing, nameTeam },
        hasBothForms,
        module,
      );
    };
  return { module, foreign };
}

/** The host passes the value of each constant that only a C compiler can read. */
function withReadableLiterals(nodes: readonly Node[], machine: Machine): Node[] {
  return mapExpressions(nodes, (expression) =>
    rewrite(expression, (node) =>
      node.kind === "literal" && !constantOf(node.text, typeOf(node.type, machine))
        ? { ...node, kind: "captured" }
        : undefined,
    ),
  );
}

/**
 * The name ends in a hash of all that decides what the function does. So the outputs for any number of files link into
 * one program, and a host does not link with IR that was made for other loops.
 */
function nameOf({ scop }: LoopProgram, { captures, body }: Outlined, circumstances: readonly unknown[]): string {
  const signature = captures.map((capture) => ({ ...capture, source: undefined }));
  const hash = createHash("sha256").update(JSON.stringify([VERSION, circumstances, scop.span, signature, body]));
  const words = scop.name.match(/[A-Za-z0-9]+/g) ?? [];
  return ["loopwright", ...words, hash.digest("hex").slice(0, FINGERPRINT_DIGITS)].join("_");
}
