#pragma once

#include "cpu/scalar.hpp"

namespace fftlift::cpu {

// The factor u of spectra.hpp for the bin whose root of unity is w.
template <class T>
[[gnu::always_inline]] constexpr Pair<T> untangling_factor(Pair<T> w, bool tangle) {
  return {(1 + w.im) / 2, (tangle ? w.re : -w.re) / 2};
}

}  // namespace fftlift::cpu
