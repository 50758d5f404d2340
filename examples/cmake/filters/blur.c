#include "filters.h"

void blur_vertically(Image *out, const Image *in) {
  for (int x = 0; x < in->width; x++)
    for (int y = 1; y < in->height - 1; y++)
      out->pixels[y * out->width + x] = 0.25f * in->pixels[(y - 1) * in->width + x] +
                                        0.5f * in->pixels[y * in->width + x] +
                                        0.25f * in->pixels[(y + 1) * in->width + x];
}
