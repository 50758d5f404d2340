import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { findGcc, run, scratchFolder } from "../support/c.js";
import { COMMAND } from "../support/command.js";
import { ENVIRONMENT, SCALE, usesThreads } from "../support/launcher.js";
import { hasTool } from "../support/tools.js";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const canMake = findGcc() && hasTool("make");
const CONFIGURE = [`-DLOOPWRIGHT_COMMAND=${process.execPath};${COMMAND}`, "-DCMAKE_C_COMPILER=gcc"];

async function succeed(program: string, ...args: string[]): Promise<string> {
  const env = { ...ENVIRONMENT, OMP_NUM_THREADS: "3", OMP_WAIT_POLICY: "passive" };
  const { status, stdout, stderr } = await run(program, args, { env });
  expect([status, stderr]).toEqual([0, ""]);
  return stdout;
}

test.skipIf(!canMake)("the Make example builds in parallel with the launcher as CC, and prints the same", async () => {
  const [plain, fast] = [scratchFolder(), scratchFolder()];
  const make = ["-s", "-j4", "-C", join(ROOT, "examples/make")];
  await succeed("make", ...make, `BUILD=${plain}`, "CC=gcc");
  await succeed("make", ...make, `BUILD=${fast}`, `CC="${process.execPath}" "${COMMAND}" cc gcc`);
  expect([await usesThreads(fast, "multiply.o"), await usesThreads(fast, "diffuse.o")]).toEqual([true, true]);
  expect(await succeed(join(fast, "plate"), "301")).toBe(await succeed(join(plain, "plate"), "301"));
});

test.skipIf(!canMake || !hasTool("cmake"))("the CMake example builds in parallel, and prints the same", async () => {
  const [source, plain, fast] = [join(ROOT, "examples/cmake"), scratchFolder(), scratchFolder()];
  await succeed("cmake", "-S", source, "-B", fast, ...CONFIGURE);
  await succeed("cmake", "--build", fast, "-j4");
  const files = ["app/main.c", "filters/blur.c", "filters/covariance.c", "filters/image.c"].map((name) =>
    join(source, name),
  );
  await succeed("gcc", "-ffp-contract=off", `-I${source}/filters`, ...files, "-o", join(plain, "patches"));
  expect(await usesThreads(fast, "patches")).toBe(true);
  expect(await succeed(join(fast, "patches"), "301")).toBe(await succeed(join(plain, "patches"), "301"));
});

test.skipIf(!canMake || !hasTool("cmake"))(
  "the module chains a launcher once, for a target of another folder",
  async () => {
    const folder = scratchFolder({
      "CMakeLists.txt": `cmake_minimum_required(VERSION 3.13)
      project(p C)
      include("${ROOT}/cmake/Loopwright.cmake")
      add_subdirectory("my lib")
      add_executable(main main.c)
      target_link_libraries(main PRIVATE scale)
      loopwright_optimize(p::scale FLAGS --report "\${CMAKE_SOURCE_DIR}/the report")
      loopwright_optimize(scale)`,
      "my lib/CMakeLists.txt": `set(CMAKE_C_COMPILER_LAUNCHER sh "\${CMAKE_SOURCE_DIR}/inner")
      add_library(scale STATIC scale.c)
      add_library(p::scale ALIAS scale)`,
      "my lib/scale.c": SCALE,
      "main.c": "void scale(int, void *);\nint main(void) { scale(0, 0); return 0; }\n",
      inner: 'echo "$1" >>"$0.log"; exec "$@"',
    });
    await succeed("cmake", "-S", folder, "-B", join(folder, "build"), ...CONFIGURE);
    await succeed("cmake", "--build", join(folder, "build"));
    expect(await usesThreads(folder, "build/main")).toBe(true);
    expect(readFileSync(join(folder, "inner.log"), "utf8")).toMatch(/^(.*gcc\n)+$/);
    expect(JSON.parse(readFileSync(join(folder, "the report"), "utf8")).status).toBe("optimized");
  },
);

test.skipIf(!canMake || !hasTool("cmake"))(
  "an installed static library serves a project that knows no OpenMP",
  async () => {
    const folder = scratchFolder({
      "library/CMakeLists.txt": `cmake_minimum_required(VERSION 3.13)
      project(library C)
      include("${ROOT}/cmake/Loopwright.cmake")
      add_library(scale STATIC scale.c)
      loopwright_optimize(scale FLAGS --runtime openmp)
      install(TARGETS scale EXPORT scale ARCHIVE DESTINATION lib)
      install(EXPORT scale FILE scale-config.cmake DESTINATION lib/cmake/scale)`,
      "library/scale.c": SCALE,
      "user/CMakeLists.txt": `cmake_minimum_required(VERSION 3.13)
      project(user C)
      find_package(scale REQUIRED)
      add_executable(main main.c)
      target_link_libraries(main PRIVATE scale)`,
      "user/main.c": "void scale(int, void *);\nint main(void) { scale(0, 0); return 0; }\n",
    });
    const [library, user, prefix] = ["library", "user", "prefix"].map((name) => join(folder, name));
    await succeed("cmake", "-S", library!, "-B", `${library}/build`, `-DCMAKE_INSTALL_PREFIX=${prefix}`, ...CONFIGURE);
    await succeed("cmake", "--build", `${library}/build`, "--target", "install");
    expect(readFileSync(`${prefix}/lib/cmake/scale/scale-config.cmake`, "utf8")).not.toMatch(/libgomp|OpenMP::/);
    await succeed(
      "cmake",
      "-S",
      user!,
      "-B",
      `${user}/build`,
      `-DCMAKE_PREFIX_PATH=${prefix}`,
      "-DCMAKE_C_COMPILER=gcc",
    );
    await succeed("cmake", "--build", `${user}/build`);
    expect(await usesThreads(folder, "user/build/main")).toBe(true);
  },
);

test.skipIf(!canMake || !hasTool("cmake"))("the module's options record a profile, and rebuild with it", async () => {
  const folder = scratchFolder({
    "CMakeLists.txt": `cmake_minimum_required(VERSION 3.13)
    project(p C)
    include("${ROOT}/cmake/Loopwright.cmake")
    add_subdirectory(app)`,
    "app/CMakeLists.txt": `add_executable(main main.c)
    loopwright_optimize(main NO_OPENMP FLAGS --report "\${CMAKE_SOURCE_DIR}/report")`,
    "app/main.c": "int main(int count, char **words) { if (count > 1) while (*words) words++; return !words; }\n",
  });
  const build = join(folder, "build");
  await succeed("cmake", "-S", folder, "-B", build, ...CONFIGURE, "-DLOOPWRIGHT_PROFILE_GENERATE=ON");
  await succeed("cmake", "--build", build);
  await succeed(join(build, "app/main"));
  await succeed(process.execPath, COMMAND, "profile", build, "-o", join(folder, "p.json"));
  await succeed("cmake", build, "-DLOOPWRIGHT_PROFILE_GENERATE=OFF", "-DLOOPWRIGHT_PROFILE_USE=p.json");
  await succeed("cmake", "--build", build);
  const lines = readFileSync(join(folder, "report"), "utf8").trim().split("\n");
  expect(lines.map((line) => JSON.parse(line))).toMatchObject([{ status: "optimized" }, { cause: { code: "cold" } }]);
});
