// Prefetches. Where there is a choice, what will be loaded goes into the second cache, so as not to displace what is
// being worked on: loads that miss the first cache overlap each other. Stores finish in order, and the processor
// foresees them only in one stream. So what will be stored goes into the first cache, which halves the time of a pass
// of many legs.
#pragma once

#include "cpu/kernels/complexes.hpp"

namespace fftlift::cpu::FFTLIFT_BUILD {

enum class Use { load, store };

// Most of what is loaded is then overwritten. Asking to write it, where the build can, takes a line from another core
// in one exchange and not two, and brings it into the first cache in either case.
template <Use For = Use::load>
FFTLIFT_INLINE void prefetch(const Byte* address) {
  __builtin_prefetch(address, 1, For == Use::load ? 2 : 3);
}

template <Use For = Use::load>
FFTLIFT_INLINE void prefetch_run(const Byte* begin, Index bytes) {
  FFTLIFT_UNROLL
  for (Index at = 0; at < bytes; at += kCacheLine) prefetch<For>(begin + at);
}

// The same run of each leg. Runs shorter than a cache line follow each other, so only one in each line asks.
template <Use For, int R, Index Bytes>
FFTLIFT_INLINE void prefetch_legs(const Byte* first, Index leg) {
  if (Bytes < kCacheLine && reinterpret_cast<std::uintptr_t>(first) % kCacheLine >= Bytes) return;
  FFTLIFT_UNROLL
  for (int j = 0; j < R; ++j, first = opaque(first + leg)) prefetch_run<For>(first, Bytes);
}

// As much as `Vectors` vectors from `upcoming`, if that is set, which it then moves past them.
template <int Vectors>
FFTLIFT_INLINE void prefetch_next(const Byte*& upcoming) {
  if (Vectors == 0 || !upcoming) [[likely]]
    return;
  prefetch_run(upcoming, Vectors * kComplexesBytes);
  upcoming += Vectors * kComplexesBytes;
}

// For a kernel that does whole rows at a time, which take about this many bytes on each side.
template <Index Bytes>
FFTLIFT_INLINE void prefetch_rows(const Pass& pass, const Byte* in, const Byte* out) {
  if (pass.in_ahead != 0) [[unlikely]]
    prefetch_run(in + pass.in_ahead, Bytes);
  if (pass.out_ahead != 0) [[unlikely]]
    prefetch_run<Use::store>(out + pass.out_ahead, Bytes);
}

}  // namespace fftlift::cpu::FFTLIFT_BUILD
