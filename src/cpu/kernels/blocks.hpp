// How a planar row lies in memory. A block is as many neighbouring points as a vector has reals, in the room that they
// would take interleaved: a vector of real parts, then one of imaginary parts. A leaf is the blocks that one butterfly
// of the first pass makes.
#pragma once

#include "cpu/kernels/planar.hpp"

namespace fftlift::cpu::FFTLIFT_BUILD {

using PlanarBlock = Planar<Reals>;
constexpr int kBlockPoints = Reals::kLanes;
constexpr Index kBlockBytes = 2 * kVectorBytes;

[[gnu::always_inline]] constexpr int point_in_lane(int lane) { return zipped_point(lane, kBlockPoints, kRealBytes); }

FFTLIFT_INLINE PlanarBlock load_block(const Byte* from) {
  return {Reals::load(from).in_register(), Reals::load(from + kVectorBytes).in_register()};
}

FFTLIFT_INLINE void store_block(const PlanarBlock& z, Byte* to) {
  z.re.store(to);
  z.im.store(to + kVectorBytes);
}

// These ask for a leg's address twice, so that neither access needs it in a register.
template <class Legs>
FFTLIFT_INLINE PlanarBlock load_block(const Legs& legs, int j) {
  const Reals re = Reals::load(legs[j]).in_register();
  return {re, Reals::load(legs[j] + kVectorBytes).in_register()};
}

template <class Legs>
FFTLIFT_INLINE void store_block(const PlanarBlock& z, const Legs& legs, int k) {
  z.re.store(legs[k]);
  z.im.store(legs[k] + kVectorBytes);
}

// In 256 bits a reversal takes shuffles of its own, which the compiler finds only if they are spelled out.
FFTLIFT_INLINE PlanarBlock reversed_points(const PlanarBlock& vectors) {
  return {Complexes{vectors.im}.reversed().parts, Complexes{vectors.re}.reversed().parts};
}
constexpr bool kReversesApart = kVectorBytes == 32;

// Where a lane's point is among interleaved ones.
template <bool Reversed>
[[gnu::always_inline]] constexpr int place_of_lane(int lane) {
  return Reversed && !kReversesApart ? kBlockPoints - 1 - point_in_lane(lane) : point_in_lane(lane);
}

// Between a block and interleaved points, which may lie in reverse order.
template <bool Reversed>
FFTLIFT_INLINE PlanarBlock unzipped(const PlanarBlock& vectors) {
  const auto [a, b] = Reversed && kReversesApart ? reversed_points(vectors) : vectors;
  return {Reals::shuffle(a, b, [](int i) { return 2 * place_of_lane<Reversed>(i); }),
          Reals::shuffle(a, b, [](int i) { return 2 * place_of_lane<Reversed>(i) + 1; })};
}

// Each order of the lanes is its own inverse.
template <bool Reversed>
FFTLIFT_INLINE PlanarBlock zipped(const PlanarBlock& z) {
  constexpr auto source = [](int i) { return place_of_lane<Reversed>(i / 2) + i % 2 * kBlockPoints; };
  const PlanarBlock vectors{Reals::shuffle(z.re, z.im, source),
                            Reals::shuffle(z.re, z.im, [](int i) { return decltype(source)()(kBlockPoints + i); })};
  return Reversed && kReversesApart ? reversed_points(vectors) : vectors;
}

// Stores each lane's `Points` values as a leaf, at leaf(lane). Transposing them as reals, and not as complex numbers,
// is all that it takes to part the real parts from the imaginary ones.
template <int Points, class Leaf>
FFTLIFT_INLINE void store_leaves(const Complexes* values, const Leaf& leaf) {
  FFTLIFT_UNROLL
  for (int first = 0; first < Points; first += kBlockPoints) {
    Reals square[kBlockPoints];
    FFTLIFT_UNROLL
    for (int i = 0; i < kBlockPoints; ++i) square[i] = values[first + point_in_lane(i)].parts;
    transpose<1>(square);
    FFTLIFT_UNROLL
    for (int i = 0; i < kLanes; ++i) store_block({square[2 * i], square[2 * i + 1]}, leaf(i) + first * kComplexBytes);
  }
}

// The same for planar values. Points that will not be interleaved keep their own order.
template <int Points, bool Zipped, class Leaf>
FFTLIFT_INLINE void store_leaves(const PlanarBlock* values, const Leaf& leaf) {
  FFTLIFT_UNROLL
  for (int vector = 0; vector < 2 * Points / kBlockPoints; ++vector) {
    Reals square[kBlockPoints];
    FFTLIFT_UNROLL
    for (int i = 0; i < kBlockPoints; ++i) {
      const PlanarBlock& z = values[vector / 2 * kBlockPoints + (Zipped ? point_in_lane(i) : i)];
      square[i] = vector % 2 == 0 ? z.re : z.im;
    }
    transpose<1>(square);
    FFTLIFT_UNROLL
    for (int i = 0; i < kBlockPoints; ++i) square[i].store(leaf(i) + vector * kVectorBytes);
  }
}

template <int Points, class Leaf>
FFTLIFT_INLINE void load_leaves(PlanarBlock* values, const Leaf& leaf) {
  FFTLIFT_UNROLL
  for (int vector = 0; vector < 2 * Points / kBlockPoints; ++vector) {
    Reals square[kBlockPoints];
    FFTLIFT_UNROLL
    for (int i = 0; i < kBlockPoints; ++i) square[i] = Reals::load(leaf(i) + vector * kVectorBytes).in_register();
    transpose<1>(square);
    FFTLIFT_UNROLL
    for (int i = 0; i < kBlockPoints; ++i) {
      PlanarBlock& z = values[vector / 2 * kBlockPoints + point_in_lane(i)];
      (vector % 2 == 0 ? z.re : z.im) = square[i];
    }
  }
}

}  // namespace fftlift::cpu::FFTLIFT_BUILD
