// Complex numbers side by side: OneComplex, and Complexes, which fills a vector with real and imaginary parts in turns.
// A lane of either goes through the same roundings. To "turn" is to multiply by -i.
#pragma once

#include "cpu/kernels/transpose.hpp"

namespace fftlift::cpu::FFTLIFT_BUILD {

// A twiddle that all lanes share is stored as {re, re, -im, im}. A spread one is a vector of
// {re, re} and a vector of {-im, im}. Others are stored as they are.
constexpr Index kSharedTwiddleBytes = 2 * kComplexBytes;

struct OneComplex {
  static constexpr Index kLanes = 1;
  Real re, im;

  static OneComplex load(const Byte* from) {
    return {OneReal::load(from).value, OneReal::load(from + kRealBytes).value};
  }
  static OneComplex gather(const Byte* from, Index /*stride*/) { return load(from); }
  static OneComplex broadcast(const Byte* from) { return load(from); }

  void store(Byte* to) const { store_parts<OneReal>({{re}, {im}}, to); }
  void scatter(Byte* to, Index /*stride*/) const { store(to); }

  OneComplex operator+(OneComplex other) const { return {re + other.re, im + other.im}; }
  OneComplex operator-(OneComplex other) const { return {re - other.re, im - other.im}; }
  OneComplex operator*(Real factor) const { return {re * factor, im * factor}; }

  OneComplex operator*(OneComplex w) const { return OneComplex{im * -w.im, re * w.im}.plus_product(*this, w.re); }
  OneComplex plus_product(OneComplex z, Real factor) const {
    return {multiply_add(z.re, factor, re), multiply_add(z.im, factor, im)};
  }
  OneComplex minus_product(OneComplex z, Real factor) const { return plus_product(z, -factor); }
  OneComplex plus_turned(OneComplex z, Real factor) const {
    return factor == 1 ? *this + z.times_minus_i() : plus_product(z.times_minus_i(), factor);
  }
  OneComplex minus_turned(OneComplex z, Real factor) const {
    return factor == 1 ? *this - z.times_minus_i() : minus_product(z.times_minus_i(), factor);
  }
  OneComplex times(Pair<Real> w) const { return *this * OneComplex{w.re, w.im}; }
  OneComplex times_stored(const Byte* w) const { return *this * load(w); }
  OneComplex times_shared(const Byte* w) const {
    return times({OneReal::load(w).value, OneReal::load(w + 3 * kRealBytes).value});
  }
  OneComplex times_spread(const Byte* w) const { return times_shared(w); }
  OneComplex times_minus_i() const { return {im, -re}; }
  OneComplex conjugate() const { return {re, -im}; }
  OneComplex reversed() const { return *this; }

  static void transpose(OneComplex* /*rows*/) {}
};

#if FFTLIFT_VECTORS

struct Complexes {
  static constexpr Index kLanes = Reals::kLanes / 2;
  using Tag = Reals::Tag;
  Reals parts;

  static Complexes load(const Byte* from) { return {Reals::load(from).in_register()}; }
  static Complexes gather(const Byte* from, Index stride) {
    return {Reals::of_pieces<2>([&](int i) { return from + i * stride; })};
  }
  static Complexes broadcast(const Byte* from) {
    if constexpr (kLanes == 1) {
      return load(from);
    } else {
      return {Reals::of(broadcast(Tag(), from))};
    }
  }
  static Complexes load_split(const Byte* real, const Byte* imag) {
    if constexpr (kLanes == 2 && sizeof(Real) == sizeof(double)) {
      // Loads can fill both halves for free, and then no shuffle need cross between them.
      const auto twice = [](const Byte* from) { return Reals::of(broadcast(Tag(), from)); };
      return {Reals::shuffle(twice(real), twice(imag), [](int i) { return i / 2 * 3 + i % 2 * 4; })};
    }
    const auto half = [](const Byte* from) { return hn::LoadU(hn::Half<Tag>(), reinterpret_cast<const Real*>(from)); };
    const Reals both = Reals::of(hn::Combine(Tag(), half(imag), half(real)));
    return {Reals::shuffle(both, both, [](int i) { return i / 2 + i % 2 * kLanes; })};
  }
  void store_split(Byte* real, Byte* imag) const {
    const hn::Half<Tag> half;
    const auto both = Reals::shuffle(parts, parts, [](int i) { return i % kLanes * 2 + i / kLanes; }).vector();
    hn::StoreU(hn::LowerHalf(half, both), half, reinterpret_cast<Real*>(real));
    hn::StoreU(hn::UpperHalf(half, both), half, reinterpret_cast<Real*>(imag));
  }
  Pair<Real> first() const { return {parts.raw[0], parts.raw[1]}; }
  void store(Byte* to) const { parts.store(to); }
  void scatter(Byte* to, Index stride) const {
    parts.store_pieces<2>([&](int i) { return to + i * stride; });
  }

  Complexes operator+(Complexes other) const { return {parts + other.parts}; }
  Complexes operator-(Complexes other) const { return {parts - other.parts}; }
  Complexes operator*(Real factor) const { return {parts * Reals::broadcast(factor)}; }
  Complexes operator*(Complexes w) const {
    const Reals imag = Reals::shuffle(w.parts, w.parts, [](int i) { return i | 1; });
    return times(Reals::shuffle(w.parts, w.parts, [](int i) { return i & ~1; }), flip(imag, in_turns(-0.0, 0.0)));
  }
  Complexes plus_product(Complexes z, Real factor) const {
    return {parts.plus_product(z.parts, Reals::broadcast(factor))};
  }
  Complexes minus_product(Complexes z, Real factor) const {
    return {parts.minus_product(z.parts, Reals::broadcast(factor))};
  }
  Complexes plus_turned(Complexes z, Real factor) const {
    return {parts.plus_product(z.swapped(), in_turns(factor, -factor))};
  }
  Complexes minus_turned(Complexes z, Real factor) const {
    return {parts.minus_product(z.swapped(), in_turns(factor, -factor))};
  }
  Complexes times(Pair<Real> w) const { return times(Reals::broadcast(w.re), in_turns(-w.im, w.im)); }
  // Reads one scalar past the vector: a load that duplicates the even lanes needs no shuffle.
  Complexes times_stored(const Byte* w) const {
    if constexpr (sizeof(Real) == sizeof(float)) return *this * load(w);
    const Reals imag = Reals::of(hn::DupEven(Reals::load(w + kRealBytes).vector()));
    return times(Reals::of(hn::DupEven(Reals::load(w).vector())), flip(imag, in_turns(-0.0, 0.0)));
  }
  Complexes times_shared(const Byte* w) const {
    return times(Reals::broadcast(OneReal::load(w).value), broadcast(w + kComplexBytes).parts);
  }
  Complexes times_spread(const Byte* w) const { return times(Reals::load(w), Reals::load(w + kVectorBytes)); }

  Complexes conjugate() const { return {flip(parts, in_turns(0.0, -0.0))}; }
  Complexes reversed() const {
    return {Reals::shuffle(parts, parts, [](int i) { return (Reals::kLanes - 1 - i) ^ 1; })};
  }

  static void transpose(Complexes* rows) {
    Reals lanes[kLanes];
    FFTLIFT_UNROLL
    for (int i = 0; i < kLanes; ++i) lanes[i] = rows[i].parts;
    FFTLIFT_BUILD::transpose<2>(lanes);
    FFTLIFT_UNROLL
    for (int i = 0; i < kLanes; ++i) rows[i].parts = lanes[i];
  }

 private:
  // A shuffle that the compiler can see through, so that constants stay constants.
  static Reals in_turns(Real even, Real odd) { return Reals::zip(Reals::broadcast(even), Reals::broadcast(odd)).re; }
  static Reals flip(Reals x, Reals signs) { return Reals::of(hn::Xor(x.vector(), signs.vector())); }
  template <class D = Tag>
  Reals swapped() const {
    // As words: the compiler would move whole doubles with a shuffle that has only one port.
    if constexpr (HWY_ARCH_X86 && sizeof(hn::TFromD<D>) == sizeof(double)) {
      const hn::Repartition<std::uint32_t, D> words;
      return Reals::of(hn::BitCast(Tag(), hn::Shuffle1032(hn::BitCast(words, parts.vector()))));
    }
    return Reals::shuffle(parts, parts, [](int i) { return i ^ 1; });
  }
  Complexes times(Reals real, Reals signed_imag) const { return {(swapped() * signed_imag).plus_product(parts, real)}; }

  template <class D>
  static hn::Vec<D> broadcast(D d, const Byte* from) {
    if constexpr (sizeof(hn::TFromD<D>) == sizeof(float)) {
      double both = 0;
      std::memcpy(&both, from, sizeof(both));
      return hn::BitCast(d, hn::Set(hn::Repartition<double, D>(), both));
    } else {
      return hn::LoadDup128(d, reinterpret_cast<const Real*>(from));
    }
  }
};

#else

using Complexes = OneComplex;

#endif

constexpr Index kLanes = Complexes::kLanes;
constexpr Index kComplexesBytes = kLanes * kComplexBytes;

}  // namespace fftlift::cpu::FFTLIFT_BUILD
