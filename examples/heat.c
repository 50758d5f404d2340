/* A whole program: heat spreads over a plate. Try: loopwright verify examples/heat.c */
#include <stdio.h>

#ifndef N
#define N 1000
#endif
#define STEPS 100

static double now[N][N], next[N][N];

static void diffuse(void) {
  for (int t = 0; t < STEPS; t++) {
    for (int i = 1; i < N - 1; i++)
      for (int j = 1; j < N - 1; j++)
        next[i][j] = 0.2 * (now[i][j] + now[i - 1][j] + now[i + 1][j] + now[i][j - 1] + now[i][j + 1]);
    for (int i = 1; i < N - 1; i++)
      for (int j = 1; j < N - 1; j++)
        now[i][j] = 0.2 * (next[i][j] + next[i - 1][j] + next[i + 1][j] + next[i][j - 1] + next[i][j + 1]);
  }
}

int main(void) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) now[i][j] = (i * j) % 101;
  diffuse();
  for (int i = 0; i < N; i += N / 10 + 1) printf("%.3f\n", now[i][i]);
  return 0;
}
