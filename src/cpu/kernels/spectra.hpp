// Kernels for the spectra of real data. Each has a form for rows and one for columns.
#pragma once

#include "cpu/kernels/legs.hpp"
#include "cpu/kernels/products.hpp"

namespace fftlift::cpu::FFTLIFT_BUILD {

template <class Z>
struct MirroredBins {
  Z low, high;  // bins k and n - k
};

// With u = (1 - i exp(-pi i k / n)) / 2, untangling gives conj(high) + u (low - conj(high)) for bin k. Tangling is the
// same with conj(u), doubled.
template <bool Tangle, class Z, class TimesU>
FFTLIFT_INLINE MirroredBins<Z> exchange(Z low, Z high, const TimesU& times_u) {
  const Z mirrored = high.conjugate();
  const Z change = times_u(low - mirrored);
  const MirroredBins<Z> bins{mirrored + change, (low - change).conjugate()};
  return Tangle ? MirroredBins<Z>{bins.low + bins.low, bins.high + bins.high} : bins;
}

// Bins 0 and n of a real signal's spectrum are real, whatever their imaginary parts hold.
template <bool Tangle, class V>
FFTLIFT_INLINE void exchange_ends(const Byte* in, const Byte* in_end, Byte* out, Byte* out_end) {
  const Pair<V> first = load_parts<V>(in);
  if constexpr (Tangle) {
    const V last = load_parts<V>(in_end).re;
    store_parts<V>({first.re + last, first.re - last}, out);
  } else {
    store_parts<V>({first.re + first.im, V{}}, out);
    store_parts<V>({first.re - first.im, V{}}, out_end);
  }
}

// Lane 0 of `first`, and then the other lanes of `rest` from the last one down. Since bin k mirrors bin n - k, this
// turns two neighbouring vectors of one half of a spectrum into the mirror of a vector of the other half.
template <class Z>
FFTLIFT_INLINE Z mirror_of(Z first, Z rest) {
  using V = decltype(Z::parts);
  return {V::shuffle(rest.parts, first.parts, [](int i) { return Reals::kLanes - i / 2 * 2 + i % 2; })};
}

template <class Z>
FFTLIFT_INLINE Z first_made_real(Z z) {
  using V = decltype(Z::parts);
  return {V::shuffle(z.parts, V{}, [](int i) { return i == 1 ? Reals::kLanes + 1 : i; })};
}

// Stores a vector of bins from k on, and their mirror images. `first` says that k is 0.
template <class Z, class TimesU>
FFTLIFT_INLINE void untangle_vector(Z low, Z high, Index k, bool first, Index n, Byte* out, const TimesU& times_u) {
  const MirroredBins<Z> bins = exchange<false>(low, high, times_u);
  (first ? first_made_real(bins.low) : bins.low).store(out + k * kComplexBytes);
  (first ? first_made_real(bins.high) : bins.high).reversed().store(out + (n - k - kLanes + 1) * kComplexBytes);
}

template <class Z, class TimesU>
FFTLIFT_INLINE MirroredBins<Z> tangle_vector(const Byte* in, Index k, bool first, Index n, const TimesU& times_u) {
  const Z low = Z::load(in + k * kComplexBytes);
  const Z high = Z::load(in + (n - k - kLanes + 1) * kComplexBytes).reversed();
  return exchange<true>(first ? first_made_real(low) : low, first ? first_made_real(high) : high, times_u);
}

// The vector that starts at bin n / 2, which is its own mirror image.
template <class Z>
FFTLIFT_INLINE Z tangled_middle(const Byte* in, Index n, Z upper) {
  const Z middle = Z::broadcast(in + n / 2 * kComplexBytes).conjugate();
  return mirror_of(middle + middle, upper);
}

// For rows whose halves are a multiple of the vector. These access the FFT's side in the same vectors as the FFT does,
// so that none straddles two cache lines and store forwarding works.
template <class Z>
FFTLIFT_INLINE void untangle_full_vectors(const LineBatch& b, const Byte* in, Byte* out, Index count) {
  const auto at = [](Index k) { return k * kComplexBytes; };
  for (; count > 0; --count, in += b.in_stride, out += b.out_stride) {
    Z upper = Z::load(in);
    const auto untangle = [&](Index k, bool first) {
      if (b.ahead != 0) prefetch_run<Use::store>(out + b.ahead + at(2 * k), 2 * kComplexesBytes);
      const Z lower = Z::load(in + at(b.n - k - kLanes));
      untangle_vector(Z::load(in + at(k)), mirror_of(upper, lower), k, first, b.n, out,
                      [&](Z z) { return z.times_stored(b.table + at(k)); });
      upper = lower;
    };
    untangle(0, true);
    for (Index k = kLanes; 2 * k < b.n; k += kLanes) untangle(k, false);
    OneComplex::load(in + at(b.n / 2)).conjugate().store(out + at(b.n / 2));
  }
}

template <class Z>
FFTLIFT_INLINE void tangle_full_vectors(const LineBatch& b, const Byte* in, Byte* out, Index count) {
  const auto at = [](Index k) { return k * kComplexBytes; };
  for (; count > 0; --count, in += b.in_stride, out += b.out_stride) {
    const auto tangle = [&](Index k, bool first) {
      if (b.ahead != 0) prefetch_run(in + b.ahead + at(2 * k), 2 * kComplexesBytes);
      const MirroredBins<Z> bins =
          tangle_vector<Z>(in, k, first, b.n, [&](Z z) { return z.times_stored(b.table + at(k)); });
      bins.low.store(out + at(k));
      return bins.high;
    };
    Z upper = tangle(0, true);
    for (Index k = kLanes; 2 * k < b.n; k += kLanes) {
      const Z lower = tangle(k, false);
      mirror_of(lower, upper).store(out + at(b.n - k));
      upper = lower;
    }
    tangled_middle(in, b.n, upper).store(out + at(b.n / 2));
  }
}

template <bool Tangle>
FFTLIFT_KERNEL void exchange_rows(const LineBatch& batch, const Byte* in, Byte* out, Index count) {
  const LineBatch b = batch;
  if constexpr (kLanes > 1) {
    if (b.n % (2 * kLanes) == 0 && b.end - b.begin > b.n / 2)
      return Tangle ? tangle_full_vectors<Complexes>(b, in, out, count)
                    : untangle_full_vectors<Complexes>(b, in, out, count);
  }
  const auto high_at = [&]<class Z>(Z, Index k) { return (b.n - k - (Z::kLanes - 1)) * kComplexBytes; };
  for (Index line = 0; line < count; ++line, in += b.in_stride, out += b.out_stride) {
    cover_in_place(
        b.begin == 0 ? 1 : b.begin, b.end,
        [&]<class Z>(Z lanes, Index k) {
          if (b.ahead != 0)
            prefetch_run<Tangle ? Use::load : Use::store>((Tangle ? in : out) + b.ahead + 2 * (k - 1) * kComplexBytes,
                                                          2 * kComplexesBytes);
          return exchange<Tangle>(Z::load(in + k * kComplexBytes), Z::load(in + high_at(lanes, k)).reversed(),
                                  [&](Z z) { return z.times_stored(b.table + k * kComplexBytes); });
        },
        [&](Index k, auto bins) {
          bins.high.reversed().store(out + high_at(bins.high, k));
          bins.low.store(out + k * kComplexBytes);
        });
    if (b.begin == 0) exchange_ends<Tangle, OneReal>(in, in + b.n * kComplexBytes, out, out + b.n * kComplexBytes);
  }
}

template <bool Tangle>
FFTLIFT_KERNEL void exchange_columns(const LineBatch& batch, const Byte* in, Byte* out, Index count) {
  const LineBatch b = batch;
  const auto ends = [&]<class V>(V, Index i) {
    const Index at = i * kComplexBytes;
    exchange_ends<Tangle, V>(in + at, in + b.n * b.in_stride + at, out + at, out + b.n * b.out_stride + at);
  };
  Index done = 0;
  for (; done + Reals::kLanes <= count; done += Reals::kLanes) ends(Reals{}, done);
  for (; done < count; ++done) ends(OneReal{}, done);
  for (Index k = 1; 2 * k <= b.n; ++k) {
    const Pair<Real> u = reinterpret_cast<const Pair<Real>*>(b.table)[k];
    cover_in_place(
        0, count,
        [&]<class Z>(Z, Index i) {
          const Byte* from = in + i * kComplexBytes;
          return exchange<Tangle>(Z::load(from + k * b.in_stride), Z::load(from + (b.n - k) * b.in_stride),
                                  [&](Z z) { return z.times(u); });
        },
        [&](Index i, auto bins) {
          bins.high.store(out + (b.n - k) * b.out_stride + i * kComplexBytes);
          bins.low.store(out + k * b.out_stride + i * kComplexBytes);
        });
  }
}

// Bin 0 of a real signal is real, but a caller's input or a convolution's rounding may say otherwise.
template <class V>
FFTLIFT_INLINE void keep_real_part(const Byte* in, Byte* out) {
  store_parts<V>({load_parts<V>(in).re, V{}}, out);
}

template <bool Mirror>
FFTLIFT_KERNEL void odd_rows(const LineBatch& batch, const Byte* in, Byte* out, Index count) {
  const LineBatch b = batch;
  for (Index line = 0; line < count; ++line, in += b.in_stride, out += b.out_stride) {
    if (b.begin == 0) keep_real_part<OneReal>(in, out);
    cover<Complexes, OneComplex>(b.begin == 0 ? 1 : b.begin, b.end, [&]<class Z>(Z, Index k) {
      const Z z = Z::load(in + k * kComplexBytes);
      z.store(out + k * kComplexBytes);
      if (Mirror) z.conjugate().reversed().store(out + (b.n - k - (Z::kLanes - 1)) * kComplexBytes);
    });
  }
}

template <bool Mirror>
FFTLIFT_KERNEL void odd_columns(const LineBatch& batch, const Byte* in, Byte* out, Index count) {
  const LineBatch b = batch;
  cover<Reals, OneReal>(
      0, count, [&]<class V>(V, Index i) { keep_real_part<V>(in + i * kComplexBytes, out + i * kComplexBytes); });
  for (Index k = 1; 2 * k < b.n; ++k) {
    cover<Complexes, OneComplex>(0, count, [&]<class Z>(Z, Index i) {
      const Z z = Z::load(in + k * b.in_stride + i * kComplexBytes);
      z.store(out + k * b.out_stride + i * kComplexBytes);
      if (Mirror) z.conjugate().store(out + (b.n - k) * b.out_stride + i * kComplexBytes);
    });
  }
}

}  // namespace fftlift::cpu::FFTLIFT_BUILD
