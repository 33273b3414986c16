// The passes of planar rows, whose algebra is in lines/complex/planar_fft.cpp. Only the builds with vectors of 256 bits
// or more have them.
#include <bit>

#include "cpu/kernels/planar_real_passes.hpp"

namespace fftlift::cpu::FFTLIFT_BUILD {
namespace {

template <int R>
FFTLIFT_KERNEL void from_points(const Pass& pass, const Byte* rows, Byte* work, Index count, const Byte* upcoming) {
  for_each_transposing_vector<R, kComplexBytes, R * kComplexBytes>(
      pass, rows, work, count, [&](const Byte* in, Byte* out, Index at) {
        prefetch_next<R>(upcoming);
        const Inputs<R> inputs{in + at * kComplexBytes, pass.second_leg, pass.in.leg};
        Complexes values[R];
        butterfly<R>([&](int j) { return Complexes::load(inputs[j]); }, [&](int k, Complexes z) { values[k] = z; });
        Byte* leaves[kLanes];
        const Index moved_from = pass.moved_from;
        Byte* const moved = opaque(out + pass.moved_by);
        FFTLIFT_UNROLL
        for (int i = 0; i < kLanes; ++i) leaves[i] = leaf_at(pass.positions[at + i], moved_from, out, moved);
        store_leaves<R>(values, [&](int i) { return leaves[i]; });
      });
}

template <int R>
FFTLIFT_KERNEL void from_split(const Pass& pass, const Byte* rows, Byte* work, Index count, const Byte* /*upcoming*/) {
  for_each_transposing_vector<R, kRealBytes, R * kComplexBytes>(
      pass, rows, work, count, [&](const Byte* in, Byte* out, Index at) {
        const Inputs<R> reals{in + at * kRealBytes, pass.second_leg, pass.in.leg};
        const Index imag = pass.in.imag;
        const std::uint32_t* const positions = pass.positions + at;
        PlanarBlock values[R];
        butterfly<R>(
            [&](int j) FFTLIFT_LAMBDA {
              const Byte* const from = reals[j];
              return PlanarBlock{Reals::load(from).in_register(), Reals::load(from + imag).in_register()};
            },
            [&](int k, const PlanarBlock& z) FFTLIFT_LAMBDA { values[k] = z; });
        store_leaves<R, false>(values, [&](int i) { return out + positions[i]; });
      });
}

template <int R, Target To>
FFTLIFT_KERNEL void combine(const Pass& pass, const Byte* in, Byte* out, Index count, const Byte* upcoming) {
  for_each_block<R, To>(pass, in, out, count, [&](const Byte* from, Byte* to, const Byte* twiddles) {
    if (To != Target::split) prefetch_next<To == Target::points ? 2 * R : R>(upcoming);
    const Outputs<R> outputs{to, pass.out.leg};
    const Index imag = To == Target::split ? pass.out.imag : 0;
    combine_blocks<R>(Inputs<R>{from, pass.second_leg, pass.in.leg}, twiddles,
                      [&](int k, const PlanarBlock& z) FFTLIFT_LAMBDA {
                        if (To != Target::split)
                          return store_block(To == Target::points ? zipped<false>(z) : z, outputs, k);
                        Byte* const real = outputs[k];
                        z.re.store(real);
                        z.im.store(real + imag);
                      });
  });
}

template <int R>
constexpr PlanarKernels planar_kernels() {
  constexpr bool power_of_two = std::has_single_bit<unsigned>(R);
  PlanarKernels kernels;
  if constexpr (R % kBlockPoints == 0 && R > 4) {
    kernels.from_points = from_points<R>;
    if constexpr (power_of_two && R <= 16) kernels.from_split = from_split<R>;
  }
  if constexpr (R % (2 * kBlockPoints) == 0 && R >= 16) {
    kernels.from_reals = from_reals<R>;
    kernels.to_reals = to_reals<R>;
  }
  if constexpr (R <= 16) {
    kernels.combine = combine<R, Target::blocks>;
    kernels.to_points = combine<R, Target::points>;
    kernels.divide = divide<R>;
    if constexpr (power_of_two) kernels.to_split = combine<R, Target::split>;
    if constexpr (R % 2 == 0) {
      kernels.to_bins = to_bins<R>;
      kernels.from_bins = from_bins<R>;
    }
  }
  return kernels;
}

template <int... R>
constexpr PlanarTable planar_table() {
  PlanarTable table{};
  ((table[R] = planar_kernels<R>()), ...);
  return table;
}

}  // namespace

extern constinit const PlanarTable kPlanar = planar_table<3, 4, 5, 6, 7, 8, 9, 10, 16, 32>();

}  // namespace fftlift::cpu::FFTLIFT_BUILD
