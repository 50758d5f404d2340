/* An image under a square kernel. Each pixel is one long
   chain of additions, but the pixels are independent. */
void convolve(int h, int w, int k, float out[h][w],
              const float in[h + k][w + k],
              const float weight[k][k]) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      float sum = 0;
      for (int u = 0; u < k; u++)
        for (int v = 0; v < k; v++)
          sum += weight[u][v] * in[y + u][x + v];
      out[y][x] = sum;
    }
}
