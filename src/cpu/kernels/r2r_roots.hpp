// Which of its 8 n-th roots each stage of an r2r recipe asks for. A table holds their real parts, then their
// imaginary parts.
#pragma once

#include "problem/r2r_recipe.hpp"

namespace fftlift::cpu {

// The exponents first + i * step, for i below count.
struct RootRun {
  Index first = 0;
  Index step = 1;
  Index count = 0;
};

// For a long run, root i is coarse root i / kCoarseRootStep times a fine one. Such a table holds the real parts of the
// fine roots, then their imaginary parts, then the coarse roots as complex numbers. The fine roots go on for a vector
// past both ends of a step.
constexpr Index kCoarseRootStep = 256;
constexpr Index kFineRootMargin = 16;
constexpr Index kFineRoots = kCoarseRootStep + 2 * kFineRootMargin;

// An odd type 4 has only four roots. They repeat for long enough that a vector can start at any, and take every second.
constexpr Index kEighthRoots = 4 + 2 * kFineRootMargin;

[[gnu::always_inline]] constexpr RootRun r2r_roots(R2rKind kind, Index n, bool output) {
  switch (kind) {
    case R2rKind::redft01:
    case R2rKind::rodft01: return {0, 2, output ? 0 : n};
    case R2rKind::redft10:
    case R2rKind::rodft10: return {0, 2, output ? n : 0};
    case R2rKind::redft11:
    case R2rKind::rodft11:
      return n % 2 == 0 ? RootRun{output ? 0 : 1, 4, n / 2} : RootRun{n, 2 * n, output ? kEighthRoots : 0};
    default: return {};
  }
}

}  // namespace fftlift::cpu
