// The addresses of a butterfly's legs.
#pragma once

#include "cpu/kernels/prefetch.hpp"

namespace fftlift::cpu::FFTLIFT_BUILD {

// R legs at equal distances; R is 0 if it is known only at run time. An x86 address is a base and a scaled index, so
// two multiples of the distance reach four legs from each base. Left to itself, the compiler would spend one or two
// instructions on each leg, and those take turns from the arithmetic.
template <int R, class Pointer>
class EvenLegs {
 public:
  // Outputs read `leg` at their first access, so that nothing holds a register until then.
  FFTLIFT_INLINE EvenLegs(Pointer first, const Index& leg) : leg_(leg), bases_{first} {
    if constexpr (kAreInputs && R > 0) start();
  }
  EvenLegs(Pointer first, Index&& leg) = delete;

  FFTLIFT_INLINE Pointer first() const { return bases_[0]; }

  FFTLIFT_INLINE Pointer operator[](int k) const {
    if (R == 0) return bases_[0] + k * leg_;
    if constexpr (!kAreInputs) {
      if (!started_) start();
    }
    const Pointer base = forget(bases_[k / 4]);
    return k % 4 == 0 ? base : base + (k % 4 == 3 ? three_ : (k % 4 == 1 ? one_ : 2 * forget(one_)));
  }

 private:
  static constexpr int kBases = R == 0 ? 1 : (R + 3) / 4;
  static constexpr bool kAreInputs = std::is_same_v<Pointer, const Byte*>;

  FFTLIFT_INLINE void start() const {
    started_ = true;
    one_ = opaque(leg_);
    three_ = 3 * one_;
    FFTLIFT_UNROLL
    for (int i = 1; i < kBases; ++i) bases_[i] = bases_[i - 1] + 4 * forget(one_);
  }

  // What was worked out from the value cannot be used again.
  template <class Value>
  FFTLIFT_INLINE static Value forget(Value& value) {
    Value held = value;
    asm("" : "+r"(held));
    return value = held;
  }

  const Index& leg_;
  mutable bool started_ = false;
  mutable Index one_ = 0, three_ = 0;
  mutable Pointer bases_[kBases];
};

// Legs in either order: 0, 1, 2, ... or 0, R - 1, R - 2, ...
template <int R, class Pointer>
class Legs {
 public:
  FFTLIFT_INLINE Legs(Pointer first, Index second, const Index& leg)
      : first_(first), others_(opaque(first + second), leg) {}

  FFTLIFT_INLINE Pointer operator[](int j) const { return j == 0 ? first_ : others_[j - 1]; }

 private:
  Pointer first_;
  EvenLegs<R == 0 ? 0 : R - 1, Pointer> others_;
};

template <int R>
using Inputs = Legs<R, const Byte*>;
template <int R>
using Outputs = EvenLegs<R, Byte*>;

// Covers `length` elements of this size with calls of body(i), each for a vector from element i on. They may overlap.
// A long sweep spends one more call to have most of them on whole vectors of the array.
template <Index Element, class Body>
FFTLIFT_INLINE void cover_aligned(const Byte* array, Index length, const Body& body) {
  constexpr Index lanes = kVectorBytes / Element;
  const auto past = static_cast<Index>(reinterpret_cast<std::uintptr_t>(array) % kVectorBytes / Element);
  const Index last = length - lanes;
  Index next = length >= 32 * lanes ? lanes - past : lanes;
  for (Index at = 0;; at = next < last ? next : last, next += lanes) {
    body(at);
    if (at == last) return;
  }
}

// Eight lanes take longer to gather than two vectors of four.
constexpr bool kGathersPoints = kLanes <= 4;

}  // namespace fftlift::cpu::FFTLIFT_BUILD
