// Kernels with ordinary calls. Their arrays have just the cells that they need, and lie back to back in one block,
// in both orders. The test counts the fallbacks: no guard may fail here, except where main makes arrays overlap.
#include <stdio.h>
#include <string.h>

#define EACH(i, n) for (int i = 0; i < (n); i++)
#define KERNEL(name) static void name(int h, int w, int c, int k, int s, int p, float *in, float *out)
static int fallbacks;

KERNEL(valid_convolution) {
  EACH(y, h - k + 1) EACH(x, w - k + 1) EACH(o, c)
    out[(y * (w - k + 1) + x) * c + o] = in[((y + k - 1) * w + x + k - 1) * c + o] + in[(y * w + x) * c + o];
}
KERNEL(valid_planes) {
  EACH(o, c) EACH(y, h - k + 1) EACH(x, w - k + 1)
    out[(o * (h - k + 1) + y) * (w - k + 1) + x] = in[(o * h + y + k - 1) * w + x + k - 1];
}
KERNEL(flipped_valid_rows) {
  EACH(y, h) EACH(x, w - k + 1) out[(h - 1 - y) * (w - k + 1) + x] = in[y * w + x];
}
KERNEL(cropping) {
  for (int y = p; y < h - p; y++) for (int x = p; x < w - p; x++) out[(y - p) * (w - 2 * p) + x - p] = in[y * w + x];
}
KERNEL(strided_padded) {
  EACH(y, (h + 2 * p - k) / s + 1) EACH(x, (w + 2 * p - k) / s + 1) {
    float sum = 0;
    EACH(i, k) EACH(j, k) {
      int row = y * s + i - p, col = x * s + j - p;
      if (row >= 0 && row < h && col >= 0 && col < w) sum += in[row * w + col];
    }
    out[y * ((w + 2 * p - k) / s + 1) + x] = sum;
  }
}
KERNEL(strided_skipping) {
  int rows = h / s, cols = w / s;
  EACH(z, c) EACH(y, rows) EACH(x, cols) EACH(i, k) {
    int row = y * s + i - p;
    if (row < 0 || row >= h) continue;
    EACH(j, k) {
      int col = x * s + j - p;
      if (col < 0 || col >= w) continue;
      out[(z * rows + y) * cols + x] += in[(z * h + row) * w + col];
    }
  }
}
KERNEL(dilated) {
  EACH(x, w) EACH(j, k) {
    int at = x - j * s;
    out[x] += at >= 0 ? in[at] : 0;
  }
}
KERNEL(blocks) {
  for (int by = 0; by < h; by += 4) for (int bx = 0; bx < w; bx += 4)
    EACH(y, 4) EACH(x, 4) out[(by + y) * w + bx + x] = in[(by + x) * w + bx + y];
}
KERNEL(heads) {
  int size = w / s;
  EACH(head, s) EACH(t, h) EACH(i, size) out[t * w + head * size + i] = in[(head * h + t) * size + i];
}
KERNEL(cleared_flat) {
  EACH(i, h * w) out[i] = 0;
  EACH(y, h) EACH(x, w) EACH(j, w) out[y * w + x] += in[y * w + j];
}
KERNEL(copied_back) {
  static float next[400];
  EACH(t, k) {
    for (int y = 1; y < h - 1; y++) EACH(x, w) next[y * w + x] = out[(y - 1) * w + x] + in[(y + 1) * w + x];
    memcpy(out, next, sizeof(float) * w * h);
  }
}
KERNEL(copied_rows) {
  static float next[12][16];
  float (*now)[16] = (float (*)[16])out;
  EACH(t, k) {
    for (int y = 1; y < h - 1; y++) EACH(x, w) next[y][x] = now[y - 1][x] + in[y * w + x];
    memcpy(now, next, sizeof next);
  }
}
KERNEL(cleared_rows) {
  float (*rows)[w] = (float (*)[w])out;
  EACH(t, k) {
    memset(rows + 1, 0, sizeof(float) * (h - 1) * w);
    EACH(y, h) EACH(x, w) rows[y][x] += in[y * w + x];
  }
}
KERNEL(cube_backwards) {
  EACH(z, c) EACH(y, h) EACH(x, w) out[(z * h + y) * w + x] = in[y * w + x];
  for (size_t i = (size_t)c * h * w - 1; i >= (size_t)w * h; i--) out[i] += in[0] + i;
}
KERNEL(planes_flat) {
  EACH(z, c) {
    EACH(i, h * w) out[z * h * w + i] = 1;
    EACH(y, h) EACH(x, w) out[(z * h + y) * w + x] += in[y * w + x];
  }
}
KERNEL(scaled_flat) {
  int cells = c * h * w;
  EACH(z, c) EACH(y, h) EACH(x, w) out[(z * h + y) * w + x] = in[y * w + x];
  EACH(i, cells) out[i] *= 2;
}
KERNEL(reshaped) {
  EACH(y, h) EACH(x, w) out[y * w + x] = in[y * w + x];
  EACH(x, w) EACH(y, h) out[x * h + y] += in[y];
}
KERNEL(red_and_black) {
  EACH(colour, 2) for (int y = 1; y < h - 1; y++) for (int x = 1 + (y + colour) % 2; x < w - 1; x += 2)
    out[y * w + x] = out[y * w + x - 1] + out[(y + 1) * w + x] + in[y * w + x];
}
KERNEL(mirrored_border) {
  EACH(y, h) EACH(x, w) for (int d = -2; d <= 2; d++) {
    int at = x + d;
    if (at < 0) at = -at;
    if (at >= w) at = 2 * w - 2 - at;
    out[y * w + x] += in[y * w + at];
  }
}
KERNEL(pivot) {
  int best = p;
  for (int x = p + 1; x < w; x++) {
    out[x] = in[x] - 50;
    if (out[x] > 0) best = x;
  }
  out[0] = (float)best;
}

enum { H = 12, W = 16, C = 5, K = 3, S = 2, P = 1, OH = H - K + 1, OW = W - K + 1 };
#define ENTRY(name, in, out) {#name, name, in, out}
static const struct {
  const char *name;
  void (*run)(int, int, int, int, int, int, float *, float *);
  int in, out;
} kernels[] = {
  ENTRY(valid_convolution, H * W * C, OH * OW * C),
  ENTRY(valid_planes, H * W * C, OH * OW * C),
  ENTRY(flipped_valid_rows, H * W, H * OW),
  ENTRY(cropping, H * W, (H - 2) * (W - 2)),
  ENTRY(strided_padded, H * W, H * W / 4),
  ENTRY(strided_skipping, C * H * W, C * H * W / 4),
  ENTRY(dilated, W, W),
  ENTRY(blocks, H * W, H * W),
  ENTRY(heads, H * W, H * W),
  ENTRY(cleared_flat, H * W, H * W),
  ENTRY(copied_back, H * W, H * W),
  ENTRY(copied_rows, H * W, H * W),
  ENTRY(cleared_rows, H * W, H * W),
  ENTRY(cube_backwards, H * W, C * H * W),
  ENTRY(planes_flat, H * W, C * H * W),
  ENTRY(scaled_flat, H * W, C * H * W),
  ENTRY(red_and_black, H * W, H * W),
  ENTRY(mirrored_border, H * W, H * W),
  ENTRY(pivot, W, W),
  ENTRY(reshaped, H * W, H * W),
};

static float block[8000];

static void fill(void) {
  for (volatile int i = 0; i < 8000; i++) block[i] = (float)(i * 37 % 101);
}

int main(void) {
  for (size_t at = 0; at < sizeof kernels / sizeof *kernels; at++) {
    const int in = kernels[at].in, out = kernels[at].out;
    // Back to back in both orders; then with one common cell at either end, and as one array.
    const int starts[][2] = {{0, in}, {out, 0}, {0, in - 1}, {out - 1, 0}, {0, 0}};
    unsigned hash = 0;
    for (int layout = 0; layout < 5; layout++) {
      fill();
      fallbacks = 0;
      kernels[at].run(H, W, C, K, S, P, block + starts[layout][0], block + starts[layout][1]);
      if (layout < 2 && fallbacks) printf("%s falls back\n", kernels[at].name);
      for (volatile size_t i = 0; i < sizeof block; i++) hash = hash * 31 + ((const unsigned char *)block)[i];
    }
    printf("%s %x\n", kernels[at].name, hash);
  }
}
