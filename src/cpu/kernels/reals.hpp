// Reals side by side: OneReal, and Reals, which fills a vector.
//
// This folder is built once for each table of kernels. FFTLIFT_BUILD names the build, FFTLIFT_REAL is its scalar type
// and FFTLIFT_LANES the number of those in a vector. A build's compiler flags may allow instructions that the
// processor lacks, so every function that it emits must lie in the build's own namespace.
#pragma once

#include <cstring>
#include <type_traits>
#include <utility>

#if FFTLIFT_LANES > 1
#include <hwy/highway.h>
#endif

#include "cpu/kernels/kernels.hpp"
#include "cpu/scalar.hpp"

#define FFTLIFT_INLINE [[gnu::always_inline]] inline
#define FFTLIFT_LAMBDA __attribute__((always_inline))
#define FFTLIFT_KERNEL [[gnu::flatten]] inline
#define FFTLIFT_UNROLL _Pragma("GCC unroll 64")

namespace fftlift::cpu::FFTLIFT_BUILD {

using Real = FFTLIFT_REAL;
constexpr Index kRealBytes = sizeof(Real);
constexpr Index kComplexBytes = 2 * kRealBytes;

#if defined(__FMA__) || defined(__ARM_FEATURE_FMA)
constexpr bool kFusesProducts = true;
#else
constexpr bool kFusesProducts = false;
#endif

// Fused wherever vectors are, so that a line gives the same bits in a lane and on its own.
template <class T>
FFTLIFT_INLINE T multiply_add(T a, T b, T c) {
  if constexpr (kFusesProducts && std::is_same_v<T, float>) return __builtin_fmaf(a, b, c);
  if constexpr (kFusesProducts && std::is_same_v<T, double>) return __builtin_fma(a, b, c);
  return a * b + c;
}

// Stops the compiler from keeping every multiple of a stride, or every leg's address, on the stack.
template <class Value>
FFTLIFT_INLINE Value opaque(Value value) {
  asm volatile("" : "+r"(value));
  return value;
}

FFTLIFT_INLINE Index magnitude(Index stride) { return stride < 0 ? -stride : stride; }

struct OneReal {
  static constexpr Index kLanes = 1;
  Real value;

  static OneReal broadcast(Real x) { return {x}; }
  static OneReal load(const Byte* from) { return {*reinterpret_cast<const Real*>(from)}; }
  template <int Piece, class Address>
  static OneReal of_pieces(const Address& address) {
    return load(address(0));
  }
  void store(Byte* to) const { *reinterpret_cast<Real*>(to) = value; }

  OneReal operator+(OneReal other) const { return {value + other.value}; }
  OneReal operator-(OneReal other) const { return {value - other.value}; }
  OneReal operator*(OneReal other) const { return {value * other.value}; }
  OneReal operator-() const { return {-value}; }
  OneReal plus_product(OneReal a, OneReal b) const { return {multiply_add(a.value, b.value, value)}; }
  OneReal minus_product(OneReal a, OneReal b) const { return {multiply_add(-a.value, b.value, value)}; }

  bool equals(OneReal other) const { return value == other.value; }
  static bool both(bool a, bool b) { return a && b; }
  static bool any(bool mask) { return mask; }
  static OneReal select(bool mask, OneReal yes, OneReal no) { return mask ? yes : no; }
  OneReal reversed() const { return *this; }
  OneReal in_register() const { return *this; }

  static Pair<OneReal> zip(OneReal even, OneReal odd) { return {even, odd}; }
  static Pair<OneReal> unzip(OneReal first, OneReal second) { return {first, second}; }
};

#if FFTLIFT_LANES > 1 && HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128 && HWY_HAVE_FLOAT64
#define FFTLIFT_VECTORS 1

namespace hn = hwy::HWY_NAMESPACE;

constexpr int kRegisters = HWY_ARCH_X86 && HWY_MAX_BYTES < 64 ? 16 : 32;

struct Reals {
  static constexpr Index kLanes = FFTLIFT_LANES;
  using Tag = hn::FixedTag<Real, kLanes>;
  // Not Highway's own type, which `{}` does not clear on every processor.
  decltype(hn::Vec<Tag>::raw) raw;

  static Reals of(hn::Vec<Tag> vector) { return {vector.raw}; }
  hn::Vec<Tag> vector() const { return hn::Vec<Tag>{raw}; }

  static Reals broadcast(Real x) { return of(hn::Set(Tag(), x)); }
  static Reals load(const Byte* from) { return of(hn::LoadU(Tag(), reinterpret_cast<const Real*>(from))); }
  void store(Byte* to) const { hn::StoreU(vector(), Tag(), reinterpret_cast<Real*>(to)); }

  // Forces one load. The compiler would fold it into each use of the value, and most kernels are bound by loads.
  Reals in_register() const {
    Reals held = *this;
#if HWY_ARCH_X86
    asm("" : "+v"(held.raw));
#endif
    return held;
  }

  // Run i of `Piece` lanes is loaded from address(i), which is asked in order.
  template <int Piece, class Address>
  FFTLIFT_INLINE static Reals of_pieces(const Address& address) {
    return of(load_pieces<Piece>(Tag(), address, 0));
  }

  template <int Piece, class Address>
  FFTLIFT_INLINE void store_pieces(const Address& address) const {
    store_pieces<Piece>(Tag(), vector(), address, 0);
  }

  Reals operator+(Reals other) const { return of(hn::Add(vector(), other.vector())); }
  Reals operator-(Reals other) const { return of(hn::Sub(vector(), other.vector())); }
  Reals operator*(Reals other) const { return of(hn::Mul(vector(), other.vector())); }
  Reals operator-() const { return of(hn::Neg(vector())); }
  Reals plus_product(Reals a, Reals b) const { return of(hn::MulAdd(a.vector(), b.vector(), vector())); }
  Reals minus_product(Reals a, Reals b) const { return of(hn::NegMulAdd(a.vector(), b.vector(), vector())); }

  using Mask = hn::Mask<Tag>;
  Mask equals(Reals other) const { return hn::Eq(vector(), other.vector()); }
  static Mask both(Mask a, Mask b) { return hn::And(a, b); }
  static bool any(Mask mask) { return !hn::AllFalse(Tag(), mask); }
  static Reals select(Mask mask, Reals yes, Reals no) { return of(hn::IfThenElse(mask, yes.vector(), no.vector())); }

  // Lane i of the result is lane source(i) of a followed by b. Highway 1.0 has no shuffle of two whole vectors.
  template <class Source>
  static Reals shuffle(Reals a, Reals b, Source /*source*/) {
    // In 256 bits, Intel's cores have two ports for most shuffles of integers, and one for the same shuffles of reals.
    // Only reals have the one that takes two floats from each vector.
    constexpr bool in_halves = [] {
      for (int i = 0; i < kLanes; ++i) {
        if ((2 * (Source()(i) % kLanes) < kLanes) != (2 * i < kLanes)) return false;
      }
      return true;
    }();
    constexpr bool in_twos = sizeof(Real) == sizeof(float) && Source()(1) < kLanes && Source()(2) >= kLanes;
    if constexpr (sizeof(raw) == 32 && in_halves && !in_twos) {
      using Integers = decltype(a.raw < b.raw);
      return {decltype(raw)(shuffled<Source>(Integers(a.raw), Integers(b.raw)))};
    } else {
      return {shuffled<Source>(a.raw, b.raw)};
    }
  }

  Reals reversed() const { return of(hn::Reverse(Tag(), vector())); }

  // Two vectors' lanes in turns, and back.
  static Pair<Reals> zip(Reals even, Reals odd) {
    return {shuffle(even, odd, [](int i) { return i / 2 + i % 2 * kLanes; }),
            shuffle(even, odd, [](int i) { return (kLanes + i) / 2 + i % 2 * kLanes; })};
  }
  static Pair<Reals> unzip(Reals first, Reals second) {
    return {shuffle(first, second, [](int i) { return 2 * i; }),
            shuffle(first, second, [](int i) { return 2 * i + 1; })};
  }

 private:
  template <class Source, class Raw>
  FFTLIFT_INLINE static Raw shuffled(Raw a, Raw b) {
    constexpr int held = sizeof(Raw) / sizeof(Real);  // more than kLanes in part of a register
    constexpr auto index = [](int i) {
      if (i >= kLanes) return i;
      const auto source = static_cast<int>(Source()(i));
      return source < kLanes ? source : source - static_cast<int>(kLanes) + held;
    };
    [&]<int... kLane>(std::integer_sequence<int, kLane...>) {
#if __has_builtin(__builtin_shufflevector)
      a = __builtin_shufflevector(a, b, index(kLane)...);
#else  // GCC 11
      a = __builtin_shuffle(a, b, decltype(a < b){index(kLane)...});
#endif
    }
    (std::make_integer_sequence<int, held>());
    return a;
  }

  template <int Piece, class D, class Address>
  FFTLIFT_INLINE static hn::Vec<D> load_pieces(D d, const Address& address, int first) {
    if constexpr (constexpr int half = hn::MaxLanes(D()) / Piece / 2; half == 0) {
      return hn::LoadU(d, reinterpret_cast<const Real*>(address(first)));
    } else {
      const auto lower = load_pieces<Piece>(hn::Half<D>(), address, first);
      return hn::Combine(d, load_pieces<Piece>(hn::Half<D>(), address, first + half), lower);
    }
  }

  template <int Piece, class D, class Address>
  FFTLIFT_INLINE static void store_pieces(D d, hn::Vec<D> value, const Address& address, int first) {
    if constexpr (constexpr int half = hn::MaxLanes(D()) / Piece / 2; half == 0) {
      hn::StoreU(value, d, reinterpret_cast<Real*>(address(first)));
    } else {
      store_pieces<Piece>(hn::Half<D>(), hn::LowerHalf(hn::Half<D>(), value), address, first);
      store_pieces<Piece>(hn::Half<D>(), hn::UpperHalf(hn::Half<D>(), value), address, first + half);
    }
  }
};

template <int Piece>
FFTLIFT_INLINE void copy_piece(const Byte* from, Byte* to) {
  const hn::FixedTag<Real, Piece> piece;
  hn::StoreU(hn::LoadU(piece, reinterpret_cast<const Real*>(from)), piece, reinterpret_cast<Real*>(to));
}

#else
#define FFTLIFT_VECTORS 0

constexpr int kRegisters = 8;
using Reals = OneReal;

template <int Piece>
void copy_piece(const Byte* from, Byte* to) {
  OneReal::load(from).store(to);
}

#endif

constexpr Index kVectorBytes = Reals::kLanes * kRealBytes;

// Complex numbers in memory as a vector of real parts and one of imaginary parts.
template <class V>
FFTLIFT_INLINE Pair<V> load_parts(const Byte* from) {
  return V::unzip(V::load(from), V::load(from + V::kLanes * kRealBytes));
}
template <class V>
FFTLIFT_INLINE void store_parts(const Pair<V>& z, Byte* to) {
  const auto [first, second] = V::zip(z.re, z.im);
  first.store(to);
  second.store(to + V::kLanes * kRealBytes);
}

// Covers [begin, end) with calls of body(V{}, i), each for V's lanes from i on. Calls may overlap, so the body must not
// work in place.
template <class Wide, class One, class Body>
FFTLIFT_INLINE void cover(Index begin, Index end, const Body& body) {
  const Index last = end - Wide::kLanes;
  if (Wide::kLanes > 1 && last >= begin) {
    for (Index i = begin; i < end; i += Wide::kLanes) body(Wide{}, i < last ? i : last);
  } else {
    for (Index i = begin; i < end; ++i) body(One{}, i);
  }
}

}  // namespace fftlift::cpu::FFTLIFT_BUILD
