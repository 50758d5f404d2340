// Harris corners on images that live on the heap, with a constructor, a destructor and accessors.
#include "bench.h"
#include <stdlib.h>
typedef struct {
  int width, height;
  float *pixels;
} Image;
static Image *image_create(int width, int height) {
  Image *image = malloc(sizeof(Image));
  if (!image) abort();
  image->width = width;
  image->height = height;
  image->pixels = calloc((size_t)width * height, sizeof(float));
  if (!image->pixels) abort();
  return image;
}
static void image_destroy(Image *image) {
  free(image->pixels);
  free(image);
}
static inline float at(const Image *image, int x, int y) { return image->pixels[y * image->width + x]; }
static inline void put(Image *image, int x, int y, float value) { image->pixels[y * image->width + x] = value; }
static void gradients(const Image *in, Image *gx, Image *gy) {
  for (int y = 1; y < in->height - 1; y++)
    for (int x = 1; x < in->width - 1; x++) {
      put(gx, x, y, at(in, x + 1, y - 1) - at(in, x - 1, y - 1) + 2 * (at(in, x + 1, y) - at(in, x - 1, y)) + at(in, x + 1, y + 1) - at(in, x - 1, y + 1));
      put(gy, x, y, at(in, x - 1, y + 1) - at(in, x - 1, y - 1) + 2 * (at(in, x, y + 1) - at(in, x, y - 1)) + at(in, x + 1, y + 1) - at(in, x + 1, y - 1));
    }
}
static void multiply(const Image *a, const Image *b, Image *product) {
  for (int y = 1; y < a->height - 1; y++)
    for (int x = 1; x < a->width - 1; x++) put(product, x, y, at(a, x, y) * at(b, x, y));
}
static void respond(const Image *xx, const Image *yy, const Image *xy, Image *out) {
  for (int y = 2; y < xx->height - 2; y++)
    for (int x = 2; x < xx->width - 2; x++) {
      float a = 0, b = 0, c = 0;
      for (int v = -1; v <= 1; v++)
        for (int u = -1; u <= 1; u++) a += at(xx, x + u, y + v), b += at(yy, x + u, y + v), c += at(xy, x + u, y + v);
      put(out, x, y, a * b - c * c - 0.04f * (a + b) * (a + b));
    }
}
void kernel(const Image *in, Image *out) {
  Image *gx = image_create(in->width, in->height), *gy = image_create(in->width, in->height);
  gradients(in, gx, gy);
  Image *xx = image_create(in->width, in->height);
  Image *yy = image_create(in->width, in->height);
  Image *xy = image_create(in->width, in->height);
  multiply(gx, gx, xx);
  multiply(gy, gy, yy);
  multiply(gx, gy, xy);
  image_destroy(gx);
  image_destroy(gy);
  respond(xx, yy, xy, out);
  image_destroy(xx);
  image_destroy(yy);
  image_destroy(xy);
}
int main(void) {
  int h = bench_side(1536, 12, 2), w = bench_side(2560, 16, 2);
  Image in = {w, h, bench_f32(h * w, 0, 1)}, out = {w, h, bench_f32(h * w, 0, 1)};
  for (bench_start(8); bench_again();) kernel(&in, &out);
  bench_result(out.pixels, sizeof(float) * h * w);
}
