#include "cpu/steps/step.hpp"

#include <algorithm>
#include <cassert>
#include <cstdlib>

#include "cpu/caches.hpp"
#include "cpu/lines/costs.hpp"
#include "cpu/steps/transpose/transpose.hpp"
#include "cpu/team.hpp"
#include "problem/side.hpp"

namespace fftlift::cpu {
namespace {

// For an empty batch, and for a copy onto itself.
class NoOp final : public Step {
 public:
  NoOp() : Step("no-op") {}
  void run(const Arrays& /*arrays*/, Byte* /*scratch*/) const override {}
};

StepPlan plan_no_op() {
  return {0, [](int /*variant*/) { return std::make_unique<NoOp>(); }};
}

StepPlan reduce(const Problem& problem, StepContext context);

// Small transforms side by side have long sweeps and no ragged vectors, which may pay for two transposes.
bool gains_from_batch_in_lanes(const Problem& problem, StepContext context) {
  if (problem.precision() > Precision::f64 || problem.loops().back().n < 4) return false;
  if (data_bytes(problem) / problem.batch() > first_cache_bytes() / 2) return false;
  if (!entries_are_independent(problem)) return false;
  const auto cost = [&](BatchInLanes choice) {
    context.batch_in_lanes = choice;
    return reduce(problem, context).cost;
  };
  return costs.cpu.batch_in_lanes_margin * cost(BatchInLanes::yes) < cost(BatchInLanes::no);
}

// For a problem that would otherwise be copied to a buffer.
std::optional<StepPlan> plan_unbuffered(const Problem& problem, const StepContext& context) {
  if (problem.in_place() && problem.axes().empty() && !problem.split()) {
    if (auto plan = plan_square_transpose(layout_change(problem), context)) return plan;
  }
  // A c2r of several axes may take a second copy.
  const Index copies = problem.kind() == Kind::c2r && problem.axes().size() > 1 ? 2 : 1;
  if (copies * data_bytes(problem) <= context.budget || context.batch_in_lanes == BatchInLanes::yes)
    return std::nullopt;
  if (problem.in_place() && !is_halved(problem.kind()) && !lines_stay_put(problem))
    return plan_layout_change(problem, context);
  if (problem.axes().size() == 1) return plan_long_lines(problem, context);
  // Each axis after the first reads what was written.
  const bool disjoint =
      output_side(problem).is_disjoint() && (!problem.in_place() || input_side(problem).is_disjoint());
  if (problem.axes().size() > 1 && disjoint) return plan_axes(problem, context);
  return std::nullopt;
}

// By the first rule that applies.
StepPlan reduce(const Problem& problem, StepContext context) {
  context.top_level = false;
  // A team's threads often share a core in pairs.
  context.out_of_cache |= data_bytes(problem) > second_cache_bytes() / (context.in_team ? 2 : 1);
  if (context.batch_in_lanes == BatchInLanes::undecided && problem.axes().size() > 1 && !problem.loops().empty() &&
      gains_from_batch_in_lanes(problem, context)) {
    context.batch_in_lanes = BatchInLanes::yes;
  }
  if (auto plan = plan_split_columns(problem, context)) return *std::move(plan);
  const bool buffered = context.batch_in_lanes == BatchInLanes::yes || problem.split() ||
                        (problem.in_place() && !lines_stay_put(problem));
  if (buffered || problem.axes().size() > 1) {
    if (auto plan = plan_slices(problem, context, buffered)) return *std::move(plan);
    context.exchange_if_it_pays(problem);
  }
  if (buffered) {
    if (auto plan = plan_unbuffered(problem, context)) return *std::move(plan);
    return plan_buffered(problem, context);
  }
  if (problem.axes().size() > 1) return plan_axes(problem, context);
  if (problem.axes().size() == 1 && !context.packed && data_bytes(problem) > context.budget / 2) {
    if (auto plan = plan_sparse_columns(problem, context)) return *std::move(plan);
  }
  if (problem.axes().size() == 1) return plan_line_loop(problem, context);
  if (problem.in_place()) return plan_no_op();
  return plan_copy(problem.precision(), problem.complex_in() ? Element::complex : Element::real, problem.loops(),
                   context);
}

// Threads that must hand the data to each other may lose more than they gain.
void propose_fewer_threads(const Problem& problem, StepContext context, StepCandidates& candidates) {
  if (!context.top_level || data_bytes(problem) > 2 * second_cache_bytes()) return;
  context.threads = threads_worth_using(context.threads, data_bytes(problem), problem.precision());
  while (context.threads > 1) {
    context.threads = std::max(context.threads / 4, 1);
    candidates.push_back(reduce(problem, context));
  }
}

}  // namespace

bool lines_stay_put(const Problem& problem) {
  const auto same = [](const Dim& dim) { return dim.in == dim.out; };
  if (!is_halved(problem.kind()))
    return std::ranges::all_of(problem.loops(), same) && std::ranges::all_of(problem.axes(), same);
  for (std::size_t extent = 0; extent + 1 < problem.loops().size() + problem.axes().size(); ++extent) {
    if (!slices_are_independent(problem, extent)) return false;
  }
  return true;
}

StepContext StepContext::for_each_of(int team) const {
  StepContext serial = *this;
  serial.threads = 1;
  serial.exchanged = false;
  serial.in_team |= team > 1;
  serial.budget = budget_for_each(team, budget);
  return serial;
}

void StepContext::exchange_if_it_pays(const Problem& problem) {
  exchanged = speedup_with_exchange(threads, data_bytes(problem), problem.precision()) > 1;
  if (!exchanged) threads = 1;
}

StepPlan plan_step(const Problem& problem, const StepContext& context) {
  assert(context.threads > 0);
  if (problem.empty()) return plan_no_op();
  StepCandidates candidates;
  propose_small(problem, context, candidates);
  propose_planes(problem, context, candidates);
  propose_without_gaps(problem, context, candidates);
  propose_split_lines(problem, context, candidates);
  propose_fewer_threads(problem, context, candidates);
  if (candidates.empty()) return reduce(problem, context);

  const auto reduction = std::make_shared<const StepPlan>(reduce(problem, context));
  candidates.push_back({reduction->cost, [reduction](int variant) { return reduction->build(variant); }});
  keep_promising(candidates);
  // The variants are the candidates, and then the reduction's other variants.
  const int count = static_cast<int>(candidates.size());
  return {candidates[0].cost,
          [reduction, count, candidates = std::move(candidates)](int variant) {
            if (variant < count) return candidates[variant].build(0);
            const int other = variant - count + 1;
            return other < reduction->variants ? reduction->build(other) : candidates[0].build(0);
          },
          count + reduction->variants - 1};
}

Index fetched_bytes(const Problem& problem) {
  const Side side = output_side(problem);
  Index stride = kCacheLine / side.scalar_bytes;
  for (const Extent& extent : side.extents) stride = extent.n > 1 ? std::min(stride, std::abs(extent.stride)) : stride;
  return data_bytes(problem) * std::max<Index>(stride / side.width, 1);
}

Index pack_like(ProblemSpec& spec, Stride side, Stride model, bool batch_in_lanes) {
  const Index scalar = scalar_bytes(spec.precision);
  std::vector<Dim*> order = memory_order(spec, model);
  if (batch_in_lanes) {
    const auto batch = std::ranges::find(order, &spec.loops.back());
    std::rotate(order.begin(), batch, batch + 1);
  }
  return scalar * pack_side(spec, side, order, false, batch_in_lanes ? 0 : kCacheLine / scalar);
}

}  // namespace fftlift::cpu
