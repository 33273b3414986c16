#include "cpu/lines/complex/codelet_fft.hpp"

#include <cassert>

#include "base/text.hpp"
#include "cpu/lines/costs.hpp"
#include "cpu/lines/prefetching.hpp"

namespace fftlift::cpu {

CodeletFft::CodeletFft(const LineSpec& spec, const Kernels& kernels)
    : ButterflyLines(formatted("codelet {} in {} lanes", spec.n, kernels.lanes), spec) {
  const Codelets& codelets = (*kernels.codelets)[spec.n];
  const int first = codelets.first_radix;
  const int second = static_cast<int>(spec.n / first);
  assert(first * second == spec.n);
  kernel_ = spec.is_rows() ? codelets.adjacent : codelets.strided;
  pass_ = make_pass(first, {second * spec.in.point, spec.in.point, spec.in.line},
                    {spec.out.point, spec.out.point, spec.out.line}, 1);
  if (second == 1) return;
  // The second pass has its inputs in registers, so to go backward it reverses its outputs.
  const Index leg = first * spec.out.point;
  pass_.out.leg = spec.backward ? -leg : leg;
  pass_.second_out_leg = spec.backward ? (second - 1) * leg : leg;
  pass_.twiddles = keep_spread_twiddles(second, first, kernels.lanes, true);
  prefetch_rows(spec, 1, pass_);
}

double codelet_cost(const LineSpec& spec, const Kernels& kernels) {
  const int first = (*kernels.codelets)[spec.n].first_radix;
  const int second = static_cast<int>(spec.n / first);
  const auto sweep = [&](int length, const ButterflyUse& use) {
    return static_cast<double>(ceil_div(length, kernels.lanes)) * butterfly_cost(spec, kernels, use);
  };
  if (second == 1)
    return (kernels.unrolls(first) ? costs.cpu.codelet_unrolled : costs.cpu.codelet_large) * sweep(1, {first});
  return costs.cpu.codelet_line + costs.cpu.codelet_two_pass * (sweep(second, {.radix = first, .transposed = true}) +
                                                                sweep(first, {.radix = second, .twiddled = true}));
}

void propose_codelets(const LineSpec& spec, Candidates& candidates) {
  if (spec.n > kMostCodeletPoints) return;
  for (const Kernels* kernels : spec.kernels) {
    const Codelets& codelets = (*kernels->codelets)[spec.n];
    if (!(spec.is_rows() ? codelets.adjacent : codelets.strided)) continue;
    double cost = codelet_cost(spec, *kernels);
    if (!spec.is_rows()) {
      cost += static_cast<double>(spec.n) *
              (stride_penalties(spec) + (kernels->lanes == 1 ? 0 : costs.cpu.codelet_strided_point));
    }
    // All of its stores come at once, and stall if the cache cannot hold their lines.
    if (has_set_conflicts(spec.n * 2 / 3, spec.out.point))
      cost += costs.cpu.codelet_conflicting_point * static_cast<double>(spec.n);
    candidates.push_back({cost + (spec.repeats > 1 ? costs.cpu.call / static_cast<double>(spec.count) : 0),
                          [spec, kernels] { return std::make_unique<CodeletFft>(spec, *kernels); }});
  }
}

}  // namespace fftlift::cpu
