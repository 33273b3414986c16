// Between short rows in memory and vectors that have a different row in each lane. Elements are `Width` reals, and the
// rows have `Count` of them. They pass through transposes in registers, a square at a time.
#pragma once

#include "cpu/kernels/legs.hpp"

namespace fftlift::cpu::FFTLIFT_BUILD {

template <int Width>
constexpr int kSquareSide = Reals::kLanes / Width;

// Calls take(j, x) with element j of every row.
template <int Width, int Count, class Take>
FFTLIFT_INLINE void load_rows(const Byte* first, const Index& stride, const Take& take) {
  constexpr int side = kSquareSide<Width>;
  const EvenLegs<side, const Byte*> rows{first, stride};
  FFTLIFT_UNROLL
  for (int next = 0; next < Count; next += Count < side ? 1 : side) {
    if constexpr (Count < side) {
      take(next, Reals::of_pieces<Width>([&](int i) FFTLIFT_LAMBDA { return rows[i] + next * Width * kRealBytes; }));
    } else {
      const int at = next + side > Count ? Count - side : next;
      Reals square[side];
      FFTLIFT_UNROLL
      for (int i = 0; i < side; ++i) square[i] = Reals::load(rows[i] + at * Width * kRealBytes).in_register();
      transpose<Width>(square);
      FFTLIFT_UNROLL
      for (int i = 0; i < side; ++i) {
        if (at + i >= next) take(at + i, square[i]);
      }
    }
  }
}

// give(k) has element k of every row.
template <int Width, int Count, class Give>
FFTLIFT_INLINE void store_rows(Byte* first, const Index& stride, const Give& give) {
  constexpr int side = kSquareSide<Width>;
  // One complex number is not worth a square of its own.
  constexpr int scattered = Width == 2 && (Count < side || Count % side == 1) ? Count % side : 0;
  const Outputs<side> rows{first, stride};
  FFTLIFT_UNROLL
  for (int next = 0; next < Count - scattered; next += side) {
    const int at = next + side > Count ? Count - side : next;
    Reals square[side];
    FFTLIFT_UNROLL
    for (int i = 0; i < side; ++i) square[i] = give(at + i);
    transpose<Width>(square);
    FFTLIFT_UNROLL
    for (int i = 0; i < side; ++i) square[i].store(rows[i] + at * Width * kRealBytes);
  }
  FFTLIFT_UNROLL
  for (int k = Count - scattered; k < Count; ++k)
    give(k).template store_pieces<Width>([&](int i) FFTLIFT_LAMBDA { return rows[i] + k * Width * kRealBytes; });
}

}  // namespace fftlift::cpu::FFTLIFT_BUILD
