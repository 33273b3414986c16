// Every r2r kind as three stages: gather a sequence from the input, take its forward DFT (the core), and read each
// output off that spectrum. Each stage gives one element at a time, so that a GPU thread or a vector of CPU columns can
// run it. All twiddles are powers of one root of unity, and none divides, so errors stay those of the core.
//
// The caller supplies, for a value type V and a scalar type that V can be multiplied by:
//   x(j)         -> V, input j
//   spectrum(k)  -> Pair<V>, bin k of the core; a real core is only asked for k <= size / 2
//   root(e)      -> Pair<scalar>, exp(-2 pi i e / (8 n)) for 0 <= e < 8 n
// An index of type J is an Index, or acts as one for a run of points that all take the same case.
#pragma once

#include "base/index.hpp"
#include "problem/r2r_kind.hpp"

namespace fftlift {

template <class V>
struct Pair {
  V re, im;
};

template <class V, class S>
FFTLIFT_HOST_DEVICE Pair<V> rotated(const Pair<V>& z, const Pair<S>& w) {
  return {z.re * w.re - z.im * w.im, z.re * w.im + z.im * w.re};
}

struct R2rRecipe {
  R2rKind kind;
  Index n;

  FFTLIFT_HOST_DEVICE bool is_type4() const { return kind == R2rKind::redft11 || kind == R2rKind::rodft11; }
  FFTLIFT_HOST_DEVICE bool core_is_complex() const { return is_type4() && n % 2 == 0; }

  FFTLIFT_HOST_DEVICE Index core_size() const {
    if (kind == R2rKind::redft00) return 2 * (n - 1);
    if (kind == R2rKind::rodft00) return 2 * (n + 1);
    return core_is_complex() ? n / 2 : n;
  }

  // Element j of a real core's input.
  template <class J, class Input, class Root>
  FFTLIFT_HOST_DEVICE auto real_core_input(J j, const Input& x, const Root& root) const -> decltype(x(j)) {
    using V = decltype(x(j));
    switch (kind) {
      case R2rKind::hc2r:  // the Hartley transform of this is the inverse DFT
        if (j == 0 || 2 * j == n) return x(j);
        return 2 * j < n ? x(j) - x(n - j) : x(j) + x(n - j);
      case R2rKind::redft00: return x(j < n ? j : 2 * (n - 1) - j);
      case R2rKind::rodft00:
        if (j == 0 || j == n + 1) return V{};
        return j <= n ? x(j - 1) : -x(2 * n + 1 - j);
      case R2rKind::redft10: return x(evens_then_odds(j));
      case R2rKind::rodft10: return 2 * j < n ? x(evens_then_odds(j)) : -x(evens_then_odds(j));
      case R2rKind::redft01:
      case R2rKind::rodft01: {
        if (j == 0) return mirrored_if_sine(j, x);
        const auto w = root(2 * j);
        const V near = mirrored_if_sine(j, x);
        const V far = mirrored_if_sine(n - j, x);
        return (near + far) * w.re + (near - far) * w.im;
      }
      case R2rKind::redft11:
      case R2rKind::rodft11: {
        // For odd n, the points n + 8 j of the input's symmetric extension over 8 n cover every input once.
        const J u = wrapped(8 * j + n, 8 * n);
        const J folded = u < 4 * n ? u : 8 * n - u;
        return folded < 2 * n ? mirrored_if_sine(folded / 2, x) : -mirrored_if_sine((4 * n - folded) / 2, x);
      }
      default: return x(j);
    }
  }

  // Element j of a complex core's input.
  template <class J, class Input, class Root>
  FFTLIFT_HOST_DEVICE auto complex_core_input(J j, const Input& x, const Root& root) const {
    return rotated(Pair<decltype(x(j))>{mirrored_if_sine(2 * j, x), mirrored_if_sine(n - 1 - 2 * j, x)},
                   root(4 * j + 1));
  }

  template <class J, class Spectrum, class Root>
  FFTLIFT_HOST_DEVICE auto output(J k, const Spectrum& spectrum, const Root& root) const -> decltype(spectrum(k).re) {
    switch (kind) {
      case R2rKind::r2hc: return 2 * k <= n ? spectrum(k).re : spectrum(n - k).im;
      case R2rKind::redft00: return spectrum(k).re;
      case R2rKind::rodft00: return -spectrum(k + 1).im;
      case R2rKind::redft10:
      case R2rKind::rodft10: {
        const J m = kind == R2rKind::redft10 ? k : n - 1 - k;
        const auto half = rotated(bin(m, spectrum), root(2 * m)).re;
        return half + half;
      }
      case R2rKind::redft01:
      case R2rKind::rodft01: return alternated_if_sine(k, hartley(k % 2 == 0 ? k / 2 : n - 1 - k / 2, spectrum));
      case R2rKind::redft11:
      case R2rKind::rodft11: {
        const auto half = half_of_dct4(k, spectrum, root);
        return alternated_if_sine(k, half + half);
      }
      default: return hartley(k, spectrum);
    }
  }

 private:
  FFTLIFT_HOST_DEVICE bool is_sine() const { return kind >= R2rKind::rodft00; }
  template <class J>
  FFTLIFT_HOST_DEVICE J evens_then_odds(J j) const {
    return 2 * j < n ? 2 * j : 2 * (n - j) - 1;
  }
  template <class J>
  FFTLIFT_HOST_DEVICE static J wrapped(J j, Index period) {
    return j < period ? j : j - period;
  }

  // DST-III and DST-IV are their DCTs of the reversed input, with every second output negated.
  template <class J, class Input>
  FFTLIFT_HOST_DEVICE auto mirrored_if_sine(J j, const Input& x) const {
    return x(is_sine() ? n - 1 - j : j);
  }
  template <class J, class V>
  FFTLIFT_HOST_DEVICE V alternated_if_sine(J k, V value) const {
    return is_sine() && k % 2 == 1 ? -value : value;
  }

  // Any bin of a real core of size n, by Hermitian symmetry.
  template <class J, class Spectrum>
  FFTLIFT_HOST_DEVICE auto bin(J k, const Spectrum& spectrum) const {
    auto z = spectrum(2 * k <= n ? k : n - k);
    if (2 * k > n) z.im = -z.im;
    return z;
  }

  template <class J, class Spectrum>
  FFTLIFT_HOST_DEVICE auto hartley(J k, const Spectrum& spectrum) const {
    const auto z = bin(k, spectrum);
    return z.re - z.im;
  }

  template <class J, class Spectrum, class Root>
  FFTLIFT_HOST_DEVICE auto half_of_dct4(J k, const Spectrum& spectrum, const Root& root) const {
    if (!core_is_complex()) return rotated(bin(wrapped(2 * k + 1, n), spectrum), root(n * ((2 * k + 1) & 7))).re;
    const J m = k % 2 == 0 ? k / 2 : (n - 1 - k) / 2;
    const auto z = rotated(spectrum(m), root(4 * m));
    return k % 2 == 0 ? z.re : -z.im;
  }
};

}  // namespace fftlift
