// One pass over a batch with no overlap between vectors: the widest kernel takes what it can, and leaves the rest to
// narrower ones.
#pragma once

#include <array>
#include <bit>

#include "cpu/kernels/kernels.hpp"

namespace fftlift::cpu {

class Widths {
 public:
  // Widest first, down to one line. The kernel counts vectors, which are the pass's `repeat` apart.
  void add(int lines, PassKernel kernel, const Pass& pass) {
    widths_.at(size_++) = {std::countr_zero<unsigned>(lines), lines - 1, kernel, pass};
  }

  void run(const Byte* in, Byte* out, Index count) const {
    const Width& widest = widths_[0];
    (count & widest.rest_mask) == 0 ? widest.kernel(widest.pass, in, out, count >> widest.shift)
                                    : run_ragged(in, out, count);
  }

 private:
  struct Width {
    int shift;
    Index rest_mask;
    PassKernel kernel;
    Pass pass;
  };

  [[gnu::noinline]] void run_ragged(const Byte* in, Byte* out, Index count) const {
    for (const Width* width = widths_.data(); count > 0; count &= width++->rest_mask) {
      const Index vectors = count >> width->shift;
      if (vectors == 0) continue;
      width->kernel(width->pass, in, out, vectors);
      in += vectors * width->pass.in.repeat;
      out += vectors * width->pass.out.repeat;
    }
  }

  std::array<Width, 4> widths_{};
  int size_ = 0;
};

}  // namespace fftlift::cpu
