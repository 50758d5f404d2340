/* Image filters on flat arrays with run-time strides. Try: loopwright explain examples/blur.c */
typedef struct {
  int width, height, stride;
  float *pixels;
} Image;

/* Walks down the columns, against the order of memory. */
void blur_vertically(Image *out, const Image *in) {
  for (int x = 0; x < in->width; x++)
    for (int y = 1; y < in->height - 1; y++)
      out->pixels[y * out->stride + x] = 0.25f * in->pixels[(y - 1) * in->stride + x] +
                                         0.5f * in->pixels[y * in->stride + x] +
                                         0.25f * in->pixels[(y + 1) * in->stride + x];
}

/* Each sample needs the one before it. */
void smooth(int n, float *restrict signal, const float *restrict noise) {
  for (int i = 1; i < n; i++) signal[i] = 0.5f * (signal[i - 1] + noise[i]);
}

/* A parallel sum would round differently; --fp reassociate allows that. */
float energy(int n, const float *signal) {
  float sum = 0;
  for (int i = 0; i < n; i++) sum += signal[i] * signal[i];
  return sum;
}
