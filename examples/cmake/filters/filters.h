#ifndef FILTERS_H
#define FILTERS_H

typedef struct {
  int width, height;
  float *pixels;
} Image;

Image new_image(int width, int height);
void blur_vertically(Image *out, const Image *in);
/* Of the columns of data, whose means are taken to be zero. */
void covariance(int rows, int columns, float *out, const float *data);

#endif
