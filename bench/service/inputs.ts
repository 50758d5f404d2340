/** Sources for the service's benchmark and tests. */

export const PRODUCT = `void product(int n, float a[n][n], float b[n][n], float c[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];
}
`;

/** A small nest that differs for each number. */
export function scaling(number: number): string {
  return `void scale${number}(int n, double a[n][n]) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) a[i][j] *= ${number};
}
`;
}

function times(count: number, text: (at: number) => string): string[] {
  return Array.from({ length: count }, (_, at) => text(at));
}

function deepNest(name: string, depth: number, term: (loop: number, statement: number) => string): string {
  const subscript = (statement: number) => times(depth, (loop) => term(loop, statement)).join(" + ");
  const loops = times(depth, (at) => `for (int i${at} = 0; i${at} < n; i${at}++)`);
  const body = times(8, (at) => `a[${subscript(at)}] = a[${subscript(at + 6)}] + 1;`);
  return `void ${name}(int n, float *a) {\n${loops.join("\n")} {\n${body.join("\n")}\n}\n}\n`;
}

/** Sums of remainders: its dependences fall into very many pieces. */
export function exploding(name = "explode"): string {
  return deepNest(name, 5, (loop, statement) => `i${loop} % ${2 + ((loop + statement) % 7)}`);
}

/** Large coprime factors: the sets explode while it is still being modelled. */
export function hardToModel(): string {
  const factors = [1009, 1013, 1019, 1021, 1031, 1033, 1039, 1049, 1051, 1061, 1063, 1069];
  return deepNest("hard", 8, (loop, statement) => `${factors[(5 * loop + statement) % 12]} * i${loop}`);
}

/** Each is past one limit of the front end. */
export const PAST_A_LIMIT = {
  "macro bomb": {
    source: `#define M0 x\n${times(40, (at) => `#define M${at + 1} M${at} M${at}\n`).join("")}int y = M40;\n`,
  },
  "10,000 nested brackets": { source: `int x = ${"(".repeat(10_000)}1${")".repeat(10_000)};\n` },
  "include cycle": {
    source: '#include "a.h"\n',
    files: { "a.h": '#include "b.h"\n', "b.h": '#include "a.h"\n' },
  },
};

export function manyStatements(count: number): string {
  const body = times(count, (at) => `    a[i + ${at}] = a[i] + ${at};\n`).join("");
  return `void many(int n, float *a) {\n  for (int i = 0; i < n; i++) {\n${body}  }\n}\n`;
}
