// Cooley-Tukey FFTs on rows, with neighbouring butterflies of one line in the lanes.
//
// In the first pass neighbouring butterflies read neighbouring points, so loads are full vectors. Each butterfly's
// results belong together, though, so they are transposed in registers and stored at the digit-reversed place. From
// then on both sides of every pass are contiguous. These FFTs keep their points interleaved, and so take any size and
// stride; planar_fft.cpp is faster where it applies.
#include <cassert>

#include "base/text.hpp"
#include "cpu/caches.hpp"
#include "cpu/lines/complex/row_passes.hpp"
#include "cpu/lines/costs.hpp"

namespace fftlift::cpu {
namespace {

RowKernel kernel_for(const LineSpec& spec, const Kernels& kernels, const Radices& radices, int level) {
  const RadixKernels& all = kernels.radix(radices[level]);
  if (spec.split && level == 0) return all.split_first;
  if (spec.split && level + 1 == radices.size) return all.split_twiddled;
  if (level == 0) return spec.in.point == spec.complex_bytes() ? all.first : all.gathered_first;
  return level + 1 < radices.size || spec.out.point == spec.complex_bytes() ? all.twiddled : all.scattered_twiddled;
}

bool can_run(const LineSpec& spec, const Kernels& kernels, const Radices& radices) {
  for (int level = 0; level < radices.size; ++level) {
    if (!kernel_for(spec, kernels, radices, level)) return false;
  }
  return radices.size > 1 && spec.n / radices[0] >= kernels.lanes;
}

double cost_of(const LineSpec& spec, const Kernels& kernels, const Radices& radices) {
  const Index element = spec.complex_bytes();
  double cost = radices.size * costs.cpu.call / static_cast<double>(lines_at_once(spec, radices));
  for (int level = 0; level < radices.size; ++level) {
    const int radix = radices[level];
    const Index length = level == 0 ? spec.n / radix : radices.product(level);
    const ButterflyUse use{.radix = radix,
                           .twiddled = level > 0,
                           .transposed = level == 0,
                           .unaligned = length % kernels.lanes != 0,
                           .working_bytes = 2 * length * radix * element,
                           .in_leg = length * element,
                           .out_leg = level > 0 ? length * element : 0};
    double sweep =
        costs.cpu.sweep + static_cast<double>(ceil_div(length, kernels.lanes)) * butterfly_cost(spec, kernels, use);
    // The first pass stores each butterfly's results somewhere else, and a ragged sweep in place saves its last vector.
    if (level == 0 && use.working_bytes > first_cache_bytes())
      sweep += costs.cpu.row_scattered_store * static_cast<double>(length);
    if (level > 0 && level + 1 < radices.size && use.unaligned) sweep += costs.cpu.row_ragged_leg * radix;
    const Index sweeps = spec.n / (length * radix);
    cost += sweep * static_cast<double>(sweeps);
  }
  for (const Index stride : {spec.in.point, spec.out.point}) {
    if (spec.split) {
      const Index vectors = spec.n / kernels.lanes;
      cost += costs.cpu.row_split_vector * static_cast<double>(vectors);
    } else if (stride != element) {
      cost += static_cast<double>(spec.n) * (costs.cpu.row_strided_point + stride_penalty(spec, stride));
    }
  }
  return cost;
}

class RowFft final : public RowPasses {
 public:
  RowFft(const LineSpec& spec, const Kernels& kernels, const Radices& radices)
      : RowPasses(formatted("rows {} in {} lanes", radices.text(), kernels.lanes), spec, radices),
        alignment_(kernels.lanes * spec.complex_bytes()) {
    assert(can_run(spec, kernels, radices));
    const int last = radices.size - 1;
    const Index element = spec.complex_bytes();
    // With two passes, padding the first one's results keeps every access to them aligned.
    const bool padded = last == 1 && radices[0] % kernels.lanes != 0;
    Index block = (padded ? round_up(radices[0], kernels.lanes) : radices[0]) * element;
    const Index leaves = spec.n / radices[0];
    reserve(chunk_ * leaves * block);
    may_work_in_output_ = !padded && chunk_ == 1 && spec.out.point == element && spec.n * element > kChunkBytes / 2;

    levels_.push_back({make_pass(radices[0], {leaves * spec.in.point, spec.in.point, spec.in.line},
                                 {0, 0, leaves * block, padded}, leaves),
                       kernel_for(spec, kernels, radices, 0)});
    for (int level = 1; level <= last; ++level) {
      const int radix = radices[level];
      const Index m = radices.product(level);
      const PassSide work{block, element, radix * block, padded};
      const PassSide target{m * spec.out.point, spec.out.point, spec.out.line};
      Pass pass = make_pass(radix, work, level == last ? target : work, m);
      RowKernel kernel = kernel_for(spec, kernels, radices, level);
      // A large table costs more in cache misses than it saves in work.
      const RadixKernels& all = kernels.radix(radix);
      const bool compact = kernel == all.twiddled && all.compactly_twiddled && m * radix * element > kChunkBytes;
      if (compact) kernel = all.compactly_twiddled;
      pass.twiddles =
          compact ? keep_compact_twiddles(radix, m, kernels.lanes) : keep_spread_twiddles(radix, m, kernels.lanes);
      if (level == last) pass.out_ahead = output_lead(spec, radix);
      levels_.push_back({pass, kernel});
      block *= radix;
    }
    keep_positions();
  }

  void run(const Byte* in, Byte* out, Index count, Byte* scratch) const override {
    const Level& first = levels_.front();
    const Level& last = levels_.back();
    for_each_chunk(in, out, count, [&](const Byte* from, Byte* to, Index lines) {
      const bool in_output = may_work_in_output_ && from != to && (bytes_between(nullptr, to) & (alignment_ - 1)) == 0;
      Byte* work = in_output ? to : scratch;
      first.kernel(first.pass, from, work, lines, next_output(from, to, in_output));
      run_middle(work, last.pass.radix);
      last.kernel(last.pass, work, to, lines, next_input(from));
    });
  }

 private:
  Index alignment_;
  bool may_work_in_output_;
};

}  // namespace

void propose_row_ffts(const LineSpec& spec, Candidates& candidates) {
  if (!fits_row_passes(spec) || spec.kernels[0]->lanes == 1) return;
  const KernelSet wide = spec.kernels.first(spec.kernels.size() - 1);
  std::array<Shortlist, 2> shortlists;
  const auto has_radix = [&](Index radix) { return has_butterfly(*wide[0], radix) && wide[0]->radix(radix).twiddled; };
  for_each_radices(spec.n, has_radix, 1, [&](const Radices& radices) {
    for (std::size_t i = 0; i < wide.size(); ++i) {
      if (can_run(spec, *wide[i], radices)) shortlists.at(i).add(cost_of(spec, *wide[i], radices), radices);
    }
  });
  for (std::size_t i = 0; i < wide.size(); ++i) {
    for (const Shortlist::Entry& entry : shortlists[i].entries()) {
      candidates.push_back({entry.cost, [spec, entry, kernels = wide[i]] {
                              return std::make_unique<RowFft>(spec, *kernels, entry.radices);
                            }});
    }
  }
}

}  // namespace fftlift::cpu
