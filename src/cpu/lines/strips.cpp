#include "cpu/lines/strips.hpp"

#include <cstdlib>

#include "costs/costs.hpp"
#include "cpu/caches.hpp"

namespace fftlift::cpu {
namespace {

// A strip that spills from the second cache is fast for one core, but many would crowd the shared cache.
Index shared_strip_bytes(Index points) {
  const auto share = static_cast<Index>(costs.cpu.threaded_strip_share * static_cast<double>(second_cache_bytes()));
  return std::max<Index>(round_down(share / points, 256), points * 256 < second_cache_bytes() / 2 ? 256 : 128);
}

Index strip_bytes(const LineSpec& spec) {
  if (spec.out_of_cache) {
    const Index cache = second_cache_bytes();
    if (spec.in_team) return std::clamp<Index>(shared_strip_bytes(spec.n), 256, 1024);
    if (spec.n * 512 > cache / 2) return std::clamp<Index>(round_down(2 * cache / spec.n, 256), 256, 1024);
    return std::clamp<Index>(round_down(cache / 4 / spec.n, 256), 512, 1024);
  }
  // The cache too wants long runs when the rows all map to the same sets.
  const bool conflicts = spec.in.point % kKiB == 0 || spec.out.point % kKiB == 0;
  return std::clamp<Index>(round_down(first_cache_bytes() / 2 / spec.n, 2 * kCacheLine), conflicts ? 512 : 128, 1024);
}

}  // namespace

Index strip_width(const LineSpec& spec) {
  if (!spec.is_columns()) return 1;
  const Index affordable = std::max(round_down(spec.budget / spec.n, kCacheLine), kCacheLine) / spec.complex_bytes();
  const Index width = strip_bytes(spec) / spec.complex_bytes();
  return std::min(spec.count < width + width / 2 ? spec.count : width, affordable);
}

double page_walk_cost(const LineSpec& spec) {
  constexpr Index pages_in_tlb = 1000;
  const bool far = std::max(std::abs(spec.in.point), std::abs(spec.out.point)) >= 4 * kKiB;
  return far && spec.n > pages_in_tlb
             ? costs.cpu.tlb_miss_byte * static_cast<double>(spec.out_points() * spec.out_element())
             : 0;
}

SharedStrips::SharedStrips(const LineSpec& spec, Index repeats, int threads)
    : columns_(spec.count),
      columns_in_line_(kCacheLine / spec.out_element()),
      lines_(std::max<Index>(columns_ / columns_in_line_, 1)),
      aligns_(spec.out.point % kCacheLine == 0) {
  // A core reads ahead into the next strip, and takes its lines from any other core that is at work there. So each
  // thread has several strips, and those in use at one time are apart.
  const Index each_gets_one = ceil_div(threads, repeats);
  const Index least = std::max(each_gets_one, std::min(ceil_div(4 * Index{threads}, repeats), lines_ / 2));
  count_ = std::max(least, ceil_div(lines_ * kCacheLine, shared_strip_bytes(spec.n)));
  if (2 * round_up(count_, each_gets_one) <= lines_) count_ = round_up(count_, each_gets_one);
  count_ = std::min(count_, lines_);
}

}  // namespace fftlift::cpu
