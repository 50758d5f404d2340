/**
 * Draws pipelines: functions that pass an image through a few stages. The stages are nests or calls, and the images between
 * them are allocated, local, static or the caller's. Some stages keep the rest from being streamed, or from running in strips.
 */
import { Dice } from "./dice.js";

/** No image is larger, in rows and columns. */
const MOST = { rows: 160, columns: 48 };

type Storage = "malloc" | "calloc" | "struct" | "heap struct" | "local" | "static" | "caller";

interface Image {
  readonly name: string;
  readonly storage: Storage;
  /** 1 for half the size. */
  readonly level: number;
  /** Cells nearer than this to an edge have no value. */
  margin: number;
}

interface Stage {
  readonly images: readonly Image[];
  /** `at` spells a cell, and `h` and `w` the sizes of a level. */
  readonly text: (spelling: Spelling) => string;
}

interface Spelling {
  readonly at: (image: Image, y: string, x: string) => string;
  readonly flat: (image: Image, at: string) => string;
  readonly h: (level: number) => string;
  readonly w: (level: number) => string;
}

function shifted(name: string, by: number): string {
  return by === 0 ? name : `${name} ${by < 0 ? "-" : "+"} ${Math.abs(by)}`;
}

function isDefined({ storage }: Image): boolean {
  return storage !== "malloc" && storage !== "local";
}

class Sketch {
  readonly type: string;
  readonly hasRows: boolean;
  readonly images: Image[] = [];
  readonly stages: Stage[] = [];
  readonly input: Image = { name: "in", storage: "caller", level: 0, margin: 0 };
  readonly output: Image = { name: "out", storage: "caller", level: 0, margin: 0 };
  private readonly storages: readonly Storage[];

  constructor(private readonly dice: Dice) {
    this.type = dice.pick(["float", "float", "double", "unsigned", "unsigned char"]);
    this.hasRows = dice.chance(0.85);
    const all = ["malloc", "malloc", "calloc", "calloc", "struct", "heap struct", "local", "static", "caller"] as const;
    this.storages = dice.chance(0.7) ? [dice.pick(all)] : all;
    let last = this.input;
    for (let count = dice.between(1, 3); count > 0; count--) last = this.extend(last);
    if (last.level > 0) last = this.enlarge(last, this.image(0));
    this.stencil(last, dice.chance(0.08) ? this.input : this.output);
  }

  private image(level: number): Image {
    const free = this.images.filter((image) => image.level === level).slice(0, -1);
    if (free.length > 0 && this.dice.chance(0.3)) return this.dice.pick(free);
    const storage = this.dice.pick(this.storages);
    const isTaken = storage === "caller" && this.images.some((image) => image.name === "work");
    const name = storage === "caller" && !isTaken ? "work" : `t${this.images.length}`;
    this.images.push({ name, storage: isTaken ? "calloc" : storage, level, margin: 0 });
    return this.images.at(-1)!;
  }

  private extend(from: Image): Image {
    const { dice } = this;
    const kinds = { stencil: 8, window: 3, clamped: 2, pointwise: 2, resample: this.hasRows ? 3 : 0 };
    const kind = dice.weighted(kinds);
    const level = kind === "resample" ? 1 - from.level : from.level;
    let to = this.image(level);
    while (to === from) to = this.image(level);
    if (kind === "resample") (level > 0 ? this.reduce : this.enlarge).call(this, from, to);
    else if (kind === "stencil" || (kind !== "window" && from.margin > 0)) this.stencil(from, to);
    else this[kind](from, to);
    if (dice.chance(0.3)) this.touchUp(to);
    return to;
  }

  private add(images: Image[], margin: number, body: (spelling: Spelling) => string): Image {
    const to = images[0]!;
    const text = (spelling: Spelling): string => {
      const loop = (name: string, size: string): string =>
        `for (int ${name} = ${margin}; ${name} < ${shifted(size, -margin)}; ${name}++)`;
      const rows = this.hasRows ? `${loop("y", spelling.h(to.level))} ` : "";
      return `${rows}${loop("x", spelling.w(to.level))} { ${body(spelling)} }`;
    };
    this.stages.push({ images: [...new Set(images)], text });
    to.margin = isDefined(to) ? 0 : margin;
    return to;
  }

  private blend(cells: readonly string[]): string {
    const isFloat = this.type === "float" || this.type === "double";
    return cells.map((cell, at) => `${isFloat ? `0.${2 + at}f` : `${2 * at + 1}u`} * ${cell}`).join(" + ");
  }

  private stencil(from: Image, to: Image): Image {
    const { dice } = this;
    const others = [this.input, ...this.images].filter((one) => one.level === from.level && one !== to);
    const written = others.filter((one) => one === this.input || this.stages.some(({ images }) => images[0] === one));
    const reach = dice.between(0, 2);
    const taps = dice.several(1, 4, (at) => ({
      image: at > 0 && written.length > 0 && dice.chance(0.25) ? dice.pick(written) : from,
      dy: this.hasRows ? dice.between(-reach, reach) : 0,
      dx: dice.between(-reach, reach),
    }));
    const margin = Math.max(...taps.map(({ image, dy, dx }) => image.margin + Math.max(Math.abs(dy), Math.abs(dx))));
    const form = dice.weighted({ plain: 6, scalar: 2, update: isDefined(to) ? 1 : 0, branch: isDefined(to) ? 1 : 0 });
    return this.add([to, ...taps.map(({ image }) => image)], margin + dice.pick([0, 0, 0, 1]), ({ at }) => {
      const cells = taps.map(({ image, dy, dx }) => at(image, shifted("y", dy), shifted("x", dx)));
      const [target, value] = [at(to, "y", "x"), this.blend(cells)];
      if (form === "scalar") return `T v = ${value}; ${target} = v > ${cells[0]} ? v - ${cells[0]} : v;`;
      if (form === "branch") return `if (${cells[0]} > 3) ${target} = ${value};`;
      return `${target} ${form === "update" ? "+=" : "="} ${value};`;
    });
  }

  private window(from: Image, to: Image): Image {
    const [down, across] = [this.hasRows ? this.dice.between(0, 2) : 0, this.dice.between(0, 2)];
    const loop = (name: string, reach: number): string =>
      `for (int ${name} = -${reach}; ${name} <= ${reach}; ${name}++)`;
    return this.add([to, from], from.margin + Math.max(down, across), ({ at }) => {
      const sum = `${this.hasRows ? loop("v", down) : ""} ${loop("u", across)} sum += ${at(from, "y + v", "x + u")};`;
      return `T sum = 0; ${sum} ${at(to, "y", "x")} = sum / 4;`;
    });
  }

  private clamped(from: Image, to: Image): Image {
    return this.add([to, from], 0, ({ at, h, w }) => {
      const ends = (name: string, size: string): string[] => [
        `(${name} > 0 ? ${name} - 1 : 0)`,
        `(${name} + 1 < ${size} ? ${name} + 1 : ${size} - 1)`,
      ];
      const [[up, down], [left, right]] = [ends("y", h(to.level)), ends("x", w(to.level))];
      const cells = this.hasRows ? [at(from, up!, "x"), at(from, down!, "x")] : [at(from, "y", left!)];
      return `${at(to, "y", "x")} = ${this.blend([...cells, at(from, "y", right!)])};`;
    });
  }

  private pointwise(from: Image, to: Image): Image {
    const text = ({ flat, h, w }: Spelling): string =>
      `for (int i = 0; i < ${this.hasRows ? `${h(to.level)} * ` : ""}${w(to.level)}; i++) ${flat(to, "i")} = ${flat(from, "i")} + 1;`;
    this.stages.push({ images: [to, from], text });
    to.margin = 0;
    return to;
  }

  private reduce(from: Image, to: Image): Image {
    const taps = this.dice.several(1, 3, () => [this.dice.between(-1, 1), this.dice.between(-1, 1)] as const);
    return this.add([to, from], from.margin + 1, ({ at }) => {
      const cells = taps.map(([dy, dx]) => at(from, shifted("2 * y", dy), shifted("2 * x", dx)));
      return `${at(to, "y", "x")} = ${this.blend(cells)};`;
    });
  }

  private enlarge(from: Image, to: Image): Image {
    return this.add([to, from], 2 * from.margin + 3, ({ at }) => {
      return `${at(to, "y", "x")} = ${this.blend([at(from, "y / 2", "x / 2"), at(from, "(y + 1) / 2", "x / 2")])};`;
    });
  }

  /** A stage that works on an image in place. */
  private touchUp(image: Image): void {
    const kinds = { scale: 3, borders: this.hasRows ? 4 : 0, recurrence: 1, total: 1 };
    const [kind, { margin, level }] = [this.dice.weighted(kinds), image];
    if (kind === "scale") this.add([image], margin, ({ at }) => `${at(image, "y", "x")} *= 3;`);
    else if (kind === "recurrence") {
      const [y, x] = this.hasRows ? ["y - 1", "x"] : ["y", "x - 1"];
      this.add([image], margin + 1, ({ at }) => `${at(image, "y", "x")} += ${at(image, y, x)} / 2;`);
    } else if (kind === "total") this.add([image], margin, ({ at }) => `*total += ${at(image, "y", "x")} > 2;`);
    else {
      const text = ({ at, h, w }: Spelling): string => {
        const [first, bottom, right] = [`${margin}`, shifted(h(level), -margin - 1), shifted(w(level), -margin - 1)];
        const rows = `${at(image, first, "x")} = ${at(image, `${margin + 1}`, "x")}, ${at(image, bottom, "x")} = 1;`;
        const columns = `${at(image, "y", first)} = 2, ${at(image, "y", right)} = ${at(image, "y", `${right} - 1`)};`;
        return `for (int x = ${first}; x <= ${right}; x++) ${rows} for (int y = ${first}; y <= ${bottom}; y++) ${columns}`;
      };
      this.stages.push({ images: [image], text });
    }
    image.margin = margin;
  }
}

/** `int pipelineSEED(int h, int w, T *in, T *out, T *work, int *total)`, with its types and stages before it. */
export function pipelineOf(seed: number): { readonly text: string; readonly type: string } {
  const dice = new Dice(seed);
  const { type, hasRows, images, stages } = new Sketch(dice);
  const halves = dice.pick([(size: string) => `(${size} / 2)`, (size: string) => `${size}_half`]);
  const [h, w] = ["h", "w"].map((size) => (level: number) => (level > 0 ? halves(size) : size)) as [
    Spelling["h"],
    Spelling["w"],
  ];
  const spelledBy = (base: (image: Image) => string): Spelling => ({
    h,
    w,
    flat: (image, at) => `${base(image)}[${at}]`,
    at: (image, y, x) => `${base(image)}[${hasRows ? `(${y}) * ${w(image.level)} + ` : ""}${x}]`,
  });
  const members: Partial<Record<Storage, string>> = { struct: ".cells", "heap struct": "->cells" };
  const nameOf = ({ name, storage }: Image): string => (storage === "static" ? `${name}_${seed}` : name);
  const inPlace = spelledBy((image) => nameOf(image) + (members[image.storage] ?? ""));
  const sizes = "const int h_half = h / 2, w_half = w / 2; (void)h_half, (void)w_half;";

  const callShare = dice.pick([0, 0.5, 1]);
  const functions: string[] = [];
  const body = stages.map(({ images: used, text }, at) => {
    if (!dice.chance(callShare)) return text(inPlace);
    const types: Partial<Record<Storage, string>> = { struct: "Image ", "heap struct": "const Image *" };
    const parameters = used.map((image) => `${types[image.storage] ?? "T *"}${nameOf(image)}`).join(", ");
    functions.push(
      `static void stage${seed}_${at}(int h, int w, int *total, ${parameters}) { ${sizes} ${text(inPlace)} }`,
    );
    return `stage${seed}_${at}(h, w, total, ${used.map(nameOf).join(", ")});`;
  });
  const cells = MOST.rows * MOST.columns;
  const lifeOf = ({ name, storage, level }: Image): [string, string] => {
    const count = hasRows ? `${h(level)} * ${w(level)}` : w(level);
    const test = dice.pick(["", `if (!${name}) return 1;`, `if (${name} == NULL) abort();`]);
    const lives: Partial<Record<Storage, [string, string]>> = {
      malloc: [`T *${name} = malloc(sizeof(T) * ${count}); ${test}`, `free(${name});`],
      calloc: [`T *${name} = (T *)calloc(${count}, sizeof *${name}); ${test}`, `free(${name});`],
      struct: [`Image ${name} = image${seed}(${count});`, `free(${name}.cells);`],
      "heap struct": [`Image *${name} = create${seed}(${count});`, `free(${name}->cells); free(${name});`],
      local: [`T ${name}[${cells}];`, ""],
    };
    return lives[storage] ?? ["", ""];
  };
  const lives = images.map(lifeOf);
  const repeated = dice.chance(0.15) ? ["for (int step = 0; step < steps; step++) {", ...body, "}"] : body;
  const statics = images.filter(({ storage }) => storage === "static");
  const text = `
typedef struct { int count; T *cells; } Image;
static inline Image image${seed}(int count) { return (Image){count, calloc(count, sizeof(T))}; }
static inline Image *create${seed}(int count) {
  Image *image = malloc(sizeof *image);
  *image = image${seed}(count);
  return image;
}
${statics.map((image) => `static T ${nameOf(image)}[${cells}];`).join("\n")}
${functions.join("\n")}
int pipeline${seed}(int h, int w, T *in, T *out, T *work, int *total) {
  ${sizes}
  ${[...lives.map(([start]) => start), ...repeated, ...lives.map(([, end]) => end)].filter(Boolean).join("\n  ")}
  return 0;
}`;
  return { type, text: text.replace(/\bT\b/g, type).replace(/\bImage\b/g, `Image${seed}`) };
}

/** Rows and columns. The first has several strips, and a call at a later one sees what static images kept of the earlier. */
const SIZES = [
  [MOST.rows - 9, MOST.columns - 3],
  [66, MOST.columns],
  [33, 35],
];

/** A program that calls each pipeline at each size, and then with `in` as its `out`. It prints a line for each call. */
export function programOf(seeds: readonly number[]): string {
  const pipelines = seeds.map((seed) => ({ seed, ...pipelineOf(seed) }));
  const calls = pipelines.map(({ seed, type }) => `RUN(${seed}, ${type})`);
  return `#include <stdio.h>
#include <stdlib.h>
static volatile int sizes[][2] = {${[...SIZES, SIZES[2]!].map((size) => `{${size.join(", ")}}`).join(", ")}};
int steps = 3;
${pipelines.map(({ text }) => text).join("\n")}
static unsigned digest(const volatile void *data, size_t bytes) {
  unsigned hash = 0;
  for (const volatile unsigned char *byte = data; bytes-- > 0;) hash = 31 * hash + *byte++;
  return hash;
}
#define RUN(seed, T) \\
  for (volatile int call = 0; call <= ${SIZES.length}; call++) { \\
    int h = sizes[call][0], w = sizes[call][1], total = 0; \\
    size_t bytes = sizeof(T) * h * w; \\
    T *in = malloc(bytes), *out = malloc(bytes), *work = malloc(bytes); \\
    for (volatile int at = 0; at < h * w; at++) in[at] = at * 7 % 11, out[at] = at % 5, work[at] = at % 3; \\
    printf("%d call %d:", seed, call); \\
    int (*volatile pipeline)(int, int, T *, T *, T *, int *) = pipeline##seed; \\
    pipeline(h, w, in, call < ${SIZES.length} ? out : in, work, &total); \\
    printf(" %x %x %x %d\\n", digest(in, bytes), digest(out, bytes), digest(work, bytes), total); \\
    free(in), free(out), free(work); \\
  }
int main(void) {
  ${calls.join("\n  ")}
}
`;
}
