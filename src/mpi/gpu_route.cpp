#include "mpi/gpu_route.hpp"

#include <cstdlib>

#include "base/clock.hpp"
#include "base/host_state.hpp"
#include "base/log.hpp"
#include "base/machine.hpp"
#include "base/text.hpp"
#include "problem/problem_text.hpp"
#include "problem/side.hpp"

namespace fftlift::mpi {
namespace {

using ranks::Trouble;
using ranks::Verdict;

constexpr Index kLargeBytes = 128 * kMiB;
constexpr int kMostCopyThreads = 8;
constexpr double kNanosecond = 1e-9;

// Beside a verdict, in what the ranks tell each other.
constexpr std::uint64_t kBusy = 1 << 8;

}  // namespace

std::optional<GpuLayout> GpuLayout::find(const Communicator& communicator, const Nodes& nodes, ranks::RankGpu& gpu) {
  const ranks::Assignment assignment = gpu.assignment();
  const auto bit = [](EngineChoice engine) { return std::uint64_t{2} << static_cast<int>(engine); };
  const std::uint64_t said = communicator.any_bits(bit(assignment.engine) | (assignment.gpu != 0 ? 1 : 0));
  if ((said & 1) == 0 || (said & bit(EngineChoice::cpu)) != 0) return std::nullopt;
  auto groups = Groups::find(nodes, communicator.gather(assignment.gpu));
  if (!groups) return std::nullopt;
  return GpuLayout{std::move(*groups), (said & bit(EngineChoice::automatic)) == 0};
}

GpuRoute::GpuRoute(const DistributedProblem& problem, GpuLayout layout, GpuProgram program,
                   const Communicator& communicator, Workspace& workspace, const LocalPlanner& planner,
                   double local_seconds)
    : layout_(std::move(layout)),
      program_(std::move(program)),
      communicator_(communicator),
      workspace_(workspace),
      gpu_(planner.gpu),
      sizes_{program_.memory_bytes, SharedStaging::piece_bytes_for(program_.group_bytes, layout_.groups.most_ranks())},
      copy_threads_(may_start_threads() ? std::min(own_cores(), kMostCopyThreads) : 1) {
  const auto slowest = [&](double seconds) {
    return static_cast<double>(communicator.max(static_cast<Index>(std::min(seconds, 1e6) / kNanosecond))) *
           kNanosecond;
  };
  local_seconds = slowest(local_seconds);
  const int ranks = communicator.member().ranks;
  if (communicator.member().rank == layout_.groups.all[0].leader) {
    const Problem whole = Problem::derive(serial_spec(problem));
    const auto share = [&](Index bytes) {
      return static_cast<double>(bytes) / static_cast<double>(program_.in.bytes_of({0, ranks}).count);
    };
    const Index slab = std::max(program_.in.bytes_of({0, 1}).count, program_.out.bytes_of({0, 1}).count);
    advisor_ = gpu_.make_advisor({.whole = whole,
                                  .ranks = ranks,
                                  .group_ranks = static_cast<int>(layout_.groups.most_ranks()),
                                  .group_share = share(program_.group_bytes),
                                  .rank_share = share(slab),
                                  .local_seconds = local_seconds,
                                  .exchanges = count_exchanges(steps_of(problem, ranks)),
                                  .has_several_groups = layout_.groups.count() > 1,
                                  .copy_threads = copy_threads_,
                                  .has_spare_core = copy_threads_ > 1,
                                  .can_connect = layout_.groups.can_connect,
                                  .required = layout_.required,
                                  .follows_clock = planner.follows_clock});
  }
  if (communicator.all(!advisor_ || !advisor_->could_pay())) for_good_ = Verdict::cpu_is_faster;
  estimated_seconds_ = slowest(advisor_ && advisor_->should_pay() ? advisor_->gpu_seconds() : 0);
  estimated_cpu_seconds_ = slowest(advisor_ && !layout_.required ? advisor_->cpu_seconds() : 0);
  on_gpu_ = estimated_seconds_ > 0;
}

bool GpuRoute::is_large() const { return program_.group_bytes >= kLargeBytes && for_good_ != Verdict::cpu_is_faster; }

Verdict GpuRoute::run(void* in, void* out, FunctionRef<void()> on_host) {
  if (for_good_) return on_host(), *for_good_;
  const NoCancellation no_cancellation;
  // Threads may start two plans in a different order on each rank, so waiting for the shared memory could deadlock.
  std::unique_lock lock(workspace_.gpu_in_use, std::try_to_lock);
  const std::uint64_t said =
      communicator_.any_bits((advisor_ ? static_cast<std::uint64_t>(advisor_->advise()) : 0) | (lock ? 0 : kBusy));
  auto verdict = static_cast<Verdict>(said & ~kBusy);
  double start = seconds_now();
  if (ranks::is_on_gpu(verdict)) {
    std::unique_ptr<GroupGpu> spare;
    verdict = try_gpu((said & kBusy) != 0 ? spare : workspace_.gpu, verdict, in, out);
  }
  lock = {};
  on_gpu_ = ranks::is_on_gpu(verdict);
  if (on_gpu_) {
    gpu_.note_execute();
  } else {
    const int rank = communicator_.member().rank;
    if (verdict == Verdict::warm_up) {
      if (rank == layout_.groups.all[layout_.groups.index_of(rank)].leader) gpu_.warm_up(program_.transforms());
      verdict = Verdict::not_repaid;
    }
    start = seconds_now();
    on_host();
  }
  if (advisor_) advisor_->note(verdict, seconds_now() - start);
  return verdict;
}

Verdict GpuRoute::try_gpu(std::unique_ptr<GroupGpu>& held, Verdict way, void* in, void* out) {
  Trouble trouble = provide(held);
  if (!trouble) {
    const bool direct = layout_.groups.most_ranks() == 1 || (way == Verdict::direct && held->connect(communicator_));
    trouble = run_steps(*held, direct, in, out);
    if (!trouble) return direct ? Verdict::direct : Verdict::staged;
  }
  held.reset();
  return give_up(trouble);
}

Trouble GpuRoute::provide(std::unique_ptr<GroupGpu>& held) {
  GroupGpu::Sizes sizes = sizes_;
  if (held && held->groups() == layout_.groups) {
    sizes = {std::max(sizes.memory_bytes, held->sizes().memory_bytes),
             std::max(sizes.piece_bytes, held->sizes().piece_bytes)};
    if (sizes == held->sizes()) return {};
  }
  held.reset();
  held = std::make_unique<GroupGpu>(gpu_, layout_.groups, communicator_.member().rank, sizes, layout_.required);
  return held->open(communicator_, workspace_.nodes());
}

Trouble GpuRoute::run_steps(GroupGpu& gpu, bool direct, void* in, void* out) {
  const auto cross = [&](gpu::Direction direction, const Slabs& slabs, void* slab) {
    gpu.cross(
        communicator_,
        {direction, slabs, static_cast<std::byte*>(slab), slab == out, nullptr, sizes_.piece_bytes, copy_threads_},
        direct);
    return gpu.agree(communicator_);
  };
  if (Trouble trouble = cross(gpu::Direction::upload, program_.in, in)) return trouble;
  for (const auto& step : program_.steps) {
    if (const auto* transform = std::get_if<DeviceTransform>(&step)) {
      gpu.transform(*transform);
    } else if (const auto* map = std::get_if<DeviceMap>(&step)) {
      gpu.run_map(*map);
    } else {
      if (Trouble trouble = gpu.agree(communicator_)) return trouble;
      gpu.exchange(communicator_, std::get<GroupExchange>(step));
    }
  }
  if (Trouble trouble = gpu.agree(communicator_)) return trouble;
  Trouble trouble = cross(gpu::Direction::download, program_.out, out);
  const bool has_input = program_.in.bytes_of({communicator_.member().rank, 1}).count > 0;
  if (trouble && !communicator_.all(in != out || !has_input))
    stop_all_ranks("the GPU failed after an MPI transform's input was overwritten", trouble);
  return trouble;
}

Verdict GpuRoute::give_up(const Trouble& trouble) {
  if (trouble.verdict == Verdict::failed && layout_.required)
    stop_all_ranks("the GPU was asked for and cannot be used", trouble);
  if (trouble.verdict != Verdict::refused) {
    for_good_ = trouble.verdict;
  } else if (advisor_) {
    advisor_->note_refused();
  }
  if (trouble.text.empty()) return trouble.verdict;
  if (trouble.verdict == Verdict::failed || (trouble.verdict == Verdict::full && !is_large() && !layout_.required)) {
    gpu_.note_fallback(trouble.text);
  } else if (logging()) {
    print_line("the ranks cannot use the GPU as one: " + trouble.text);
  }
  return trouble.verdict;
}

// Not every launcher ends a job when one rank dies.
void GpuRoute::stop_all_ranks(const char* what, const Trouble& trouble) const {
  if (!trouble.text.empty()) print_line(formatted("{}: {}", what, trouble.text));
  MPI_Barrier(communicator_.handle());
  std::abort();
}

std::string GpuRoute::route_text(Verdict way) const {
  const char* how = way == Verdict::direct ? "every rank's own transfers" : "staging through shared memory";
  const int groups = layout_.groups.count();
  return groups == 1 ? formatted("{} to one GPU", how) : formatted("{} to {} GPUs", how, groups);
}

std::string GpuRoute::describe() const {
  std::vector<std::string> steps = {"upload"};
  for (const auto& step : program_.steps) {
    const auto* transform = std::get_if<DeviceTransform>(&step);
    steps.push_back(transform ? to_text(transform->problem)
                              : (std::holds_alternative<DeviceMap>(step) ? "twiddles" : "exchange"));
  }
  return formatted("on {} GPU(s)\n ({}, download)", layout_.groups.count(), joined(steps, ", "));
}

}  // namespace fftlift::mpi
