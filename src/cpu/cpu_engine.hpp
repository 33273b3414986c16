// The CPU engine: any Problem, in any precision, on host memory with scalar alignment.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/options.hpp"
#include "problem/decomposition.hpp"

namespace fftlift::cpu {

// Immutable: many threads may run one Transform at once. Its bits do not depend on the arrays' addresses.
class Transform {
 public:
  virtual ~Transform() = default;

  // Writes only the output's elements, and keeps the input unless the problem is in place.
  void run(const Arrays& arrays) const { run_on(arrays.in, arrays.out, arrays.in_imag, arrays.out_imag); }

  // The steps, on one line, for print_plan.
  virtual std::string describe() const = 0;

  // Its tables, and the scratch that it keeps between runs, for the plan cache's bound.
  virtual Index held_bytes() const = 0;

 private:
  // In registers: pointers that pass through memory delay a tiny transform by more than it takes.
  virtual void run_on(void* in, void* out, void* in_imag, void* out_imag) const = 0;
};

// How many algorithms MEASURE may choose among. Variant 0 is the one chosen by rule.
int variant_count(const Problem& problem, int threads);

// Of variant 0, without building it or consulting a clock.
double estimated_seconds(const Problem& problem, int threads, Twiddles twiddles = {});

// Uses up to `threads` threads, fewer where that is faster. Consults no clock. An unknown variant means variant 0.
std::unique_ptr<Transform> make_transform(const Problem& problem, int threads, int variant = 0);

// Variant 0, followed by twiddles if there are any.
std::unique_ptr<Transform> make_twiddled_transform(const Problem& problem, Twiddles twiddles, int threads);

// The variants within a limit other than the process's, and a memory budget other than the problem's (see budget.hpp).
int variant_count(const Problem& problem, int threads, SimdLimit simd);
std::unique_ptr<Transform> make_transform(const Problem& problem, int threads, int variant, SimdLimit simd,
                                          std::optional<Index> budget = {});

// "AVX-512", "AVX2" or the baseline's name.
std::string_view vector_set();

}  // namespace fftlift::cpu
