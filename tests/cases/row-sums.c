// expect: modelled
// One ordered sum for each row: in several types, behind row pointers, and with rows and columns left over.
#include "check.h"
void kernel(int rows, int cols, const float *m, const float *v, float *out) {
  for (int r = 0; r < rows; r++) {
    float total = 0;
    for (int c = 0; c < cols; c++) total += m[r * cols + c] * v[c];
    out[r] = total;
  }
}
void distances(int rows, int cols, double **centre, const double *point, double *restrict out) {
  for (int r = 0; r < rows; r++)
    for (int c = 1; c < cols; c++) out[r] += (point[c] - centre[r][c]) * (point[c] - centre[r][c]);
}
void scaled(int rows, int cols, const int8_t *m, const float *v, float *out) {
  for (int r = 0; r < rows; r++)
    for (int c = 0; c < cols; c++) out[r] -= m[r * cols + c] * v[c];
}
int main(void) {
  for (int cols = 7; cols < 60; cols += 25) {
    int rows = 37;
    float *v = new_f32(cols), *out = new_f32(rows);
    double *centre[37], *far = new_f64(rows);
    for (int r = 0; r < rows; r++) centre[r] = new_f64(cols);
    kernel(rows, cols, new_f32(rows * cols), v, out);
    scaled(rows, cols, new_i8(rows * cols), v, out);
    distances(rows, cols, centre, new_f64(cols), far);
    show(out, sizeof *out * rows);
    show(far, sizeof *far * rows);
  }
}
