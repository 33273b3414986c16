// Each planner reads its sizes, strides and pointers as FFTW's does.
#include <climits>

#include "api.hpp"
#include "support/random_problem.hpp"

// PLANS(problem, call) checks a planner call whose arrays are `in` and `out`.
#define PLANS(problem, ...) check_solves(problem, [&](Pointer in, Pointer out) { return __VA_ARGS__; })

namespace fftlift::testing {
namespace {

constexpr int kSizes[] = {4, 5, 6};

TEST_CASE("the basic planners take row-major arrays, with real rows padded in place") {
  PLANS("f64:c2c:12", fftw_plan_dft_1d(12, in, out, FFTW_FORWARD, kEstimate));
  PLANS("f64:c2c:3x4:inplace", fftw_plan_dft_2d(3, 4, in, out, FFTW_FORWARD, kEstimate));
  PLANS("f64:c2c:4x5x6:backward", fftw_plan_dft_3d(4, 5, 6, in, out, FFTW_BACKWARD, kEstimate));
  PLANS("f64:c2c:4x5x6", fftw_plan_dft(3, kSizes, in, out, FFTW_FORWARD, kEstimate));
  PLANS("f64:r2c:9", fftw_plan_dft_r2c_1d(9, in, out, kEstimate));
  PLANS("f64:r2c:3/6/3x4/1/1:inplace", fftw_plan_dft_r2c_2d(3, 4, in, out, kEstimate));
  PLANS("f64:r2c:4/30/20x5/6/4x6/1/1", fftw_plan_dft_r2c_3d(4, 5, 6, in, out, kEstimate));
  PLANS("f64:r2c:4x5x6:inplace", fftw_plan_dft_r2c(3, kSizes, in, out, kEstimate));
  PLANS("f64:c2r:10:inplace", fftw_plan_dft_c2r_1d(10, in, out, kEstimate));
  PLANS("f64:c2r:3/3/6x5/1/1:inplace", fftw_plan_dft_c2r_2d(3, 5, in, out, kEstimate));
  PLANS("f64:c2r:4x5x6", fftw_plan_dft_c2r_3d(4, 5, 6, in, out, kEstimate));
  PLANS("f64:c2r:4x5", fftw_plan_dft_c2r(2, kSizes, in, out, kEstimate));
  const fftw_r2r_kind kinds[] = {FFTW_DHT, FFTW_REDFT00, FFTW_RODFT11};
  PLANS("f64:r2hc,hc2r:3x4", fftw_plan_r2r_2d(3, 4, in, out, FFTW_R2HC, FFTW_HC2R, kEstimate));
  PLANS("f64:dht,redft00,rodft11:4x5x6", fftw_plan_r2r_3d(4, 5, 6, in, out, kinds[0], kinds[1], kinds[2], kEstimate));
  PLANS("f64:dht,redft00,rodft11:4x5x6:inplace", fftw_plan_r2r(3, kSizes, in, out, kinds, kEstimate));
}

TEST_CASE("every sign but -1 is backward, and a kind out of range is R2HC") {
  for (const int sign : {0, 1, 2, -2}) PLANS("f64:c2c:8:backward", fftw_plan_dft_1d(8, in, out, sign, kEstimate));
  for (const int kind : {11, -1, INT_MAX}) {
    PLANS("f64:r2hc:4", fftw_plan_r2r(1, kSizes, in, out, reinterpret_cast<const fftw_r2r_kind*>(&kind), kEstimate));
  }
}

TEST_CASE("the advanced planners honour stride and distance, with or without an embedding") {
  const int embed[] = {-77, 7};  // the first extent is never read
  const int tight[] = {0, 3};
  const fftw_r2r_kind kinds[] = {FFTW_REDFT10, FFTW_RODFT01};
  PLANS("f64:c2c:4/15/14x5/3/2:batch=2/1/60",
        fftw_plan_many_dft(2, kSizes, 2, in, nullptr, 3, 1, out, embed, 2, 60, -1, kEstimate));
  PLANS("f64:c2c:4/3/5x5/1/1",
        fftw_plan_many_dft(2, kSizes, 1, in, tight, 1, INT_MAX, out, nullptr, 1, 0, -1, kEstimate));
  PLANS("f64:r2c:4/10/6x5/2/2:batch=2/1/1",
        fftw_plan_many_dft_r2c(2, kSizes, 2, in, nullptr, 2, 1, out, nullptr, 2, 1, kEstimate));
  PLANS("f64:r2c:4/5/5x5/1/1", fftw_plan_many_dft_r2c(2, kSizes, 1, in, kSizes, 1, 0, out, kSizes, 1, 0, kEstimate));
  PLANS("f64:c2r:4/6/12x5/2/2:batch=2/1/1:inplace",
        fftw_plan_many_dft_c2r(2, kSizes, 2, in, nullptr, 2, 1, out, nullptr, 2, 1, kEstimate));
  PLANS("f64:redft10,rodft01:4/7/5x5/1/1:batch=3/30/21",
        fftw_plan_many_r2r(2, kSizes, 3, in, embed, 1, 30, out, nullptr, 1, 21, kinds, kEstimate));
}

TEST_CASE("strides may be negative, and on the input zero or overlapping") {
  for (const auto& [stride, distance] : {std::pair{-1, -4}, {0, 1}, {1, 0}, {1, 1}}) {
    const int s = stride;
    const int d = distance;
    PLANS("f64:c2c:4/" + std::to_string(s) + "/-1:batch=3/" + std::to_string(d) + "/4",
          fftw_plan_many_dft(1, kSizes, 3, in, nullptr, s, d, out, nullptr, -1, 4, -1, kEstimate));
  }
  PLANS("f64:c2c:4", fftw_plan_many_dft(1, kSizes, 3, in, nullptr, 1, 0, out, nullptr, 1, 0, -1, kEstimate));
}

TEST_CASE("in place means that all input is read before any output is written") {
  const fftw_iodim transpose[] = {{3, 5, 1}, {5, 1, 3}};
  const fftw_r2r_kind dct = FFTW_REDFT10;
  const int two = 2;
  PLANS("f64:r2hc:1/0/0:batch=3/5/1x5/1/3:inplace", fftw_plan_guru_r2r(0, nullptr, 2, transpose, in, out, nullptr, 0));
  PLANS("f64:c2c:4/1/3:batch=3/4/1:inplace",
        fftw_plan_many_dft(1, kSizes, 3, in, nullptr, 1, 4, out, nullptr, 3, 1, -1, kEstimate));
  PLANS("f64:r2c:4/1/1:batch=5/4/3:inplace",
        fftw_plan_many_dft_r2c(1, kSizes, 5, in, nullptr, 1, 4, out, nullptr, 1, 3, kEstimate));
  // FFTW gets the first of these wrong, and refuses the second.
  PLANS("f64:redft10:2/1/2:batch=2/2/1:inplace",
        fftw_plan_many_r2r(1, &two, 2, in, nullptr, 1, 2, out, nullptr, 2, 1, &dct, kEstimate));
  PLANS("f64:c2c:4/2/1:inplace",
        fftw_plan_many_dft(1, kSizes, 1, in, nullptr, 2, 0, out, nullptr, 1, 0, -1, kEstimate));
}

TEST_CASE("rank 0 and size 1 copy, except where a size of 1 matters") {
  PLANS("f64:c2c:1/0/0:batch=3/2/1",
        fftw_plan_many_dft(0, nullptr, 3, in, nullptr, 1, 2, out, nullptr, 1, 1, -1, kEstimate));
  PLANS("f64:r2c:1:inplace", fftw_plan_dft_r2c(0, nullptr, in, out, kEstimate));
  PLANS("f64:c2r:1", fftw_plan_dft_c2r(0, nullptr, in, out, kEstimate));
  PLANS("f64:r2c:4x1", fftw_plan_dft_r2c_2d(4, 1, in, out, kEstimate));
  PLANS("f64:r2c:4", fftw_plan_dft_r2c_2d(1, 4, in, out, kEstimate));
  const int twelve[] = {2, 1, 2, 2, 1, 3, 2, 2, 1, 2, 2, 2};
  PLANS("f64:c2c:2x2x2x3x2x2x2x2x2", fftw_plan_dft(12, twelve, in, out, -1, kEstimate));
}

TEST_CASE("guru calls halve the last axis listed, and take several batch axes") {
  const fftw_iodim swapped[] = {{4, 1, 1}, {6, 4, 4}};
  PLANS("f64:r2c:4/1/1x6/4/4", fftw_plan_guru_dft_r2c(2, swapped, 0, nullptr, in, out, kEstimate));
  PLANS("f64:c2r:4/1/1x6/4/4", fftw_plan_guru_dft_c2r(2, swapped, 0, nullptr, in, out, kEstimate));
  const fftw_iodim plane[] = {{50, 50, 26}, {50, 1, 1}};
  const fftw_iodim batch[] = {{2, 8000, 4000}, {3, 2500, 1300}};
  PLANS("f64:r2c:50/50/26x50/1/1:batch=2/8000/4000x3/2500/1300",
        fftw_plan_guru_dft_r2c(2, plane, 2, batch, in, out, kEstimate));
  const fftw_iodim64 line = {8, 1, 1};
  const fftw_iodim64 unused = {1, PTRDIFF_MAX, PTRDIFF_MIN};
  PLANS("f64:c2c:8", fftw_plan_guru64_dft(1, &line, 1, &unused, in, out, -1, kEstimate));
}

TEST_CASE("an empty batch has a plan that touches nothing") {
  const fftw_r2r_kind kind = FFTW_DHT;
  const fftw_iodim line = {4, 1, 1};
  const Pointer in = kMadeUpIn;
  const Pointer out = kMadeUpOut;
  for (const Owned plan :
       {fftw_plan_many_dft(1, kSizes, 0, in, nullptr, 1, 4, out, nullptr, 1, 4, -1, FFTW_MEASURE),
        fftw_plan_many_dft_r2c(1, kSizes, 0, in, nullptr, 1, 4, out, nullptr, 1, 4, kEstimate),
        fftw_plan_many_dft_c2r(2, kSizes, 0, in, nullptr, 1, 4, out, nullptr, 1, 4, FFTW_PRESERVE_INPUT),
        fftw_plan_many_r2r(1, kSizes, 0, in, nullptr, 1, 4, out, nullptr, 1, 4, &kind, kEstimate),
        fftw_plan_guru_dft(1, &line, INT_MAX, nullptr, in, out, -1, kEstimate)}) {
    fftw_execute(plan);
  }
}

TEST_CASE("illegal problems give NULL") {
  const Pointer in = kMadeUpIn;
  const Pointer out = kMadeUpOut;
  const int zero = 0;
  CHECK(!fftw_plan_dft_1d(0, in, out, -1, kEstimate));
  CHECK(!fftw_plan_dft_r2c_2d(4, -4, in, out, kEstimate));
  CHECK(!fftw_plan_many_dft(1, &zero, 0, in, nullptr, 1, 1, out, nullptr, 1, 1, -1, kEstimate));
  CHECK(!fftw_plan_many_dft(1, kSizes, -1, in, nullptr, 1, 4, out, nullptr, 1, 4, -1, kEstimate));
  CHECK(!fftw_plan_r2r_1d(1, in, out, FFTW_REDFT00, kEstimate));
  CHECK(!fftw_plan_r2r_2d(4, 1, in, out, FFTW_REDFT00, FFTW_REDFT00, kEstimate));
  CHECK(!fftw_plan_dft_3d(INT_MAX, INT_MAX, INT_MAX, in, out, -1, kEstimate));
  const fftw_iodim64 wide = {4, PTRDIFF_MAX / 2 + 2, 1};
  CHECK(!fftw_plan_guru64_dft(1, &wide, 0, nullptr, in, out, -1, kEstimate));
  for (const int rank : {-1, INT_MIN, kMostRank + 1, INT_MAX - 1}) {
    CHECK(!fftw_plan_dft(rank, nullptr, in, out, -1, kEstimate));
    CHECK(!fftw_plan_guru_dft(rank, nullptr, 0, nullptr, in, out, -1, kEstimate));
    CHECK(!fftw_plan_guru64_r2r(0, nullptr, rank, nullptr, in, out, nullptr, kEstimate));
  }
}

TEST_CASE("no legal problem is too large for a plan") {
  const fftw_iodim64 square[] = {{65536, 65536, 65536}, {65536, 1, 1}};
  CHECK(planned(fftw_plan_dft_3d(2048, 2048, 2048, kMadeUpIn, kMadeUpOut, -1, kEstimate)));
  CHECK(planned(fftw_plan_guru64_dft(2, square, 0, nullptr, kMadeUpIn, kMadeUpOut, -1, kEstimate)));
  const Owned far =
      fftw_plan_many_dft(1, kSizes, 3, kMadeUpIn, nullptr, 1, INT_MAX, kMadeUpOut, nullptr, 1, 4, -1, kEstimate);
  CHECK(taken(fftw_sprint_plan(far)).find("batch=3/2147483647/4") != std::string::npos);
}

// Solves a problem through the guru64 calls of one precision.
#define SOLVE_BY_GURU64(X)                                                                                            \
  [](const Problem& problem, const Arrays& arrays) {                                                                  \
    const auto listed = [&](const Dims& dims) {                                                                       \
      std::vector<X(iodim64)> list;                                                                                   \
      const Index complex = problem.split() ? 1 : 2;                                                                  \
      for (const Dim& dim : dims) {                                                                                   \
        list.push_back(                                                                                               \
            {dim.n, dim.in / (problem.complex_in() ? complex : 1), dim.out / (problem.complex_out() ? complex : 1)}); \
      }                                                                                                               \
      return list;                                                                                                    \
    };                                                                                                                \
    const auto call = [&](auto planner, auto... rest) {                                                               \
      return planner(std::ssize(problem.axes()), listed(problem.axes()).data(), std::ssize(problem.loops()),          \
                     listed(problem.loops()).data(), rest..., kEstimate);                                             \
    };                                                                                                                \
    std::vector<X(r2r_kind)> kinds;                                                                                   \
    for (const Dim& axis : problem.axes()) kinds.push_back(static_cast<X(r2r_kind)>(axis.r2r));                       \
    const Pointer in{arrays.in}, out{arrays.out}, ii{arrays.in_imag}, io{arrays.out_imag};                            \
    const bool split = problem.split();                                                                               \
    X(plan) plan = nullptr;                                                                                           \
    switch (problem.kind()) {                                                                                         \
      case Kind::c2c:                                                                                                 \
        plan = split ? call(X(plan_guru64_split_dft), in, ii, out, io)                                                \
                     : call(X(plan_guru64_dft), in, out, problem.backward() ? 1 : -1);                                \
        break;                                                                                                        \
      case Kind::r2c:                                                                                                 \
        plan = split ? call(X(plan_guru64_split_dft_r2c), in, out, io) : call(X(plan_guru64_dft_r2c), in, out);       \
        break;                                                                                                        \
      case Kind::c2r:                                                                                                 \
        plan = split ? call(X(plan_guru64_split_dft_c2r), in, ii, out) : call(X(plan_guru64_dft_c2r), in, out);       \
        break;                                                                                                        \
      case Kind::r2r: plan = call(X(plan_guru64_r2r), in, out, kinds.data());                                         \
    }                                                                                                                 \
    REQUIRE(plan != nullptr);                                                                                         \
    X(execute)(plan);                                                                                                 \
    if (problem.precision() <= Precision::f64 && !problem.empty()) check_engine(plan);                                \
    X(destroy_plan)(plan);                                                                                            \
  }

TEST_CASE("random guru64 problems are solved in every precision") {
  const std::vector<void (*)(const Problem&, const Arrays&)> solvers = {
      SOLVE_BY_GURU64(FFTW_MANGLE_FLOAT), SOLVE_BY_GURU64(FFTW_MANGLE_DOUBLE), SOLVE_BY_GURU64(FFTW_MANGLE_LONG_DOUBLE),
#ifdef FFTLIFT_HAS_QUAD
      SOLVE_BY_GURU64(FFTW_MANGLE_QUAD)
#endif
  };
  for (std::uint64_t seed = 0; seed < 240; ++seed) {
    const auto precision = seed % solvers.size();
    const Problem problem = random_problem(seed, static_cast<Precision>(precision), 500);
    INFO(to_text(problem));
    Trial trial(problem, seed);
    solvers[precision](problem, trial.arrays());
    CHECK(trial.fault() == "");
  }
}

}  // namespace
}  // namespace fftlift::testing
