#include "mpi/distributed_plan.hpp"

#include <algorithm>
#include <exception>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "mpi/host_route.hpp"
#include "problem/decomposition.hpp"
#include "problem/problem_text.hpp"

namespace fftlift::mpi {
namespace {

void require(bool condition, const char* what) {
  if (!condition) throw NoPlan(what);
}

// The same on every rank that was given the same problem.
Problem checked_serial_problem(const DistributedProblem& problem, int ranks) {
  require(problem.rank() >= (is_halved(problem.kind) ? 2 : 1), "too few axes");
  require(std::ranges::all_of(problem.axes, [](const Dim& axis) { return axis.n > 0; }), "a size is not positive");
  require(problem.rank() != 2 || !is_halved(problem.kind) ||
              !(problem.kind == Kind::r2c ? problem.in : problem.out).swapped,
          "the real array of a 2-D transform cannot be transposed");
  ProblemSpec spec = serial_spec(problem);
  spec.in_place = false;
  const auto serial = Problem::make(spec);
  require(serial.has_value(), "a size is illegal or too large");
  for (const Placement& placement : {problem.in, problem.out}) {
    require(placement.block >= 0 && problem.blocks(placement, ranks).holders() <= ranks, "more blocks than ranks");
  }
  return *serial;
}

std::uint64_t fingerprint(const DistributedProblem& problem, const Problem& serial, int ranks) {
  std::size_t state = hash_values(serial.hash(), problem.howmany, problem.scrambled_in, problem.scrambled_out);
  for (const Dim& axis : problem.axes) state = hash_values(state, axis.n);
  for (const Placement& placement : {problem.in, problem.out}) {
    state = hash_values(state, placement.axis, problem.blocks(placement, ranks).block);
  }
  return state;
}

std::string text_of(const DistributedProblem& problem, int ranks) {
  ProblemSpec dense = problem.bare_spec();
  set_dense_strides(dense);
  std::string text = problem.transposition
                         ? formatted("transposition of {}x{}x{}", problem.axes[0].n, problem.axes[1].n, problem.howmany)
                         : to_text(Problem::derive(dense));
  text += formatted(" over {} rank(s)", ranks);
  if (problem.transposition) return text;
  if (problem.in.swapped || problem.out.swapped) text += ", transposed";
  if (problem.is_scrambled()) text += ", scrambled";
  return text;
}

}  // namespace

DistributedPlan::DistributedPlan(MPI_Comm communicator, FunctionRef<DistributedProblem()> state_problem,
                                 const LocalPlanner& planner, DistributedCheck::TallyFor tally_for)
    : communicator_(communicator) {
  const int ranks = communicator_.member().ranks;
  DistributedProblem problem;
  agree_on([&] {
    problem = state_problem();
    const Problem serial = checked_serial_problem(problem, ranks);
    flops_ = serial.nominal_flops() / ranks;
    problem_text_ = text_of(problem, ranks);
    return fingerprint(problem, serial, ranks);
  });
  require(try_one_rank(problem, planner) || try_routes(problem, planner, Workspace::of(communicator, communicator_)) ||
              try_routes(problem, planner, Workspace::unshared(communicator, communicator_)),
          "a rank is out of memory");
  if (communicator_.all(tally_for != nullptr)) check_.emplace(communicator_, problem, problem_text_, tally_for);
}

void DistributedPlan::agree_on(FunctionRef<std::uint64_t()> part) const {
  constexpr std::uint64_t failed = 0;
  std::uint64_t outcome = failed;
  try {
    outcome = part() << 1 | 1;
  } catch (const std::exception& error) {
    communicator_.all_equal(failed);
    throw NoPlan(error.what());
  }
  require(communicator_.all_equal(outcome), "another rank failed, or was given another problem");
}

bool DistributedPlan::try_one_rank(const DistributedProblem& problem, const LocalPlanner& planner) {
  const auto [rank, ranks] = communicator_.member();
  const Index holders =
      std::max(problem.blocks(problem.in, ranks).holders(), problem.blocks(problem.out, ranks).holders());
  if (holders > 1 && problem.howmany > 0) return false;
  agree_on([&, first = rank == 0] {
    if (first) stages_.push_back(planner.plan(Problem::derive(serial_spec(problem)), /*cpu_only=*/false));
    return 0;
  });
  route_text_ = "one rank alone";
  return true;
}

// Beside the GPU route the local plans keep to the CPU, or each rank would start CUDA for itself.
bool DistributedPlan::try_routes(const DistributedProblem& problem, const LocalPlanner& planner,
                                 std::shared_ptr<Workspace> workspace) {
  workspace_ = std::move(workspace);
  auto layout = GpuLayout::find(communicator_, workspace_->nodes(), planner.gpu);
  auto program = layout ? make_gpu_program(problem, layout->groups, communicator_.member()) : std::nullopt;
  const bool cpu_only = program && !layout->required;
  auto stages = plan_on_host(problem, planner, cpu_only);
  if (!stages) return false;
  stages_ = std::move(*stages);
  if (program) {
    gpu_route_ = std::make_unique<GpuRoute>(problem, std::move(*layout), std::move(*program), communicator_,
                                            *workspace_, planner, cpu_only ? estimated_seconds_of(stages_) : 0);
    if (cpu_only && gpu_route_->is_large()) if_gpu_is_full_ = plan_on_host(problem, planner, /*cpu_only=*/false);
  }
  const int nodes = workspace_->nodes().count();
  route_text_ = nodes == 1 ? "shared memory"
                : nodes == communicator_.member().ranks
                    ? "messages"
                    : formatted("shared memory, and messages between {} nodes", nodes);
  return true;
}

std::optional<Stages> DistributedPlan::plan_on_host(const DistributedProblem& problem, const LocalPlanner& planner,
                                                    bool cpu_only) {
  const auto fewest_threads = static_cast<int>(-communicator_.max(-planner.threads));
  HostRoute route;
  const auto plan = [&](bool for_gpu) {
    agree_on([&] {
      route = plan_host_route(problem, communicator_, *workspace_, planner, {fewest_threads, for_gpu, cpu_only});
      return 0;
    });
  };
  // Only the serial planner knows whether a GPU would pay for a rank's share.
  plan(false);
  if (!communicator_.all(engine_of(route.stages) == Engine::cpu)) plan(true);
  if (!workspace_->reserve(communicator_, route.part_bytes)) return std::nullopt;
  return std::move(route.stages);
}

const Stages& DistributedPlan::host_stages() const {
  return if_gpu_is_full_ && gpu_route_->did_not_fit() ? *if_gpu_is_full_ : stages_;
}

ranks::Verdict DistributedPlan::run(void* in, void* out) const {
  if (!check_) return run_a_route(in, out);
  ranks::Verdict verdict{};
  check_->run(
      in, out, [&] { return engine(); }, [&] { verdict = run_a_route(in, out); });
  return verdict;
}

ranks::Verdict DistributedPlan::run_a_route(void* in, void* out) const {
  const auto on_host = [&] {
    const Stages& stages = host_stages();
    for (const StagePtr& stage : stages) stage->run(stage == stages.front() ? in : out, out);
  };
  if (gpu_route_) return gpu_route_->run(in, out, on_host);
  on_host();
  return ranks::Verdict::host_only;
}

Engine DistributedPlan::engine() const { return is_on_gpu() ? Engine::gpu : engine_of(host_stages()); }

double DistributedPlan::estimated_seconds() const {
  return is_on_gpu() ? gpu_route_->estimated_seconds() : estimated_seconds_of(host_stages());
}

std::string DistributedPlan::route_text(ranks::Verdict verdict) const {
  return ranks::is_on_gpu(verdict) ? gpu_route_->route_text(verdict) : route_text_;
}

std::string DistributedPlan::describe() const {
  if (is_on_gpu()) return formatted("(mpi {}, {})", problem_text_, gpu_route_->describe());
  std::string text = formatted("(mpi {}, by {}", problem_text_, route_text_);
  for (const StagePtr& stage : host_stages()) text.append("\n ").append(stage->describe());
  return text + ')';
}

}  // namespace fftlift::mpi
