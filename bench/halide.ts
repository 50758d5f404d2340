/** The counterparts of the suite `pipelines` in Halide 14. Each keeps its program's `main`, and replaces its `kernel`. */
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { madeOnce } from "./cache.js";
import { execute } from "./command.js";

export type HalideSchedule = "written" | "automatic";

const FOLDER = join(import.meta.dirname, "halide");
/** Where Debian's `libhalide14-0-dev` has them. */
const HEADERS = "/usr/include/halide14";

function autoscheduler(): string | undefined {
  const plugins = readdirSync("/usr/lib").map((name) => `/usr/lib/${name}/halide14/libautoschedule_adams2019.so`);
  return plugins.find((path) => existsSync(path));
}

export function whatHalideLacks(): string | undefined {
  return existsSync(join(HEADERS, "Halide.h")) && autoscheduler() ? undefined : "Halide 14 is not installed";
}

/** For the program's own source. */
export const REPLACEABLE: readonly string[] = ["-include", join(FOLDER, "replaceable.h")];

/** The objects that define the program's `kernel`. With `isExact`, floats are rounded as in its source. */
export function halideObjects(cache: string, name: string, schedule: HalideSchedule, isExact: boolean): string[] {
  const [generator, kernels] = ["generator.cpp", "kernels.c"].map((file) => join(FOLDER, file)) as [string, string];
  const build = ["g++", "-std=c++17", "-O0", "-rdynamic", "-I", HEADERS, generator, "-lHalide14", "-o", "generator"];
  const built = madeOnce(cache, [build, readFileSync(generator, "utf8")], (folder) => execute(build, { folder }));
  const generate = [join(built, "generator"), name, schedule, isExact ? "check" : "time", autoscheduler()!];
  const made = madeOnce(cache, [generate, readFileSync(kernels, "utf8")], (folder) => {
    execute(generate, { folder });
    execute(["gcc", "-O2", "-I", HEADERS, "-I", ".", `-D${name.replaceAll("-", "_")}`, "-c", kernels], { folder });
  });
  return ["kernels.o", "pipeline.o"].map((file) => join(made, file));
}
