// The loops that the passes of complex and real planar rows share, with their twiddles and prefetches. A sweep of
// blocks is a whole number of those, and so are its twiddles.
#pragma once

#include "cpu/kernels/blocks.hpp"
#include "cpu/kernels/butterfly.hpp"
#include "cpu/kernels/legs.hpp"

namespace fftlift::cpu::FFTLIFT_BUILD {

// Where the leaf at this position is.
template <class Pointer>
FFTLIFT_INLINE Pointer leaf_at(Index position, Index moved_from, Pointer work, Pointer moved) {
  return (position < moved_from ? work : moved) + position;
}

// Calls body(in, out, at) for each vector of butterflies of the pass that transposes, on each of `count` rows. The
// caller's array has elements of this size, and is the input unless the pass is the last of a c2r.
template <int R, Index Element, Index LeafBytes, Use CallersArray = Use::load, class Body>
FFTLIFT_INLINE void for_each_transposing_vector(const Pass& pass, const Byte* in, Byte* out, Index count,
                                                const Body& body) {
  constexpr bool loads = CallersArray == Use::load;
  do {
    const Byte* const row = loads ? in : out;
    const Byte* const work = loads ? out : in;
    cover_aligned<Element>(row, pass.extent, [&](Index at) {
      if (const Index ahead = loads ? pass.in_ahead : pass.out_ahead; ahead != 0) [[unlikely]] {
        prefetch_legs<CallersArray, R, kVectorBytes>(row + at * Element + ahead,
                                                     magnitude(loads ? pass.in.leg : pass.out.leg));
        const std::uint32_t* const positions = pass.positions + at + pass.leaves_ahead;
        for (Index i = 0; pass.leaves_ahead != 0 && i < kVectorBytes / Element; ++i)
          prefetch_run<Use::store>(leaf_at(positions[i], pass.moved_from, work, work + pass.moved_by), LeafBytes);
      }
      body(in, out, at);
    });
    in += pass.in.repeat;
    out += pass.out.repeat;
  } while (--count > 0);
}

template <int R>
struct alignas(Reals) TwiddleBuffer {
  Byte legs[R - 1][kBlockBytes];
};

// The factored twiddles of the block that is this far into its leg. Passes that have such are bound by memory, and also
// prefetch their input.
template <int R>
FFTLIFT_INLINE const Byte* multiplied_out(const Pass& pass, std::size_t block, TwiddleBuffer<R>& buffer) {
  constexpr std::size_t run_bytes = kTwiddleRun * kComplexBytes;
  const Byte* const fine = pass.twiddles + block % run_bytes * (R - 1);
  const auto* const coarse = reinterpret_cast<const Pair<Real>*>(pass.coarse) + block / run_bytes * (R - 1);
  _Pragma("GCC unroll 1") for (int leg = 0; leg < R - 1; ++leg) {
    const PlanarBlock root{Reals::broadcast(coarse[leg].re), Reals::broadcast(coarse[leg].im)};
    store_block(root + root * load_block(fine + leg * kBlockBytes), buffer.legs[leg]);
  }
  return buffer.legs[0];
}

FFTLIFT_INLINE PlanarBlock twiddled(const PlanarBlock& z, const Byte* twiddles, int leg) {
  return leg == 0 ? z : z * load_block(twiddles + (leg - 1) * kBlockBytes);
}

// Decimation in time twiddles a butterfly's inputs, and decimation in frequency its outputs.
template <int R, class Legs, class Store>
FFTLIFT_INLINE void combine_blocks(const Legs& inputs, const Byte* twiddles, const Store& store) {
  butterfly<R>([&](int j) FFTLIFT_LAMBDA { return twiddled(load_block(inputs, j), twiddles, j); }, store);
}

template <int R, class Load>
FFTLIFT_INLINE void divide_blocks(const Load& load, const Byte* twiddles, const Outputs<R>& outputs) {
  butterfly<R>(load,
               [&](int k, const PlanarBlock& z) FFTLIFT_LAMBDA { store_block(twiddled(z, twiddles, k), outputs, k); });
}

enum class Target { blocks, points, split };

// Calls body(in, out, twiddles) for each block of each sweep.
template <int R, Target To, class Body>
FFTLIFT_INLINE void for_each_block(const Pass& pass, const Byte* in, Byte* out, Index count, const Body& body) {
  constexpr Index shrink = To == Target::split ? 2 : 1;
  TwiddleBuffer<R> buffer;
  const Index length = pass.extent * kComplexBytes;
  const Index skipped = To == Target::points ? pass.skipped : 0;
  do {
    std::size_t block = skipped;
    const Byte* table = pass.twiddles + (R - 1) * skipped;
    do {
      const Byte* const from = in + block;
      Byte* const to = out + block / shrink;
      const Byte* twiddles = table;
      if (pass.coarse) [[unlikely]] {
        twiddles = multiplied_out<R>(pass, block, buffer);
        prefetch_run(from + pass.in_ahead, kBlockBytes);
        prefetch_legs<Use::load, R - 1, kBlockBytes>(from + pass.second_leg + pass.in_ahead, pass.in.leg);
      }
      if (To != Target::blocks && pass.out_ahead != 0) [[unlikely]] {
        prefetch_legs<Use::store, R, kBlockBytes / shrink>(to + pass.out_ahead, pass.out.leg);
        if (To == Target::split)
          prefetch_legs<Use::store, R, kVectorBytes>(to + pass.out.imag + pass.out_ahead, pass.out.leg);
      }
      body(opaque(from), opaque(to), twiddles);
      table += (R - 1) * kBlockBytes;
    } while (static_cast<Index>(block += kBlockBytes) != length);
    in += pass.in.repeat;
    out += pass.out.repeat;
  } while (--count > 0);
}

}  // namespace fftlift::cpu::FFTLIFT_BUILD
