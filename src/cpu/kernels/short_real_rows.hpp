// r2c and c2r on rows so short that each is one butterfly, with a different row in each lane. Even rows are taken as
// complex numbers, and odd ones as reals. `count` is the number of vectors.
#pragma once

#include "cpu/kernels/real_lines.hpp"
#include "cpu/kernels/squares.hpp"

namespace fftlift::cpu::FFTLIFT_BUILD {

template <Index Bytes, class Body>
FFTLIFT_INLINE void for_each_row_vector(const Pass& pass, const Byte* in, Byte* out, Index count, const Body& body) {
  do {
    prefetch_rows<Bytes>(pass, in, out);
    body(opaque(in), opaque(out));
    in += pass.in.repeat;
    out += pass.out.repeat;
  } while (--count > 0);
}

template <int N, class Z = Complexes>
FFTLIFT_KERNEL void even_rows_forward(const Pass& pass, const Byte* rows, Byte* spectra, Index count) {
  using V = decltype(Z::parts);
  for_each_row_vector<(N / 2 + 1) * kComplexesBytes>(pass, rows, spectra, count, [&](const Byte* in, Byte* out) {
    Z bins[N / 2 + 1];
    load_rows<2, N / 2>(in, pass.in.lane, [&](int j, V x) { bins[j] = {x}; });
    butterfly<N / 2>([&](int j) { return bins[j]; }, [&](int k, Z z) { bins[k] = z; });
    exchange_bins<N, false>(bins);
    const V ends = sum_and_difference(bins[0]).parts;
    bins[0] = {V::shuffle(ends, V{}, [](int i) { return i + i % 2 * V::kLanes; })};
    bins[N / 2] = {V::shuffle(ends, V{}, [](int i) { return i % 2 == 0 ? i + 1 : i + V::kLanes; })};
    store_rows<2, N / 2 + 1>(out, pass.out.lane, [&](int k) { return bins[k].parts; });
  });
}

template <int N, class Z = Complexes>
FFTLIFT_KERNEL void even_rows_backward(const Pass& pass, const Byte* spectra, Byte* rows, Index count) {
  using V = decltype(Z::parts);
  for_each_row_vector<(N / 2 + 1) * kComplexesBytes>(pass, spectra, rows, count, [&](const Byte* in, Byte* out) {
    Z bins[N / 2 + 1];
    load_rows<2, N / 2 + 1>(in, pass.in.lane, [&](int k, V x) { bins[k] = {x}; });
    const auto real_parts = [](int i) { return i % 2 == 0 ? i : i - 1 + V::kLanes; };
    bins[0] = sum_and_difference(Z{V::shuffle(bins[0].parts, bins[N / 2].parts, real_parts)});
    exchange_bins<N, true>(bins);
    butterfly<N / 2>([&](int k) { return bins[(N / 2 - k) % (N / 2)]; }, [&](int j, Z z) { bins[j] = z; });
    store_rows<2, N / 2>(out, pass.out.lane, [&](int j) { return bins[j].parts; });
  });
}

// A table with one lane takes one row at a time.
template <int Count>
FFTLIFT_INLINE void load_reals(Vector* reals, const Byte* from, const Index& stride) {
  if constexpr (Vector::kLanes == 1) {
    FFTLIFT_UNROLL
    for (int j = 0; j < Count; ++j) reals[j] = Vector::load(from + j * kRealBytes);
  } else {
    load_rows<1, Count>(from, stride, [&](int j, auto x) { reals[j] = x; });
  }
}

template <int Count>
FFTLIFT_INLINE void store_reals(const Vector* reals, Byte* to, const Index& stride) {
  if constexpr (Vector::kLanes == 1) {
    FFTLIFT_UNROLL
    for (int j = 0; j < Count; ++j) reals[j].store(to + j * kRealBytes);
  } else {
    store_rows<1, Count>(to, stride, [&](int j) { return reals[j]; });
  }
}

template <int N>
FFTLIFT_KERNEL void odd_rows_forward(const Pass& pass, const Byte* rows, Byte* spectra, Index count) {
  for_each_row_vector<(N + 1) * Vector::kLanes * kRealBytes>(
      pass, rows, spectra, count, [&](const Byte* in, Byte* out) {
        Vector reals[N];
        Vector parts[N + 1];
        load_reals<N>(reals, in, pass.in.lane);
        forward_line<N>([&](int j) FFTLIFT_LAMBDA { return reals[j]; },
                        [&](int k, Vector re, Vector im) FFTLIFT_LAMBDA {
                          parts[2 * k] = re;
                          parts[2 * k + 1] = k == 0 ? Vector{} : im;
                        });
        store_reals<N + 1>(parts, out, pass.out.lane);
      });
}

template <int N>
FFTLIFT_KERNEL void odd_rows_backward(const Pass& pass, const Byte* spectra, Byte* rows, Index count) {
  for_each_row_vector<(N + 1) * Vector::kLanes * kRealBytes>(
      pass, spectra, rows, count, [&](const Byte* in, Byte* out) {
        Vector parts[N + 1];
        Vector reals[N];
        load_reals<N + 1>(parts, in, pass.in.lane);
        backward_line<N>(
            [&](int k) FFTLIFT_LAMBDA {
              return Bins{{parts[2 * k], false}, k == 0 ? kZero : Part{parts[2 * k + 1], false}};
            },
            [&](int j, Vector x) FFTLIFT_LAMBDA { reals[j] = x; });
        store_reals<N>(reals, out, pass.out.lane);
      });
}

}  // namespace fftlift::cpu::FFTLIFT_BUILD
