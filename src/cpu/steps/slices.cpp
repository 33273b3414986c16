// Cache blocking. A problem that takes several trips over its data is finished a slice of its batch at a time, so that
// each slice stays in the cache from the first trip to the last, and threads meet only at the end.
//
// All slices run one plan, so that equal entries give equal bits. Where the batch is no whole number of slices, the
// last one overlaps its neighbour.
#include <cstdlib>

#include "base/text.hpp"
#include "cpu/caches.hpp"
#include "cpu/lines/costs.hpp"
#include "cpu/steps/chain.hpp"
#include "cpu/team.hpp"
#include "problem/side.hpp"

namespace fftlift::cpu {
namespace {

// In place, the entries that two slices share have their input put back after the first of them has run.
struct Backup {
  StepPtr save, restore;
  Index bytes = 0;
};

Backup backup_of(const Problem& shared, StepContext context) {
  ProblemSpec packed = shared.spec();
  packed.split = packed.in_place = false;
  const Index bytes = pack_like(packed, &Dim::in, &Dim::in);
  ProblemSpec copy = shared.spec();
  copy_strides(packed, &Dim::in, copy, &Dim::out);
  if (copy.kind == Kind::c2r) copy.axes.back().n = copy.axes.back().n / 2 + 1;
  Dims there = copy.loops;
  there.insert(there.end(), copy.axes.begin(), copy.axes.end());
  Dims back = there;
  for (Dim& dim : back) std::swap(dim.in, dim.out);

  context.threads = 1;
  const auto build = [&](const Dims& dims, Element if_split) {
    const Element element = !shared.complex_in() ? Element::real : (shared.split() ? if_split : Element::complex);
    return plan_copy(shared.precision(), element, dims, context).build(0);
  };
  return {build(there, Element::split_to_complex), build(back, Element::complex_to_split), bytes};
}

class Slices final : public Step {
 public:
  // The loop's strides count bytes.
  Slices(Dim loop, Index piece, int threads, StepPtr slice, Backup backup)
      : Step(formatted("slices of {}{}", piece, threads > 1 ? formatted(" on {} threads", threads) : "")),
        loop_(loop),
        piece_(piece),
        units_(loop.n / piece),
        slice_(adopt(std::move(slice))),
        backup_(std::move(backup)),
        team_(make_team(threads, slice_->scratch_bytes())),
        backup_at_(reserve(backup_.bytes)) {}

  void run(const Arrays& arrays, Byte* scratch) const override {
    team_.run(units_, child_scratch(scratch), [&](Index begin, Index end, Byte* own) {
      // The thread that has its neighbour also takes the overlapping slice.
      if (end == units_ && units_ * piece_ < loop_.n)
        run_last(from(arrays, loop_.n - piece_), scratch + backup_at_, own);
      for (Index i = begin; i < end; ++i) slice_->run(from(arrays, i * piece_), own);
    });
  }

 private:
  Arrays from(const Arrays& arrays, Index entry) const {
    const Index in = entry * loop_.in;
    const Index out = entry * loop_.out;
    return {offset(arrays.in, in), offset(arrays.out, out), offset(arrays.in_imag, in), offset(arrays.out_imag, out)};
  }

  void run_last(const Arrays& last, Byte* saved, Byte* scratch) const {
    if (backup_.save) backup_.save->run({last.in, saved, last.in_imag}, nullptr);
    slice_->run(last, scratch);
    if (backup_.restore) backup_.restore->run({saved, last.in, nullptr, last.in_imag}, nullptr);
  }

  Dim loop_;
  Index piece_, units_;
  StepPtr slice_;
  Backup backup_;
  Team team_;
  Index backup_at_;
};

// The multiple of `grain` from `least` to `wanted` that wastes least on overlap and on calls.
Index balanced_piece(Index n, Index wanted, Index least, Index grain, Index entry_bytes) {
  if (n % wanted == 0) return wanted;
  constexpr Index call_bytes = 512;  // as slow to transform as a slice is to start
  const auto waste = [&](Index piece) {
    return 2 * (round_up(n, piece) - n) * entry_bytes + ceil_div(n, piece) * call_bytes;
  };
  Index best = wanted;
  for (Index piece = round_up(least, grain); piece < wanted; piece += grain) {
    if (waste(piece) < waste(best)) best = piece;
  }
  return best;
}

// `loop` has its strides in bytes, and reaches this many `bytes`.
StepPlan plan_loop(const Dim& loop, Index piece, Index bytes, int threads, bool exchanged, StepPlan slice,
                   std::function<Backup()> backup) {
  const Index slices = ceil_div(loop.n, piece);
  // A slice past the cache has counted its own trips, but as if it had the shared cache to itself.
  const bool counted = threads == 1 && bytes / slices > second_cache_bytes() / 2;
  const double cost = loop_cost({.work = static_cast<double>(slices) * (slice.cost + costs.cpu.call),
                                 .bytes = counted ? 0 : bytes,
                                 .threads = threads,
                                 .units = slices,
                                 .exchanged = exchanged,
                                 .row_bytes = loop.n * std::abs(loop.out)});
  auto build = [=, build_slice = std::move(slice.build), backup = std::move(backup)](int variant) {
    return std::make_unique<Slices>(loop, piece, threads, build_slice(variant), backup());
  };
  return {cost, std::move(build), slice.variants};
}

Dim loop_in_bytes(const Problem& problem, std::size_t index) {
  const Index scalar = scalar_bytes(problem.precision());
  const Dim& loop = problem.loops()[index];
  return {loop.n, loop.in * scalar, loop.out * scalar};
}

StepPlan plan_slices_of(const Problem& problem, std::size_t index, Index piece, int threads, bool exchanged,
                        const StepContext& inner, const Planner& plan_slice = plan_step) {
  const Dim loop = loop_in_bytes(problem, index);
  const Index shared = problem.in_place() ? round_up(loop.n, piece) - loop.n : 0;
  return plan_loop(loop, piece, fetched_bytes(problem), threads, exchanged,
                   plan_slice(with_loop_size(problem, index, piece), inner),
                   [=] { return shared > 0 ? backup_of(with_loop_size(problem, index, shared), inner) : Backup{}; });
}

}  // namespace

StepPlan plan_each_slice(const Problem& problem, std::size_t index, Index piece, Index bytes,
                         const StepContext& context, const Planner& plan_slice) {
  Dim loop = loop_in_bytes(problem, index);
  const Index rest = loop.n % piece;
  loop.n -= rest;
  const Index slices = loop.n / piece;
  const int threads = threads_worth_using(context.threads, bytes, problem.precision());
  const bool shared =
      speedup_on_units(threads, slices) >= speedup_with_exchange(threads, bytes / slices, problem.precision());
  const StepContext inner = shared ? context.for_each_of(threads) : context;
  StepPlan whole = plan_loop(loop, piece, bytes, shared ? threads : 1, shared && context.exchanged,
                             plan_slice(with_loop_size(problem, index, piece), inner), [] { return Backup{}; });
  if (rest == 0) return whole;
  return plan_chain("", {{std::move(whole)},
                         {plan_slice(with_loop_size(problem, index, rest), context),
                          shifted(as_given, loop.n * loop.in, loop.n * loop.out)}});
}

std::optional<StepPlan> plan_sparse_columns(const Problem& problem, const StepContext& context) {
  constexpr Index least_points = 64;
  const Dims& loops = problem.loops();
  const Dim& axis = problem.axes()[0];
  const Index scalar = scalar_bytes(problem.precision());
  if (loops.empty() || axis.n < least_points || problem.precision() > Precision::f64) return std::nullopt;
  // The loops whose lines share cache lines, or nearly.
  const auto is_near = [&](const Dim& loop) {
    const Index stride = std::max(std::abs(loop.in), std::abs(loop.out));
    return stride * scalar <= 2 * kCacheLine && loop.n * stride <= std::min(std::abs(axis.in), std::abs(axis.out));
  };
  const auto index = static_cast<std::size_t>(std::ranges::find_if(loops, is_near) - loops.begin());
  const bool dense = loops.back().in == input_side(problem).width && loops.back().out == output_side(problem).width;
  if (index == loops.size() || (dense && index + 1 == loops.size())) return std::nullopt;

  Index lines = 1;
  for (std::size_t i = index + 1; i < loops.size(); ++i) lines *= loops[i].n;
  const Index line_bytes = data_bytes(problem) / problem.batch();
  const Index piece = std::max<Index>(4 * kCacheLine * axis.n / (lines * line_bytes), 1);
  const int threads = threads_worth_using(context.threads, data_bytes(problem), problem.precision());
  if (2 * piece > loops[index].n || piece * lines * line_bytes > budget_for_each(threads, context.budget))
    return std::nullopt;
  if (index > 0) {
    return plan_each_slice(problem, 0, 1, data_bytes(problem), context,
                           [](const Problem& slice, const StepContext& inner) {
                             auto plan = plan_sparse_columns(slice, inner);
                             return plan ? *std::move(plan) : plan_step(slice, inner);
                           });
  }
  return plan_slices_of(problem, 0, piece, threads, context.exchanged, context.for_each_of(threads), plan_packed);
}

std::optional<StepPlan> plan_slices(const Problem& problem, const StepContext& context, bool buffered) {
  const Index bytes = data_bytes(problem);
  const int threads = threads_worth_using(context.threads, bytes, problem.precision());
  const Index budget = buffered ? first_cache_bytes() / 4 : first_cache_bytes() / 2;
  for (std::size_t i = 0; i < problem.loops().size(); ++i) {
    const Dim& loop = problem.loops()[i];
    if (buffered && !slices_are_independent(problem, i)) continue;
    // A slice must still be made of runs of several cache lines.
    const Index stride =
        std::min(std::abs(loop.out), std::abs(loop.in == 0 ? loop.out : loop.in)) * scalar_bytes(problem.precision());
    Index least = ceil_div(buffered ? 256 : 1024, stride);
    // A buffer for each thread, and another for its transform. If that is too much, several axes go one by one.
    const auto too_large = [&] {
      return buffered && least > 1 && 2 * least * (bytes / loop.n) > budget_for_each(threads, context.budget);
    };
    if (too_large() && problem.axes().size() > 1 && bytes > context.budget) continue;
    while (too_large() && least * stride >= 2 * kCacheLine) least /= 2;
    // Shorter runs cost less than a buffer that spills from the cache.
    if (buffered && least * stride >= 4 * kCacheLine && least > 1 &&
        least * (bytes / loop.n) > second_cache_bytes() / 2)
      least /= 2;
    Index piece = std::max(least, budget / (bytes / loop.n));
    Index grain = ceil_div(kCacheLine, stride);
    if (piece >= 16) {
      piece = round_down(piece, 16);
      grain = std::max<Index>(grain, 4);
    }
    if (context.batch_in_lanes == BatchInLanes::yes && i + 1 == problem.loops().size()) {
      grain = kCacheLine / scalar_bytes(problem.precision()) / (problem.kind() == Kind::c2c ? 2 : 1);
      piece = std::max(grain, round_down(piece, grain));
    }
    if (2 * piece > loop.n) continue;
    piece = balanced_piece(loop.n, piece, ceil_div(least, 2), grain, bytes / loop.n);
    const Index slices = ceil_div(loop.n, piece);
    const auto speedup_within = [&](Index size) { return speedup_with_exchange(threads, size, problem.precision()); };
    if (speedup_on_units(threads, slices) >= speedup_within(bytes))
      return plan_slices_of(problem, i, piece, threads, context.exchanged, context.for_each_of(threads));
    if (speedup_within(bytes / slices) >= speedup_within(bytes)) {
      return plan_slices_of(problem, i, piece, 1, false, context);
    }
  }
  return std::nullopt;
}

}  // namespace fftlift::cpu
