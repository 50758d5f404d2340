#include "filters.h"
#include <stdlib.h>

Image new_image(int width, int height) {
  Image image = {width, height, calloc((size_t)width * (size_t)height, sizeof(float))};
  if (!image.pixels) abort();
  return image;
}
