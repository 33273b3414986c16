#pragma once

#include <cmath>

#include "base/index.hpp"

namespace fftlift {

// Whether no prime factor is above `largest`.
constexpr bool is_smooth(Index n, Index largest) {
  for (Index factor = 2; factor <= largest && n > largest; factor += factor == 2 ? 1 : 2) {
    while (n % factor == 0) n /= factor;
  }
  return n <= largest;
}

// The largest factor of n that is at most its square root.
inline Index factor_below_root(Index n) {
  auto factor = static_cast<Index>(std::sqrt(static_cast<long double>(n)));
  while (n % factor != 0) --factor;
  return factor;
}

}  // namespace fftlift
