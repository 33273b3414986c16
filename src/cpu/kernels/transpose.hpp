// Transposes in registers.
#pragma once

#include "cpu/kernels/reals.hpp"

namespace fftlift::cpu::FFTLIFT_BUILD {

#if FFTLIFT_VECTORS

// Transposes the squares of `Count` by `Count` elements, each `Width` lanes wide, that lie side by side in the vectors
// rows[0], rows[Step] and so on. Each round parts the even elements of two rows from the odd ones.
template <int Width, int Count, int Step>
FFTLIFT_INLINE void transpose_squares(Reals* rows) {
  constexpr auto even = [](int i) {
    const int element = i / Width % Count;
    return i + Width * (2 * element % Count - element) + 2 * element / Count * Reals::kLanes;
  };
  FFTLIFT_UNROLL
  for (int round = 1; round < Count; round *= 2) {
    Reals parted[Count];
    FFTLIFT_UNROLL
    for (int row = 0; row < Count / 2; ++row) {
      const Reals a = rows[2 * row * Step];
      const Reals b = rows[(2 * row + 1) * Step];
      parted[row] = Reals::shuffle(a, b, even);
      parted[row + Count / 2] = Reals::shuffle(a, b, [](int i) { return decltype(even)()(i) + Width; });
    }
    FFTLIFT_UNROLL
    for (int row = 0; row < Count; ++row) rows[row * Step] = parted[row];
  }
}

// Transposes the square matrix whose rows are these vectors and whose elements are `Width` lanes wide. It works within
// 128-bit blocks and then on whole ones, since for those every shuffle is one instruction that needs no index vector.
template <int Width>
FFTLIFT_INLINE void transpose(Reals* rows) {
  constexpr int block = kRealBytes * Reals::kLanes < 16 ? Reals::kLanes : 16 / kRealBytes;
  constexpr int inner = block / Width;
  constexpr int outer = Reals::kLanes / block;
  FFTLIFT_UNROLL
  for (int i = 0; i < outer; ++i) transpose_squares<Width, inner, 1>(rows + i * inner);
  FFTLIFT_UNROLL
  for (int i = 0; i < inner; ++i) transpose_squares<block, outer, inner>(rows + i);
}

#else

template <int Width>
void transpose(Reals* /*rows*/) {}

#endif

}  // namespace fftlift::cpu::FFTLIFT_BUILD
