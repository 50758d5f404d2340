/**
 * A region as one function of its captured values.
 *
 * Clang's `-ffp-contract` has no effect on IR: it fuses `llvm.fmuladd` always, and `fmul` with `fadd` never. So where
 * that matters the function has its loops in both forms, and a last argument by which the host says which form its own
 * compiler's flags ask for.
 */
import { nodesOf } from "../../ir/expression.js";
import { expressionsOfProgram } from "../../ir/uses.js";
import type { Capture, Outlined } from "../outline.js";
import { Builder } from "./builder.js";
import { isContractible } from "./expression.js";
import { typeOf } from "./machine.js";
import type { Module } from "./module.js";
import { remaindersIn } from "./remainders.js";
import { Scope, type RegionSetting } from "./setting.js";
import { emitNodes } from "./statement.js";
import { integer, typed } from "./value.js";

export function hasContractibleSums({ body }: Outlined): boolean {
  return expressionsOfProgram(body).some((expression) => nodesOf(expression).some(isContractible));
}

/** Nothing is claimed of a narrow integer's upper bits, which ABIs treat differently. */
function typeOfCapture(capture: Capture, { machine }: RegionSetting): string {
  return capture.kind === "pointer" ? "ptr" : typeOf(capture.type, machine);
}

/**
 * Functions of one name do the same, so the linker may keep any of them. None is inlined: its alias scopes hold for one
 * call, and in a caller's loop they would also hold between calls, whose arrays may have changed places.
 */
export function defineFunction(region: RegionSetting, hasBothForms: boolean, module: Module): void {
  const { name, outlined, program } = region;
  const { span } = program.scop;
  const builder = new Builder(module, region.debugInfo.subprogram(name, span), span);
  const scope = new Scope();
  const parameters = outlined.captures.map((capture) => {
    const value = builder.register(capture.name, typeOfCapture(capture, region));
    scope.bind(capture.kind, capture.name, { value });
    return value;
  });
  const remainders = remaindersIn(outlined.body);
  const form = (contracts: boolean) => (): void =>
    emitNodes(outlined.body, { ...region, builder, scope, remainders, contracts });
  if (hasBothForms) {
    const contracts = builder.register("contracts", "i32");
    parameters.push(contracts);
    builder.when(builder.compare("icmp ne", contracts, integer(32, 0)), form(true), form(false));
  } else form(false)();
  builder.finish(`weak_odr hidden void @${name}(${parameters.map(typed).join(", ")}) noinline`, program.summary);
}
