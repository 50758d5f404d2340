/* Each program's `kernel` as a call of the generated pipeline. A macro with the program's name picks one. */
#include "HalideRuntime.h"
#include "pipeline.h"

typedef struct {
  halide_buffer_t buffer;
  halide_dimension_t dimensions[2];
} View;

/* The image without its margin. One of height 0 has one dimension. */
static halide_buffer_t *describe(View *view, const void *cells, int code, int bytes, int w, int h, int margin) {
  view->dimensions[0] = (halide_dimension_t){margin, w - 2 * margin, 1, 0};
  view->dimensions[1] = (halide_dimension_t){margin, h - 2 * margin, w, 0};
  view->buffer.host = (uint8_t *)cells + (size_t)bytes * margin * (w + 1);
  view->buffer.type = (struct halide_type_t){code, 8 * bytes, 1};
  view->buffer.dimensions = h > 0 ? 2 : 1;
  view->buffer.dim = view->dimensions;
  return &view->buffer;
}
#define CODE(cell) _Generic(cell, float: halide_type_float, double: halide_type_float, default: halide_type_uint)
#define IMAGE(cells, w, h, margin) describe(&(View){0}, cells, CODE(*(cells)), sizeof *(cells), w, h, margin)

#if defined box_blur
int kernel(int h, int w, const uint16_t *in, uint16_t *out) { return pipeline(IMAGE(in, w, h, 0), IMAGE(out, w, h, 1)); }
#elif defined clamped_edges
void kernel(const float *in, float *smooth, float *edges, int w, int h) {
  pipeline(IMAGE(in, w, h, 0), IMAGE(smooth, w, h, 0), IMAGE(edges, w, h, 0));
}
#elif defined corner_response
typedef struct {
  int w, h;
  float *pixels;
} Image;
void kernel(const Image *in, Image *out) { pipeline(IMAGE(in->pixels, in->w, in->h, 0), IMAGE(out->pixels, in->w, in->h, 2)); }
#elif defined detail_pyramid
void kernel(const float *in, float *out, int h, int w, float boost) {
  pipeline(IMAGE(in, 4 * w, 4 * h, 0), boost, IMAGE(out, 4 * w, 4 * h, 0));
}
#elif defined envelope_chain
void kernel(size_t n, const float *signal, const float *taps, float *envelope) {
  pipeline(IMAGE(signal, n, 0, 0), IMAGE(taps, 8, 0, 0), IMAGE(envelope, n - 11, 0, 0));
}
#elif defined limited_diffusion
void kernel(double field[2000][2000], double next[2000][2000], double rate) {
  pipeline(IMAGE(field[0], 2000, 2000, 0), rate, IMAGE(next[0], 2000, 2000, 2));
}
#elif defined mask_cleanup
struct mask {
  unsigned char *bits;
  int h, w;
};
void kernel(struct mask grey, struct mask result, int level) {
  pipeline(IMAGE(grey.bits, grey.w, grey.h, 0), level, IMAGE(result.bits, grey.w, grey.h, 1));
}
#elif defined phase_steps
void kernel(int n, int steps, float *c, float *next) {
  for (int t = 0; t < steps; t++) pipeline(IMAGE(t % 2 ? next : c, n, n, 0), IMAGE(t % 2 ? c : next, n, n, 1));
}
#elif defined raw_camera
int kernel(int h, int w, const uint16_t *raw, uint8_t *red, uint8_t *green, uint8_t *blue) {
  return pipeline(IMAGE(raw, 2 * w, 2 * h, 0), IMAGE(red, w, h, 1), IMAGE(green, w, h, 1), IMAGE(blue, w, h, 1));
}
#elif defined unsharp_mask
void kernel(int h, int w, const float *r, const float *g, const float *b, float *r2, float *g2, float *b2) {
  pipeline(IMAGE(r, w, h, 0), IMAGE(g, w, h, 0), IMAGE(b, w, h, 0), IMAGE(r2, w, h, 2), IMAGE(g2, w, h, 2), IMAGE(b2, w, h, 2));
}
#endif
