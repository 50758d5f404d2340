/** Programs around one kernel on square arrays, and the loops that such kernels are made of. */

/** `kernel` takes a size and four square arrays. The sizes lie around the edges of register tiles. */
export function program(body: string, type: string) {
  return `#include <math.h>
#include <stdio.h>
#include <stdlib.h>
typedef ${type} T;
void kernel(int n, T a[restrict n][n], T b[restrict n][n], T c[restrict n][n], T d[restrict n][n]) {
${body}
}
int main(void) {
  int sizes[] = {1, 2, 5, 8, 17, 48, 67, 161};
  for (int s = 0; s < 8; s++) {
    int n = sizes[s];
    T *data[4];
    unsigned state = 1;
    for (int x = 0; x < 4; x++) {
      data[x] = malloc(n * n * sizeof(T));
      for (int at = 0; at < n * n; at++) {
        state = state * 1664525u + 1013904223u;
        data[x][at] = (T)(1 + (state >> 24)) / ((T)0.5 ? 256 * n : 8) + (at % (n + 1) == 0 ? 2 : 0);
      }
    }
    kernel(n, (void *)data[0], (void *)data[1], (void *)data[2], (void *)data[3]);
    for (int x = 0; x < 4; x++) {
      for (size_t at = 0; at < n * n * sizeof(T); at++) state = state * 31 + ((unsigned char *)data[x])[at];
      free(data[x]);
    }
    printf("%d %u\\n", n, state);
  }
}
`;
}

export const each = (counter: string, from = "0", to = "n") =>
  `for (int ${counter} = ${from}; ${counter} < ${to}; ${counter}++) `;
export const [i, j, k] = ["i", "j", "k"].map((counter) => each(counter));
export const inner = each("i", "1", "n - 1") + each("j", "1", "n - 1");
