#include "plate.h"

void diffuse(int n, int steps, real *now, real *next) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        next[i * n + j] = 0.25 * (now[(i - 1) * n + j] + now[(i + 1) * n + j] + now[i * n + j - 1] + now[i * n + j + 1]);
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        now[i * n + j] = 0.25 * (next[(i - 1) * n + j] + next[(i + 1) * n + j] + next[i * n + j - 1] + next[i * n + j + 1]);
  }
}
