#include "cpu/lines/complex/row_passes.hpp"

#include <cassert>

#include "cpu/caches.hpp"
#include "cpu/lines/costs.hpp"
#include "cpu/lines/prefetching.hpp"

namespace fftlift::cpu {

Index line_bytes(const LineSpec& spec) {
  return spec.n * (spec.kind == Kind::c2c ? spec.complex_bytes() : spec.real_bytes());
}

bool is_far_row(const LineSpec& spec) { return static_cast<double>(line_bytes(spec)) >= costs.cpu.far_row_bytes; }

RowPasses::RowPasses(std::string name, const LineSpec& spec, const Radices& radices)
    : ButterflyLines(std::move(name), spec),
      chunk_(lines_at_once(spec, radices)),
      in_chunk_(chunk_ * spec.in.line),
      out_chunk_(chunk_ * spec.out.line),
      breadth_first_bytes_(first_cache_bytes() / 2),
      prefetches_(spec.out_of_cache && spec.in.line != 0 && spec.is_rows() &&
                  6 * line_bytes(spec) <= second_cache_bytes()),
      prefetches_middle_(is_far_row(spec)) {
  assert(radices.size > 1 && radices.product(radices.size) == spec.n);
}

Index RowPasses::output_lead(const LineSpec& spec, int legs) const {
  if (line_bytes(spec) > kChunkBytes) return leg_lead(legs);
  // A short row asks for the next one, unless its bins are stored from both ends.
  if (!has_cold_output(spec) || spec.count * spec.repeats == 1) return 0;
  return spec.kind == Kind::r2c ? leg_lead(legs) : out_chunk_;
}

void RowPasses::keep_positions() {
  Pass& first = levels_.front().pass;
  Table table((first.extent + first.leaves_ahead) * static_cast<Index>(sizeof(std::uint32_t)));
  auto* positions = table.as<std::uint32_t>();
  positions[0] = 0;
  Index known = 1;
  for (const Level* level = &levels_.back(); level != levels_.data(); known *= level--->pass.radix) {
    const auto step = static_cast<std::uint32_t>(std::abs(level->pass.in.leg));
    for (Index i = known; i < known * level->pass.radix; ++i) positions[i] = positions[i - known] + step;
  }
  std::fill_n(positions + first.extent, first.leaves_ahead, 0);
  first.positions = positions;
  keep(std::move(table));
}

void RowPasses::run_split(const Arrays& arrays, Index count, Byte* scratch) const {
  Level first = levels_.front();
  Level last = levels_.back();
  first.pass.in.imag = bytes_between(arrays.in, arrays.in_imag);
  last.pass.out.imag = bytes_between(arrays.out, arrays.out_imag);
  for_each_chunk(static_cast<const Byte*>(arrays.in), static_cast<Byte*>(arrays.out), count,
                 [&](const Byte* in, Byte* out, Index lines) {
                   first.kernel(first.pass, in, scratch, lines, nullptr);
                   run_middle(scratch, last.pass.radix);
                   last.kernel(last.pass, scratch, out, lines, nullptr);
                 });
}

template <bool Dividing>
void RowPasses::descend(const Level* level, Byte* work, Index blocks, const Byte* upcoming) const {
  if (level == &levels_[1]) return level->kernel(level->pass, work, work, blocks, upcoming);
  const Index bytes = level->pass.in.repeat;
  const bool gapless = bytes == level->pass.radix * level[-1].pass.in.repeat;
  const Index together = gapless && bytes * blocks <= breadth_first_bytes_ ? blocks : 1;
  for (; blocks > 0; blocks -= together, work += together * bytes) {
    // The lowest two levels each fetch half of what they will work on next.
    const Byte* const first_half = prefetches_middle_ && level == &levels_[2] ? work + together * bytes : nullptr;
    const Byte* const second_half = first_half ? first_half + together * bytes / 2 : nullptr;
    if (Dividing) level->kernel(level->pass, work, work, together, first_half);
    descend<Dividing>(level - 1, work, together * level->pass.radix, Dividing ? second_half : first_half);
    if (!Dividing) level->kernel(level->pass, work, work, together, second_half);
  }
}
template void RowPasses::descend<false>(const Level*, Byte*, Index, const Byte*) const;
template void RowPasses::descend<true>(const Level*, Byte*, Index, const Byte*) const;

bool fits_row_passes(const LineSpec& spec) {
  return line_bytes(spec) <= std::clamp(spec.budget, second_cache_bytes() / 2, 4 * second_cache_bytes());
}

Index lines_at_once(const LineSpec& spec, const Radices& radices) {
  return radices.size > 2 ? 1 : std::clamp<Index>(kChunkBytes / 2 / line_bytes(spec), 1, spec.count);
}

}  // namespace fftlift::cpu
