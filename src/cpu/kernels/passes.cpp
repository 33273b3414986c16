// Sweeps of butterflies over memory. R is the radix, or 0 for the butterfly that loops.
#include "cpu/kernels/butterfly.hpp"
#include "cpu/kernels/squares.hpp"

namespace fftlift::cpu::FFTLIFT_BUILD {
namespace {

template <int R>
constexpr int kMostLegs = R == 0 ? kLargestRadix : R;

template <int R>
FFTLIFT_INLINE int legs_of(const Pass& pass) {
  return R == 0 ? pass.radix : R;
}

template <int R, class Load, class Store>
FFTLIFT_INLINE void any_butterfly(const Pass& pass, const Load& load, const Store& store) {
  if constexpr (R == 0) {
    looping_butterfly(pass.radix, pass.roots, load, store);
  } else {
    butterfly<R>(load, store);
  }
}

// Calls body(inputs, outputs) for each vector of a sweep. Vectors lie this far apart on the two sides.
template <int R, class Body>
FFTLIFT_INLINE void sweep(const Pass& pass, const Byte* in, Byte* out, std::size_t length, Index in_step,
                          Index out_step, const Body& body) {
  auto vectors = static_cast<Index>(length / kLanes);
  // The lanes that the last vector shares with its neighbour.
  auto shared = static_cast<Index>(-length % kLanes);
  const Byte* last = nullptr;
  Index second_leg = pass.second_leg;
  Index leg = pass.in.leg;
  // In place, they are overwritten before its turn.
  alignas(Complexes) Byte saved[kMostLegs<R>][kComplexesBytes];
  if (shared != 0) {
    last = in + vectors * in_step - (pass.in.padded ? 0 : shared * pass.in.lane);
    if (in == out && !pass.in.padded) {
      Complexes::load(last).store(saved[0]);
      for (int j = 1; j < legs_of<R>(pass); ++j) Complexes::load(last + second_leg + (j - 1) * leg).store(saved[j]);
      last = saved[0];
    }
  }
  for (;;) {
    do {
      body(Inputs<R>{opaque(in), second_leg, leg}, Outputs<R>{opaque(out), pass.out.leg});
      in += in_step;
      out += out_step;
    } while (--vectors > 0);
    if (shared == 0) return;
    if (last == saved[0]) second_leg = leg = kComplexesBytes;
    in = last;
    out -= pass.out.padded ? 0 : shared * pass.out.lane;
    shared = 0;
  }
}

template <int R, bool Twiddled>
FFTLIFT_KERNEL void columns(const Pass& pass, const Byte* in, Byte* out, Index count) {
  const Byte* twiddles = pass.twiddles;
  const bool prefetches = kLanes > 1 && R > 0 && (pass.in_ahead | pass.out_ahead) != 0;
  Index left = pass.extent;
  do {
    sweep<R>(pass, in, out, count, kLanes > 1 ? kComplexesBytes : pass.in.lane,
             kLanes > 1 ? kComplexesBytes : pass.out.lane, [&](const Inputs<R>& inputs, const Outputs<R>& outputs) {
               if (prefetches) [[unlikely]] {
                 if (pass.in_ahead != 0)
                   prefetch_legs<Use::load, R, kCacheLine>(inputs[0] + pass.in_ahead, magnitude(pass.in.leg));
                 if (pass.out_ahead != 0)
                   prefetch_legs<Use::store, R, kCacheLine>(outputs.first() + pass.out_ahead, pass.out.leg);
               }
               const Byte* const shared = Twiddled ? opaque(twiddles) : nullptr;
               const auto load = [&](int j) {
                 const Complexes z = Complexes::load(inputs[j]);
                 return Twiddled && j > 0 ? z.times_shared(shared + (j - 1) * kSharedTwiddleBytes) : z;
               };
               any_butterfly<R>(pass, load, [&](int k, Complexes z) { z.store(outputs[k]); });
             });
    if (Twiddled) twiddles += (legs_of<R>(pass) - 1) * kSharedTwiddleBytes;
    in += pass.in.repeat;
    out += pass.out.repeat;
  } while (--left > 0);
}

// How the points of a row lie in the caller's array.
enum class Points { adjacent, strided, split };

template <Points Layout, class Z = Complexes>
FFTLIFT_INLINE Z load_points(const Byte* from, Index lane, Index imag) {
  if constexpr (Layout == Points::split) {
    return Z::load_split(from, from + imag);
  } else {
    return Layout == Points::strided ? Z::gather(from, lane) : Z::load(from);
  }
}

template <Points Layout, class Z>
FFTLIFT_INLINE void store_points(Z z, Byte* to, Index lane, Index imag) {
  if constexpr (Layout == Points::split) {
    z.store_split(to, to + imag);
  } else {
    Layout == Points::strided ? z.scatter(to, lane) : z.store(to);
  }
}

template <int R, Points Layout, bool Compact = false>
FFTLIFT_KERNEL void twiddled(const Pass& pass, const Byte* in, Byte* out, Index count, const Byte* upcoming) {
  constexpr Index twiddle_bytes = (Compact ? 1 : 2) * kComplexesBytes;
  for (; count > 0; --count, in += pass.in.repeat, out += pass.out.repeat) {
    const Byte* twiddles = pass.twiddles;
    const Index out_step = Layout == Points::adjacent ? kComplexesBytes : kLanes * pass.out.lane;
    sweep<R>(
        pass, in, out, pass.extent, kComplexesBytes, out_step, [&](const Inputs<R>& inputs, const Outputs<R>& outputs) {
          prefetch_next<R>(upcoming);
          if (Layout == Points::adjacent && pass.out_ahead != 0) [[unlikely]]
            prefetch_legs<Use::store, R, kComplexesBytes>(outputs.first() + pass.out_ahead, pass.out.leg);
          const Index lane = pass.out.lane;
          const Index imag = pass.out.imag;
          const auto load = [&](int j) {
            const Complexes z = Complexes::load(inputs[j]);
            if (j == 0) return z;
            const Byte* w = twiddles + (j - 1) * twiddle_bytes;
            return Compact ? z.times_stored(w) : z.times_spread(w);
          };
          any_butterfly<R>(pass, load, [&](int k, Complexes z) { store_points<Layout>(z, outputs[k], lane, imag); });
          twiddles += (legs_of<R>(pass) - 1) * twiddle_bytes;
        });
  }
}

// Stores each lane's `legs` values side by side, at rows[lane]. The last square goes `last_at` points along.
template <int R>
FFTLIFT_INLINE void store_transposed(const Complexes* values, int legs, Byte* const* rows, Index last_at) {
  const auto store_square = [&](int first, Index at) {
    Complexes square[kLanes];
    FFTLIFT_UNROLL
    for (int i = 0; i < kLanes; ++i) square[i] = values[first + i];
    Complexes::transpose(square);
    FFTLIFT_UNROLL
    for (int i = 0; i < kLanes; ++i) square[i].store(rows[i] + at * kComplexBytes);
  };
  if constexpr (R == 0) {
    for (int k = 0; k + kLanes <= legs; k += kLanes) store_square(k, k);
  } else {
    FFTLIFT_UNROLL
    for (int k = 0; k <= R - kLanes; k += kLanes) store_square(k, k);
  }
  if (legs % kLanes != 0) store_square(legs - kLanes, last_at);
}

template <int R, Points Layout>
FFTLIFT_KERNEL void first(const Pass& pass, const Byte* in, Byte* out, Index count, const Byte* upcoming) {
  const int legs = legs_of<R>(pass);
  const Index last_at = pass.out.padded ? legs / kLanes * kLanes : legs - kLanes;
  const Index length = pass.extent;
  const Index lane = Layout == Points::adjacent ? kComplexBytes : pass.in.lane;
  for (; count > 0; --count, in += pass.in.repeat, out += pass.out.repeat) {
    cover_aligned<kComplexBytes>(Layout == Points::adjacent ? in : nullptr, length, [&](Index at) {
      prefetch_next<R>(upcoming);
      const Inputs<R> inputs{opaque(in + at * lane), pass.second_leg, pass.in.leg};
      Complexes values[kMostLegs<R>];
      any_butterfly<R>(
          pass, [&](int j) { return load_points<Layout>(inputs[j], lane, pass.in.imag); },
          [&](int k, Complexes z) { values[k] = z; });
      Byte* rows[kLanes];
      FFTLIFT_UNROLL
      for (int i = 0; i < kLanes; ++i) rows[i] = out + pass.positions[at + i];
      store_transposed<R>(values, legs, rows, last_at);
    });
  }
}

template <int R, class Z = Complexes>
FFTLIFT_KERNEL void short_rows(const Pass& pass, const Byte* in, Byte* out, Index count) {
  const bool backward = pass.in.leg < 0;
  for (; count > 0; --count, in += pass.in.repeat, out += pass.out.repeat) {
    prefetch_rows<R * kComplexesBytes>(pass, in, out);
    Z values[R];
    load_rows<2, R>(opaque(in), pass.in.lane, [&](int j, Reals x) { values[j] = {x}; });
    if (backward) {
      FFTLIFT_UNROLL
      for (int j = 1; j < (R + 1) / 2; ++j) std::swap(values[j], values[R - j]);
    }
    butterfly<R>([&](int j) { return values[j]; }, [&](int k, Z z) { values[k] = z; });
    store_rows<2, R>(opaque(out), pass.out.lane, [&](int k) { return values[k].parts; });
  }
}

template <int R>
constexpr RadixKernels radix_kernels() {
  constexpr int largest_strided = 16;
  RadixKernels kernels{.columns = columns<R, false>, .twiddled_columns = columns<R, true>};
  // Planar passes are quicker on every row that radix 32 divides.
  if constexpr (kLanes > 1 && R < 32) {
    kernels.twiddled = twiddled<R, Points::adjacent>;
    if constexpr (R > 0 && kRegisters > 16) kernels.compactly_twiddled = twiddled<R, Points::adjacent, true>;
    if constexpr (R == 0 || R >= kLanes) kernels.first = first<R, Points::adjacent>;
    if constexpr (kGathersPoints && R > 2 && R <= largest_strided)
      kernels.scattered_twiddled = twiddled<R, Points::strided>;
    if constexpr (R >= kLanes && R <= largest_strided) {
      if constexpr (kGathersPoints) kernels.gathered_first = first<R, Points::strided>;
      kernels.short_rows = short_rows<R>;
    }
    if constexpr (kComplexesBytes > 16 && R > 2 && R % 2 == 0 && R <= largest_strided) {
      kernels.split_twiddled = twiddled<R, Points::split>;
      if constexpr (R >= kLanes) kernels.split_first = first<R, Points::split>;
    }
  }
  return kernels;
}

template <int... R>
constexpr RadixTable radix_table() {
  RadixTable table{};
  ((table[R] = radix_kernels<R>()), ...);
  return table;
}

}  // namespace

extern constinit const RadixTable kRadices = radix_table<0, FFTLIFT_RADICES>();

}  // namespace fftlift::cpu::FFTLIFT_BUILD
