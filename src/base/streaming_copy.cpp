#include "base/streaming_copy.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>

#ifdef __SSE2__
#include <immintrin.h>
#endif

namespace fftlift {

#ifdef __SSE2__
namespace {

constexpr Index kLine = 64;

// The processor's own prefetching stops at each page, so a long copy goes down several stretches at once. Processors
// that lack cldemote take it for a no-op.
template <bool kDrains, Index kStretches>
[[gnu::target("cldemote")]] void stream(std::byte* to, const std::byte* from, Index bytes) {
  constexpr Index lookahead = kStretches == 1 ? 2 * kKiB : kKiB;
  constexpr Index lag = 8 * kLine;
  const Index head = std::min(bytes, static_cast<Index>(-reinterpret_cast<std::uintptr_t>(to) % kLine));
  const Index stretch = round_down((bytes - head) / kStretches, kLine);
  const Index tail = head + kStretches * stretch;
  std::memcpy(to, from, head);
  for (Index done = 0; done < stretch; done += kLine) {
    for (Index line = head + done; line < tail; line += stretch) {
      __builtin_prefetch(from + std::min(line + lookahead, bytes), 0, 2);
      for (Index at = line; at < line + kLine; at += sizeof(__m128i)) {
        _mm_stream_si128(reinterpret_cast<__m128i*>(to + at),
                         _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + at)));
      }
      if (kDrains && done >= lag) _cldemote(const_cast<std::byte*>(from + line - lag));
    }
  }
  _mm_sfence();
  std::memcpy(to + tail, from + tail, bytes - tail);
}

}  // namespace

void streaming_copy(std::byte* to, const std::byte* from, Index bytes) {
  bytes < 32 * kKiB ? stream<false, 1>(to, from, bytes) : stream<false, 4>(to, from, bytes);
}

void draining_copy(std::byte* to, const std::byte* from, Index bytes) { stream<true, 1>(to, from, bytes); }
#else
// Arm cores notice long runs of stores by themselves.
void streaming_copy(std::byte* to, const std::byte* from, Index bytes) { std::memcpy(to, from, bytes); }
void draining_copy(std::byte* to, const std::byte* from, Index bytes) { std::memcpy(to, from, bytes); }
#endif

}  // namespace fftlift
