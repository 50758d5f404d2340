/* One nest for each corner of C's arithmetic and for each way to reach a cell. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define N 37
#define NEST for (int i = 0; i < n; i++)
typedef struct { char tag; double x; float row[3]; } Item;

signed char sc[N];
unsigned char uc[N];
char ch[N];
short ss[N];
unsigned short us[N];
int si[N];
unsigned ui[N];
long sl[N];
unsigned long long ull[N];
_Bool flag[N];
float f[N];
double d[N], odd[N];
long double ld[N];
long long whole[N][16];
double real[N][24];
long double wide[N][4];
Item items[N];
double left[N][N], right[N][N], product[N][N];

void integers(int n, signed char bias, unsigned short mask) {
#pragma scop
  NEST {
    whole[i][0] = sc[i] * uc[i] + ch[i] + bias;
    whole[i][1] = (si[i] / 7) * 1000 + si[i] % 7;
    whole[i][2] = ui[i] / 7u + ui[i] % 5u;
    whole[i][3] = (si[i] >> (uc[i] & 7)) ^ (ui[i] >> (ull[i] & 15));
    whole[i][4] = ull[i] << (uc[i] & 31);
    whole[i][5] = (ui[i] < 2147483648u) + 2 * (si[i] <= ss[i]) + 4 * (ull[i] >= 1ull << 63) + 8 * !sc[i];
    whole[i][6] = (short)ui[i] + (unsigned char)si[i] + (~us[i] & mask) - -sl[i];
    whole[i][7] = ss[i] != 0 && si[i] / ss[i] > 1;
    whole[i][8] = ss[i] == 0 || si[i] % ss[i] == 0 ? 'a' : '\n' + '\377';
    whole[i][9] = abs(si[i]) + labs(sl[i]) + 0x7Ful + 017;
    whole[i][10] = flag[i] + (_Bool)odd[i] * 2 + (_Bool)(ui[i] & 256) * 4;
    whole[i][11] = (int)(d[i] * 100) + (unsigned char)fabs(f[i]) + (long long)(unsigned long long)(1e19 + d[i]) / 4;
    whole[i][12] = (unsigned short)(us[i] * 3u) >> 2 | (sc[i] & uc[i]);
    whole[i][13] = (odd[i] < 1) + 2 * (odd[i] >= 1) + 4 * (odd[i] != odd[i]) + 8 * !odd[i];
    whole[i][14] = lround(d[i] * 10) + ilogb(d[i]);
    flag[i] = si[i] & 6;
  }
#pragma endscop
}

void reals(int n, float scale, long double shift) {
#pragma scop
  NEST {
    real[i][0] = f[i] * scale + 0.1f;
    real[i][1] = f[i] * 0.1 - d[i] / 3;
    real[i][2] = (float)ull[i] + (double)ui[i] + sc[i] + flag[i];
    real[i][3] = -(d[i] - d[i]);
    real[i][4] = sqrt(fabs(d[i])) + sqrtf(fabsf(f[i]));
    real[i][5] = exp(d[i]) + sinf(f[i]) + pow(fabs(d[i]), 1.7) + atan2(d[i], f[i]);
    real[i][6] = floor(d[i]) + ceil(d[i]) * 16 + round(d[i]) * 256 + trunc(d[i]) * 4096 + rint(d[i]) / 16;
    real[i][7] = fmax(odd[i], 0.5) + fminf(f[i], 0.25f) + copysign(2, d[i]);
    real[i][8] = fma(d[i], d[i], -1) + fmod(d[i], 0.3) + ldexp(d[i], uc[i] & 7);
    real[i][9] = odd[i] > d[i] ? odd[i] : d[i];
    wide[i][0] = ld[i] * 0.1L + shift;
    wide[i][1] = sqrtl(fabsl(ld[i])) + expl(ld[i]) + ull[i];
    real[i][10] = ld[i] / 3 + (ld[i] < d[i]);
  }
#pragma endscop
}

void layouts(int n, int pitch, double **rows, double *flat, double *total) {
  register int count = 0;
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 3; j++) {
      items[i].row[j] = items[i].x * rows[i][j] + flat[i * pitch + j];
      rows[i][j + 4] = d[uc[i] % N] + d[(i - 20) / 3 + 7] + d[(i - 20) % 5 + 4];
      *total += items[i].row[j];
      count += items[i].tag > j;
    }
#pragma endscop
  si[0] = count;
}

void searches(int n) {
#pragma scop
  NEST {
    unsigned value = ui[i];
    int steps = 0;
    while (value > 1) value /= 3, steps++;
    whole[i][15] = steps;
  }
#pragma endscop
}

void multiply(int n) {
#pragma scop
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) product[i][j] += left[i][k] * right[k][j];
#pragma endscop
}

static unsigned long long next(void) {
  static unsigned long long state = 1;
  state = state * 6364136223846793005ull + 1442695040888963407ull;
  return state ^ state >> 29;
}

int main(void) {
  const double special[] = {0.0, -0.0, INFINITY, -INFINITY, NAN, 1, 1e-310, -2.5};
  double *rows[N], total = 0.25;
  for (int i = 0; i < N; i++) {
    sc[i] = next(), uc[i] = next(), ch[i] = next(), ss[i] = i % 4 ? next() : 0, us[i] = next();
    si[i] = (int)next() / 512, ui[i] = next(), sl[i] = (long)next() / 4, ull[i] = next(), flag[i] = i % 3;
    f[i] = (int)next() / 1e8f, d[i] = (int)next() / 1e9, ld[i] = (int)next() / 1e9L, odd[i] = special[i % 8];
    items[i].tag = i % 5, items[i].x = (int)next() / 1e9;
    rows[N - 1 - i] = &real[i][12];
    for (int j = 0; j < N; j++) left[i][j] = (int)next() / 1e9, right[i][j] = (int)next() / 1e9;
  }
  integers(N, -3, 0xF0F0);
  reals(N, 1.7f, 1 / 3.0L);
  layouts(N, 5, rows, &left[0][0], &total);
  searches(N);
  multiply(N);
  for (int i = 0; i < N; i++) {
    for (int j = 0; j < 16; j++) printf("%lld ", whole[i][j]);
    for (int j = 0; j < 24; j++) printf("%a ", real[i][j]);
    for (int j = 0; j < N; j++) printf("%a ", product[i][j]);
    printf("%La %La %a %d\n", wide[i][0], wide[i][1], items[i].row[i % 3], flag[i]);
  }
  printf("%a %d\n", total, si[0]);
  return 0;
}
