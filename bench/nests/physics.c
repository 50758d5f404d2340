/* Particles, meshes and geometry. */
#include <math.h>

// 21000 | 80000 | 700000
void move_particles(int n, double dt, const double force[n][3], const double mass[n], double v[n][3], double x[n][3]) {
  for (int i = 0; i < n; i++)
    for (int d = 0; d < 3; d++) v[i][d] += dt * force[i][d] / mass[i], x[i][d] += dt * v[i][d];
}
// 100 | 300 | 1200 (held out)
void gravity(int n, const float x[n], const float y[n], const float mass[n], float ax[n], float ay[n]) {
  for (int i = 0; i < n; i++) {
    float sx = 0, sy = 0;
    for (int j = 0; j < n; j++) {
      float dx = x[j] - x[i], dy = y[j] - y[i], r = dx * dx + dy * dy + 0.01f, f = mass[j] / (r * sqrtf(r));
      sx += f * dx, sy += f * dy;
    }
    ax[i] = sx, ay[i] = sy;
  }
}
// 200 | 500 | 1600
void pair_energy(int n, const double x[n][3], double out[1]) {
  double energy = 0;
  for (int i = 0; i < n; i++)
    for (int j = i + 1; j < n; j++) {
      double r = 0;
      for (int d = 0; d < 3; d++) r += (x[i][d] - x[j][d]) * (x[i][d] - x[j][d]);
      if (r < 0.05) energy += 1 / (r * r * r);
    }
  *out = energy;
}
// 260 | 600 | 2400
void count_neighbours(int n, const float x[n][2], int count[n]) {
  for (int i = 0; i < n; i++) {
    count[i] = 0;
    for (int j = 0; j < n; j++) {
      float dx = x[i][0] - x[j][0], dy = x[i][1] - x[j][1];
      if (dx * dx + dy * dy < 0.01f) count[i]++;
    }
  }
}
// 62000 | 200000 | 1500000
void unit_vectors(int n, const float v[3 * n], float u[3 * n]) {
  for (int i = 0; i < n; i++) {
    float length = sqrtf(v[3 * i] * v[3 * i] + v[3 * i + 1] * v[3 * i + 1] + v[3 * i + 2] * v[3 * i + 2]);
    for (int d = 0; d < 3; d++) u[3 * i + d] = v[3 * i + d] / length;
  }
}
// 4000 | 60000 | 1000000
void transform_points(int n, const float m[16], const float p[4 * n], float q[4 * n]) {
  for (int i = 0; i < n; i++)
    for (int r = 0; r < 4; r++) {
      q[4 * i + r] = 0;
      for (int c = 0; c < 4; c++) q[4 * i + r] += m[4 * r + c] * p[4 * i + c];
    }
}
// 21000 | 150000 | 1500000 (held out)
void bounding_box(int n, const float p[n][3], float low[3], float high[3]) {
  for (int i = 0; i < n; i++)
    for (int d = 0; d < 3; d++) {
      if (p[i][d] < low[d]) low[d] = p[i][d];
      if (p[i][d] > high[d]) high[d] = p[i][d];
    }
}
// 62000 | 200000 | 2000000
void path_length(int n, const double p[n][2], double out[1]) {
  double s = 0;
  for (int i = 1; i < n; i++) {
    double dx = p[i][0] - p[i - 1][0], dy = p[i][1] - p[i - 1][1];
    s += sqrt(dx * dx + dy * dy);
  }
  *out = s;
}
// 62000 | 200000 | 1000000
void cross_products(int n, const float a[n][3], const float b[n][3], float c[n][3]) {
  for (int i = 0; i < n; i++) {
    c[i][0] = a[i][1] * b[i][2] - a[i][2] * b[i][1];
    c[i][1] = a[i][2] * b[i][0] - a[i][0] * b[i][2];
    c[i][2] = a[i][0] * b[i][1] - a[i][1] * b[i][0];
  }
}
// 4000 16 | 50000 4 | 20000 100
void hit_circles(int n, int m, const float angle[n], const float circle[m][3], float depth[n]) {
  for (int i = 0; i < n; i++) {
    float nearest = 1e9f;
    for (int j = 0; j < m; j++) {
      float along = circle[j][0] * angle[i] + circle[j][1], gap = along * along - 12 * circle[j][2];
      if (gap > 0 && along - sqrtf(gap) < nearest) nearest = along - sqrtf(gap);
    }
    depth[i] = nearest;
  }
}
// 2000 4 8 | 20000 3 4 | 40000 10 10
void element_values(int n, int points, int nodes, const double shape[points][nodes], const double u[n][nodes], double v[n][points]) {
  for (int e = 0; e < n; e++)
    for (int q = 0; q < points; q++) {
      double s = 0;
      for (int a = 0; a < nodes; a++) s += shape[q][a] * u[e][a];
      v[e][q] = s;
    }
}
// 7000 | 40000 | 600000 (held out)
void lattice_moments(int n, const float f[n][9], const float c[9][2], float mass[n], float u[n][2]) {
  for (int i = 0; i < n; i++) {
    float m = 0, x = 0, y = 0;
    for (int q = 0; q < 9; q++) m += f[i][q], x += c[q][0] * f[i][q], y += c[q][1] * f[i][q];
    mass[i] = m, u[i][0] = x / m, u[i][1] = y / m;
  }
}
// 64 1000 | 3 50000 | 4000 300
void pendulums(int n, int steps, const double start[n], double end[n]) {
  for (int i = 0; i < n; i++) {
    double x = start[i], v = 0;
    for (int t = 0; t < steps; t++) v -= 0.01 * (x - x * x * x / 6), x += 0.01 * v;
    end[i] = x;
  }
}
// 62000 | 200000 | 2000000
void bounce(int n, float x[n], float v[n]) {
  for (int i = 0; i < n; i++) {
    x[i] += 0.001f * v[i];
    if (x[i] > 2 || x[i] < 0) v[i] = -v[i];
  }
}
// 40 40 | 200 5 | 100 200
void potential_map(int n, int m, const float atom[m][3], float map[n][n]) {
  for (int a = 0; a < m; a++)
    for (int y = 0; y < n; y++)
      for (int x = 0; x < n; x++) {
        float dx = 0.1f * x - atom[a][0], dy = 0.1f * y - atom[a][1];
        map[y][x] += atom[a][2] / sqrtf(dx * dx + dy * dy + 1);
      }
}
// 40 40 | 16 1000 | 200 100
void column_pressure(int n, int levels, const float density[levels][n][n], float pressure[levels][n][n]) {
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++)
      for (int z = 1; z < levels; z++) pressure[z][y][x] = pressure[z - 1][y][x] + 9.81f * density[z][y][x];
}
