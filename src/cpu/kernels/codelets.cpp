// Codelets: complete transforms of small fixed sizes, as straight-line code with the data in registers.
//
// A size of one butterfly needs nothing more. A size A B is an A by B matrix with its rows along the lanes: butterflies
// of size A go down its columns, the result is transposed in registers and twiddled, and butterflies of size B go down
// the new columns. A plane, which has two axes, does the same with no twiddles and transposes back.
#include <algorithm>

#include "cpu/kernels/butterfly.hpp"
#include "cpu/kernels/legs.hpp"
#include "cpu/kernels/spectra.hpp"

namespace fftlift::cpu::FFTLIFT_BUILD {
namespace {

constexpr int kLargestPassRadix = 16;
constexpr int kMostVectors = 36;  // past this, the spills cost more than separate passes would

constexpr int vectors_in(int points) { return (points + kLanes - 1) / kLanes; }

// Where a vector starts in a run of points. The last one may overlap its neighbour.
[[maybe_unused]] constexpr int start_of(int vector, int points) {
  return (vector + 1) * kLanes > points ? points - kLanes : vector * kLanes;
}

template <int R, bool Gathered = false>
FFTLIFT_KERNEL void one_pass(const Pass& pass, const Byte* in, Byte* out, Index count) {
  do {
    const Inputs<R> inputs{in, pass.second_leg, pass.in.leg};
    const Outputs<R> outputs{out, pass.out.leg};
    const Index in_lane = Gathered ? opaque(pass.in.lane) : 0;
    const Index out_lane = Gathered ? opaque(pass.out.lane) : 0;
    butterfly<R>(
        [&](int j) { return Gathered ? Complexes::gather(opaque(inputs[j]), in_lane) : Complexes::load(inputs[j]); },
        [&](int k, Complexes z) { Gathered ? z.scatter(opaque(outputs[k]), out_lane) : z.store(outputs[k]); });
    in += pass.in.repeat;
    out += pass.out.repeat;
  } while (--count > 0);
}

// Butterflies of size A on B lanes, where load(j, i) gives leg j from lane i on. Their results are transposed:
// store(u, i, z) takes vector u of those of lane i.
template <int A, int B, class Load, class Store>
FFTLIFT_INLINE void transposing_pass(const Load& load, const Store& store) {
  constexpr int first_vectors = vectors_in(B);
  constexpr int second_vectors = vectors_in(A);
  FFTLIFT_UNROLL
  for (int v = 0; v < first_vectors; ++v) {
    Complexes values[A];
    butterfly<A>([&](int j) { return load(j, start_of(v, B)); }, [&](int k, Complexes z) { values[k] = z; });
    FFTLIFT_UNROLL
    for (int u = 0; u < second_vectors; ++u) {
      Complexes square[kLanes];
      FFTLIFT_UNROLL
      for (int i = 0; i < kLanes; ++i) square[i] = values[start_of(u, A) + i];
      Complexes::transpose(square);
      FFTLIFT_UNROLL
      for (int i = 0; i < kLanes; ++i) store(u, start_of(v, B) + i, square[i]);
    }
  }
}

// load(j, i) gives leg j of the first pass from lane i on, and store(k, i, z) takes leg k of the second.
template <int A, int B, class Load, class Store>
FFTLIFT_INLINE void two_passes(const Byte* twiddles, const Load& load, const Store& store) {
  constexpr int second_vectors = vectors_in(A);
  Complexes middle[second_vectors][B];
  transposing_pass<A, B>(load, [&](int u, int i, Complexes z) { middle[u][i] = z; });
  FFTLIFT_UNROLL
  for (int u = 0; u < second_vectors; ++u) {
    butterfly<B>(
        [&](int j) {
          return j == 0 ? middle[u][0]
                        : middle[u][j].times_spread(twiddles + 2 * (u * (B - 1) + j - 1) * kComplexesBytes);
        },
        [&](int k, Complexes z) { store(k, start_of(u, A), z); });
  }
}

template <int A, int B, bool Strided>
FFTLIFT_KERNEL void interleaved(const Pass& pass, const Byte* in, Byte* out, Index count) {
  for (; count > 0; --count, in += pass.in.repeat, out += pass.out.repeat) {
    if (!Strided) prefetch_rows<kComplexBytes * A * B>(pass, in, out);
    const Index in_lane = Strided ? opaque(pass.in.lane) : kComplexBytes;
    const Index out_lane = Strided ? opaque(pass.out.lane) : kComplexBytes;
    const Inputs<A> inputs{in, pass.second_leg, pass.in.leg};
    const Legs<B, Byte*> outputs{out, pass.second_out_leg, pass.out.leg};
    two_passes<A, B>(
        pass.twiddles,
        [&](int j, int i) {
          const Byte* from = inputs[j] + i * in_lane;
          return Strided ? Complexes::gather(from, in_lane) : Complexes::load(from);
        },
        [&](int k, int i, Complexes z) {
          Byte* to = outputs[k] + i * out_lane;
          Strided ? z.scatter(to, out_lane) : z.store(to);
        });
  }
}

// A real row of twice the size, untangled or tangled in registers. Both radices are whole vectors.
template <int A, int B, class Z = Complexes>
FFTLIFT_KERNEL void r2c(const Pass& pass, const Byte* in, Byte* out, Index count) {
  constexpr int vectors = A * B / kLanes;
  for (; count > 0; --count, in += pass.in.repeat, out += pass.out.repeat) {
    prefetch_rows<kComplexBytes * A * B>(pass, in, out);
    Z bins[vectors];
    two_passes<A, B>(
        pass.twiddles, [&](int j, int i) { return Z::load(in + (j * B + i) * kComplexBytes); },
        [&](int k, int i, Z z) { bins[(k * A + i) / kLanes] = z; });
    const Byte* factors = pass.roots;
    FFTLIFT_UNROLL
    for (int v = 0; v < vectors / 2; ++v) {
      untangle_vector(bins[v], mirror_of(bins[(vectors - v) % vectors], bins[vectors - 1 - v]), v * kLanes, v == 0,
                      A * B, out, [&](Z z) { return z.times_spread(factors + 2 * v * kComplexesBytes); });
    }
    const auto [re, im] = bins[vectors / 2].first();
    OneComplex{re, -im}.store(out + vectors / 2 * kComplexesBytes);
  }
}

template <int A, int B, class Z = Complexes>
FFTLIFT_KERNEL void c2r(const Pass& pass, const Byte* in, Byte* out, Index count) {
  constexpr int vectors = A * B / kLanes;
  for (; count > 0; --count, in += pass.in.repeat, out += pass.out.repeat) {
    prefetch_rows<kComplexBytes * A * B>(pass, in, out);
    Z bins[vectors];
    Z upper{};
    FFTLIFT_UNROLL
    for (int v = 0; v < vectors / 2; ++v) {
      const MirroredBins<Z> pair = tangle_vector<Z>(
          in, v * kLanes, v == 0, A * B, [&](Z z) { return z.times_spread(pass.roots + 2 * v * kComplexesBytes); });
      bins[v] = pair.low;
      if (v > 0) bins[vectors - v] = mirror_of(pair.high, upper);
      upper = pair.high;
    }
    bins[vectors / 2] = tangled_middle(in, A * B, upper);
    two_passes<A, B>(
        pass.twiddles, [&](int j, int i) { return bins[((A - j) % A * B + i) / kLanes]; },
        [&](int k, int i, Z z) { z.store(out + ((B - k) % B * A + i) * kComplexBytes); });
  }
}

// In one pass if B is 1.
template <int A, int B, class Z = Complexes>
FFTLIFT_KERNEL void split(const Pass& pass, const Byte* in, const Byte* in_imag, Byte* out, Byte* out_imag,
                          Index count) {
  for (Index from = 0, to = 0; count > 0;
       --count, from = opaque(from + pass.in.repeat), to = opaque(to + pass.out.repeat)) {
    const Index in_point = B == 1 ? opaque(pass.in.lane) : kRealBytes;
    const Index out_point = B == 1 ? opaque(pass.out.lane) : kRealBytes;
    const auto load = [&](int j) { return Z::load_split(in + from + j * in_point, in_imag + from + j * in_point); };
    const auto store = [&](int k, Z z) { z.store_split(out + to + k * out_point, out_imag + to + k * out_point); };
    if constexpr (B == 1) {
      butterfly<A>(load, store);
    } else {
      two_passes<A, B>(
          pass.twiddles, [&](int j, int i) { return load(j * B + i); },
          [&](int k, int i, Z z) { store(k * A + i, z); });
    }
  }
}

template <int A, int B>
FFTLIFT_KERNEL void plane(const Pass& pass, const Byte* in, Byte* out, Index count) {
  const bool backward = pass.in.leg < 0;
  for (; count > 0; --count, in += pass.in.repeat, out += pass.out.repeat) {
    const Index in_lane = kLanes == 1 ? opaque(pass.in.lane) : kComplexBytes;
    const Index out_lane = kLanes == 1 ? opaque(pass.out.lane) : kComplexBytes;
    const Inputs<A> inputs{in, pass.second_leg, pass.in.leg};
    const Outputs<A> outputs{out, pass.out.leg};
    Complexes middle[vectors_in(A)][B];
    transposing_pass<A, B>([&](int j, int i) { return Complexes::load(inputs[j] + i * in_lane); },
                           [&](int u, int i, Complexes z) { middle[u][i] = z; });
    if (backward) {
      FFTLIFT_UNROLL
      for (auto& legs : middle) {
        FFTLIFT_UNROLL
        for (int j = 1; j < (B + 1) / 2; ++j) std::swap(legs[j], legs[B - j]);
      }
    }
    transposing_pass<B, A>([&](int j, int row) { return middle[vectors_in(row)][j]; },
                           [&](int v, int row, Complexes z) { z.store(outputs[row] + start_of(v, B) * out_lane); });
  }
}

// The first pass's radix in the split of n that takes the fewest instructions, or 0 if none fits the registers.
[[maybe_unused]] constexpr int first_radix(int n) {
  int best = 0;
  double least = 0;
  for (int a = kLanes; a <= kLargestPassRadix; ++a) {
    const int b = n / a;
    if (a * b != n || b < kLanes || b > kLargestPassRadix) continue;
    if (vectors_in(a) * b > kMostVectors) continue;
    const double transposes = vectors_in(a) * kLanes * (kLanes > 4 ? 3 : 2);
    const double cost =
        vectors_in(b) * (unrolled_operations(a) + transposes) + vectors_in(a) * (unrolled_operations(b) + 3 * (b - 1));
    if (best == 0 || cost < least) {
      best = a;
      least = cost;
    }
  }
  return best;
}

template <int N>
constexpr Codelets codelets_of() {
  Codelets kernels;
  // Floats have no vectors narrow enough to split these in two.
  constexpr bool awkward = sizeof(Real) == sizeof(float) && (N == 21 || N == 22 || N == 26);
  if constexpr (FFTLIFT_VECTORS && kLanes == 1 && (awkward || std::ranges::count(std::array{FFTLIFT_RADICES}, N) > 0)) {
    kernels = {N, one_pass<N>, one_pass<N>};
    if constexpr (N <= kLargestPassRadix) kernels.split = split<N, 1>;
  } else if constexpr (kLanes > 1 && kComplexesBytes > 16 && N >= 12 && (N <= 52 || (N % 11 != 0 && N % 13 != 0))) {
    if constexpr (constexpr int a = first_radix(N); a != 0) {
      kernels.first_radix = a;
      kernels.adjacent = interleaved<a, N / a, false>;
      // Outside these sizes, one lane or separate passes gather as quickly. So do narrower vectors than AVX-512's.
      if constexpr (kVectorBytes == 32 && N > 20 && N <= 2 * kMostVectors)
        kernels.strided = interleaved<a, N / a, true>;
      if constexpr (N % 16 == 0) kernels.split = split<a, N / a>;
      if constexpr (N % 16 == 0 && a % kLanes == 0 && N / a % kLanes == 0 && N / kLanes <= 32 && N % 7 != 0) {
        kernels.r2c = r2c<a, N / a>;
        kernels.c2r = c2r<a, N / a>;
      }
    }
  }
  if constexpr (FFTLIFT_VECTORS && std::ranges::count(std::array{FFTLIFT_RADICES}, N) > 0) {
    kernels.in_lanes = one_pass<N>;
    if constexpr (kGathersPoints) kernels.in_gathered_lanes = one_pass<N, (kLanes > 1)>;
  }
  return kernels;
}

template <int... N>
constexpr CodeletTable codelet_table(std::integer_sequence<int, N...> /*sizes*/) {
  return {codelets_of<N>()...};
}

template <int A, int B>
constexpr PassKernel plane_kernel() {
  constexpr int least = std::max<int>(kLanes, 2);
  if constexpr (FFTLIFT_VECTORS && A >= least && B >= least && A * vectors_in(B) <= kMostVectors / 2) {
    return plane<A, B>;
  } else {
    return nullptr;
  }
}

template <int... I>
constexpr PlaneTable plane_table(std::integer_sequence<int, I...> /*entries*/) {
  constexpr int side = kMostPlaneSide + 1;
  PlaneTable table{};
  ((table[I / side][I % side] = plane_kernel<I / side, I % side>()), ...);
  return table;
}

}  // namespace

extern constinit const PlaneTable kPlanes =
    plane_table(std::make_integer_sequence<int, (kMostPlaneSide + 1) * (kMostPlaneSide + 1)>());
extern constinit const CodeletTable kCodelets =
    codelet_table(std::make_integer_sequence<int, kMostCodeletPoints + 1>());

}  // namespace fftlift::cpu::FFTLIFT_BUILD
