// Problems of one axis. Lines take one batch axis, the one that suits them best, and the others are plain loops around
// them. Threads share those loops and pieces of the batch, or else, where lines are few and long, work within each
// line.
#include <cstdlib>

#include "base/factors.hpp"
#include "base/text.hpp"
#include "cpu/caches.hpp"
#include "cpu/lines/costs.hpp"
#include "cpu/lines/strips.hpp"
#include "cpu/steps/grid.hpp"
#include "cpu/steps/plain_lines.hpp"
#include "cpu/team.hpp"

namespace fftlift::cpu {
namespace {

class LineLoop final : public Step {
 public:
  LineLoop(Grid grid, int threads, std::unique_ptr<Lines> lines)
      : Step(threads > 1 ? formatted("{} threads", threads) : ""),
        grid_(std::move(grid)),
        lines_(adopt(std::move(lines))),
        team_(make_team(threads, lines_->scratch_bytes())) {}

  void run(const Arrays& arrays, Byte* scratch) const override {
    team_.run(grid_.units(), child_scratch(scratch), [&](Index begin, Index end, Byte* own) {
      grid_.for_each_run(begin, end, [&](Index in, Index out, Index count, const Dim& loop) {
        lines_->repeat(loop, bytes_of(arrays.in) + in, bytes_of(arrays.out) + out, count, own);
      });
    });
  }

 private:
  Grid grid_;
  std::unique_ptr<Lines> lines_;
  Team team_;
};

// The same where threads share the columns of each matrix.
class StripLoop final : public Step {
 public:
  // The grid has a unit for each matrix, and `columns` counts bytes.
  StripLoop(Grid matrices, Dim columns, SharedStrips strips, int threads, std::unique_ptr<Lines> lines)
      : Step(formatted("{} threads", threads)),
        matrices_(std::move(matrices)),
        columns_(columns),
        strips_(strips),
        lines_(adopt(std::move(lines))),
        team_(make_team(threads, lines_->scratch_bytes())) {}

  void run(const Arrays& arrays, Byte* scratch) const override {
    team_.run(matrices_.units() * strips_.count(), child_scratch(scratch), [&](Index begin, Index end, Byte* own) {
      for (Index unit = begin; unit < end; ++unit) {
        const Index matrix = unit / strips_.count();
        matrices_.for_each(matrix, matrix + 1, [&](Index in_at, Index out_at, Index /*entries*/) {
          Byte* out = bytes_of(arrays.out) + out_at;
          const auto [first, width] = strips_.at(unit % strips_.count(), out);
          lines_->run(bytes_of(arrays.in) + in_at + first * columns_.in, out + first * columns_.out, width, own);
        });
      }
    });
  }

 private:
  Grid matrices_;
  Dim columns_;
  SharedStrips strips_;
  std::unique_ptr<Lines> lines_;
  Team team_;
};

// One choice of the batch axis.
struct Batching {
  Dims outer;
  Dim batch;
  Index piece = 1;
  int threads = 1;  // on the loops
  Candidates candidates;
  std::optional<SharedStrips> strips = {};
  double cost = 0;              // with the first candidate
  bool exceeds_budget = false;  // and the lines are not rows, whose candidates see to that
};

// Sets the batching's cost, and takes away the threads that would add to it.
void price(Batching& batching, const Problem& problem, const LineSpec& spec, bool exchanged) {
  const Index bytes = data_bytes(problem);
  const Index pieces = batching.strips ? batching.strips->count() : ceil_div(batching.batch.n, batching.piece);
  Loop loop{.work = (batching.candidates[0].cost + page_walk_cost(spec)) * static_cast<double>(problem.batch()),
            .bytes = fetched_bytes(problem),
            .threads = batching.threads,
            .units = problem.batch() / batching.batch.n * pieces,
            .exchanged = exchanged,
            .row_bytes = spec.has_adjacent_lines() && pieces > 1 ? problem.batch() * spec.out_element() : 0};
  // Threads within a line have counted their fetches of its elements, but not the gaps.
  if (spec.threads > 1) {
    const Index gaps = std::exchange(loop.bytes, 0) - bytes;
    if (gaps > 0) loop.work += costs.cpu.shared_line_gaps * loop_cost({0, gaps, spec.threads, spec.threads, true});
  }
  batching.threads = loop.threads = quickest_threads(loop);
  batching.cost = loop_cost(loop) + (batching.outer.empty() ? 0 : costs.cpu.line_loop);
}

Batching batching_for(const Problem& problem, const StepContext& context, Index batch_axis) {
  Batching result{problem.loops(), {}, 1, 1, {}};
  if (batch_axis >= 0) {
    result.batch = result.outer[batch_axis];
    result.outer.erase(result.outer.begin() + batch_axis);
  }
  const Dim& axis = problem.axes()[0];
  LineSpec spec = line_spec(problem, result.batch, context);
  if (spec.in_points() == 1) spec.in.point = spec.in_element();
  if (spec.out_points() == 1) spec.out.point = spec.out_element();

  // Threads take whole lines unless there are too few of those, and they are long.
  const Index bytes = data_bytes(problem);
  const int threads = threads_worth_using(context.threads, bytes, problem.precision());
  // Convolutions work on several times the data, and a long row must also repay its extra trip through memory.
  const Index line_bytes = bytes / problem.batch() * (is_smooth(axis.n, kLargestRadix) ? 1 : 4) * 2 / 3;
  const bool adjacent = spec.has_adjacent_lines();
  const Index repeats = problem.batch() / result.batch.n;
  Index grain = adjacent ? 8 * kCacheLine / spec.out_element() : std::clamp<Index>(1024 / axis.n, 1, 16);
  while (adjacent && grain * spec.out_element() > kCacheLine && repeats * ceil_div(result.batch.n, grain) < threads)
    grain /= 2;
  const Index units = repeats * ceil_div(result.batch.n, grain);
  if (speedup_on_units(threads, units) < speedup_with_exchange(context.threads, line_bytes, problem.precision())) {
    spec.threads = threads_worth_using(context.threads, line_bytes / 2, problem.precision());
  } else {
    result.threads = static_cast<int>(std::min<Index>(threads, units));
  }
  spec.budget = budget_for_each(result.threads, context.budget);
  spec.in_team |= result.threads > 1;
  spec.in_memory = bytes * (problem.in_place() ? 1 : 2) > all_caches_bytes(threads);
  if (result.threads > 1 && spec.is_columns()) result.strips.emplace(spec, repeats, result.threads);
  if (result.strips && result.strips->count() == 1) result.strips.reset();
  spec.out_of_cache |= result.strips && context.exchanged;
  spec.count = result.piece =
      result.strips ? result.strips->usual_width() : piece_for_threads(result.batch.n, repeats, result.threads, grain);
  spec.repeats = result.outer.empty() ? 1 : result.outer.back().n;
  result.exceeds_budget = !spec.is_rows() && spec.exceeds_budget();
  result.candidates = candidates_for(spec);
  price(result, problem, spec, context.exchanged);
  return result;
}

Batching best_batching(const Problem& problem, const StepContext& context) {
  const Dims& loops = problem.loops();
  Batching best = batching_for(problem, context, std::ssize(loops) - 1);
  for (Index i = 0; i + 1 < std::ssize(loops); ++i) {
    const bool densest_input =
        std::ranges::all_of(loops, [&](const Dim& loop) { return std::abs(loops[i].in) <= std::abs(loop.in); });
    const bool longest = std::ranges::max_element(loops, {}, &Dim::n) == loops.begin() + i && loops.back().n < 16;
    if (!densest_input && !longest) continue;
    Batching other = batching_for(problem, context, i);
    if (other.cost < costs.cpu.batch_axis_margin * best.cost) best = std::move(other);
  }
  return best;
}

StepPtr build(const Batching& batching, Precision precision, int variant) {
  std::unique_ptr<Lines> lines = batching.candidates[variant < std::ssize(batching.candidates) ? variant : 0].build();
  if (batching.strips && batching.threads > 1) {
    const Dim columns{batching.batch.n, batching.batch.in * scalar_bytes(precision),
                      batching.batch.out * scalar_bytes(precision)};
    return std::make_unique<StripLoop>(Grid(precision, batching.outer, {}, 1), columns, *batching.strips,
                                       batching.threads, std::move(lines));
  }
  if (batching.outer.empty() && batching.threads == 1)
    return std::make_unique<PlainLines>(std::move(lines), batching.batch.n);
  return std::make_unique<LineLoop>(Grid(precision, batching.outer, batching.batch, batching.piece), batching.threads,
                                    std::move(lines));
}

}  // namespace

LineSpec line_spec(const Problem& problem, const Dim& batch, const StepContext& context) {
  LineSpec spec = LineSpec::of(kernels_for(problem.precision(), context.simd), problem, batch);
  spec.out_of_cache = context.out_of_cache;
  spec.in_team = context.in_team;
  spec.simd = context.simd;
  spec.budget = context.budget;
  return spec;
}

StepPlan plan_line_loop(const Problem& problem, const StepContext& context) {
  Batching best = best_batching(problem, context);
  if (best.exceeds_budget) {
    if (auto plan = plan_long_lines(problem, context)) return *std::move(plan);
  }
  const int variants = static_cast<int>(best.candidates.size());
  return {best.cost,
          [precision = problem.precision(), batching = std::move(best)](int variant) {
            return build(batching, precision, variant);
          },
          variants};
}

}  // namespace fftlift::cpu
