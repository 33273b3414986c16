// Kernels for lines so short that a product with their matrix is the quickest transform, and the moves that bring such
// lines into whole vectors and back.

#include <utility>

#include "cpu/kernels/reals.hpp"

namespace fftlift::cpu::FFTLIFT_BUILD {
namespace {

// Lines that go together share the loads of the weights.
template <int Vectors, int Lines>
FFTLIFT_INLINE void multiply_lines(const Listing& listing, const LineStart* lines, const Byte* in, const Byte* odd_in,
                                   Byte* out, Byte* odd_out) {
  // Several partial sums, for speed and for less rounding.
  constexpr int chains = Lines == 1 && 4 * Vectors < kRegisters ? 4 : 2;
  Reals sums[Lines][chains][Vectors]{};
  const Index* source = listing.sources;
  const Index* const end = source + listing.length;
  const Byte* weights = listing.weights;
  const auto add_pair = [&](int chain) {
    FFTLIFT_UNROLL
    for (int odd = 0; odd < 2; ++odd, ++source, weights += Vectors * kVectorBytes) {
      FFTLIFT_UNROLL
      for (int line = 0; line < Lines; ++line) {
        const Reals x = Reals::broadcast(OneReal::load((odd ? odd_in : in) + lines[line].in + *source).value);
        Reals* sum = sums[line][chain + odd];
        FFTLIFT_UNROLL
        for (int v = 0; v < Vectors; ++v) sum[v] = sum[v].plus_product(x, Reals::load(weights + v * kVectorBytes));
      }
    }
  };
  do {
    add_pair(0);
    if (chains == 2) continue;
    if (source == end) break;
    add_pair(chains - 2);
  } while (source != end);

  FFTLIFT_UNROLL
  for (int line = 0; line < Lines; ++line) {
    const Index start = lines[line].out;
    FFTLIFT_UNROLL
    for (int v = 0; v < Vectors; ++v) {
      Reals sum = sums[line][0][v] + sums[line][1][v];
      if constexpr (chains == 4) sum = sum + (sums[line][2][v] + sums[line][3][v]);
      sum.store((v % 2 ? odd_out : out) + start + listing.targets[v]);
    }
  }
}

template <int Vectors>
FFTLIFT_KERNEL void product(const Listing& listing, const Byte* in, const Byte* odd_in, Byte* out, Byte* odd_out,
                            Index count) {
  constexpr int together = 5 * Vectors < kRegisters ? 2 : 1;
  const LineStart* lines = listing.lines;
  for (; count >= together; count -= together, lines += together)
    multiply_lines<Vectors, together>(listing, lines, in, odd_in, out, odd_out);
  if (together > 1 && count > 0) multiply_lines<Vectors, 1>(listing, lines, in, odd_in, out, odd_out);
}

// The pointer that piece `piece` of vector `vector` counts from.
template <int Pieces, class Pointer>
FFTLIFT_INLINE Pointer base_of(Index vector, int piece, Pointer even, Pointer odd) {
  return (Pieces == 1 ? vector : piece) % 2 ? odd : even;
}

// Puts a vector together in registers, since a load cannot take its parts from several stores that are under way.
template <int Piece>
FFTLIFT_KERNEL void gather(const Listing& listing, const Byte* in, const Byte* odd_in, Byte* out, Byte* /*odd_out*/,
                           Index count) {
  constexpr int pieces = Reals::kLanes / Piece;
  const Listing list = listing;
  for (Index v = 0; v < list.length; ++v) {
    const Byte* from[pieces];
    FFTLIFT_UNROLL
    for (int i = 0; i < pieces; ++i) from[i] = base_of<pieces>(v, i, in, odd_in) + list.sources[v * pieces + i];
    Byte* const to = out + list.targets[v];
    for (const LineStart* line = list.lines; line != list.lines + count; ++line)
      Reals::of_pieces<Piece>([&](int i) { return from[i] + line->in; }).store(to + line->out);
  }
}

template <int Piece>
FFTLIFT_KERNEL void scatter(const Listing& listing, const Byte* in, const Byte* /*odd_in*/, Byte* out, Byte* odd_out,
                            Index count) {
  constexpr int pieces = Reals::kLanes / Piece;
  const Listing list = listing;
  for (Index v = 0; v < list.length; ++v) {
    const Byte* const from = in + list.sources[v];
    Byte* to[pieces];
    FFTLIFT_UNROLL
    for (int i = 0; i < pieces; ++i) to[i] = base_of<pieces>(v, i, out, odd_out) + list.targets[v * pieces + i];
    for (const LineStart* line = list.lines; line != list.lines + count; ++line) {
      const LineStart start = *line;
      FFTLIFT_UNROLL
      for (int i = 0; i < pieces; ++i) copy_piece<Piece>(from + start.in + i * Piece * kRealBytes, to[i] + start.out);
    }
  }
}

template <int N>
FFTLIFT_KERNEL void columns(const Pass& pass, const Byte* in, Byte* out, Index count) {
  const PassSide from = pass.in;
  const PassSide to = pass.out;
  for (; count > 0; --count, in += from.repeat, out += to.repeat) {
    Reals x[N];
    FFTLIFT_UNROLL
    for (int j = 0; j < N; ++j) x[j] = Reals::load(in + j * from.leg);
    const auto* weight = reinterpret_cast<const Real*>(pass.twiddles);
    for (Index k = 0; k < N; ++k, weight += N) {
      Reals sums[2] = {x[0] * Reals::broadcast(weight[0]), x[1] * Reals::broadcast(weight[1])};
      FFTLIFT_UNROLL
      for (int j = 2; j < N; ++j) sums[j % 2] = sums[j % 2].plus_product(x[j], Reals::broadcast(weight[j]));
      (sums[0] + sums[1]).store(out + k * to.leg);
    }
  }
}

template <int... I>
constexpr MatrixKernels matrix_kernels(std::integer_sequence<int, I...> /*sizes*/) {
  MatrixKernels kernels{};
  const auto add = [&]<int N>() {
    // Wider types would take their weights from long double, and gain nothing from them.
    if constexpr (sizeof(Real) <= sizeof(double)) {
      if constexpr (N > 0 && N <= kMostProductVectors && 2 * N < kRegisters) kernels.products[N] = product<N>;
      if constexpr (N > 1) kernels.columns[N] = columns<N>;
      if constexpr ((1 << N) <= Reals::kLanes) {
        kernels.gathers[N] = gather<1 << N>;
        kernels.scatters[N] = scatter<1 << N>;
      }
    }
  };
  (add.template operator()<I>(), ...);
  return kernels;
}

}  // namespace

extern constinit const MatrixKernels kMatrices =
    matrix_kernels(std::make_integer_sequence<int, kMostMatrixColumnPoints + 1>());

}  // namespace fftlift::cpu::FFTLIFT_BUILD
