// Cooley-Tukey FFTs on columns, with a different line in each lane. All lanes then do the same arithmetic with the same
// twiddles, and nothing needs transposing.
//
// The columns are taken a strip at a time. The first pass reads the strip into a buffer in digit-reversed order, the
// middle passes work there depth first, and the last pass writes the output, so memory is crossed once each way. With
// one lane, this is also the FFT for any other layout, and for the precisions that have no vectors.
#include <cassert>

#include <hwy/cache_control.h>

#include "base/text.hpp"
#include "cpu/caches.hpp"
#include "cpu/lines/complex/column_access.hpp"
#include "cpu/lines/complex/passes.hpp"
#include "cpu/lines/costs.hpp"
#include "cpu/lines/strips.hpp"

namespace fftlift::cpu {
namespace {

// Beyond this, a four-step FFT does the same with far smaller tables.
constexpr Index kMostPoints = Index{1} << 16;

class ColumnFft final : public ButterflyLines {
 public:
  ColumnFft(const LineSpec& spec, const Radices& radices)
      : ButterflyLines(formatted("{} {}", spec.is_columns() ? "columns" : "single lines", radices.text()), spec),
        kernels_(spec.is_columns() ? spec.kernels : spec.kernels.last(1)),
        in_line_(spec.in.line),
        out_line_(spec.out.line),
        access_(spec, radices.size),
        gathers_(access_.fetch == Fetch::by_rows),
        scatters_(access_.streams || (gathers_ && !access_.in_output)) {
    assert(radices.product(radices.size) == spec.n);
    const int last = radices.size - 1;
    const Index pitch = access_.pitch;
    if (!access_.in_output) reserve(spec.n * pitch);
    if (gathers_ || scatters_) sweep_at_ = reserve(std::max(radices[0], radices[last]) * pitch);
    for (int level = 0; level <= last; ++level) {
      const int radix = radices[level];
      const Index m = radices.product(level);
      const Index in_stride = spec.n / (m * radix) * spec.in.point;
      const Index extent = level > 0 ? m : (last > 0 ? radices[1] : 1);
      const PassSide work{m * pitch, spec.complex_bytes(), level > 0 ? pitch : radix * pitch, !access_.in_output};
      const PassSide source{gathers_ ? pitch : in_stride, spec.in.line, in_stride / extent};
      const PassSide target{m * spec.out.point, spec.out.line, spec.out.point};
      Pass pass = make_pass(radix, level == 0 ? source : work, level == last ? target : work, extent);
      if (level > 0) pass.twiddles = keep_shared_twiddles(radix, m);
      add_prefetches(spec, pass, level == 0, level == last);
      levels_.push_back({pass, in_stride, m * pitch, kernels_[0]->unrolls(radix) ? radix : 0});
    }
  }

  void run(const Byte* in, Byte* out, Index count, Byte* scratch) const override {
    if (access_.aligned_lanes > 1 && count >= 4 * access_.aligned_lanes) return run_aligned(in, out, count, scratch);
    const Index width = access_.width;
    for (; count > access_.widest; count -= width, in += width * in_line_, out += width * out_line_)
      run_strip(in, out, width, scratch);
    run_strip(in, out, count, scratch);
  }

  void repeat(const Dim& loop, const Byte* in, Byte* out, Index count, Byte* scratch) const override {
    if (levels_.size() > 1) return Lines::repeat(loop, in, out, count, scratch);
    Pass pass = levels_[0].pass;
    pass.extent = loop.n;
    pass.in.repeat = loop.in;
    pass.out.repeat = loop.out;
    table_for(count)[levels_[0].kernel].columns(pass, in, out, count);
  }

 private:
  struct Level {
    Pass pass;
    Index in_stride, work_stride;  // between the smaller transforms that this pass combines
    int kernel;
  };

  // What the passes of one strip have in common.
  struct Strip {
    const RadixTable& table;
    Index width;
    Byte* sweep;  // the rows of one sweep, where they are copied
  };

  void add_prefetches(const LineSpec& spec, Pass& pass, bool first, bool last) {
    if (access_.fetch == Fetch::next_strip) {
      const Index ahead = first && last ? 4 * kCacheLine : access_.width * spec.complex_bytes();
      if (first && !spec.in_place) pass.in_ahead = ahead;
      if (last) pass.out_ahead = ahead;
    } else if (access_.fetch == Fetch::later_sweep) {
      const Index lead = std::clamp<Index>(4 * kKiB / (pass.radix * access_.width * in_line_), 1, pass.extent);
      // A vector that straddles two lines asks for the second.
      straddle_ = kernels_[0]->lanes * spec.complex_bytes() - 1;
      if (first) lead_ = lead;
      if (first) pass.in_ahead = lead * pass.in.repeat + straddle_;
      if (last && !access_.in_output) pass.out_ahead = lead * pass.out.repeat + straddle_;
    }
  }

  void run_strip(const Byte* in, Byte* out, Index width, Byte* scratch) const {
    const RadixTable& table = table_for(width);
    const Level& last = levels_.back();
    if (levels_.size() == 1) return table[last.kernel].columns(last.pass, in, out, width);
    const Strip strip{table, width, scratch + sweep_at_};
    Byte* work = access_.in_output ? out : scratch;
    transform_parts(strip, &last, in, in + width * in_line_, work);
    scatters_ ? scatter_last_pass(strip, work, out) : table[last.kernel].twiddled_columns(last.pass, work, out, width);
  }

  // Cuts the first strip short, so that the others start on a vector boundary of the output. No strip is narrower than
  // a vector, so the bits do not depend on where the cuts fall.
  void run_aligned(const Byte* in, Byte* out, Index count, Byte* scratch) const {
    const Index lanes = access_.aligned_lanes;
    const Index past = bytes_between(nullptr, out) / out_line_ & (lanes - 1);
    const Index full = access_.width & -lanes;
    for (Index width = past == 0 ? full : 2 * lanes - past; count > 0; width = full) {
      if (count < width + lanes) width = count <= std::max(full, access_.widest) ? count : width - lanes;
      run_strip(in, out, width, scratch);
      in += width * in_line_;
      out += width * out_line_;
      count -= width;
    }
  }

  const RadixTable& table_for(Index width) const {
    const Kernels* const* kernels = kernels_.data();
    while ((*kernels)->lanes > width) ++kernels;
    return *(*kernels)->radices;
  }

  // The smaller transforms that this level's pass combines. `next` is the first row that is read after them.
  void transform_parts(const Strip& strip, const Level* level, const Byte* in, const Byte* next, Byte* work) const {
    const Level* below = level - 1;
    if (below == levels_.data()) {
      if (gathers_) return gather_first_pass(strip, in, next, work);
      if (lead_ > 0) return prefetching_first_pass(strip, in, next, work);
      return strip.table[below->kernel].columns(below->pass, in, work, strip.width);
    }
    for (int j = 0; j < level->pass.radix; ++j, in += level->in_stride, work += level->work_stride) {
      transform_parts(strip, below, in, j + 1 < level->pass.radix ? in + level->in_stride : next, work);
      strip.table[below->kernel].twiddled_columns(below->pass, work, work, strip.width);
    }
  }

  // The last sweeps ask for the first rows of the next call.
  void prefetching_first_pass(const Strip& strip, const Byte* in, const Byte* next, Byte* work) const {
    const PassKernel kernel = strip.table[levels_[0].kernel].columns;
    Pass pass = levels_[0].pass;
    pass.extent -= lead_;
    if (pass.extent > 0) kernel(pass, in, work, strip.width);
    in += pass.extent * pass.in.repeat;
    work += pass.extent * pass.out.repeat;
    pass.extent = lead_;
    pass.in_ahead = bytes_between(in, next) + straddle_;
    kernel(pass, in, work, strip.width);
  }

  void gather_first_pass(const Strip& strip, const Byte* in, const Byte* next, Byte* work) const {
    const Level& first = levels_[0];
    const Block rows{first.pass.radix, strip.width, first.in_stride, in_line_, access_.pitch, in_line_};
    Pass sweep = first.pass;
    sweep.extent = 1;
    for (Index left = first.pass.extent; left > 0; --left, in += sweep.in.repeat, work += sweep.out.repeat) {
      copy_from_far_rows(rows, in, strip.sweep, left > 1 ? in + sweep.in.repeat : next);
      strip.table[first.kernel].columns(sweep, strip.sweep, work, strip.width);
    }
  }

  // Each sweep's results wait in the first cache, so that they leave in whole lines, a row at a time.
  void scatter_last_pass(const Strip& strip, const Byte* work, Byte* out) const {
    const Level& last = levels_.back();
    const Block rows{last.pass.radix, strip.width, access_.pitch, out_line_, last.pass.out.leg, out_line_};
    Pass sweep = last.pass;
    sweep.extent = 1;
    sweep.out = {access_.pitch, out_line_};
    sweep.out_ahead = 0;
    for (Index left = last.pass.extent; left > 0; --left, work += access_.pitch, out += last.pass.out.repeat) {
      strip.table[last.kernel].twiddled_columns(sweep, work, strip.sweep, strip.width);
      sweep.twiddles += 2 * out_line_ * (sweep.radix - 1);
      access_.streams ? kernels_[0]->stream_complex(rows, strip.sweep, out)
                      : copy_to_far_rows(rows, strip.sweep, out, out + last.pass.out.repeat);
    }
    if (access_.streams) hwy::FlushStream();
  }

  KernelSet kernels_;
  Index in_line_, out_line_;
  ColumnAccess access_;
  bool gathers_, scatters_;  // the first pass, and the last, go by way of a copy of each sweep
  Index sweep_at_ = 0;
  Index lead_ = 0;  // in sweeps of the first pass, if it asks for later ones
  Index straddle_ = 0;
  std::vector<Level> levels_;
};

double cost_of(const LineSpec& spec, const Radices& radices) {
  const Index width = radices.size == 1 ? spec.count : strip_width(spec);
  const Kernels& kernels = spec.kernels_for_complex(spec.is_columns() ? width : 1);
  const auto vectors = static_cast<double>(ceil_div(width, kernels.lanes));
  // What lies beyond the second cache costs every algorithm the same.
  const Index batch_bytes =
      std::min(second_cache_bytes(), spec.n * (spec.is_columns() ? spec.count : 1) * spec.complex_bytes());
  const Index vector_bytes = kernels.lanes * spec.complex_bytes();
  const Index pitch = round_up(std::min(width, strip_width(spec)), kernels.lanes) * spec.complex_bytes();
  double cost =
      has_set_conflicts(spec.n, spec.out.point) ? costs.cpu.column_conflicting_row * static_cast<double>(spec.n) : 0;
  for (int level = 0; level < radices.size; ++level) {
    const bool first = level == 0;
    const bool last = level + 1 == radices.size;
    const Index m = radices.product(level);
    const Index sweeps = spec.n / radices[level];
    const Index work_bytes = m * radices[level] * pitch;
    const ButterflyUse use{
        .radix = radices[level],
        .twiddled = !first,
        .unaligned = (first && spec.in.point % vector_bytes != 0) || (last && spec.out.point % vector_bytes != 0),
        .working_bytes = first || last ? std::max(work_bytes, batch_bytes) : work_bytes,
        .in_leg = first ? sweeps * spec.in.point : m * pitch,
        .out_leg = last ? m * spec.out.point : m * pitch};
    const Index calls = spec.n / radices.product(std::min(std::max(level, 1) + 1, radices.size));
    cost += static_cast<double>(sweeps) * (costs.cpu.sweep + vectors * butterfly_cost(spec, kernels, use)) +
            static_cast<double>(calls) * costs.cpu.call;
  }
  // A single pass also runs the loop around the batch, so its call is shared.
  if (radices.size == 1)
    cost = costs.cpu.column_one_pass * cost - costs.cpu.call + costs.cpu.column_one_pass_sweep +
           costs.cpu.column_one_pass_call / static_cast<double>(spec.repeats);
  if (spec.in_place && width % kernels.lanes != 0 && radices.size == 1)
    cost += costs.cpu.column_ragged_row * static_cast<double>(spec.n);
  if (radices[0] > 16 && has_crowded_rows(spec, spec.in)) cost *= costs.cpu.column_crowded_legs;
  if (!spec.is_columns() && spec.kernels[0]->lanes > 1) cost *= costs.cpu.column_one_lane;
  cost /= static_cast<double>(width);
  if (!spec.is_columns()) cost += static_cast<double>(spec.n) * stride_penalties(spec);
  return cost;
}

}  // namespace

void propose_column_ffts(const LineSpec& spec, Candidates& candidates) {
  const bool alone = spec.is_columns() || spec.kernels[0]->lanes == 1;
  if (spec.n > (alone ? kMostPoints : 1024)) return;
  Shortlist shortlist;
  const auto has_radix = [&](Index radix) { return has_butterfly(*spec.kernels[0], radix); };
  for_each_radices(spec.n, has_radix, 1,
                   [&](const Radices& radices) { shortlist.add(cost_of(spec, radices), radices); });
  for (const Shortlist::Entry& entry : shortlist.entries()) {
    candidates.push_back({entry.cost, [spec, entry] { return std::make_unique<ColumnFft>(spec, entry.radices); }});
  }
}

}  // namespace fftlift::cpu
