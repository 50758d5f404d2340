void smooth(int length, int taps, float *out, const float *in, const float *weights);
void project(int clips, int length, int dims, float *points, const float *samples, const float *basis);
void distances(int n, int dims, float *out, const float *points);
