#include "cpu/lines/costs.hpp"

#include <bit>
#include <cstdlib>

#include "cpu/caches.hpp"
#include "cpu/kernels/radix.hpp"
#include "cpu/team.hpp"

namespace fftlift::cpu {
namespace {

constexpr auto kUnrolledOperations = [] {
  std::array<double, std::tuple_size_v<RealButterflyTable>> operations{};
  for (int radix = 2; radix < std::ssize(operations); ++radix) operations[radix] = unrolled_operations(radix);
  return operations;
}();

double operation_cost(const LineSpec& spec, const Kernels& kernels) {
  if (spec.precision == Precision::quad) return costs.cpu.quad_operation;
  if (spec.precision == Precision::long_double) return costs.cpu.long_double_operation;
  return kernels.real_lanes == 1 ? costs.cpu.scalar_operation : costs.cpu.vector_operation;
}

// Processors have fewer execution units for AVX-512 than for narrower vectors.
bool has_widest_vectors(const Kernels& kernels) { return kernels.registers > 16 && kernels.real_lanes >= 8; }

double lines_in_vector(const LineSpec& spec, const Kernels& kernels) {
  return static_cast<double>(kernels.lanes * spec.complex_bytes()) / kCacheLine;
}

// One load and one store.
double access_cost(const LineSpec& spec, const Kernels& kernels, Index working_bytes) {
  const double in_first_cache =
      spec.precision == Precision::long_double ? costs.cpu.long_double_access : costs.cpu.first_cache_access;
  if (working_bytes <= first_cache_bytes()) return in_first_cache;
  return in_first_cache +
         lines_in_vector(spec, kernels) *
             (working_bytes <= second_cache_bytes() ? costs.cpu.second_cache_line : costs.cpu.far_line);
}

// The cost of the arithmetic alone.
double arithmetic_cost(const LineSpec& spec, const Kernels& kernels, const ButterflyUse& use) {
  const double operation = operation_cost(spec, kernels);
  const int radix = use.radix;
  const int half = radix / 2;
  const double twiddles =
      use.twiddled ? (kernels.real_lanes == 1 ? costs.cpu.scalar_twiddle : costs.cpu.vector_twiddle) * (radix - 1) : 0;
  if (radix <= kLargestUnrolledRadix && (radix < 17 || outer_factor(radix) != radix))
    return operation * (kUnrolledOperations[radix] + twiddles);
  const auto products = static_cast<double>(half * round_up(half, kLoopedOutputs));
  return operation * (costs.cpu.looped_product * products + costs.cpu.looped_leg * radix + twiddles);
}

}  // namespace

Index set_overflow(Index count, Index stride) {
  constexpr Index set_period = 4 * kKiB;
  constexpr Index ways = 8;
  if (stride == 0) return 0;
  // The lowest bit set is the greatest common divisor with a power of two.
  return std::max<Index>(ceil_div(count * ((stride | set_period) & -(stride | set_period)), set_period) - ways, 0);
}

double operations_in(int radix) { return kUnrolledOperations[radix]; }

double butterfly_cost(const LineSpec& spec, const Kernels& kernels, const ButterflyUse& use) {
  const int radix = use.radix;
  double each_leg = access_cost(spec, kernels, use.working_bytes);
  if (use.unaligned) each_leg += costs.cpu.unaligned_line * lines_in_vector(spec, kernels);
  if (use.working_bytes > first_cache_bytes()) {
    each_leg += (has_set_conflicts(radix, use.in_leg) ? costs.cpu.conflicting_load : 0) +
                (has_set_conflicts(radix, use.out_leg) ? costs.cpu.conflicting_store : 0);
  }
  double cost = costs.cpu.butterfly + arithmetic_cost(spec, kernels, use) + radix * each_leg;
  if (use.transposed)
    cost += costs.cpu.transpose_shuffle *
            static_cast<double>(round_up(radix, kernels.lanes) * std::countr_zero<unsigned>(kernels.lanes));
  if (kernels.unrolls(radix))
    cost += (spec.precision == Precision::long_double ? costs.cpu.long_double_spill : costs.cpu.spill) *
            std::max(0, radix + 4 - kernels.registers);
  return cost;
}

double stream_cost(const LineSpec& spec, const Kernels& kernels, Index reals, double operations) {
  const auto vectors = static_cast<double>(ceil_div(reals, 2 * Index{kernels.lanes}));
  return vectors * (costs.cpu.stream_vector + operations * operation_cost(spec, kernels) +
                    access_cost(spec, kernels, 2 * reals * spec.real_bytes()));
}

double product_cost(const Kernels& kernels, Index inputs, Index vectors, Index lines) {
  const double width = static_cast<double>(vectors) * (has_widest_vectors(kernels) ? costs.cpu.product_widest : 1);
  const bool paired = lines > 1 && inputs <= kMostPairedSources && 4 * vectors + 3 < kernels.registers;
  const double each_input = paired ? costs.cpu.paired_product_input + costs.cpu.paired_product_term * width
                                   : costs.cpu.product_input + costs.cpu.product_term * width;
  return (paired ? 2 : 1) * costs.cpu.call +
         static_cast<double>(lines) *
             (costs.cpu.product_line + costs.cpu.product_store * width + static_cast<double>(inputs) * each_input);
}

double move_cost(const Kernels& kernels, Index piece, Index vectors, Index lines) {
  const Index pieces = kernels.real_lanes / piece;
  const double each = costs.cpu.move_vector + costs.cpu.move_piece * static_cast<double>(pieces) +
                      costs.cpu.move_lane * kernels.real_lanes;
  return costs.cpu.move_call +
         static_cast<double>(vectors) * (costs.cpu.move_offsets + static_cast<double>(lines) * each);
}

double gather_cost(const Kernels& kernels) {
  return kernels.lanes == 1
             ? 0
             : costs.cpu.gather_lane * (kernels.lanes - 1) +
                   (has_widest_vectors(kernels) ? costs.cpu.gather_widest_vector : costs.cpu.gather_vector);
}

double matrix_columns_cost(Index n) { return costs.cpu.matrix_column_term * static_cast<double>(n * (n + 3)); }

double shared_cost(const LineSpec& spec, double work, Index reals, int loops) {
  if (spec.threads == 1) return work;
  return loops * loop_cost({work / loops, reals * spec.real_bytes(), spec.threads, spec.threads, true});
}

double stride_penalty(const LineSpec& spec, Index stride) {
  if (std::abs(stride) < kCacheLine) return 0;
  return (has_set_conflicts(spec.n, stride) ? costs.cpu.conflicting_element : 0) +
         (spec.out_of_cache ? costs.cpu.uncached_element : 0);
}

double stride_penalties(const LineSpec& spec) {
  return stride_penalty(spec, spec.in.point) + stride_penalty(spec, spec.out.point);
}

void Shortlist::add(double cost, const Radices& radices) {
  constexpr std::size_t most = 6;
  if (entries_.size() == most && cost >= entries_.back().cost) return;
  entries_.insert(std::ranges::upper_bound(entries_, cost, {}, &Entry::cost), {cost, radices});
  if (entries_.size() > most) entries_.pop_back();
}

}  // namespace fftlift::cpu
