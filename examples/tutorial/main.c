/* Smooths sound clips, makes each a point, and prints a checksum of every bit of the distances between the points. */
#include "clips.h"
#include <stdio.h>
#include <string.h>

enum { CLIPS = 2000, LENGTH = 1024, DIMS = 256, PASSES = 40 };

static float samples[CLIPS * LENGTH], basis[LENGTH * DIMS], points[CLIPS * DIMS], out[CLIPS * CLIPS], spare[LENGTH];

int main(void) {
  const float weights[] = {0.1f, 0.2f, 0.4f, 0.2f, 0.1f};
  for (int i = 0; i < CLIPS * LENGTH; i++) samples[i] = (float)(i % 251 - 125) / 7.0f;
  for (int i = 0; i < LENGTH * DIMS; i++) basis[i] = (float)(i % 37 - 18) / 64.0f;
  for (int c = 0; c < CLIPS; c++)
    for (int pass = 0; pass < PASSES; pass++) {
      smooth(LENGTH, 5, spare, samples + c * LENGTH, weights);
      memcpy(samples + c * LENGTH, spare, sizeof spare);
    }
  project(CLIPS, LENGTH, DIMS, points, samples, basis);
  distances(CLIPS, DIMS, out, points);

  unsigned long long hash = 0;
  for (int i = 0; i < CLIPS * CLIPS; i++) {
    unsigned bits;
    memcpy(&bits, &out[i], sizeof bits);
    hash = hash * 1000003 + bits;
  }
  printf("%016llx\n", hash);
  return 0;
}
