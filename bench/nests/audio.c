/* Audio and other signals. */
#include <math.h>
#include <stdint.h>

// 16384 4 | 48000 8 | 500000 8
void mix_tracks(int n, int tracks, const float gain[tracks], const float in[tracks][n], float out[n]) {
  for (int i = 0; i < n; i++) {
    float s = 0;
    for (int t = 0; t < tracks; t++) s += gain[t] * in[t][i];
    out[i] = s;
  }
}
// 32768 2 | 48000 6 | 1500000 2 (held out)
void down_mix(int n, int channels, const float in[n * channels], float out[n]) {
  for (int i = 0; i < n; i++) {
    float s = 0;
    for (int c = 0; c < channels; c++) s += in[i * channels + c];
    out[i] = s / channels;
  }
}
// 65536 | 400000 | 5000000
void to_pcm(int n, const float in[n], int16_t out[n]) {
  for (int i = 0; i < n; i++) {
    float v = in[i] * 30000;
    out[i] = (int16_t)(v > 32767 ? 32767 : v < -32768 ? -32768 : v);
  }
}
// 2048 32 | 48000 5 | 48000 127
void fir(int n, int taps, const float h[taps], const float x[n + taps], float y[n]) {
  for (int i = 0; i < n; i++) {
    float s = 0;
    for (int k = 0; k < taps; k++) s += h[k] * x[i + k];
    y[i] = s;
  }
}
// 2048 32 | 48000 12 | 96000 128
void fir_q15(int n, int taps, const int16_t h[taps], const int16_t x[n + taps], int16_t y[n]) {
  for (int i = 0; i < n; i++) {
    int32_t s = 0;
    for (int k = 0; k < taps; k++) s += h[k] * x[i + k];
    y[i] = s >> 15;
  }
}
// 8192 | 48000 | 1000000
void stereo_fir(int n, const float h[8], const float x[n + 8][2], float y[n][2]) {
  for (int i = 0; i < n; i++)
    for (int c = 0; c < 2; c++) {
      float s = 0;
      for (int k = 0; k < 8; k++) s += h[k] * x[i + k][c];
      y[i][c] = s;
    }
}
// 4096 16 | 24000 9 | 100000 48 (held out)
void keep_every_third(int n, int taps, const float h[taps], const float x[3 * n + taps], float y[n]) {
  for (int i = 0; i < n; i++) {
    float s = 0;
    for (int k = 0; k < taps; k++) s += h[k] * x[3 * i + k];
    y[i] = s;
  }
}
// 2048 4 8 | 12000 2 16 | 50000 8 12
void polyphase(int n, int phases, int taps, const float h[phases * taps], const float x[n + taps], float y[n * phases]) {
  for (int i = 0; i < n; i++)
    for (int p = 0; p < phases; p++) {
      float s = 0;
      for (int k = 0; k < taps; k++) s += h[k * phases + p] * x[i + k];
      y[i * phases + p] = s;
    }
}
// 32768 2 | 8000 32 | 200000 8
void one_pole(int n, int channels, float a, const float x[channels * n], float y[channels * n]) {
  for (int c = 0; c < channels; c++) {
    float state = 0;
    for (int i = 0; i < n; i++) y[c * n + i] = state += a * (x[c * n + i] - state);
  }
}
// 4096 16 | 48000 2 | 100000 16
void envelopes(int n, int channels, const float x[n][channels], float level[channels], float y[n][channels]) {
  for (int i = 0; i < n; i++)
    for (int c = 0; c < channels; c++) {
      float v = fabsf(x[i][c]);
      y[i][c] = level[c] = v > level[c] ? v : 0.99f * level[c];
    }
}
// 130 512 | 1000 400 | 4000 1024
void frame_energy(int frames, int n, const float x[frames * n], float energy[frames]) {
  for (int f = 0; f < frames; f++) {
    float s = 0;
    for (int i = 0; i < n; i++) s += x[f * n + i] * x[f * n + i];
    energy[f] = sqrtf(s / n);
  }
}
// 130 | 1000 | 10000 (held out)
void overlap_add(int frames, const float window[512], const float in[frames][512], float out[256 * frames + 256]) {
  for (int f = 0; f < frames; f++)
    for (int i = 0; i < 512; i++) out[256 * f + i] += window[i] * in[f][i];
}
// 4096 17 | 48000 9 | 16000 320
void lag_products(int n, int lags, const double x[n], double r[lags]) {
  for (int lag = 0; lag < lags; lag++) {
    double s = 0;
    for (int i = lag; i < n; i++) s += x[i] * x[i - lag];
    r[lag] = s;
  }
}
// 256 260 | 1024 200 | 4096 500
void spectra_product(int n, int parts, const float a[parts][n][2], const float b[parts][n][2], float out[n][2]) {
  for (int p = 0; p < parts; p++)
    for (int k = 0; k < n; k++) {
      out[k][0] += a[p][k][0] * b[p][k][0] - a[p][k][1] * b[p][k][1];
      out[k][1] += a[p][k][0] * b[p][k][1] + a[p][k][1] * b[p][k][0];
    }
}
// 4096 16 | 48000 8 | 1000 3000
void full_convolution(int n, int m, const float a[n], const float b[m], float c[n + m]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) c[i + j] += a[i] * b[j];
}
// 1024 64 | 4800 40 | 48000 40
void tone_detectors(int n, int tones, const float coefficient[tones], const float x[n], float power[tones]) {
  for (int t = 0; t < tones; t++) {
    float a = 0, b = 0;
    for (int i = 0; i < n; i++) {
      float next = x[i] + coefficient[t] * a - b;
      b = a, a = next;
    }
    power[t] = a * a + b * b - coefficient[t] * a * b;
  }
}
