#include "cpu/lines/complex/column_access.hpp"

#include <algorithm>
#include <cstring>

#include "cpu/caches.hpp"
#include "cpu/lines/strips.hpp"

namespace fftlift::cpu {
namespace {

constexpr Index kAllColumns = Index{1} << 60;
// Shorter rows take longer to copy than their conflicts cost.
constexpr Index kLeastCopiedBytes = 512;

// Past the first cache, a vector that straddles two lines costs up to twice as much.
Index lanes_to_align(const LineSpec& spec, Index width, bool streams) {
  const Index lanes = streams ? kCacheLine / spec.complex_bytes() : spec.kernels[0]->lanes;
  const bool gains = spec.is_columns() && spec.count >= 16 * lanes && width >= 2 * lanes &&
                     spec.n * spec.count * spec.complex_bytes() > first_cache_bytes();
  return gains && spec.out.point % (lanes * spec.complex_bytes()) == 0 ? lanes : 1;
}

Fetch fetch_for(const LineSpec& spec, Index row_bytes) {
  if (!spec.in_team) return spec.n * row_bytes <= second_cache_bytes() / 4 ? Fetch::next_strip : Fetch::later_sweep;
  const bool crowded = has_crowded_rows(spec, spec.in) || has_crowded_rows(spec, spec.out);
  return crowded && row_bytes >= kLeastCopiedBytes ? Fetch::by_rows : Fetch::later_sweep;
}

void copy_asking_ahead(const Block& block, const Byte* in, Byte* out, const Byte* far, Index pitch, const Byte* next) {
  const Index bytes = block.columns * block.in_column;
  const Index lead = std::clamp<Index>(2 * kKiB / bytes, 1, std::min<Index>(block.rows, 4));
  for (Index row = 0; row < block.rows; ++row) {
    const Index later = row + lead;
    const Byte* ahead = later < block.rows ? far + later * pitch : next + (later - block.rows) * pitch;
    for (Index at = 0; at < bytes; at += kCacheLine) __builtin_prefetch(ahead + at, 0, 2);
    __builtin_prefetch(ahead + bytes - 1, 0, 2);
    std::memcpy(out + row * block.out_row, in + row * block.in_row, bytes);
  }
}

}  // namespace

ColumnAccess::ColumnAccess(const LineSpec& spec, int passes) : width(strip_width(spec)), widest(width) {
  const Index element = spec.complex_bytes();
  const Index row_bytes = width * element;
  const bool far = spec.out_of_cache && spec.is_columns();
  in_output = !spec.in_place && spec.out.point == row_bytes && width % spec.kernels_for_complex(width).lanes == 0;
  // In place, only a large strip has left the cache by the time that it is written.
  streams = far && spec.in_memory && passes > 1 && !in_output && spec.out.point % kCacheLine == 0 &&
            spec.precision <= Precision::f64 && (!spec.in_place || spec.n * row_bytes >= second_cache_bytes() / 4);
  aligned_lanes = in_output ? 1 : lanes_to_align(spec, width, streams);
  if (far) fetch = passes == 1 ? Fetch::next_strip : fetch_for(spec, row_bytes);
  // A far strip of one cache line would cost nearly as much as a whole one.
  const bool has_room = spec.n * (round_up(row_bytes, kCacheLine) + kCacheLine) <= spec.budget;
  if (fetch > Fetch::next_strip && has_room && !in_output) widest += kCacheLine / element;
  if (passes > 1) {
    pitch = round_up(widest, spec.kernels_for_complex(widest).lanes) * element;
  } else {
    width = widest = kAllColumns;
  }
}

bool has_crowded_rows(const LineSpec& spec, LineSide side) {
  return spec.in_team && spec.out_of_cache && spec.is_columns() && side.point % (16 * kKiB) == 0;
}

void copy_from_far_rows(const Block& block, const Byte* in, Byte* out, const Byte* next) {
  copy_asking_ahead(block, in, out, in, block.in_row, next);
}

void copy_to_far_rows(const Block& block, const Byte* in, Byte* out, const Byte* next) {
  copy_asking_ahead(block, in, out, out, block.out_row, next);
}

}  // namespace fftlift::cpu
