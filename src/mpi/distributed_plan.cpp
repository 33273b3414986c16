#include "mpi/distributed_plan.hpp"

#include <algorithm>
#include <exception>
#include <stdexcept>

#include "base/factors.hpp"
#include "base/text.hpp"
#include "mpi/pass.hpp"

namespace fftlift::mpi {
namespace {

void require(bool condition, const char* what) {
  if (!condition) throw std::invalid_argument(formatted("no MPI plan: {}", what));
}

ProblemSpec whole_problem(const DistributedProblem& problem) {
  return local_problem(problem, {kAllAxes, -1, 0, problem.in.swapped, problem.out.swapped, problem.in_place});
}

Problem checked_whole(const DistributedProblem& problem, int ranks) {
  require(problem.rank() >= (is_halved(problem.kind) ? 2 : 1), "too few axes");
  require(std::ranges::all_of(problem.axes, [](const Dim& axis) { return axis.n > 0; }), "a size is not positive");
  require(problem.rank() != 2 || !is_halved(problem.kind) ||
              !(problem.kind == Kind::r2c ? problem.in : problem.out).swapped,
          "the real array of a 2-D transform cannot be transposed");
  ProblemSpec spec = whole_problem(problem);
  spec.in_place = false;  // ranks with no rows may differ in that
  const auto whole = Problem::make(spec);
  require(whole.has_value(), "a size is illegal or too large");
  for (const Placement& placement : {problem.in, problem.out}) {
    require(placement.block >= 0 && problem.blocks(placement, ranks).holders() <= ranks, "more blocks than ranks");
  }
  return *whole;
}

// FFTW's radix is lopsided when the ranks divide n, which makes the exchanges' runs tiny. Where neither side is
// scrambled, any radix that leaves the same even blocks will do, so take the squarest.
Index squarest_radix(Index n, Index radix, Index ranks) {
  return n % (ranks * ranks) == 0 ? factor_below_root(n / (ranks * ranks)) * ranks : radix;
}

}  // namespace

DistributedPlan::DistributedPlan(MPI_Comm communicator, FunctionRef<DistributedProblem()> state_problem,
                                 const LocalPlanner& planner)
    : communicator_(communicator) {
  std::uint64_t fingerprint = 0;
  try {
    fingerprint = plan(state_problem(), planner);
  } catch (const std::exception&) {
    communicator_.all_equal(fingerprint);
    throw;
  }
  require(communicator_.all_equal(fingerprint), "another rank failed, or was given another problem");
}

std::uint64_t DistributedPlan::plan(const DistributedProblem& problem, const LocalPlanner& planner) {
  const int ranks = communicator_.seat().ranks;
  const Problem whole = checked_whole(problem, ranks);
  flops_ = whole.nominal_flops() / ranks;
  if (whole.empty() ||
      (problem.blocks(problem.in, ranks).holders() == 1 && problem.blocks(problem.out, ranks).holders() == 1)) {
    if (communicator_.seat().rank == 0) steps_.push_back(planner.plan(whole_problem(problem)));
  } else if (problem.rank() == 1 && problem.kind == Kind::c2c) {
    plan_one_dimension(problem, planner);
  } else {
    add_pass(problem, planner);
  }
  const std::string layout =
      formatted("{} {} {} {} {} {} {} {}", whole.hash(), problem.axes[0].n, problem.in.axis, problem.out.axis,
                problem.blocks(problem.in, ranks).block, problem.blocks(problem.out, ranks).block, problem.scrambled_in,
                problem.scrambled_out);
  return std::hash<std::string>()(layout) | 1;
}

// With n = r m, input j_m r + j_r and output k_m + m k_r, the transform is a twiddled r-by-m one. Its input is the
// transpose of the natural order, and so is its output: scrambled data is what leaves those transpositions out.
void DistributedPlan::plan_one_dimension(const DistributedProblem& problem, const LocalPlanner& planner) {
  const int ranks = communicator_.seat().ranks;
  const Index n = problem.axes[0].n;
  const auto radix =
      OneDimensional{n, problem.howmany, problem.backward, problem.scrambled_in, problem.scrambled_out}.radix(ranks);
  if (!radix) return add_pass(problem, planner);

  const Index r = problem.scrambled_in || problem.scrambled_out ? *radix : squarest_radix(n, *radix, ranks);
  const Placement by_rows;
  const Placement by_columns{.axis = 1, .swapped = true};
  DistributedProblem matrix = problem;
  if (!problem.scrambled_in) {
    matrix.axes = {{n / r}, {r}};
    matrix.in = by_rows;
    matrix.out = by_columns;
    matrix.only_moves = true;
    add_pass(matrix, planner);
    matrix.only_moves = false;
    matrix.in_place = true;
  }
  matrix.axes = {{r}, {n / r}};
  matrix.in = by_rows;
  matrix.out = problem.scrambled_out ? by_columns : by_rows;
  matrix.twiddled = true;
  add_pass(matrix, planner);
}

void DistributedPlan::add_pass(const DistributedProblem& problem, const LocalPlanner& planner) {
  steps_.push_back(std::make_unique<Pass>(problem, communicator_, planner));
}

void DistributedPlan::run(void* in, void* out) const {
  for (const auto& step : steps_) step->run(step == steps_.front() ? in : out, out);
}

Engine DistributedPlan::engine() const { return steps_.empty() ? Engine::cpu : steps_.back()->engine(); }

double DistributedPlan::estimated_seconds() const {
  double seconds = 0;
  for (const auto& step : steps_) seconds += step->estimated_seconds();
  return seconds;
}

std::string DistributedPlan::describe() const {
  std::string text = "(mpi";
  for (const auto& step : steps_) text.append("\n ").append(step->describe());
  return text + ')';
}

}  // namespace fftlift::mpi
