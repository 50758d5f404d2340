// Kernels with ordinary calls. Their arrays have just the cells that they need, and lie back to back in one block,
// in both orders. The test counts the fallbacks: no guard may fail here, except where main makes arrays overlap.
#include <math.h>
#include <stdio.h>
#include <string.h>

#define MIN(p, q) ((p) < (q) ? (p) : (q))
#define MAX(p, q) ((p) > (q) ? (p) : (q))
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
KERNEL(borders) {
  EACH(z, c + 1) EACH(y, h + 1) EACH(x, w + 1) out[(z * (h + 1) + y) * (w + 1) + x] = in[z * (w + 1) + x];
}
KERNEL(padding) {
  EACH(z, c) EACH(y, h) EACH(x, w) out[(z * (h + 2 * p) + y + p) * (w + 2 * p) + x + p] = in[(z * h + y) * w + x];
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
KERNEL(pairs) {
  for (int i = 0; i < w; i += 4) out[i] = in[i] + in[i + 1], out[i + 3] = in[i + 2] - in[i + 3];
}
KERNEL(halving) {
  EACH(y, h / 2) EACH(x, w / 2) out[y * (w / 2) + x] = in[2 * y * w + 2 * x] + in[(2 * y + 1) * w + 2 * x + 1];
}
KERNEL(doubling) {
  EACH(y, 2 * h) EACH(x, 2 * w) out[y * 2 * w + x] = in[y / 2 * w + x / 2];
}
KERNEL(pooling) {
  EACH(y, h / s) EACH(x, w / s) EACH(i, s) EACH(j, s) out[y * (w / s) + x] += in[(y * s + i) * w + x * s + j];
}
KERNEL(enlarging) {
  EACH(y, h) EACH(x, w) EACH(i, s) EACH(j, s) out[(y * s + i) * (w * s) + x * s + j] = in[y * w + x];
}
KERNEL(channels_last) {
  EACH(z, c) EACH(y, h) EACH(x, w) out[(y * w + x) * c + z] = in[(z * h + y) * w + x];
}
KERNEL(columns_first) {
  EACH(x, w) EACH(y, h) EACH(z, c) out[z * w * h + y * w + x] = in[x + w * (y + h * z)];
}
KERNEL(heads) {
  int size = w / s;
  EACH(head, s) EACH(t, h) EACH(i, size) out[t * w + head * size + i] = in[(head * h + t) * size + i];
}
KERNEL(patches) {
  EACH(i, k) EACH(j, k) EACH(y, h - k + 1) EACH(x, w - k + 1)
    out[((i * k + j) * (h - k + 1) + y) * (w - k + 1) + x] = in[(y + i) * w + x + j];
}
KERNEL(centred_window) {
  for (int y = k / 2; y < h - k / 2; y++) for (int x = k / 2; x < w - k / 2; x++)
    EACH(i, k) EACH(j, k) out[y * w + x] += in[(y + i - k / 2) * w + x + j - k / 2];
}
KERNEL(packed_triangle) {
  EACH(i, w) EACH(j, i + 1) out[i] += in[i * (i + 1) / 2 + j];
}
KERNEL(band) {
  EACH(i, w) for (int j = MAX(0, i - p); j < MIN(w, i + p + 1); j++) out[i] += in[i * (2 * p + 1) + j - i + p];
}
KERNEL(one_based) {
  for (int j = 1; j <= w; j++) for (int i = 1; i <= h; i++) out[(j - 1) * h + i - 1] = in[(i - 1) * w + j - 1];
}
KERNEL(flat_interior) {
  for (int i = w; i < h * w - w; i++) out[i] = in[i - w] + in[i + w];
}
KERNEL(mirrored) {
  EACH(y, h) EACH(x, w) out[y * w + w - 1 - x] = in[(h - 1 - y) * w + x];
}
KERNEL(diagonals) {
  EACH(d, h + w - 1) for (int i = MAX(0, d - w + 1); i <= MIN(d, h - 1); i++) out[i * w + d - i] = in[i * w + d - i];
}
KERNEL(interleaved) {
  EACH(y, h) EACH(x, w) EACH(z, 3) out[y * (3 * w + p) + 3 * x + z] = in[(y * w + x) * 3 + 2 - z];
}
KERNEL(frames) {
  EACH(f, (w - k) / s + 1) EACH(j, k) out[f * k + j] = in[f * s + j];
}

enum { H = 12, W = 16, C = 5, K = 3, S = 2, P = 1, OH = H - K + 1, OW = W - K + 1 };
#define ENTRY(name, in, out) {#name, name, in, out}
static const struct {
  const char *name;
  void (*run)(int, int, int, int, int, int, float *, float *);
  int in, out;
} kernels[] = {
  ENTRY(valid_convolution, H * W * C, OH * OW * C), ENTRY(valid_planes, H * W * C, OH * OW * C),
  ENTRY(flipped_valid_rows, H * W, H * OW), ENTRY(borders, (C + 1) * (W + 1), (C + 1) * (H + 1) * (W + 1)),
  ENTRY(padding, C * H * W, C * (H + 2) * (W + 2)), ENTRY(cropping, H * W, (H - 2) * (W - 2)),
  ENTRY(strided_padded, H * W, H * W / 4), ENTRY(strided_skipping, C * H * W, C * H * W / 4), ENTRY(dilated, W, W),
  ENTRY(blocks, H * W, H * W), ENTRY(pairs, W, W), ENTRY(halving, H * W, H * W / 4), ENTRY(doubling, H * W, 4 * H * W),
  ENTRY(pooling, H * W, H * W / 4), ENTRY(enlarging, H * W, 4 * H * W), ENTRY(channels_last, C * H * W, C * H * W),
  ENTRY(columns_first, C * H * W, C * H * W), ENTRY(heads, H * W, H * W), ENTRY(patches, H * W, K * K * OH * OW),
  ENTRY(centred_window, H * W, H * W), ENTRY(packed_triangle, W * (W + 1) / 2, W), ENTRY(band, 3 * W, W),
  ENTRY(one_based, H * W, H * W), ENTRY(flat_interior, H * W, H * W), ENTRY(mirrored, H * W, H * W),
  ENTRY(diagonals, H * W, H * W), ENTRY(interleaved, 3 * H * W, H * (3 * W + P)), ENTRY(frames, W, 7 * K),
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
    double sum = 0;
    for (int layout = 0; layout < 5; layout++) {
      fill();
      fallbacks = 0;
      kernels[at].run(H, W, C, K, S, P, block + starts[layout][0], block + starts[layout][1]);
      if (layout < 2 && fallbacks) printf("%s falls back\n", kernels[at].name);
      for (volatile int i = 0; i < 8000; i++) sum += block[i] * (i % 13 + layout);
    }
    printf("%s %a\n", kernels[at].name, sum);
  }
}
