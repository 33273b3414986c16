// Codelets for real data in any layout, and the table of all real butterflies.
#include "cpu/kernels/real_decimation.hpp"
#include "cpu/kernels/short_real_rows.hpp"

namespace fftlift::cpu::FFTLIFT_BUILD {
namespace {

// The bins of a spectrum of N reals.
template <int N, class Pointer>
struct Spectrum {
  Pointer reals, imags;
  Index bin, imag_bin;
  bool halfcomplex;

  Spectrum(const RealLayout& layout, Pointer first, Index imag)
      : reals(first),
        imags(opaque(first + imag)),
        bin(opaque(layout.bin)),
        imag_bin(opaque(layout.imag_bin)),
        halfcomplex(layout.halfcomplex) {}

  static constexpr bool is_real(int k) { return k == 0 || 2 * k == N; }
  Pointer real(int k) const { return reals + k * bin; }
  Pointer imag(int k) const { return imags + k * imag_bin; }

  // Lanes that are different lines hold complex numbers side by side.
  bool is_zipped() const { return Vector::kLanes > 1 && !halfcomplex; }

  Bins load(int k) const {
    const Pair<Vector> z = is_zipped()
                               ? load_parts<Vector>(real(k))
                               : Pair<Vector>{Vector::load(real(k)), is_real(k) ? Vector{} : Vector::load(imag(k))};
    return {{z.re, false}, {is_real(k) ? Vector{} : z.im, is_real(k)}};
  }

  void store(int k, Vector re, Vector im) const {
    if (is_zipped()) return store_parts<Vector>({re, is_real(k) ? Vector{} : im}, real(k));
    re.store(real(k));
    if (!is_real(k) || !halfcomplex) (is_real(k) ? Vector{} : im).store(imag(k));
  }
};

template <class Body>
FFTLIFT_INLINE void for_each_line(const RealLayout& layout, const Byte* in, Byte* out, Index count, const Body& body) {
  do {
    body(in, out, opaque(layout.point));
    in += Vector::kLanes * layout.in_stride;
    out += Vector::kLanes * layout.out_stride;
  } while ((count -= Vector::kLanes) > 0);
}

template <int N>
FFTLIFT_KERNEL void forward(const RealLayout& layout, const Byte* lines, Byte* spectra, Index count, Index imag) {
  for_each_line(layout, lines, spectra, count, [&](const Byte* in, Byte* out, Index point) {
    const Spectrum<N, Byte*> spectrum(layout, out, imag);
    forward_line<N>([&](int j) FFTLIFT_LAMBDA { return Vector::load(in + j * point); },
                    [&](int k, Vector re, Vector im) FFTLIFT_LAMBDA { spectrum.store(k, re, im); });
  });
}

template <int N>
FFTLIFT_KERNEL void backward(const RealLayout& layout, const Byte* spectra, Byte* lines, Index count, Index imag) {
  for_each_line(layout, spectra, lines, count, [&](const Byte* in, Byte* out, Index point) {
    const Spectrum<N, const Byte*> spectrum(layout, in, imag);
    backward_line<N>([&](int k) FFTLIFT_LAMBDA { return spectrum.load(k); },
                     [&](int j, Vector x) FFTLIFT_LAMBDA { x.store(out + j * point); });
  });
}

// With one complex number in a vector, an even line is half as many of those.
template <int N, class Z = Complexes>
FFTLIFT_KERNEL void packed_forward(const RealLayout& layout, const Byte* lines, Byte* spectra, Index count,
                                   Index imag) {
  for_each_line(layout, lines, spectra, count, [&](const Byte* in, Byte* out, Index point) {
    const Byte* odd = opaque(in + point);
    Z bins[N / 2];
    butterfly<N / 2>([&](int j) { return Z::load_split(in + 2 * point * j, odd + 2 * point * j); },
                     [&](int k, Z z) { bins[k] = z; });
    exchange_bins<N, false>(bins);
    const Spectrum<N, Byte*> spectrum(layout, out, imag);
    const auto [even_sum, odd_sum] = bins[0].first();
    spectrum.store(0, Vector::broadcast(even_sum + odd_sum), {});
    spectrum.store(N / 2, Vector::broadcast(even_sum - odd_sum), {});
    FFTLIFT_UNROLL
    for (int k = 1; k < N / 2; ++k) bins[k].store_split(spectrum.real(k), spectrum.imag(k));
  });
}

template <int N, class Z = Complexes>
FFTLIFT_KERNEL void packed_backward(const RealLayout& layout, const Byte* spectra, Byte* lines, Index count,
                                    Index imag) {
  for_each_line(layout, spectra, lines, count, [&](const Byte* in, Byte* out, Index point) {
    const Spectrum<N, const Byte*> spectrum(layout, in, imag);
    Z bins[N / 2];
    FFTLIFT_UNROLL
    for (int k = 1; k < N / 2; ++k) bins[k] = Z::load_split(spectrum.real(k), spectrum.imag(k));
    bins[0] = sum_and_difference(Z::load_split(spectrum.real(0), spectrum.real(N / 2)));
    exchange_bins<N, true>(bins);
    Byte* odd = opaque(out + point);
    butterfly<N / 2>([&](int k) { return bins[(N / 2 - k) % (N / 2)]; },
                     [&](int j, Z z) { z.store_split(out + 2 * point * j, odd + 2 * point * j); });
  });
}

// The baseline's vectors have too few lanes to repay transposes. The builds with one lane take what wider ones leave.
template <int N>
constexpr bool has_short_rows() {
  constexpr bool wide = kVectorBytes >= 32;
  if (!FFTLIFT_VECTORS || N < 4 || (kLanes > 1 && !wide) || N % 11 == 0 || N % 13 == 0 || N == 17 || N == 19)
    return false;
  if (N % 2 == 1) return kFusesProducts && N >= Vector::kLanes;
  return N <= (wide ? 30 : 32) && (kGathersPoints || N / 2 >= kLanes);
}

template <int N>
constexpr RealButterflies real_butterflies() {
  RealButterflies kernels;
  constexpr bool packs = FFTLIFT_VECTORS && kLanes == 1 && N % 2 == 0 && N >= 12;
  if constexpr (N < 20 && N != 18) kernels.unpacked = {forward<N>, backward<N>};
  if constexpr (packs) kernels.packed = {packed_forward<N>, packed_backward<N>};
  if constexpr (has_short_rows<N>() && N % 2 == 0) {
    kernels.forward_rows = even_rows_forward<N>;
    kernels.backward_rows = even_rows_backward<N>;
  } else if constexpr (has_short_rows<N>()) {
    kernels.forward_rows = odd_rows_forward<N>;
    kernels.backward_rows = odd_rows_backward<N>;
  }
  // With vectors at hand, a complex FFT of the full size is faster.
  if constexpr (N % 2 == 1 && N <= 13 && sizeof(Real) > sizeof(double)) {
    kernels.merge = merge<N>;
    kernels.divide = divide<N>;
  }
  return kernels;
}

template <int... N>
constexpr RealButterflyTable table_of() {
  RealButterflyTable table{};
  ((table[N] = real_butterflies<N>()), ...);
  return table;
}

}  // namespace

extern constinit const RealButterflyTable kRealButterflies =
    table_of<2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 24, 25, 26, 27, 28, 30, 32, 35,
             36, 40, 42, 48, 64>();

}  // namespace fftlift::cpu::FFTLIFT_BUILD
