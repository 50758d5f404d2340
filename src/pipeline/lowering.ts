/** Which passes on the loop AST the options ask for. */
import { outputOf } from "../api/outputs.js";
import type { Job } from "./request.js";
import type { PassSettings } from "../codegen/passes/pass.js";
import { hasBarriers } from "../ir/threading.js";
import type { CostModel } from "../machine/model.js";

export function mayUsePairing({ options }: Job): boolean {
  return options.pairing && !outputOf(options).isOnDevice;
}

export function passSettingsOf(job: Job, { scop, splitsSums, ownVectors }: CostModel): PassSettings {
  const { options, target } = job;
  const { isOnDevice = false, hasHost } = outputOf(options);
  const order = options.slicing === "auto" ? (target.chains ?? "none") : options.slicing;
  return {
    isGuarded: true,
    isOnDevice,
    reassociation: splitsSums && !isOnDevice ? target : undefined,
    ownVectors: ownVectors && !isOnDevice ? target : undefined,
    mergeTeams: !isOnDevice && hasBarriers(options.runtime) && !job.avoidsBarriers,
    pairing: mayUsePairing(job) ? { target, language: hasHost ? "llvm" : "c" } : undefined,
    // Both evaluate what the source may skip.
    hoist: options.hoist && !scop.readsFlags,
    mergeConditions: options.mergeConditions && !scop.readsFlags,
    slicing: order === "none" ? undefined : { order, isAskedFor: options.slicing !== "auto" },
  };
}
