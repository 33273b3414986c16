// What the FFTs made of butterfly passes share. They all decimate in time: the pass of radix R that follows passes of
// total size m multiplies leg j of butterfly k by root j k of R m.
#pragma once

#include "cpu/lines/lines.hpp"
#include "cpu/roots.hpp"

namespace fftlift::cpu {

// A backward pass reads its legs in reverse order.
template <class Root>
auto twiddle(const Root& root, bool backward, int radix, Index leg, Index k) {
  return backward ? conjugate(root((radix - leg) * k)) : root(leg * k);
}

class ButterflyLines : public Lines {
 protected:
  ButterflyLines(std::string name, const LineSpec& spec);

  // Reads the legs in the order that the transform's direction needs.
  Pass make_pass(int radix, PassSide in, PassSide out, Index extent);

  // For sweeps whose lanes are different transforms: one sweep for each k below m.
  const Byte* keep_shared_twiddles(int radix, Index m);
  // For sweeps along k, in the two forms of kernels/complexes.hpp.
  const Byte* keep_compact_twiddles(int radix, Index m, int lanes);
  const Byte* keep_spread_twiddles(int radix, Index m, int lanes, bool legs_in_order = false);

 private:
  const Kernels* kernels_;
  Precision precision_;
  bool backward_;
};

}  // namespace fftlift::cpu
