// expect: parallel
// Inner loops that end by data, in independent iterations. Lanes that are done must not go on to overflow or load.
#include "check.h"
void kernel(int w, int h, int limit, int *steps) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      float cr = 3.0f * x / w - 2, ci = 2.0f * y / h - 1, u = 0, v = 0;
      int k = limit;
      if ((cr + 1) * (cr + 1) + ci * ci > 0.0625f) {
        for (k = 0; k < limit && u * u + v * v <= 4; k++) {
          float next = u * u - v * v + cr;
          v = 2 * u * v + ci;
          u = next;
        }
      }
      if (k == limit) steps[y * w + x] = -1;
      else steps[y * w + x] = k;
    }
}
static void hailstones(int n, int *steps, int *peaks) {
  for (int i = 0; i < n; i++) {
    int value = i + 1, count = 0, peak = 0;
    while (value != 1) {
      if (value % 2 == 0) value /= 2;
      else value = 3 * value + 1;
      if (value > peak) peak = value;
      count++;
    }
    steps[i] = count, peaks[i] = peak;
  }
}
static void roots(int n, const float *square, float *root) {
  for (int i = 0; i < n; i++) {
    float guess = 100, before = 200;
    int tries = 0;
    while (before - guess > 1e-3f && tries < 30) {
      before = guess;
      guess = (guess + square[i] * square[i] / guess) / 2;
      tries++;
    }
    root[i] = guess;
  }
}
static void orbits(int n, const float *start, const float *odd, const float *even, int *steps) {
  for (int i = 0; i < n; i++) {
    float z = start[i];
    int k = 0;
    while (k < 100 && z * z < 4) z = z * z - odd[i] + (k & 1 ? 0 : even[i]), k++;
    steps[i] = k;
  }
}
int main(void) {
  int w = 171, h = 40, *steps = new_i32(w * h), *peaks = new_i32(w * h);
  float *square = new_f32(w * h), *root = new_f32(w * h);
  kernel(w, h, 50, steps);
  show(steps, sizeof *steps * w * h);
  hailstones(w * h, steps, peaks);
  show(steps, sizeof *steps * w * h);
  show(peaks, sizeof *peaks * w * h);
  roots(w * h, square, root);
  show(root, sizeof *root * w * h);
  for (volatile int i = 37; i < w * h; i++) square[i] = 2;
  orbits(w * h, square, new_f32(37), new_f32(37), steps);
  show(steps, sizeof *steps * w * h);
}
