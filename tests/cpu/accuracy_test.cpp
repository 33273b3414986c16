// Rounding error, against FFTW's on the same input. FFTW in quad precision is the reference for both.
#include <fftw3.h>

#include <cmath>
#include <random>

#include "base/text.hpp"
#include "cpu/cases.hpp"
#include "cpu/scalar.hpp"

namespace fftlift::testing {
namespace {

// Enough samples for the errors to be measured to a few percent.
constexpr Index kLeastPoints = 2048;

// FFTW's answer to a batch of dense problems.
#define FFTLIFT_DEFINE_FFTW(T, X)                                                                                  \
  std::vector<T> fftw_answer(const Problem& problem, std::vector<T> in, Index batch) {                             \
    std::vector<T> out(output_side(problem).end() * batch);                                                        \
    std::vector<int> n;                                                                                            \
    std::vector<X(r2r_kind)> kinds;                                                                                \
    for (const Dim& axis : problem.axes()) {                                                                       \
      n.push_back(static_cast<int>(axis.n));                                                                       \
      kinds.push_back(static_cast<X(r2r_kind)>(axis.r2r));                                                         \
    }                                                                                                              \
    const int rank = static_cast<int>(n.size());                                                                   \
    auto* complex_in = reinterpret_cast<X(complex)*>(in.data());                                                   \
    auto* complex_out = reinterpret_cast<X(complex)*>(out.data());                                                 \
    const int lines = static_cast<int>(batch);                                                                     \
    const int from = static_cast<int>(input_side(problem).elements());                                             \
    const int to = static_cast<int>(output_side(problem).elements());                                              \
    X(plan) plan = nullptr;                                                                                        \
    if (problem.kind() == Kind::c2c)                                                                               \
      plan = X(plan_many_dft)(rank, n.data(), lines, complex_in, nullptr, 1, from, complex_out, nullptr, 1, to,    \
                              FFTW_FORWARD, FFTW_ESTIMATE);                                                        \
    if (problem.kind() == Kind::r2c)                                                                               \
      plan = X(plan_many_dft_r2c)(rank, n.data(), lines, in.data(), nullptr, 1, from, complex_out, nullptr, 1, to, \
                                  FFTW_ESTIMATE);                                                                  \
    if (problem.kind() == Kind::c2r)                                                                               \
      plan = X(plan_many_dft_c2r)(rank, n.data(), lines, complex_in, nullptr, 1, from, out.data(), nullptr, 1, to, \
                                  FFTW_ESTIMATE);                                                                  \
    if (problem.kind() == Kind::r2r)                                                                               \
      plan = X(plan_many_r2r)(rank, n.data(), lines, in.data(), nullptr, 1, from, out.data(), nullptr, 1, to,      \
                              kinds.data(), FFTW_ESTIMATE);                                                        \
    X(execute)(plan);                                                                                              \
    X(destroy_plan)(plan);                                                                                         \
    return out;                                                                                                    \
  }
FFTLIFT_DEFINE_FFTW(float, FFTW_MANGLE_FLOAT)
FFTLIFT_DEFINE_FFTW(double, FFTW_MANGLE_DOUBLE)
FFTLIFT_DEFINE_FFTW(long double, FFTW_MANGLE_LONG_DOUBLE)
FFTLIFT_DEFINE_FFTW(Quad, FFTW_MANGLE_QUAD)

template <class T>
double relative_error(const std::vector<T>& actual, const std::vector<Quad>& exact) {
  double difference = 0;
  double size = 0;
  for (std::size_t i = 0; i < exact.size(); ++i) {
    difference += std::pow(static_cast<double>(actual[i] - exact[i]), 2);
    size += std::pow(static_cast<double>(exact[i]), 2);
  }
  return std::sqrt(difference / size);
}

template <class T>
std::vector<T> own_answer(const Problem& problem, std::vector<T> in, Index batch, const cpu::Transform& transform) {
  const Index in_size = input_side(problem).end();
  const Index out_size = output_side(problem).end();
  std::vector<T> out(out_size * batch);
  for (Index i = 0; i < batch; ++i) transform.run({&in[i * in_size], &out[i * out_size]});
  return out;
}

template <class T>
void check_accuracy(const Problem& problem, std::optional<Index> budget = {}) {
  const Index batch = ceil_div(kLeastPoints, problem.points());
  std::mt19937_64 random(problem.points());
  std::vector<T> input(input_side(problem).end() * batch);
  // Random in every bit of T.
  for (T& x : input) x = static_cast<T>((random() + Quad{0x1p-64} * random()) * 0x1p-64 - 0.5);
  const std::vector<Quad> exact = fftw_answer(problem, std::vector<Quad>(input.begin(), input.end()), batch);
  // With nothing wider to compare with, quad may differ from FFTW by a few roundings.
  const double limit =
      std::is_same_v<T, Quad> ? 16 * 0x1p-113 : 1.5 * relative_error(fftw_answer(problem, input, batch), exact);
  for (const SimdLimit simd : vector_sets()) {
    const auto transform = cpu::make_transform(problem, 1, 0, simd, budget);
    INFO(to_text(problem) << " on " << cpu::vector_set_name(simd) << ": " << transform->describe());
    CHECK(relative_error(own_answer(problem, input, batch, *transform), exact) / limit <= 1);
    if (sizeof(T) > sizeof(double)) break;
  }
}

}  // namespace

TEST_CASE("rounding error is at most 1.5 times FFTW's") {
  const std::vector<const char*> shapes{
      "c2c:8",        "c2c:13",      "c2c:17",      "c2c:23",     "c2c:31",      "c2c:37",       "c2c:43",
      "c2c:64",       "c2c:72",      "c2c:83",      "c2c:94",     "c2c:97",      "c2c:101",      "c2c:107",
      "c2c:129",      "c2c:167",     "c2c:243",     "c2c:257",    "c2c:1001",    "c2c:1009",     "c2c:1024",
      "c2c:1696",     "c2c:2062",    "c2c:4099",    "c2c:10000",  "c2c:32768",   "c2c:20x24x27", "r2c:8",
      "r2c:16",       "r2c:30",      "r2c:32",      "r2c:47",     "r2c:64",      "r2c:129",      "r2c:1001",
      "r2c:4096",     "r2c:35x35",   "c2r:12",      "c2r:16",     "c2r:32",      "c2r:45",       "c2r:128",
      "c2r:1001",     "c2r:64x64",   "r2hc:24",     "hc2r:32",    "hc2r:64",     "hc2r:1000",    "dht:500",
      "redft00:9",    "redft00:257", "redft00:100", "redft01:8",  "redft01:512", "redft10:8x8",  "redft10:32",
      "redft10:1000", "redft11:255", "redft11:256", "rodft00:31", "rodft00:255", "rodft01:99",   "rodft10:128",
      "rodft11:60",   "r2c:257",     "r2c:1019",    "c2r:101",    "c2r:107",     "c2r:4099",     "r2c:48",
      "c2r:40",       "c2r:64",      "c2c:2x2x2",   "c2c:4x4",    "c2c:5x6",     "r2c:4x8",      "r2c:8x8",
      "r2c:3x4x5",    "c2r:4x4x2",   "c2r:6x6",     "dht:64",     "dht:8x8",     "r2hc:4x4x4",   "redft11:4x16",
      "c2c:19",       "r2c:23",      "c2r:31",      "c2r:37",     "hc2r:38",     "c2r:43",       "c2r:47"};
  for (const char* precision : {"f32", "f64", "long", "quad"}) {
    for (const char* shape : shapes) {
      const Problem problem = parse_problem(formatted("{}:{}", precision, shape));
      with_scalar(problem.precision(), [&]<class T>(T) { check_accuracy<T>(problem); });
    }
  }
}

TEST_CASE("so is that of rows with factored twiddles") {
  for (const char* text : {"f64:c2c:65536", "f64:c2r:131072"}) check_accuracy<double>(parse_problem(text));
  check_accuracy<float>(parse_problem("f32:c2c:131072"));
}

TEST_CASE("so is that of the lean algorithms") {
  for (const char* precision : {"f32", "f64"}) {
    for (const char* shape :
         {"c2c:20014", "c2c:10007", "r2c:16384", "c2r:20000", "r2c:19683", "r2hc:16384", "hc2r:16384", "dht:12289",
          "redft10:16384", "redft01:16384", "redft11:16384", "c2r:64x32x8"}) {
      const Problem problem = parse_problem(formatted("{}:{}", precision, shape));
      with_scalar(problem.precision(), [&]<class T>(T) { check_accuracy<T>(problem, data_bytes(problem) / 4); });
    }
  }
}

}  // namespace fftlift::testing
