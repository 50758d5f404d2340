// expect: parallel
// Lanes that are no neighbours in memory: halved subscripts, interleaved channels, index tables, and masked structs.
#include "check.h"
#include <math.h>
typedef struct { float x, y, z; } Point;
typedef struct { float part[5]; } Mixture;
void kernel(int h, int w, const uint8_t *light, const uint8_t *tint, int pitch, uint8_t *out) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      int l = light[y * w + x], t = tint[y / 2 * pitch + x / 2] - 128;
      out[(y * w + x) * 3] = (uint8_t)(l + (91 * t >> 6));
      out[(y * w + x) * 3 + 2] = (uint8_t)(l - t > 255 ? 255 : l - t);
      out[(y * w + x) * 3 + 1] = (uint8_t)(l * t >> 8);
    }
}
void to_unit_circle(int first, int n, float *z) {
  for (int i = first; i < n; i++) {
    float length = sqrtf(z[2 * i] * z[2 * i] + z[2 * i + 1] * z[2 * i + 1]);
    z[2 * i] /= length;
    z[2 * i + 1] /= length;
  }
}
void look_up(int n, const float *table, const int *at, float *restrict out) {
  for (int i = 0; i < n; i++) out[n - 1 - i] = sqrtf(table[at[i]]) / table[i / 4];
}
void normalize(int n, const int *state, const Point *from, Point *to) {
  for (int i = 0; i < n; i++)
    if (state[i] > 2) {
      float length = sqrtf(from[i].x * from[i].x + from[i].y * from[i].y + from[i].z * from[i].z);
      to[i].x = from[i].x / length;
      to[i].y = from[i].y / length;
      to[i].z = from[i].z / length;
    }
}
void rescale(int n, const int *state, Mixture *cells) {
  for (int i = 0; i < n; i++)
    if (state[i]) {
      float total = 0, share[5];
      for (int k = 0; k < 5; k++) total += cells[i].part[k];
      for (int k = 0; k < 5; k++) share[k] = cells[i].part[k] / total;
      for (int k = 0; k < 5; k++) cells[i].part[k] = share[k] / (1 + share[4 - k]);
    }
}
int main(void) {
  enum { H = 13, W = 53, N = H * W };
  uint8_t *light = (uint8_t *)new_i8(N), *tint = (uint8_t *)new_i8(7 * 27), *out = (uint8_t *)new_i8(3 * N);
  float *z = new_f32(2 * N), *found = new_f32(N);
  int *state = new_i32(N);
  Point *from = (Point *)new_f32(3 * N), *to = (Point *)new_f32(3 * N);
  kernel(H, W, light, tint, 27, out);
  show(out, 3 * N);
  to_unit_circle(3, N, z);
  look_up(N, z, state, found);
  show(z, sizeof *z * 2 * N), show(found, sizeof *found * N);
  for (volatile int i = N - 40; i < N; i++) state[i] = 0;
  normalize(N, state, from, to);
  show(to, sizeof *to * N);
  Mixture *cells = (Mixture *)new_f32(5 * N);
  rescale(N, state, cells);
  show(cells, sizeof *cells * N);
}
