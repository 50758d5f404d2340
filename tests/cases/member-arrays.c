// expect: parallel
// A flat grid of structs with array members, and locals that are written in part or under conditions on data.
#include "check.h"
#define WAYS 9
typedef struct { int open; float f[WAYS], flux[2][2]; } Cell;
void kernel(int w, int h, Cell *to, const Cell *from) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      if (from[x + y * w].open % 3) {
        float u[WAYS], spare[2], mass;
        u[1] = from[x + y * w].f[0];
        for (int d = 2; d < WAYS; d++) u[d] = from[(x + 1) % w + y * w].f[d] - u[1];
        mass = u[2] + u[8];
        if (mass > 0) spare[1] = mass;
        for (int d = 1; d < WAYS; d++) to[x + y * w].f[d] += u[d] * mass;
        if (mass > 0) to[x + y * w].flux[1][mass > 1] = spare[1];
      }
}
int main(void) {
  Cell *to = (Cell *)new_f32(14 * 37 * 41), *from = (Cell *)new_f32(14 * 37 * 41);
  kernel(37, 41, to, from);
  show(to, sizeof *to * 37 * 41);
}
