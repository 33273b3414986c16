#pragma once

#include <cmath>

#include "base/index.hpp"

namespace fftlift {

constexpr bool has_factor_above(Index n, Index limit) {
  for (Index factor = 2; factor <= limit && n > 1; ++factor) {
    while (n % factor == 0) n /= factor;
  }
  return n > 1;
}

// The largest factor of n that is at most its square root.
inline Index factor_below_root(Index n) {
  auto factor = static_cast<Index>(std::sqrt(static_cast<long double>(n)));
  while (n % factor != 0) --factor;
  return factor;
}

}  // namespace fftlift
