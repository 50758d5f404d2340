/* Images and buffers of bytes. */
#include <stdint.h>
#include <stdlib.h>

// 80000 | 1000000 | 16000000
void threshold(int n, const uint8_t in[n], uint8_t out[n]) {
  for (int i = 0; i < n; i++) out[i] = in[i] > 100 ? 255 : 0;
}
// 320 240 | 1280 720 | 4000 3000
void add_saturated(int w, int h, const uint8_t a[h * w], const uint8_t b[h * w], uint8_t out[h * w]) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      int s = a[y * w + x] + b[y * w + x];
      out[y * w + x] = s > 255 ? 255 : s;
    }
}
// 70000 | 500000 | 6000000 (held out)
void grey_bytes(int n, const uint8_t rgb[3 * n], uint8_t grey[n]) {
  for (int i = 0; i < n; i++) grey[i] = (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2]) >> 8;
}
// 320 240 | 800 600 | 2560 1600
void swap_red_blue(int w, int h, const uint8_t in[h][w][4], uint8_t out[h][w][4]) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      out[y][x][0] = in[y][x][2], out[y][x][1] = in[y][x][1];
      out[y][x][2] = in[y][x][0], out[y][x][3] = in[y][x][3];
    }
}
// 70000 | 600000 | 8000000
void look_up(int n, const uint8_t table[256], const uint8_t in[n], uint8_t out[n]) {
  for (int i = 0; i < n; i++) out[i] = table[in[i]];
}
// 320 240 | 1280 720 | 4000 3000
void frame_difference(int w, int h, const uint8_t a[h * w], const uint8_t b[h * w], int total[1]) {
  int s = 0;
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) s += abs(a[y * w + x] - b[y * w + x]);
  *total = s;
}
// 40 30 | 120 68 | 480 270
void block_differences(int bw, int bh, const uint8_t a[8 * bh][8 * bw], const uint8_t b[8 * bh][8 * bw], int cost[bh][bw]) {
  for (int by = 0; by < bh; by++)
    for (int bx = 0; bx < bw; bx++) {
      int s = 0;
      for (int y = 0; y < 8; y++)
        for (int x = 0; x < 8; x++) s += abs(a[8 * by + y][8 * bx + x] - b[8 * by + y][8 * bx + x]);
      cost[by][bx] = s;
    }
}
// 128 100 | 640 480 | 2560 1600 (held out)
void erode_3x3(int w, int h, const uint8_t in[h][w], uint8_t out[h][w]) {
  for (int y = 1; y < h - 1; y++)
    for (int x = 1; x < w - 1; x++) {
      uint8_t least = 255;
      for (int j = -1; j <= 1; j++)
        for (int i = -1; i <= 1; i++) least = in[y + j][x + i] < least ? in[y + j][x + i] : least;
      out[y][x] = least;
    }
}
// 100 80 3 | 320 240 4 | 800 600 3
void smooth_channels(int w, int h, int n, const uint8_t in[h][w][n], uint8_t out[h][w][n]) {
  for (int y = 0; y < h; y++)
    for (int x = 1; x < w - 1; x++)
      for (int c = 0; c < n; c++) out[y][x][c] = (in[y][x - 1][c] + 2 * in[y][x][c] + in[y][x + 1][c] + 2) >> 2;
}
// 320 240 | 1024 512 | 3000 2000
void transpose_bytes(int w, int h, const uint8_t in[h * w], uint8_t out[w * h]) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) out[x * h + y] = in[y * w + x];
}
// 320 240 | 1280 720 | 4000 3000
void mirror(int w, int h, const uint8_t in[h][w], uint8_t out[h][w]) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) out[y][x] = in[y][w - 1 - x];
}
// 320 240 | 1280 720 | 4000 3000
void undo_row_filter(int w, int h, uint8_t image[h][w]) {
  for (int y = 1; y < h; y++)
    for (int x = 0; x < w; x++) image[y][x] += image[y - 1][x];
}
// 10000 | 100000 | 1000000 (held out)
void pack_bits(int n, const uint8_t flag[8 * n], uint8_t out[n]) {
  for (int i = 0; i < n; i++) {
    unsigned byte = 0;
    for (int b = 0; b < 8; b++) byte |= (flag[8 * i + b] & 1u) << b;
    out[i] = byte;
  }
}
// 16384 5 | 65536 12 | 500000 8
void parity_block(int n, int disks, const uint8_t data[disks][n], uint8_t parity[n]) {
  for (int i = 0; i < n; i++) {
    uint8_t p = 0;
    for (int d = 0; d < disks; d++) p ^= data[d][i];
    parity[i] = p;
  }
}
// 320 240 | 640 480 | 2000 1500
void summed_area(int w, int h, const uint8_t in[h][w], uint32_t sum[h + 1][w + 1]) {
  for (int y = 0; y < h; y++) {
    uint32_t row = 0;
    for (int x = 0; x < w; x++) row += in[y][x], sum[y + 1][x + 1] = sum[y][x + 1] + row;
  }
}
// 100 60 8 | 320 240 16 | 640 480 48
void disparity_costs(int w, int h, int n, const uint8_t left[h][w + n], const uint8_t right[h][w + n], uint8_t cost[h][w][n]) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      for (int d = 0; d < n; d++) cost[y][x][d] = abs(left[y][x] - right[y][x + d]);
}
