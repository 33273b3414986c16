#include "mpi/host_route.hpp"

#include "base/machine.hpp"
#include "mpi/column_stage.hpp"
#include "mpi/steps.hpp"
#include "mpi/twiddles.hpp"

namespace fftlift::mpi {
namespace {

// Less than this is copied sooner than it is handed to another thread.
constexpr Index kCopyBytesPerThread = 128 * kKiB;

// Beside a GPU the copies set the time, so they take idle cores unasked, as the GPU engine's own do.
constexpr int kCopyThreadsForGpu = 4;

class Builder {
 public:
  Builder(const Communicator& communicator, Workspace& workspace, const LocalPlanner& planner,
          HostRouteSettings settings)
      : communicator_(communicator),
        workspace_(workspace),
        planner_(planner),
        member_(communicator.member()),
        settings_(settings) {}

  HostRoute build(DistributedProblem problem) && {
    // Rows are transformed into the output, which has no room for them if its blocks are smaller. So they move first.
    if (problem.rank() > 1 && problem.kind != Kind::c2r && !problem.changes_axis() &&
        problem.input_blocks(ranks()) != problem.output_blocks(ranks())) {
      ColumnStep move{problem, Transposed::neither, matrix_of(problem, Transposed::neither, ranks())};
      move.problem.transposition = true;
      add_step(move);
      problem.in = problem.out;
      problem.in_place = true;
    }
    for (const Step& step : steps_of(problem, ranks())) std::visit([&](const auto& one) { add_step(one); }, step);
    return std::move(route_);
  }

 private:
  void add_step(const LocalStep& step) {
    if (const Index slices = step.blocks(ranks()).count(member_.rank); slices > 0) add(plan(step.on_slab(slices)));
  }

  void add_step(const TwiddleStep& step) {
    if (const Range rows = step.rows(ranks()).of(member_.rank); rows.count > 0)
      add(make_twiddle_stage(step.matrix, rows));
  }

  void add_step(const ColumnStep& step) {
    const Tiling tiling(step.matrix, {ranks(), settings_.fewest_threads, workspace_.nodes().count() > 1,
                                      settings_.for_gpu, step.has_real_side()});
    const auto plan_strip = [&](Index columns, Index elements) {
      const auto problem = step.on_strip({columns, elements, tiling.pitch(), !step.matrix.transposes});
      return problem ? plan(*problem) : nullptr;
    };
    auto stage = std::make_unique<ColumnStage>(communicator_, workspace_, tiling, step.transposed, copy_threads(tiling),
                                               plan_strip);
    route_.part_bytes = std::max(route_.part_bytes, stage->part_bytes());
    add(std::move(stage));
  }

  int copy_threads(const Tiling& tiling) const {
    if (!may_start_threads()) return 1;
    const int allowed = std::min(std::max(planner_.threads, settings_.for_gpu ? kCopyThreadsForGpu : 1), own_cores());
    return static_cast<int>(std::clamp<Index>(tiling.window_bytes() / kCopyBytesPerThread, 1, allowed));
  }

  StagePtr plan(const Problem& problem) const { return planner_.plan(problem, settings_.cpu_only); }
  void add(StagePtr stage) { route_.stages.push_back(std::move(stage)); }
  int ranks() const { return member_.ranks; }

  const Communicator& communicator_;
  Workspace& workspace_;
  const LocalPlanner& planner_;
  const Member member_;
  const HostRouteSettings settings_;
  HostRoute route_;
};

}  // namespace

HostRoute plan_host_route(const DistributedProblem& problem, const Communicator& communicator, Workspace& workspace,
                          const LocalPlanner& planner, HostRouteSettings settings) {
  return Builder(communicator, workspace, planner, settings).build(problem);
}

}  // namespace fftlift::mpi
