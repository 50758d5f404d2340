#!/usr/bin/env node
/** A build starts `cc` for every file, so its common forms are served before commander and the schemas are loaded. */
import { readPlainCall, runCc } from "./cc.js";

const call = readPlainCall(process.argv.slice(2));
if (call) void runCc(call.command, call.flags);
else void import("./start.js").then(({ start }) => start());
