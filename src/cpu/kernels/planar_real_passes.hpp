// The passes that only real planar rows have. Their algebra is in lines/real/planar_real.cpp.
#pragma once

#include "cpu/kernels/planar_sweeps.hpp"
#include "cpu/kernels/real_butterfly.hpp"

namespace fftlift::cpu::FFTLIFT_BUILD {

template <int R>
FFTLIFT_KERNEL void from_reals(const Pass& pass, const Byte* rows, Byte* work, Index count, const Byte* upcoming) {
  for_each_transposing_vector<R, kRealBytes, R * kRealBytes>(
      pass, rows, work, count, [&](const Byte* in, Byte* out, Index at) {
        prefetch_next<R>(upcoming);
        const EvenLegs<R, const Byte*> inputs{in + at * kRealBytes, pass.in.leg};
        const std::uint32_t* const positions = pass.positions + at;
        PlanarBlock bins[R / 2 + 1];
        real_butterfly<R>([&](int j) FFTLIFT_LAMBDA { return Reals::load(inputs[j]).in_register(); },
                          [&](int k, const PlanarBlock& z) FFTLIFT_LAMBDA { bins[k] = z; });
        bins[0].re.store(out + pass.folded + at * kRealBytes);
        store_leaves<R / 2, true>(bins + 1, [&](int i) { return out + positions[i]; });
      });
}

template <int R>
FFTLIFT_KERNEL void to_reals(const Pass& pass, const Byte* work, Byte* rows, Index count, const Byte* upcoming) {
  for_each_transposing_vector<R, kRealBytes, R * kRealBytes, Use::store>(
      pass, work, rows, count, [&](const Byte* in, Byte* out, Index at) {
        prefetch_next<R>(upcoming);
        PlanarBlock bins[R / 2 + 1];
        bins[0] = {Reals{}, Reals::load(in + pass.folded + at * kRealBytes)};
        load_leaves<R / 2>(bins + 1, [&](int i) { return in + pass.positions[at + i]; });
        const Outputs<R> outputs{out + at * kRealBytes, pass.out.leg};
        hermitian_butterfly<R>([&](int k) FFTLIFT_LAMBDA { return bins[k].exchanged(); },
                               [&](int j, Reals x) FFTLIFT_LAMBDA { x.store(outputs[j]); });
      });
}

template <int R>
FFTLIFT_KERNEL void divide(const Pass& pass, const Byte* /*in*/, Byte* work, Index count, const Byte* upcoming) {
  for_each_block<R, Target::blocks>(pass, work, work, count, [&](const Byte* /*from*/, Byte* at, const Byte* twiddles) {
    prefetch_next<R>(upcoming);
    const Outputs<R> legs{at, pass.out.leg};
    divide_blocks<R>([&](int j) FFTLIFT_LAMBDA { return load_block(legs, j); }, twiddles, legs);
  });
}

// Pairs the blocks of a real row with its bins. body(block, low, high, twiddles) gets the offsets of a block in its
// leg, of the bins of leg 0, and of the mirror images of those of the last leg. move(bin, folded) gets those of a bin
// of the folded row, in the whole spectrum and in its own.
template <int R, Use OfBins, class Body, class Move>
FFTLIFT_INLINE void for_each_bin(const Pass& pass, const Byte* in, const Byte* out, const Body& body,
                                 const Move& move) {
  constexpr bool stores = OfBins == Use::store;
  const Index bin_leg = stores ? pass.out.leg : pass.in.leg;
  TwiddleBuffer<R> buffer;
  const Index leaf_bytes = pass.leaf * kComplexBytes;
  const Index folded_leg = pass.extent * kComplexBytes;
  // From both ends, since the bins of a leaf lie among the mirror images of those of its opposite.
  for (Index turn = 0; turn < pass.extent; ++turn) {
    const Index leaf = turn % 2 == 0 ? turn / 2 : pass.extent - 1 - turn / 2;
    const Index start = leaf * leaf_bytes;
    Index block = start;
    FFTLIFT_UNROLL
    for (int k = 0; k < R / 2; ++k) move(2 * start + k * bin_leg, leaf * kComplexBytes + k * folded_leg);
    do {
      const Byte* twiddles = pass.twiddles + (R - 1) * block;
      // Each block stands for twice its length of bins, in half as many legs.
      const auto prefetch_side = [&]<Use For>(const Byte* first, Index leg, Index ahead) {
        const Index at = block + (turn % 2 == 0 ? ahead : -ahead);
        if (For == OfBins) return prefetch_legs<For, R / 2, 2 * kBlockBytes>(first + 2 * at, leg);
        prefetch_legs<For, R, kBlockBytes>(first + at, leg);
      };
      if (pass.coarse) [[unlikely]] {
        twiddles = multiplied_out<R>(pass, block, buffer);
        prefetch_side.template operator()<Use::load>(in, pass.in.leg, pass.in_ahead);
      }
      if (pass.out_ahead != 0) [[unlikely]]
        prefetch_side.template operator()<Use::store>(out, pass.out.leg, pass.out_ahead);
      body(block, start + block + kComplexBytes, bin_leg - start - block - kBlockBytes, twiddles);
    } while ((block += kBlockBytes) != start + leaf_bytes);
  }
  move(R / 2 * bin_leg, R / 2 * folded_leg);
}

template <int R>
FFTLIFT_KERNEL void to_bins(const Pass& pass, const Byte* in, Byte* out, Index count, const Byte* upcoming) {
  for (; count > 0; --count, in += pass.in.repeat, out += pass.out.repeat) {
    const Byte* const folded_bins = in + pass.folded;
    for_each_bin<R, Use::store>(
        pass, in, out,
        [&](Index block, Index low, Index high, const Byte* twiddles) {
          prefetch_next<2 * R>(upcoming);
          const Outputs<R / 2> lows{out + low, pass.out.leg};
          const Outputs<R / 2> highs{out + high, pass.out.leg};
          combine_blocks<R>(EvenLegs<R, const Byte*>{in + block, pass.in.leg}, twiddles,
                            [&](int k, const PlanarBlock& z) FFTLIFT_LAMBDA {
                              if (2 * k < R) return store_block(zipped<false>(z), lows, k);
                              store_block(zipped<true>(z.conjugate()), highs, R - 1 - k);
                            });
        },
        [&](Index bin, Index folded) { copy_piece<2>(folded_bins + folded, out + bin); });
  }
}

template <int R>
FFTLIFT_KERNEL void from_bins(const Pass& pass, const Byte* in, Byte* out, Index count, const Byte* upcoming) {
  for (; count > 0; --count, in += pass.in.repeat, out += pass.out.repeat) {
    Byte* const folded_bins = out + pass.folded;
    for_each_bin<R, Use::load>(
        pass, in, out,
        [&](Index block, Index low, Index high, const Byte* twiddles) {
          prefetch_next<2 * R>(upcoming);
          const EvenLegs<R / 2, const Byte*> lows{in + low, pass.in.leg};
          const EvenLegs<R / 2, const Byte*> highs{in + high, pass.in.leg};
          const auto bin = [&](int j) FFTLIFT_LAMBDA {
            return (2 * j < R ? unzipped<false>(load_block(lows, j))
                              : unzipped<true>(load_block(highs, R - 1 - j)).conjugate())
                .exchanged();
          };
          divide_blocks<R>(bin, twiddles, {out + block, pass.out.leg});
        },
        [&](Index bin, Index folded) { copy_piece<2>(in + bin, folded_bins + folded); });
  }
}

}  // namespace fftlift::cpu::FFTLIFT_BUILD
