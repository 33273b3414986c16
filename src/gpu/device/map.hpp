// The one kernel beside cuFFT: an operation applied at each point of a strided box. The CUDA back end gives each point
// a thread, and the simulated device loops over them.
#pragma once

#include <cmath>
#include <cstdint>

#include "problem/problem.hpp"
#include "problem/r2r_recipe.hpp"

namespace fftlift::gpu {

enum class MapOp : std::uint8_t {
  copy_real,  // also takes the real parts of complex data
  copy_complex,
  widen,              // real to complex
  complete_spectrum,  // along the line, from bins 0 to n/2 of an odd n
  make_hermitian,     // in the target: X(k) becomes (X(k) + conj X(-k)) / 2 over the mirrored dims
  r2r_gather,         // input lines to core input
  r2r_finish,         // core spectra to output lines
  clear,              // zeroes the target's scalars
  twiddle,            // in the target: times root (first_row + from) * position, of order recipe.n
};

struct MapDim {
  Index n, source, target;  // strides in scalars
};

// No addressable problem has more dims of size 2 or more.
constexpr int kMostMapRank = 54;

// Where the last two dims are both this long, the kernel takes them in tiles.
constexpr int kMapTile = 16;

struct Map {
  MapOp op = MapOp::copy_real;
  Precision precision = Precision::f32;
  int rank = 0;
  int line = -1;  // the dim along which a target's element draws on several of the source's

  std::uint64_t mirrored = 0;  // a bit for each dim
  R2rRecipe recipe{};
  Index first_row = 0;
  Index points = 1;
  MapDim dims[kMostMapRank]{};  // outermost first
};

// exp(-2 pi i e / (8 n))
template <class T>
FFTLIFT_HOST_DEVICE Pair<T> eighth_root(Index e, Index n) {
  const double half_turns = static_cast<double>(e) / static_cast<double>(4 * n);
#ifdef __CUDA_ARCH__
  Pair<T> root;
  sincospi(static_cast<T>(-half_turns), &root.im, &root.re);
  return root;
#else
  return {static_cast<T>(std::cos(M_PI * half_turns)), static_cast<T>(-std::sin(M_PI * half_turns))};
#endif
}

// A point of a map, as offsets in scalars.
struct MapPlace {
  Index from = 0;  // without the line's share
  Index to = 0;
  Index mirror = 0;
  Index position = 0;  // along the line

  FFTLIFT_HOST_DEVICE MapPlace moved(const Map& map, int d, Index i) const {
    const MapDim& dim = map.dims[d];
    const Index mirrored = (map.mirrored >> d & 1) != 0 && i > 0 ? dim.n - i : i;
    return {d == map.line ? from : from + i * dim.source, to + i * dim.target, mirror + mirrored * dim.target,
            d == map.line ? i : position};
  }
};

// The place with this number in the first `rank` dims. 32-bit division is much the faster on a GPU.
template <class Counter>
FFTLIFT_HOST_DEVICE MapPlace map_place(const Map& map, int rank, Counter number) {
  MapPlace place;
  for (int d = rank - 1; d > 0; --d) {
    const auto n = static_cast<Counter>(map.dims[d].n);
    place = place.moved(map, d, static_cast<Index>(number % n));
    number /= n;
  }
  return rank > 0 ? place.moved(map, 0, static_cast<Index>(number)) : place;
}

template <class T, MapOp op>
FFTLIFT_HOST_DEVICE void apply_map(const Map& map, const Arrays& arrays, const MapPlace& place) {
  const Index from = place.from;
  const Index to = place.to;
  const Index mirror = place.mirror;
  const Index position = place.position;
  const T* in = static_cast<const T*>(arrays.in);
  const T* in_imag = static_cast<const T*>(arrays.in_imag);
  T* out = static_cast<T*>(arrays.out);
  T* out_imag = static_cast<T*>(arrays.out_imag);
  const auto store = [&](Index at, Pair<T> z) {
    out[at] = z.re;
    out_imag[at] = z.im;
  };

  if constexpr (op == MapOp::copy_real) {
    out[to] = in[from];
  } else if constexpr (op == MapOp::clear) {
    out[to] = 0;
  } else if constexpr (op == MapOp::copy_complex) {
    store(to, {in[from], in_imag[from]});
  } else if constexpr (op == MapOp::widen) {
    store(to, {in[from], 0});
  } else if constexpr (op == MapOp::complete_spectrum) {
    const MapDim& line = map.dims[map.line];
    const bool upper = 2 * position > line.n;
    const Index bin = from + (upper ? line.n - position : position) * line.source;
    store(to, {in[bin], position == 0 ? 0 : (upper ? -in_imag[bin] : in_imag[bin])});
  } else if constexpr (op == MapOp::make_hermitian) {
    // Assigned, not computed: FFTW ignores these parts even when they are NaN.
    if (to == mirror) out_imag[to] = 0;
    if (to >= mirror) return;
    const Pair<T> mean = {out[to] / 2 + out[mirror] / 2, out_imag[to] / 2 - out_imag[mirror] / 2};
    store(to, mean);
    store(mirror, {mean.re, -mean.im});
  } else if constexpr (op == MapOp::twiddle) {
    const Pair<double> root = eighth_root<double>(8 * (map.first_row + from) * position, map.recipe.n);
    store(to, rotated(Pair<T>{out[to], out_imag[to]}, Pair<T>{static_cast<T>(root.re), static_cast<T>(root.im)}));
  } else {
    const Index step = map.dims[map.line].source;
    const auto root = [&](Index e) { return eighth_root<T>(e, map.recipe.n); };
    const auto x = [&](Index j) { return in[from + j * step]; };
    if constexpr (op == MapOp::r2r_finish) {
      const auto spectrum = [&](Index k) { return Pair<T>{x(k), in_imag[from + k * step]}; };
      out[to] = map.recipe.output(position, spectrum, root);
    } else if (map.recipe.core_is_complex()) {
      store(to, map.recipe.complex_core_input(position, x, root));
    } else {
      out[to] = map.recipe.real_core_input(position, x, root);
    }
  }
}

// Calls visit.template operator()<T, op>() with the map's precision and operation as template arguments.
template <class Visit>
void specialize_map(const Map& map, const Visit& visit) {
  const auto with_scalar = [&]<class T>() {
    switch (map.op) {
      case MapOp::copy_real: return visit.template operator()<T, MapOp::copy_real>();
      case MapOp::copy_complex: return visit.template operator()<T, MapOp::copy_complex>();
      case MapOp::widen: return visit.template operator()<T, MapOp::widen>();
      case MapOp::complete_spectrum: return visit.template operator()<T, MapOp::complete_spectrum>();
      case MapOp::make_hermitian: return visit.template operator()<T, MapOp::make_hermitian>();
      case MapOp::r2r_gather: return visit.template operator()<T, MapOp::r2r_gather>();
      case MapOp::r2r_finish: return visit.template operator()<T, MapOp::r2r_finish>();
      case MapOp::clear: return visit.template operator()<T, MapOp::clear>();
      case MapOp::twiddle: return visit.template operator()<T, MapOp::twiddle>();
    }
  };
  if (map.precision == Precision::f32) return with_scalar.template operator()<float>();
  with_scalar.template operator()<double>();
}

}  // namespace fftlift::gpu
