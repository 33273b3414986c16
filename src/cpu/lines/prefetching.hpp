// How far ahead the kernels of rows prefetch. kernels/prefetch.hpp says why stores need it where loads do not.
#pragma once

#include "cpu/caches.hpp"
#include "cpu/lines/lines.hpp"

namespace fftlift::cpu {

// Whether the output of a batch is unlikely to be in the first cache, though its input has been read.
inline bool has_cold_output(const LineSpec& spec) {
  const Index bytes = spec.count * spec.repeats * spec.out_points() * spec.out_element();
  return !spec.in_place && (spec.out_of_cache || bytes > kChunkBytes);
}

// For a kernel that does this many whole rows at a time.
inline void prefetch_rows(const LineSpec& spec, Index at_once, Pass& pass) {
  if (spec.count <= at_once && !spec.out_of_cache) return;
  const Index bytes = spec.out_of_cache ? 4 * kKiB : kKiB;
  const Index lines = round_up(ceil_div(bytes, spec.out_points() * spec.out_element()), at_once);
  if (spec.out_of_cache) pass.in_ahead = lines * spec.in.line;
  if (has_cold_output(spec)) pass.out_ahead = lines * spec.out.line;
}

// Within each of this many legs, so that all together are a kilobyte or two ahead.
inline Index leg_lead(int legs) { return std::max(round_up(kKiB / legs, kCacheLine), 2 * kCacheLine); }

}  // namespace fftlift::cpu
