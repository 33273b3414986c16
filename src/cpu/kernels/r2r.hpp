// The stages of problem/r2r_recipe.hpp on vectors. In columns the lanes are lines, which share an index. In rows they
// are a run of points, whose index is a Ramp.
#pragma once

#include <type_traits>

#include "cpu/kernels/legs.hpp"
#include "cpu/kernels/r2r_roots.hpp"

namespace fftlift::cpu::FFTLIFT_BUILD {

// The indices first + lane * step. The first lane decides each comparison, so a ramp must not straddle a recipe's
// cases.
struct Ramp {
  Index first, step;

  friend Ramp operator+(Ramp a, Index b) { return {a.first + b, a.step}; }
  friend Ramp operator-(Ramp a, Index b) { return {a.first - b, a.step}; }
  friend Ramp operator-(Index a, Ramp b) { return {a - b.first, -b.step}; }
  friend Ramp operator*(Index a, Ramp b) { return {a * b.first, a * b.step}; }
  friend Ramp operator/(Ramp a, Index b) { return {a.first / b, a.step / b}; }
  friend Ramp operator&(Ramp a, Index b) { return {a.first & b, a.step}; }  // only the first lane wraps
  friend Index operator%(Ramp a, Index b) { return a.first % b; }
  friend bool operator==(Ramp a, Index b) { return a.first == b; }
  friend bool operator<(Ramp a, Index b) { return a.first < b; }
  friend bool operator<=(Ramp a, Index b) { return a.first <= b; }
  friend bool operator>(Ramp a, Index b) { return a.first > b; }
};

FFTLIFT_INLINE OneReal reals_at(const Byte* row, Index j) { return OneReal::load(row + j * kRealBytes); }
FFTLIFT_INLINE Pair<OneReal> bins_at(const Byte* row, Index k) { return load_parts<OneReal>(row + k * kComplexBytes); }

// Not inlined: every access of every kind would be compiled with a copy, and only odd type 4 keeps one.
template <int Piece>
[[gnu::noinline, gnu::flatten]] Reals gather_pieces(const Byte* first, Index stride) {
  return Reals::of_pieces<Piece>([&](int i) { return first + i * stride; });
}

// The step is 1, 2 or 4, of either sign. Reads nothing outside the ramp's ends.
FFTLIFT_INLINE Reals reals_at(const Byte* row, Ramp j) {
  if (j.step % 4 == 0) return gather_pieces<1>(row + j.first * kRealBytes, j.step * kRealBytes);
  const Byte* lowest = row + (j.step < 0 ? j.first + (Reals::kLanes - 1) * j.step : j.first) * kRealBytes;
  Reals x = Reals::load(lowest);
#if FFTLIFT_VECTORS
  if (j.step % 2 == 0) {
    x = Reals::shuffle(x, Reals::load(lowest + kVectorBytes - kRealBytes),
                       [](int i) { return 2 * i < Reals::kLanes ? 2 * i : 2 * i + 1; });
  }
#endif
  return j.step < 0 ? x.reversed() : x;
}

// The step is 1 or 4, of either sign.
FFTLIFT_INLINE Pair<Reals> bins_at(const Byte* row, Ramp k) {
  if (k.step % 4 == 0) {
    const Byte* const first = row + k.first * kComplexBytes;
    const Index stride = k.step * kComplexBytes;
    return Reals::unzip(gather_pieces<2>(first, stride), gather_pieces<2>(first + Reals::kLanes / 2 * stride, stride));
  }
  if (k.step > 0) return load_parts<Reals>(row + k.first * kComplexBytes);
  const Pair<Reals> z = load_parts<Reals>(row + (k.first - (Reals::kLanes - 1)) * kComplexBytes);
  return {z.re.reversed(), z.im.reversed()};
}

struct RootsInTable {
  const Byte* table;
  RootRun run;

  template <class J>
  auto operator()(J e) const {
    const J i = position(e);
    return Pair<decltype(reals_at(table, i))>{reals_at(table, i), reals_at(table + run.count * kRealBytes, i)};
  }

  Ramp position(Ramp e) const {
    if (run.first > 0 && run.step == 2 * run.first) return {position(e.first), 2};
    return run.step == 2 ? Ramp{e.first >> 1, e.step / 2} : Ramp{e.first >> 2, e.step / 4};
  }
  Index position(Index e) const {
    if (run.step == 2 || run.step == 4) return e >> (run.step / 2);
    return (e > run.step) + (e > 2 * run.step) + (e > 3 * run.step);
  }
};

struct FactoredRoots : RootsInTable {
  static_assert(Reals::kLanes <= kFineRootMargin);

  template <class J>
  auto operator()(J e) const {
    const J i = position(e);
    const Index coarse = first_of(i) / kCoarseRootStep;
    const J fine = i + (kFineRootMargin - coarse * kCoarseRootStep);
    using V = decltype(reals_at(table, fine));
    const Pair<OneReal> w = bins_at(table, kFineRoots + coarse);
    return rotated(Pair<V>{reals_at(table, fine), reals_at(table, fine + kFineRoots)},
                   Pair<V>{V::broadcast(w.re.value), V::broadcast(w.im.value)});
  }

 private:
  static Index first_of(Index i) { return i; }
  static Index first_of(Ramp i) { return i.first; }
};

template <class V>
FFTLIFT_INLINE auto index_for(V /*lanes*/, Index first, Index step) {
  if constexpr (V::kLanes == 1) {
    return first;
  } else {
    return Ramp{first, step};
  }
}

// Where the cases of a recipe change, in order.
struct Bounds {
  int count;
  Index at[6];
};

// For most recipes, those are the first and the middle of `size` points.
FFTLIFT_INLINE Bounds first_and_middle(Index size) { return {3, {1, size / 2, size / 2 + 1}}; }

// With vectors that straddle no bound.
template <class Body>
FFTLIFT_INLINE void cover_cases(const Bounds& bounds, Index begin, Index end, const Body& body) {
  for (int i = 0; i <= bounds.count; ++i) {
    const Index stop = i < bounds.count && bounds.at[i] < end ? bounds.at[i] : end;
    cover<Reals, OneReal>(begin, stop, body);
    if (stop > begin) begin = stop;
  }
}

// Calls body(recipe) with the kind as a constant, and for type 4 the size's parity too, so that the recipe's cases fold
// away. Until they have, each call is a copy of them all, so no body should ask for a stage in two places.
template <int Kind = 0, class Body>
FFTLIFT_INLINE void with_recipe(const LineBatch& b, const Body& body) {
  if constexpr (Kind < kR2rKindCount) {
    constexpr auto kind = static_cast<R2rKind>(Kind);
    if (b.kind != kind) return with_recipe<Kind + 1>(b, body);
    if constexpr (kind == R2rKind::redft11 || kind == R2rKind::rodft11) {
      const Index half = opaque(b.n / 2);
      b.n % 2 == 0 ? body(R2rRecipe{kind, 2 * half}) : body(R2rRecipe{kind, 2 * half + 1});
    } else {
      body(R2rRecipe{kind, b.n});
    }
  }
}

// The range counts the core's points.
template <class Roots>
FFTLIFT_KERNEL void r2r_input_rows(const LineBatch& batch, const Byte* in, Byte* out, Index count) {
  const LineBatch b = batch;
  with_recipe(b, [&](const R2rRecipe recipe) {
    const Roots root{RootsInTable{b.table, r2r_roots(recipe.kind, recipe.n, false)}};
    // Without roots there is nothing to factor, and no second copy of the code.
    if (std::is_same_v<Roots, FactoredRoots> && root.run.count == 0) return;
    const auto x = [&](auto j) { return reals_at(in, j); };
    // An odd type 4 runs to and fro through its input.
    const Bounds bounds = recipe.is_type4()
                              ? Bounds{4, {b.n / 8 + 1, 3 * b.n / 8 + 1, 5 * b.n / 8 + 1, 7 * b.n / 8 + 1}}
                              : first_and_middle(recipe.core_size());
    for (Index line = 0; line < count; ++line, in += b.in_stride, out += b.out_stride) {
      if (recipe.core_is_complex()) {
        cover<Reals, OneReal>(b.begin, b.end, [&](auto lanes, Index j) {
          store_parts(recipe.complex_core_input(index_for(lanes, j, 1), x, root), out + j * kComplexBytes);
        });
      } else {
        cover_cases(bounds, b.begin, b.end, [&](auto lanes, Index j) {
          recipe.real_core_input(index_for(lanes, j, 1), x, root).store(out + j * kRealBytes);
        });
      }
    }
  });
}

// The range counts the outputs, and begins at an even one.
template <class Roots>
FFTLIFT_KERNEL void r2r_output_rows(const LineBatch& batch, const Byte* in, Byte* out, Index count) {
  const LineBatch b = batch;
  with_recipe(b, [&](const R2rRecipe recipe) {
    const Roots root{RootsInTable{b.table, r2r_roots(recipe.kind, recipe.n, true)}};
    const bool is_odd_type4 = recipe.is_type4() && !recipe.core_is_complex();
    // With few roots or none there is nothing to factor, and no second copy of the code.
    if (std::is_same_v<Roots, FactoredRoots> && (root.run.count == 0 || is_odd_type4)) return;
    const auto output = [&](auto k) {
      return recipe.output(
          k, [&](auto bin) { return bins_at(in, bin); }, root);
    };
    // The bins of an odd type 4 pass the middle of the spectrum, its end, and the middle again, perhaps within a pair.
    const Index turns[] = {(b.n / 2 + 1) / 4, b.n / 4, (3 * b.n / 2 + 1) / 4};
    const Bounds pairs{is_odd_type4 ? 6 : 0, {turns[0], turns[0] + 1, turns[1], turns[1] + 1, turns[2], turns[2] + 1}};
    for (Index line = 0; line < count; ++line, in += b.in_stride, out += b.out_stride) {
      if (recipe.is_type4() || recipe.kind == R2rKind::redft01 || recipe.kind == R2rKind::rodft01) {
        // Here the even outputs and the odd ones are different cases.
        cover_cases(pairs, b.begin / 2, b.end / 2, [&]<class V>(V lanes, Index i) {
          store_parts<V>({output(index_for(lanes, 2 * i, 2)), output(index_for(lanes, 2 * i + 1, 2))},
                         out + i * kComplexBytes);
        });
        if (b.end % 2 == 1) output(b.end - 1).store(out + (b.end - 1) * kRealBytes);
      } else {
        cover_cases(first_and_middle(b.n), b.begin, b.end,
                    [&](auto lanes, Index k) { output(index_for(lanes, k, 1)).store(out + k * kRealBytes); });
      }
    }
  });
}

template <class V>
FFTLIFT_INLINE auto shared_by_lanes(const RootsInTable& root) {
  return [&root](Index e) {
    const Pair<OneReal> w = root(e);
    return Pair<V>{V::broadcast(w.re.value), V::broadcast(w.im.value)};
  };
}

FFTLIFT_KERNEL void r2r_input_columns(const LineBatch& batch, const Byte* in, Byte* out, Index count) {
  const LineBatch b = batch;
  with_recipe(b, [&](const R2rRecipe recipe) {
    const RootsInTable root{b.table, r2r_roots(recipe.kind, recipe.n, false)};
    for (Index j = 0; j < b.end; ++j, out += b.out_stride) {
      cover<Reals, OneReal>(0, count, [&]<class V>(V, Index i) {
        const auto x = [&](Index point) { return V::load(in + point * b.in_stride + i * kRealBytes); };
        if (recipe.core_is_complex()) {
          store_parts(recipe.complex_core_input(j, x, shared_by_lanes<V>(root)), out + i * kComplexBytes);
        } else {
          recipe.real_core_input(j, x, shared_by_lanes<V>(root)).store(out + i * kRealBytes);
        }
      });
    }
  });
}

FFTLIFT_KERNEL void r2r_output_columns(const LineBatch& batch, const Byte* in, Byte* out, Index count) {
  const LineBatch b = batch;
  with_recipe(b, [&](const R2rRecipe recipe) {
    const RootsInTable root{b.table, r2r_roots(recipe.kind, recipe.n, true)};
    for (Index k = 0; k < b.end; ++k, out += b.out_stride) {
      cover<Reals, OneReal>(0, count, [&]<class V>(V, Index i) {
        const auto spectrum = [&](Index bin) { return load_parts<V>(in + bin * b.in_stride + i * kComplexBytes); };
        recipe.output(k, spectrum, shared_by_lanes<V>(root)).store(out + i * kRealBytes);
      });
    }
  });
}

FFTLIFT_KERNEL void fold(const Byte* in, Byte* sums, Byte* differences, Index n) {
  cover<Reals, OneReal>(0, n / 2 + 1, [&](auto lanes, Index i) {
    const auto j = index_for(lanes, i, 1);
    const auto near = reals_at(in, j);
    const auto far = reals_at(in, n - 1 - j);
    (near + far).store(sums + i * kRealBytes);
    (near - far).store(differences + i * kRealBytes);
  });
}

}  // namespace fftlift::cpu::FFTLIFT_BUILD
