// What the CPU engine's tests run on.
#pragma once

#include <string_view>
#include <vector>

#include "cpu/cpu_engine.hpp"
#include "cpu/kernels/select.hpp"
#include "problem/problem_text.hpp"
#include "support/catch.hpp"
#include "support/trial.hpp"

namespace fftlift::testing {

// One limit for each vector set that this processor and this build have.
inline std::vector<SimdLimit> vector_sets() {
  std::vector<SimdLimit> sets{SimdLimit::baseline};
  for (const SimdLimit limit : {SimdLimit::avx2, SimdLimit::avx512}) {
    if (cpu::vector_set_name(limit) != cpu::vector_set_name(sets.back())) sets.push_back(limit);
  }
  return sets;
}

inline void require_right(const Problem& problem, Trial& trial, int threads, int variant, SimdLimit simd) {
  const auto transform = cpu::make_transform(problem, threads, variant, simd);
  trial.reset();
  transform->run(trial.arrays());
  INFO(to_text(problem) << " on " << cpu::vector_set_name(simd) << ": " << transform->describe());
  REQUIRE(trial.fault() == "");
}

// Between them, these reach every algorithm and every step.
constexpr std::string_view kLargeProblems[] = {
    "f32:c2c:131072",
    "f64:c2c:36000:backward:inplace",
    "f64:c2c:12289",
    "f32:c2c:20011:inplace",
    "f64:c2c:10403",
    "f64:c2c:30000/3/2",
    "f32:r2c:100000:inplace",
    "f64:c2r:51200",
    "f32:c2r:32768",
    "f64:r2c:59049",
    "f32:r2c:2048:batch=3",
    "f64:c2r:1280",
    "f64:r2c:40961",
    "f32:c2r:50021",
    "f32:c2r:45045",
    "f64:redft10:50000",
    "f32:rodft11:40001",
    "f64:rodft00:16383:inplace",
    "f32:c2c:30x40x50:inplace",
    "f64:c2c:37x500:backward",
    "f32:c2c:16x16x32",
    "f64:c2c:100/136/136:batch=131/1/1:inplace",
    "f64:r2c:33x34x35",
    "f64:c2r:64x50x90",
    "f64:c2r:600x451",
    "f32:c2r:128x300:inplace",
    "f64:redft01,rodft10:100x200",
    "f32:c2c:48x64:batch=25:split",
    "f64:r2c:200x130:split:inplace",
    "f64:c2c:300/70/70:batch=70/1/1:inplace",
    "f32:c2c:256/1/200:batch=200/256/1:inplace",
    "f32:r2hc:1/1/1:batch=300/1/300x300/300/1:inplace",
    "f64:c2c:1/1/1:batch=150/1/90x90/150/1:inplace",
    "f32:c2c:3x4x4:batch=700:inplace",
    "f32:c2r:4x5:batch=1500",
    "f32:redft10:8x8:batch=500",
    "long:c2c:3000",
    "long:c2r:2025",
};

}  // namespace fftlift::testing
