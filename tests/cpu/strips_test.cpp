// Columns that are far from the core, or that threads share. Only large arrays reach these ways unasked.
#include "cpu/lines/strips.hpp"

#include <cstring>

#include "base/memory.hpp"
#include "cpu/cases.hpp"

namespace fftlift::testing {
namespace {

cpu::LineSpec columns_of(const Problem& problem, SimdLimit simd) {
  cpu::LineSpec spec = cpu::LineSpec::of(cpu::kernels_for(problem.precision(), simd), problem, problem.loops()[0]);
  spec.simd = simd;
  return spec;
}

}  // namespace

TEST_CASE("far columns are right at every alignment, with the same bits") {
  const bool in_team = GENERATE(false, true);
  const bool in_memory = GENERATE(false, true);
  for (const char* text :
       {"f32:c2c:128/200/208:batch=197/1/1", "f64:c2c:360/72/72:batch=70/1/1:backward",
        "f64:c2c:2048/36/36:batch=34/1/1:inplace", "f32:c2c:74/133/133:batch=133/1/1:inplace",
        "f32:c2c:64/2048/2048:batch=150/1/1:backward:inplace", "f64:c2c:45/1024/1024:batch=41/1/1"}) {
    const Problem problem = parse_problem(text);
    Trial trial(problem, 1);
    const std::vector<std::byte> original(trial.memory().begin(), trial.memory().end());
    std::vector<std::byte> moved(original.size() + 64);
    for (const SimdLimit simd : vector_sets()) {
      cpu::LineSpec spec = columns_of(problem, simd);
      spec.out_of_cache = true;
      spec.in_team = in_team;
      spec.in_memory = in_memory;
      const auto lines = cpu::candidates_for(spec)[0].build();
      const HostBuffer scratch = make_host_buffer(lines->scratch_bytes());
      const auto run = [&](const Arrays& arrays) {
        lines->run(static_cast<std::byte*>(arrays.in), static_cast<std::byte*>(arrays.out), spec.count, scratch.get());
      };
      INFO(text << " on " << cpu::vector_set_name(simd) << ": " << lines->description());
      trial.reset();
      run(trial.arrays());
      REQUIRE(trial.fault() == "");
      for (const Index shift : {8, 16, 48}) {
        std::memcpy(&moved[shift], original.data(), original.size());
        run(trial.arrays_in(&moved[shift]));
        REQUIRE(std::memcmp(&moved[shift], trial.memory().data(), original.size()) == 0);
      }
    }
  }
}

TEST_CASE("threads' strips cover the columns once, and share no cache line") {
  const HostBuffer row = make_host_buffer(2 * cpu::kCacheLine);
  for (const Index columns : {2, 8, 17, 64, 513, 1000, 4096}) {
    const Index pitch = 2 * round_up(columns, 8);
    const Problem problem = Problem::derive({Precision::f32, Kind::c2c, {{512, pitch, pitch}}, {{columns, 2, 2}}});
    for (const int threads : {2, 7, 16}) {
      const cpu::SharedStrips strips(columns_of(problem, options().simd), 1, threads);
      REQUIRE(strips.count() >= std::min<Index>(threads, columns / 8));
      for (Index shift = 0; shift < cpu::kCacheLine; shift += 8) {
        Index next = 0;
        for (Index i = 0; i < strips.count(); ++i) {
          const auto [first, width] = strips.at(i, row.get() + shift);
          REQUIRE((first == next && width > 0 && width < strips.usual_width() + 16));
          REQUIRE((i == 0 || (shift + 8 * first) % cpu::kCacheLine == 0));
          next += width;
        }
        REQUIRE(next == columns);
      }
    }
  }
}

}  // namespace fftlift::testing
