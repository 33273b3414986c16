// Batches of lines so short that each is one butterfly. One such line cannot fill a vector, so each lane takes a
// different line. Columns are loaded as they lie, rows are transposed in registers, and any other layout is gathered.
#include "base/text.hpp"
#include "cpu/lines/complex/passes.hpp"
#include "cpu/lines/costs.hpp"
#include "cpu/lines/prefetching.hpp"
#include "cpu/lines/widths.hpp"

namespace fftlift::cpu {
namespace {

enum class Way { transposed, gathered, adjacent };

PassKernel kernel_for(Index n, const Kernels& kernels, Way way) {
  if (way == Way::transposed) return kernels.radix(n).short_rows;
  return way == Way::gathered ? (*kernels.codelets)[n].in_gathered_lanes : (*kernels.codelets)[n].in_lanes;
}

// What the widest kernels leave goes to the narrower ones, which do not transpose.
Way narrower(Way way) { return way == Way::transposed ? Way::gathered : way; }

class ShortLines final : public ButterflyLines {
 public:
  ShortLines(const LineSpec& spec, KernelSet set, Way way)
      : ButterflyLines(formatted("short {} {} in {} lanes", kNames[static_cast<int>(way)], spec.n, set[0]->lanes),
                       spec) {
    for (const Kernels* kernels : set) {
      Pass pass = make_pass(static_cast<int>(spec.n), {spec.in.point, spec.in.line, kernels->lanes * spec.in.line},
                            {spec.out.point, spec.out.line, kernels->lanes * spec.out.line}, 1);
      if (way == Way::transposed) prefetch_rows(spec, kernels->lanes, pass);
      widths_.add(kernels->lanes, kernel_for(spec.n, *kernels, std::exchange(way, narrower(way))), pass);
    }
  }

  void run(const Byte* in, Byte* out, Index count, Byte* /*scratch*/) const override { widths_.run(in, out, count); }

 private:
  static constexpr std::array kNames = {"rows", "lines", "columns"};

  Widths widths_;
};

double cost_of(const LineSpec& spec, KernelSet set, Way way) {
  const int radix = static_cast<int>(spec.n);
  double cost = 0;
  Index left = spec.count;
  for (const Kernels* kernels : set) {
    const Index vectors = left / kernels->lanes;
    left %= kernels->lanes;
    const double bare = butterfly_cost(spec, *kernels, {radix});
    double each = costs.cpu.short_adjacent * bare;
    if (way == Way::transposed) {
      each = costs.cpu.short_transposed * butterfly_cost(spec, *kernels, {.radix = radix, .transposed = true}) -
             costs.cpu.short_overlap * bare;
    } else if (way == Way::gathered) {
      each =
          costs.cpu.short_gathered * bare +
          radix * (gather_cost(*kernels) + costs.cpu.short_gathered_stride * kernels->lanes * stride_penalties(spec));
    }
    if (vectors > 0)
      cost += (cost > 0 ? costs.cpu.short_tail_call : costs.cpu.short_call) + static_cast<double>(vectors) * each;
    way = narrower(way);
  }
  return cost / static_cast<double>(spec.count);
}

}  // namespace

void propose_short_lines(const LineSpec& spec, Candidates& candidates) {
  if (!spec.kernels[0]->unrolls(spec.n) || !kernel_for(spec.n, *spec.kernels.back(), Way::gathered)) return;
  const auto propose = [&](KernelSet set, Way way) {
    if (kernel_for(spec.n, *set[0], way))
      candidates.push_back({cost_of(spec, set, way), [=] { return std::make_unique<ShortLines>(spec, set, way); }});
  };
  for (KernelSet set = spec.kernels; set.size() > 1; set = set.subspan(1)) {
    if (spec.count < set[0]->lanes) continue;
    if (spec.is_rows()) propose(set, Way::transposed);
    if (!spec.is_columns()) propose(set, Way::gathered);
    // A longer sweep wants the prefetches of a column FFT.
    if (spec.is_columns() && spec.repeats == 1 && spec.count <= 4 * set[0]->lanes) propose(set, Way::adjacent);
  }
}

}  // namespace fftlift::cpu
