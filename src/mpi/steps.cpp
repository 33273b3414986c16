#include "mpi/steps.hpp"

#include <utility>

#include "base/factors.hpp"
#include "mpi/tiling.hpp"
#include "problem/decomposition.hpp"

namespace fftlift::mpi {
namespace {

using Axes = LocalStep::Axes;

constexpr Placement kByColumns{.axis = 1, .swapped = true};

// FFTW's radix is lopsided when the ranks divide n, which makes tiles tiny. Where neither side is scrambled, any radix
// that leaves the same even blocks will do, so take the squarest.
Index squarest_radix(Index n, Index radix, Index ranks) {
  return n % (ranks * ranks) == 0 ? factor_below_root(n / (ranks * ranks)) * ranks : radix;
}

Problem as_copy(ProblemSpec spec) { return Problem::derive(without_transform(std::move(spec))); }

class StepList {
 public:
  explicit StepList(int ranks) : ranks_(ranks) {}

  std::vector<Step> build(const DistributedProblem& problem) && {
    if (problem.transposition) {
      add_transposition(problem);
    } else if (const auto radix = problem.radix(ranks_)) {
      add_line(problem, *radix);
    } else if (problem.rank() == 1) {
      steps_.emplace_back(columns(problem, Transposed::neither));
    } else {
      add_both_ways(choose_columns(problem));
    }
    return std::move(steps_);
  }

 private:
  ColumnStep columns(const DistributedProblem& problem, Transposed transposed) const {
    return {problem, transposed, matrix_of(problem, transposed, ranks_)};
  }

  // Where the distributed axis changes, the strips may be cut from either side. A transform gains by taking
  // the input's, since out of place nothing then has to make way for them. A transposition is out of place either way,
  // and gains by writing the output in order. But a side whose distributed axis is short gives short tiles.
  ColumnStep choose_columns(const DistributedProblem& problem) const {
    if (!problem.changes_axis()) return columns(problem, Transposed::neither);
    ColumnStep input = columns(problem, Transposed::input);
    ColumnStep output = columns(problem, Transposed::output);
    if (input.has_real_side() && !allows_whole_cells(input.matrix)) return output;
    if (output.has_real_side() && !allows_whole_cells(output.matrix)) return input;
    const Index from_input = likely_tile_bytes(input.matrix);
    const Index from_output = likely_tile_bytes(output.matrix);
    return (problem.transposition ? 2 * from_output > from_input : from_output >= 2 * from_input) ? output : input;
  }

  // The rest is done on the side whose rows the matrix has. If both have them, r2c must take its halved axis first, and
  // c2r last.
  void add_both_ways(const ColumnStep& step) {
    const DistributedProblem& problem = step.problem;
    const auto add_rest = [&](const Placement& side) {
      step.has_real_side() ? add_local(problem.on_spectrum(), side, side, Axes::other_outer)
                           : add_local(problem, side, side, Axes::all_others);
    };
    const bool rows_first =
        step.transposed == Transposed::neither ? problem.kind != Kind::c2r : step.transposed == Transposed::output;
    if (rows_first) add_rest(problem.in);
    steps_.emplace_back(step);
    if (!rows_first) add_rest(problem.out);
  }

  // A column step has the distributed axis outermost on both sides, so any other order takes a local transposition.
  void add_transposition(DistributedProblem problem) {
    const Placement in = std::exchange(problem.in, {0, problem.in.block, false});
    const Placement out = std::exchange(problem.out, {1, problem.out.block, true});
    if (!in.is_outermost()) add_local(problem, in, problem.in, Axes::none);
    steps_.emplace_back(choose_columns(problem));
    if (!out.is_outermost()) add_local(problem, problem.out, out, Axes::none);
  }

  // The four-step FFT of decomposition.hpp, with n = m r. The m-point transforms go down the columns of the input and
  // leave an r-by-m matrix; after the twiddles, the r-point ones go down the columns of that. Scrambled data is what
  // saves an exchange: on input it is the transpose already, and on output it stays transposed.
  void add_line(const DistributedProblem& problem, Index radix) {
    const Index n = problem.axes[0].n;
    const Index r = problem.is_scrambled() ? radix : squarest_radix(n, radix, ranks_);
    const auto down_columns = [&](Index rows, bool transposes) {
      DistributedProblem matrix = problem;
      matrix.axes = {{rows}, {n / rows}};
      matrix.in = {};
      matrix.out = transposes ? kByColumns : Placement{};
      return columns(matrix, transposes ? Transposed::output : Transposed::neither);
    };
    const ColumnStep second = down_columns(r, problem.scrambled_out);
    if (problem.scrambled_in) {
      add_local(second.problem, {}, {}, Axes::all_others);
    } else {
      steps_.emplace_back(down_columns(n / r, /*transposes=*/true));
    }
    steps_.emplace_back(TwiddleStep{second.problem});
    steps_.emplace_back(second);
  }

  void add_local(DistributedProblem problem, const Placement& from, const Placement& to, Axes axes) {
    problem.in = from;
    problem.out = to;
    problem.in_place |= !steps_.empty();
    steps_.emplace_back(LocalStep{std::move(problem), axes});
  }

  const int ranks_;
  std::vector<Step> steps_;
};

}  // namespace

Problem LocalStep::on_slab(Index slices) const {
  ProblemSpec spec = slab_spec(problem, problem.in.axis, slices);
  if (axes == Axes::none) return as_copy(std::move(spec));
  if (axes == Axes::all_others) return inner_axes(std::move(spec));
  std::swap(spec.axes[0], spec.axes[1]);
  return outer_axis(std::move(spec));
}

bool ColumnStep::has_real_side() const {
  return (problem.kind == Kind::r2c && transposed == Transposed::input) ||
         (problem.kind == Kind::c2r && transposed == Transposed::output);
}

std::optional<Problem> ColumnStep::on_strip(const Strip& strip) const {
  if (problem.transposition && transposed == Transposed::neither) return std::nullopt;
  const int row_axis = (transposed == Transposed::input ? problem.out : problem.in).axis;
  const auto lay_out = [&](ProblemSpec& spec, Dim& rows) {
    spec.in_place = strip.in_place;
    if (!strip.pitch_bytes) return;
    const Index pitch = *strip.pitch_bytes / scalar_bytes(problem.precision);
    if (transposed != Transposed::input) rows.in = pitch;
    if (transposed != Transposed::output) rows.out = pitch;
  };
  if (has_real_side()) {
    ProblemSpec spec = slab_spec(problem, 1 - row_axis, strip.columns);
    lay_out(spec, spec.axes[1]);
    return inner_axes(std::move(spec));
  }
  DistributedProblem columns = problem.on_spectrum();
  columns.axes = {columns.axes[row_axis], {strip.columns}};
  columns.howmany = matrix.cell;
  columns.in = {.swapped = transposed == Transposed::input};
  columns.out = {.swapped = transposed == Transposed::output};
  ProblemSpec spec = dense_spec(columns);
  spec.loops[0].n = strip.elements;
  lay_out(spec, spec.axes[0]);
  return problem.transposition ? as_copy(std::move(spec)) : outer_axis(std::move(spec));
}

std::vector<Step> steps_of(const DistributedProblem& problem, int ranks) { return StepList(ranks).build(problem); }

int count_exchanges(const std::vector<Step>& steps) {
  int exchanges = 0;
  for (const Step& step : steps) {
    if (const auto* columns = std::get_if<ColumnStep>(&step)) exchanges += columns->matrix.transposes ? 1 : 2;
  }
  return exchanges;
}

}  // namespace fftlift::mpi
