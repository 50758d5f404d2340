// PLACEHOLDER
import type { Call } from "../../ir/paired.js";
import type { Setting } from "./setting.js";
import type { Value } from "./value.js";

export function emitPaired(call: Call, setting: Setting): Value {
  throw new Error(`${call.callee} has no form on ${setting.machine.architecture}`);
}
