// Batches of real rows so short that each is one butterfly. Each lane takes a different row, through transposes in
// registers, so untangling needs no shuffles and no vector is ragged.
#include "base/text.hpp"
#include "cpu/lines/costs.hpp"
#include "cpu/lines/prefetching.hpp"
#include "cpu/lines/widths.hpp"

namespace fftlift::cpu {
namespace {

PassKernel kernel_for(const LineSpec& spec, const Kernels& kernels) {
  const RealButterflies& butterflies = (*kernels.real_butterflies)[spec.n];
  return spec.kind == Kind::r2c ? butterflies.forward_rows : butterflies.backward_rows;
}

int rows_in_vector(const LineSpec& spec, const Kernels& kernels) {
  return spec.n % 2 == 0 || kernels.lanes == 1 ? kernels.lanes : kernels.real_lanes;
}

class ShortRealRows final : public Lines {
 public:
  ShortRealRows(const LineSpec& spec, KernelSet set)
      : Lines(formatted("short real rows {} in {} lanes", spec.n, rows_in_vector(spec, *set[0]))) {
    for (const Kernels* kernels : set) {
      const int rows = rows_in_vector(spec, *kernels);
      Pass pass{.in = {0, spec.in.line, rows * spec.in.line}, .out = {0, spec.out.line, rows * spec.out.line}};
      prefetch_rows(spec, rows, pass);
      widths_.add(rows, kernel_for(spec, *kernels), pass);
    }
  }

  void run(const Byte* in, Byte* out, Index count, Byte* /*scratch*/) const override { widths_.run(in, out, count); }

 private:
  Widths widths_;
};

double vector_cost(const LineSpec& spec, const Kernels& kernels) {
  const int n = static_cast<int>(spec.n);
  const int rows = rows_in_vector(spec, kernels);
  const int elements = n % 2 == 0 ? n / 2 : n;
  const double arithmetic = n % 2 == 0 ? operations_in(elements) + costs.cpu.short_real_untangle * n
                                       : costs.cpu.short_real_odd * operations_in(n);
  const auto shuffles =
      static_cast<double>(round_up(elements, rows) + round_up(elements + 1, rows)) * std::countr_zero<unsigned>(rows);
  return costs.cpu.short_real_operation * arithmetic + costs.cpu.short_real_shuffle * shuffles +
         costs.cpu.short_real_element * elements + costs.cpu.spill * std::max(0, elements + 4 - kernels.registers);
}

double cost_of(const LineSpec& spec, KernelSet set) {
  double cost = 0;
  Index left = spec.count;
  for (const Kernels* kernels : set) {
    const Index vectors = left / rows_in_vector(spec, *kernels);
    left %= rows_in_vector(spec, *kernels);
    if (vectors == 0) continue;
    cost += (cost > 0 ? costs.cpu.short_tail_call : costs.cpu.short_call) +
            static_cast<double>(vectors) * vector_cost(spec, *kernels);
  }
  return cost / static_cast<double>(spec.count);
}

}  // namespace

void propose_short_real_rows(const LineSpec& spec, Candidates& candidates) {
  if (!spec.is_rows() || spec.n >= std::ssize(*spec.kernels[0]->real_butterflies)) return;
  // A build that has the kernel is followed only by others that have it.
  for (KernelSet set = spec.kernels; !set.empty(); set = set.subspan(1)) {
    if (kernel_for(spec, *set[0]) && spec.count >= rows_in_vector(spec, *set[0]))
      candidates.push_back({cost_of(spec, set), [=] { return std::make_unique<ShortRealRows>(spec, set); }});
  }
}

}  // namespace fftlift::cpu
