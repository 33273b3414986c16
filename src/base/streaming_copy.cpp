#include "base/streaming_copy.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>

#ifdef __SSE2__
#include <cpuid.h>
#include <immintrin.h>
#endif

namespace fftlift {

#ifdef __SSE2__
namespace {

constexpr Index kLine = 64;

// Whose lines are moved from the core's caches to the shared one. The target is streamed unless they are its own.
enum class Demoted : std::uint8_t { none, source, target };

// The processor's own prefetching stops at each page, so a long copy goes down several stretches at once.
template <Demoted kDemoted, Index kStretches>
[[gnu::target("cldemote,prfchw")]] void copy_lines(std::byte* to, const std::byte* from, Index bytes) {
  constexpr Index lookahead = kStretches == 1 ? 2 * kKiB : kKiB;
  constexpr Index lag = 8 * kLine;
  const Index head = std::min(bytes, static_cast<Index>(-reinterpret_cast<std::uintptr_t>(to) % kLine));
  const Index stretch = round_down((bytes - head) / kStretches, kLine);
  const Index tail = head + kStretches * stretch;
  std::byte* const demoted = kDemoted == Demoted::target ? to : const_cast<std::byte*>(from);
  std::memcpy(to, from, head);
  for (Index done = 0; done < stretch; done += kLine) {
    for (Index line = head + done; line < tail; line += stretch) {
      if (done + lookahead < stretch) {
        __builtin_prefetch(from + line + lookahead, 0, kDemoted == Demoted::target ? 3 : 2);
        if (kDemoted == Demoted::target) __builtin_prefetch(to + line + lookahead, 1);
      }
      for (Index at = line; at < line + kLine; at += sizeof(__m128i)) {
        auto* const target = reinterpret_cast<__m128i*>(to + at);
        const __m128i data = _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + at));
        kDemoted == Demoted::target ? _mm_store_si128(target, data) : _mm_stream_si128(target, data);
      }
      // A device can take back a quarter of its lines without slowing, and each demotion costs the core.
      const bool is_spared = kDemoted == Demoted::source && done / lag % 4 == 0;
      if (kDemoted != Demoted::none && done >= lag && !is_spared) _cldemote(demoted + line - lag);
    }
  }
  for (Index end = head + stretch; kDemoted != Demoted::none && stretch > 0 && end <= tail; end += stretch) {
    for (Index line = end - std::min(lag, stretch); line < end; line += kLine) _cldemote(demoted + line);
  }
  _mm_sfence();
  std::memcpy(to + tail, from + tail, bytes - tail);
}

// Other processors take the instruction for a no-op.
bool has_cldemote() {
  unsigned ignored = 0;
  unsigned features = 0;
  return __get_cpuid_count(7, 0, &ignored, &ignored, &features, &ignored) != 0 && (features & bit_CLDEMOTE) != 0;
}

}  // namespace

void streaming_copy(std::byte* to, const std::byte* from, Index bytes) {
  bytes < 32 * kKiB ? copy_lines<Demoted::none, 1>(to, from, bytes) : copy_lines<Demoted::none, 4>(to, from, bytes);
}

void draining_copy(std::byte* to, const std::byte* from, Index bytes) {
  copy_lines<Demoted::source, 1>(to, from, bytes);
}

void filling_copy(std::byte* to, const std::byte* from, Index bytes) {
  static const auto copy = has_cldemote() ? copy_lines<Demoted::target, 2> : streaming_copy;
  copy(to, from, bytes);
}
#else
// Arm cores notice long runs of stores by themselves.
void streaming_copy(std::byte* to, const std::byte* from, Index bytes) { std::memcpy(to, from, bytes); }
void draining_copy(std::byte* to, const std::byte* from, Index bytes) { std::memcpy(to, from, bytes); }
void filling_copy(std::byte* to, const std::byte* from, Index bytes) { std::memcpy(to, from, bytes); }
#endif

}  // namespace fftlift
