// Kernels that multiply each element by a factor from a table.
#pragma once

#include "cpu/kernels/legs.hpp"
#include "cpu/kernels/moves.hpp"

namespace fftlift::cpu::FFTLIFT_BUILD {

// Like cover(), for work in place. start(Z{}, i) loads and computes a vector, and finish(i, result) stores it. The last
// vector may overlap its neighbour, so it is loaded before anything is stored.
template <class Start, class Finish>
FFTLIFT_INLINE void cover_in_place(Index begin, Index end, const Start& start, const Finish& finish) {
  const Index last = end - kLanes;
  if (FFTLIFT_VECTORS && last >= begin) {
    const auto held = start(Complexes{}, last);
    for (Index i = begin; i < last; i += kLanes) finish(i, start(Complexes{}, i));
    finish(last, held);
  } else {
    for (Index i = begin; i < end; ++i) finish(i, start(OneComplex{}, i));
  }
}

template <bool Conjugate>
FFTLIFT_KERNEL void multiply(const Byte* in, const Byte* factors, Byte* out, Index n) {
  cover_in_place(
      0, n,
      [&]<class Z>(Z, Index i) {
        const Z z = Z::load(in + i * kComplexBytes);
        return (Conjugate ? z.conjugate() : z).times_stored(factors + i * kComplexBytes);
      },
      [&](Index i, auto z) { z.store(out + i * kComplexBytes); });
}

FFTLIFT_KERNEL void twiddle(const Block& block, const Byte* in, const Byte* fine, const Byte* coarse, Byte* out) {
  const Block b = block;
  for (Index row = 0; row < b.rows; ++row, in += b.in_row, out += b.out_row, coarse += kComplexBytes) {
    cover_in_place(
        0, b.columns,
        [&]<class Z>(Z, Index i) {
          const Z z = Z::load(in + i * kComplexBytes);
          return (fine ? z.times_stored(fine + i * kComplexBytes) : z) * Z::broadcast(coarse);
        },
        [&](Index i, auto z) { z.store(out + i * kComplexBytes); });
  }
}

FFTLIFT_KERNEL void twiddle_and_transpose(const Block& block, const Byte* in, const Byte* fine, const Byte* coarse,
                                          Byte* out) {
  const Block b = block;
  const auto square_at = [&]<class Z>(Z, Index row, Index column) {
    Z square[Z::kLanes];
    FFTLIFT_UNROLL
    for (int i = 0; i < Z::kLanes; ++i) {
      const Index at = column * kComplexBytes;
      square[i] = Z::load(in + (row + i) * b.in_row + at).times_stored(fine + (row + i) * kFineRowBytes + at) *
                  Z::broadcast(coarse + (row + i) * kComplexBytes);
    }
    Z::transpose(square);
    FFTLIFT_UNROLL
    for (int i = 0; i < Z::kLanes; ++i) {
      Byte* to = out + (column + i) * b.out_column + row * kComplexBytes;
      if (Z::kLanes > 1) prefetch(to + 8 * kCacheLine);
      square[i].store(to);
    }
  };
  if (b.rows >= kLanes && b.columns >= kLanes) {
    for_each_square<kLanes>(b.columns, b.rows, [&](Index column, Index row) { square_at(Complexes{}, row, column); });
  } else {
    for_each_square<1>(b.columns, b.rows, [&](Index column, Index row) { square_at(OneComplex{}, row, column); });
  }
}

}  // namespace fftlift::cpu::FFTLIFT_BUILD
