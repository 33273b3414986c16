// The CPU engine against the oracle, on every vector set.
#include "base/text.hpp"
#include "cpu/cases.hpp"
#include "support/random_problem.hpp"

namespace fftlift::testing {
namespace {

void require_right_every_way(const Problem& problem, std::initializer_list<int> thread_counts) {
  Trial trial(problem, 1);
  for (const SimdLimit simd : vector_sets()) {
    for (const int threads : thread_counts) {
      const int variants = cpu::variant_count(problem, threads, simd);
      for (int variant = 0; variant < variants; ++variant) require_right(problem, trial, threads, variant, simd);
    }
  }
}

}  // namespace

TEST_CASE("random problems are right") {
  for (int seed = 0; seed < 4000; ++seed) {
    const auto precision = static_cast<Precision>(seed % 16 < 14 ? seed % 2 : seed % 4);
    const Problem problem = random_problem(seed, precision, precision == Precision::quad ? 300 : 2000);
    Trial trial(problem, seed);
    for (const SimdLimit simd : vector_sets()) require_right(problem, trial, 1, seed / 16 % 4, simd);
  }
}

TEST_CASE("random problems are right on threads", "[threads]") {
  for (int seed = 0; seed < 60; ++seed) {
    const Problem problem = random_problem(seed, static_cast<Precision>(seed % 2), 60000);
    Trial trial(problem, seed);
    require_right(problem, trial, 2 + seed % 15, 0, SimdLimit::avx512);
  }
}

TEST_CASE("every short complex size is right in every variant") {
  for (const char* precision : {"f32", "f64"}) {
    for (int n = 2; n <= 256; ++n) {
      const char* direction = n % 3 == 0 ? ":backward" : "";
      require_right_every_way(parse_problem(formatted("{}:c2c:{}{}", precision, n, direction)), {1});
      require_right_every_way(parse_problem(formatted("{}:c2c:{}/3/2:backward", precision, n)), {1});
      if (n % 8 == 0 || n < 16)
        require_right_every_way(parse_problem(formatted("{}:c2c:{}:batch=3:split", precision, n)), {1});
      if (n > 40) continue;
      require_right_every_way(parse_problem(formatted("{}:c2c:{}:batch=11{}:inplace", precision, n, direction)), {1});
      require_right_every_way(parse_problem(formatted("{0}:c2c:{1}/19/19:batch=19/1/1:inplace", precision, n)), {1});
    }
  }
}

TEST_CASE("split rows are right") {
  for (const char* precision : {"f32", "f64"}) {
    for (const int n : {36, 60, 100, 140, 360, 512, 1000, 1024, 1584, 2048, 4480}) {
      for (const char* rest : {"", ":batch=3:inplace"})
        require_right_every_way(parse_problem(formatted("{}:c2c:{}{}:split", precision, n, rest)), {1});
    }
  }
}

TEST_CASE("planar rows and fused codelets are right in every variant") {
  for (const char* precision : {"f32", "f64"}) {
    for (const char* kind : {"c2c", "r2c", "c2r"}) {
      // Between them, these have every radix in every pass.
      for (const int n : {96, 128, 160, 192, 256, 320, 480, 512, 576, 640, 896, 1024, 1152, 1728, 3136, 4096, 6400}) {
        const char* direction = n % 3 == 0 && kind == std::string_view("c2c") ? ":backward" : "";
        require_right_every_way(parse_problem(formatted("{}:{}:{}{}", precision, kind, n, direction)), {1});
        require_right_every_way(parse_problem(formatted("{}:{}:{}:batch=5:inplace", precision, kind, n)), {1});
      }
    }
  }
}

TEST_CASE("rows with factored twiddles, and a c2r that stores in runs, are right") {
  for (const char* text : {"f64:c2c:69120:backward", "f32:c2c:131072:inplace", "f64:c2c:65536:split", "f64:r2c:138240",
                           "f32:r2c:276480:inplace", "f64:c2r:138240:inplace", "f32:c2r:262144", "f32:c2r:16384"})
    require_right_every_way(parse_problem(text), {1});
}

TEST_CASE("every small plane is right") {
  for (const char* precision : {"f32", "f64"}) {
    for (int rows = 2; rows <= 8; ++rows) {
      for (int points = 2; points <= 8; ++points) {
        for (const char* rest : {"", ":batch=3:backward:inplace"})
          require_right_every_way(parse_problem(formatted("{}:c2c:{}x{}{}", precision, rows, points, rest)), {1});
        require_right_every_way(parse_problem(formatted("{}:c2c:{}/30/20x{}/3/2:backward", precision, rows, points)),
                                {1});
      }
    }
  }
}

TEST_CASE("every short real size is right in every variant") {
  for (const char* precision : {"f32", "f64", "long"}) {
    for (const std::string_view kind : {"r2c", "c2r", "r2hc", "hc2r", "dht", "redft00", "redft01", "redft10", "redft11",
                                        "rodft00", "rodft01", "rodft10", "rodft11"}) {
      for (int n = 2; n <= 81; n += n < 66 ? 1 : 3) {
        require_right_every_way(parse_problem(formatted("{}:{}:{}", precision, kind, n)), {1});
        if (kind == "r2c" || kind == "c2r") {
          require_right_every_way(parse_problem(formatted("{}:{}:{}:batch=3:split", precision, kind, n)), {1});
          // Enough rows for a vector of each width, and some left over.
          const char* place = n % 3 == 0 ? ":inplace" : "";
          if (n <= 35)
            require_right_every_way(parse_problem(formatted("{}:{}:{}:batch=31{}", precision, kind, n, place)), {1});
        }
        if (n <= 18)
          require_right_every_way(parse_problem(formatted("{}:{}:{}/19/19:batch=19/1/1", precision, kind, n)), {1});
      }
    }
  }
}

TEST_CASE("an odd DCT-IV or DST-IV is right wherever its cases change") {
  for (const char* precision : {"f32", "f64"}) {
    for (int n = 257; n < 273; n += 2) {
      for (const char* kind : {"redft11", "rodft11"})
        require_right_every_way(parse_problem(formatted("{}:{}:{}", precision, kind, n)), {1});
    }
  }
}

TEST_CASE("real primes are right in every variant") {
  for (const char* precision : {"f32", "f64", "long"}) {
    for (const int n : {83, 101, 107, 257, 1019, 4099}) {
      for (const char* kind : {"r2c", "c2r", "hc2r"})
        require_right_every_way(parse_problem(formatted("{}:{}:{}:batch=2:inplace", precision, kind, n)), {1});
    }
  }
}

TEST_CASE("small problems are right in every variant") {
  for (int seed = 0; seed < 1500; ++seed)
    require_right_every_way(random_problem(seed, static_cast<Precision>(seed % 2), 20 + seed % 300), {1});
}

TEST_CASE("large problems are right in every variant") {
  for (const std::string_view text : kLargeProblems) require_right_every_way(parse_problem(text), {1, 5});
}

TEST_CASE("an unknown variant is variant 0") {
  for (const char* text : {"f64:c2c:60x1000", "f64:c2c:6x4x2:batch=28:inplace:split"}) {
    const Problem problem = parse_problem(text);
    for (const SimdLimit simd : vector_sets()) {
      const auto steps = [&](int variant) { return cpu::make_transform(problem, 1, variant, simd)->describe(); };
      for (const int variant : {-1, cpu::variant_count(problem, 1, simd), 1000}) CHECK(steps(variant) == steps(0));
    }
  }
}

}  // namespace fftlift::testing
