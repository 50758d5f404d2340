// The suite `pipelines` in Halide 14. One program serves all, since Halide.h takes long to compile:
//
//     generator NAME written|automatic time|check PLUGIN
//
// It writes pipeline.o and pipeline.h. For `check`, floats are rounded as the C source says.
#include <Halide.h>
#include <map>
#include <thread>

using namespace Halide;

namespace {

const Var x("x"), y("y"), strip("strip"), row("row");

struct Definition {
  std::vector<Argument> arguments;
  Func out;
  Region estimates;
  std::function<void()> schedule;
};

int lanesOf(const Func &f) { return get_host_target().natural_vector_size(f.output_types()[0]); }

ImageParam imageOf(Type type, int w, int h) {
  ImageParam image(type, 2);
  image.set_estimates({{0, w}, {0, h}});
  return image;
}

Region inside(int w, int h, int margin) { return {{margin, w - 2 * margin}, {margin, h - 2 * margin}}; }

// Strips of rows on threads, and a sliding window for each stage that is not inlined.
std::function<void()> sliding(Func out, std::vector<Func> stages, int rows = 32) {
  return [=]() mutable {
    out.split(y, strip, row, rows).parallel(strip).vectorize(x, lanesOf(out));
    for (Func stage : stages) stage.store_at(out, strip).compute_at(out, row).vectorize(x, lanesOf(stage));
  };
}

Definition boxBlur() {
  ImageParam in = imageOf(UInt(16), 4000, 3000);
  Func across, out;
  across(x, y) = cast<uint16_t>((cast<uint32_t>(in(x - 1, y)) + in(x, y) + in(x + 1, y)) / 3);
  out(x, y) = cast<uint16_t>((cast<uint32_t>(across(x, y - 1)) + across(x, y) + across(x, y + 1)) / 3);
  return {{in}, out, inside(4000, 3000, 1), sliding(out, {across})};
}

Definition unsharpMask() {
  ImageParam r = imageOf(Float(32), 2560, 1536), g = imageOf(Float(32), 2560, 1536), b = imageOf(Float(32), 2560, 1536);
  const float weights[] = {0.0625f, 0.25f, 0.375f, 0.25f, 0.0625f};
  const auto blurred = [&](Func f, int dx, int dy) {
    Expr sum = weights[0] * f(x - 2 * dx, y - 2 * dy);
    for (int k = -1; k <= 2; k++) sum += weights[k + 2] * f(x + k * dx, y + k * dy);
    return sum;
  };
  Func grey, half, gain, out;
  grey(x, y) = 0.299f * r(x, y) + 0.587f * g(x, y) + 0.114f * b(x, y);
  half(x, y) = blurred(grey, 0, 1);
  gain(x, y) = (2 * grey(x, y) - blurred(half, 1, 0)) / grey(x, y);
  out(x, y) = Tuple(gain(x, y) * r(x, y), gain(x, y) * g(x, y), gain(x, y) * b(x, y));
  return {{r, g, b}, out, inside(2560, 1536, 2), sliding(out, {grey, half, gain}, 64)};
}

Definition cornerResponse() {
  ImageParam in = imageOf(Float(32), 2560, 1536);
  Func gx, gy, out;
  gx(x, y) = in(x + 1, y - 1) - in(x - 1, y - 1) + 2 * (in(x + 1, y) - in(x - 1, y)) + in(x + 1, y + 1) - in(x - 1, y + 1);
  gy(x, y) = in(x - 1, y + 1) - in(x - 1, y - 1) + 2 * (in(x, y + 1) - in(x, y - 1)) + in(x + 1, y + 1) - in(x + 1, y - 1);
  const auto windowOf = [](Func f, Func g) {
    Expr sum = 0.0f;
    for (int v = -1; v <= 1; v++)
      for (int u = -1; u <= 1; u++) sum += f(x + u, y + v) * g(x + u, y + v);
    return sum;
  };
  Expr a = windowOf(gx, gx), b = windowOf(gy, gy), c = windowOf(gx, gy);
  out(x, y) = a * b - c * c - 0.04f * (a + b) * (a + b);
  const auto schedule = [=]() mutable {
    sliding(out, {gx, gy})();
    gx.compute_with(gy, x);
  };
  return {{in}, out, inside(2560, 1536, 2), schedule};
}

Definition rawCamera() {
  ImageParam raw = imageOf(UInt(16), 4000, 3000);
  Func clean, out;
  clean(x, y) = min(raw(x, y), max(raw(x - 2, y), raw(x + 2, y), raw(x, y - 2), raw(x, y + 2))) >> 6;
  const auto at = [&](int dx, int dy) { return cast<int>(clean(2 * x + dx, 2 * y + dy)); };
  const auto tone = [](Expr value) {
    Expr v = clamp(value >> 8, 0, 1023);
    return cast<uint8_t>(v * (2046 - v) >> 12);
  };
  Expr r = at(0, 0), g = (at(1, 0) + at(0, 1) + 1) >> 1, b = at(1, 1);
  out(x, y) = Tuple(tone(420 * r - 120 * g - 44 * b), tone(380 * g - 70 * r - 54 * b), tone(440 * b - 24 * r - 160 * g));
  return {{raw}, out, inside(2000, 1500, 1), sliding(out, {clean})};
}

Definition detailPyramid() {
  ImageParam in = imageOf(Float(32), 3840, 2160);
  Param<float> boost;
  boost.set_estimate(1.5f);
  const auto reduced = [](Func f) {
    const auto at = [&](int dx, int dy) { return f(2 * x + dx, 2 * y + dy); };
    Expr middle = at(-1, 0) + 2 * at(0, 0) + at(1, 0);
    Expr sum = at(-1, -1) + 2 * at(0, -1) + at(1, -1) + 2 * middle + at(-1, 1) + 2 * at(0, 1) + at(1, 1);
    Func coarse;
    coarse(x, y) = select(x >= 1 && y >= 1, likely(sum / 16), 0);
    return coarse;
  };
  const auto expanded = [](Func f, Expr w, Expr h) {
    Expr here = f(x / 2, y / 2), right = f(x / 2 + 1, y / 2), below = f(x / 2, y / 2 + 1), last = f(x / 2 + 1, y / 2 + 1);
    Expr even = select(x % 2 == 0, here, 0.5f * (here + right));
    Expr odd = select(x % 2 == 0, 0.5f * (here + below), 0.25f * (here + right + below + last));
    Func fine;
    fine(x, y) = select(x < w - 2 && y < h - 2, likely(select(y % 2 == 0, even, odd)), 0);
    return fine;
  };
  Func half = reduced(BoundaryConditions::repeat_edge(in)), quarter = reduced(half);
  Func smoothHalf = expanded(quarter, in.width() / 2, in.height() / 2);
  Func smooth = expanded(smoothHalf, in.width(), in.height()), out;
  out(x, y) = smooth(x, y) + boost * (in(x, y) - smooth(x, y));
  const auto schedule = [=]() mutable {
    const Var pair("pair"), column("column");
    const int lanes = lanesOf(out);
    out.output_buffer().dim(0).set_min(0).dim(1).set_min(0);
    for (Func fine : {smoothHalf, out})
      fine.align_bounds(x, 2).align_bounds(y, 2).tile(x, y, column, pair, 2, 2).unroll(column).unroll(pair).vectorize(x, lanes);
    out.split(y, strip, row, 32).parallel(strip);
    for (Func coarse : {half, quarter}) coarse.compute_at(out, strip).vectorize(x, lanes);
    smoothHalf.compute_at(out, strip);
  };
  return {{in, boost}, out, inside(3840, 2160, 0), schedule};
}

Definition limitedDiffusion() {
  ImageParam field = imageOf(Float(64), 2000, 2000);
  Param<double> rate;
  rate.set_estimate(0.025);
  Func laplacian, out;
  laplacian(x, y) = 4 * field(x, y) - (field(x - 1, y) + field(x + 1, y) + field(x, y - 1) + field(x, y + 1));
  const auto fluxAlong = [&](int dx, int dy) {
    Expr flux = laplacian(x + dx, y + dy) - laplacian(x, y);
    Func limited;
    limited(x, y) = select(flux * (field(x + dx, y + dy) - field(x, y)) > 0, 0, flux);
    return limited;
  };
  Func across = fluxAlong(1, 0), down = fluxAlong(0, 1);
  out(x, y) = field(x, y) - rate * (across(x, y) - across(x - 1, y) + down(x, y) - down(x, y - 1));
  return {{field, rate}, out, inside(2000, 2000, 2), sliding(out, {laplacian})};
}

Definition maskCleanup() {
  ImageParam grey = imageOf(UInt(8), 6000, 4000);
  Param<int> level;
  level.set_estimate(60);
  const auto framed = [&](Expr value) {
    Func mask;
    mask(x, y) = select(x >= 1 && x < grey.width() - 1 && y >= 1 && y < grey.height() - 1, likely(value), 0);
    return mask;
  };
  const auto eroded = [](Func f) { return f(x, y - 1) & f(x - 1, y) & f(x, y) & f(x + 1, y) & f(x, y + 1); };
  const auto dilated = [](Func f) { return f(x, y - 1) | f(x - 1, y) | f(x, y) | f(x + 1, y) | f(x, y + 1); };
  Func bright = framed(select(BoundaryConditions::repeat_edge(grey)(x, y) > level, cast<uint8_t>(255), 0));
  Func thin = framed(eroded(bright)), open = framed(dilated(thin)), thick = framed(dilated(open)), out;
  out(x, y) = eroded(thick);
  return {{grey, level}, out, inside(6000, 4000, 1), sliding(out, {bright, thin, open, thick}, 128)};
}

Definition clampedEdges() {
  ImageParam in = imageOf(Float(32), 3840, 2160);
  Func wide = BoundaryConditions::repeat_edge(in), rows, smooth, out;
  rows(x, y) = 0.25f * wide(x - 1, y) + 0.5f * wide(x, y) + 0.25f * wide(x + 1, y);
  smooth(x, y) = 0.25f * rows(x, y - 1) + 0.5f * rows(x, y) + 0.25f * rows(x, y + 1);
  Func s = BoundaryConditions::repeat_edge(smooth, {{0, in.width()}, {0, in.height()}});
  out(x, y) = Tuple(smooth(x, y), abs(s(x + 1, y) - s(x - 1, y)) + abs(s(x, y + 1) - s(x, y - 1)));
  return {{in}, out, inside(3840, 2160, 0), sliding(out, {rows, smooth}, 64)};
}

Definition envelopeChain() {
  ImageParam signal(Float(32), 1), taps(Float(32), 1);
  signal.set_estimates({{0, 8000000}});
  taps.set_estimates({{0, 8}});
  Func bright, level, out;
  bright(x) = signal(x + 1) - 0.97f * signal(x);
  Expr sum = 0.0f;
  for (int k = 0; k < 8; k++) sum += taps(k) * bright(x + k);
  level(x) = abs(sum);
  out(x) = 0.25f * (level(x) + level(x + 1) + level(x + 2) + level(x + 3));
  const auto schedule = [=]() mutable {
    out.split(x, row, x, 2048).split(row, strip, row, 32).parallel(strip).vectorize(x, lanesOf(out));
    for (Func stage : {bright, level}) stage.compute_at(out, row).vectorize(x, lanesOf(out));
  };
  return {{signal, taps}, out, {{0, 8000000 - 11}}, schedule};
}

Definition phaseStep() {
  ImageParam c = imageOf(Float(32), 3000, 3000);
  const auto laplacianOf = [](Func f) { return f(x, y - 1) + f(x, y + 1) + f(x - 1, y) + f(x + 1, y) - 4 * f(x, y); };
  Func mu, out;
  mu(x, y) = c(x, y) * c(x, y) * c(x, y) - c(x, y) - laplacianOf(c);
  out(x, y) = c(x, y) + 0.01f * laplacianOf(BoundaryConditions::repeat_edge(mu, {{1, c.width() - 2}, {1, c.height() - 2}}));
  return {{c}, out, inside(3000, 3000, 1), sliding(out, {mu})};
}

const std::map<std::string, Definition (*)()> DEFINITIONS = {
    {"box-blur", boxBlur},
    {"clamped-edges", clampedEdges},
    {"corner-response", cornerResponse},
    {"detail-pyramid", detailPyramid},
    {"envelope-chain", envelopeChain},
    {"limited-diffusion", limitedDiffusion},
    {"mask-cleanup", maskCleanup},
    {"phase-steps", phaseStep},
    {"raw-camera", rawCamera},
    {"unsharp-mask", unsharpMask},
};

} // namespace

int main(int argc, char **argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  Definition definition = DEFINITIONS.at(words.at(0))();
  Target target = get_host_target();
  if (words.at(2) == "check") target.set_feature(Target::StrictFloat);
  Pipeline pipeline(definition.out);
  if (words.at(1) == "written") definition.schedule();
  else {
    load_plugin(words.at(3));
    definition.out.set_estimates(definition.estimates);
    pipeline.auto_schedule("Adams2019", target, MachineParams(std::thread::hardware_concurrency(), 16 << 20, 40));
  }
  pipeline.compile_to_header("pipeline.h", definition.arguments, "pipeline", target);
  pipeline.compile_to_object("pipeline.o", definition.arguments, "pipeline", target);
} catch (const Error &error) {
  std::cerr << error.what() << "\n";
  return 1;
}
