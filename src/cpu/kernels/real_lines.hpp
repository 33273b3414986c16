// Whole real transforms in registers. But for the powers of two they are the complex butterflies, without the work on
// zeros, and without that for unused outputs, which the compiler drops.
#pragma once

#include <bit>
#include <type_traits>

#include "cpu/kernels/real_butterfly.hpp"
#include "cpu/kernels/spectra.hpp"
#include "cpu/kernels/untangling_factor.hpp"

namespace fftlift::cpu::FFTLIFT_BUILD {

// Wide builds take adjacent lines a vector at a time. The others take one line at a time, in any layout.
using Vector = std::conditional_t<kLanes == 1, OneReal, Reals>;

// A real or imaginary part, and whether it is zero. That is settled at compile time, and spares the work on zeros.
struct Part {
  Vector value;
  bool zero;
};
constexpr Part kZero{{}, true};

FFTLIFT_INLINE Part scaled(const Part& a, Real factor) {
  return {a.zero ? a.value : a.value * Vector::broadcast(factor), a.zero};
}

FFTLIFT_INLINE Part add_product(const Part& a, const Part& b, Real factor) {
  const auto sum = [&]() FFTLIFT_LAMBDA {
    if (b.zero) return a.value;
    if (a.zero && factor != -1) return factor == 1 ? b.value : scaled(b, factor).value;
    return add_product(a.value, b.value, factor);
  };
  return {sum(), a.zero && b.zero};
}

using Bins = Planar<Part>;

// load(j) gives real j, and store(k, re, im) takes bin k up to the middle.
template <int N, class Load, class Store>
FFTLIFT_INLINE void forward_line(const Load& load, const Store& store) {
  if constexpr (std::has_single_bit<unsigned>(N)) {
    real_butterfly<N>(load, [&](int k, const Planar<Vector>& z) FFTLIFT_LAMBDA { store(k, z.re, z.im); });
  } else {
    butterfly<N>(
        [&](int j) {
          return Bins{{load(j), false}, kZero};
        },
        [&](int k, Bins z) {
          if (2 * k <= N) store(k, z.re.value, z.im.value);
        });
  }
}

// load(k) gives those Bins, and store(j, x) takes real j.
template <int N, class Load, class Store>
FFTLIFT_INLINE void backward_line(const Load& load, const Store& store) {
  // Only real parts are kept, to which a bin and its mirror image add the same. So one of each pair is doubled and the
  // other is zero, and the compiler drops the inner butterflies that see only zeros.
  const auto conjugate_bin = [&](int k) FFTLIFT_LAMBDA {
    constexpr int outer = outer_factor(N);
    const int twice_class = outer == N ? 0 : 2 * (k % outer);
    if (twice_class > outer) return Bins{kZero, kZero};
    const Bins z = load(2 * k < N ? k : N - k);
    const Bins conjugate = 2 * k < N ? Bins{z.re, add_product(kZero, z.im, -1)} : z;
    return twice_class % outer == 0 ? conjugate : conjugate + conjugate;
  };
  if constexpr (std::has_single_bit<unsigned>(N)) {
    hermitian_butterfly<N>(
        [&](int k) FFTLIFT_LAMBDA {
          const Bins z = load(k);
          return Planar<Vector>{z.re.value, z.im.value};
        },
        store);
  } else {
    butterfly<N>(conjugate_bin, [&](int j, Bins z) { store(j, z.re.value); });
  }
}

// Turns the DFT of N reals, taken as complex numbers, into their spectrum or back. The ends are left alone.
template <int N, bool Tangle, class Z>
FFTLIFT_INLINE void exchange_bins(Z* bins) {
  FFTLIFT_UNROLL
  for (int k = 1; 4 * k < N; ++k) {
    const auto times_u = [&](Z z) { return z.times(untangling_factor(kRoots<N>.at[k], Tangle)); };
    const MirroredBins<Z> pair = exchange<Tangle>(bins[k], bins[N / 2 - k], times_u);
    bins[k] = pair.low;
    bins[N / 2 - k] = pair.high;
  }
  if constexpr (N % 4 == 0) bins[N / 4] = (Tangle ? bins[N / 4] + bins[N / 4] : bins[N / 4]).conjugate();
}

// Of the real and the imaginary part, which turns bin 0 of such a DFT into the two ends of the spectrum, and back.
template <class Z>
FFTLIFT_INLINE Z sum_and_difference(Z z) {
  return z.conjugate().minus_turned(z.conjugate(), 1);
}

}  // namespace fftlift::cpu::FFTLIFT_BUILD
