// A distributed problem climbs two steps, each once it would have repaid its cost. The first, from the CPU to
// staging, is the serial planner's own rule (engine_policy.hpp), and starts CUDA on one rank of each group. The second
// starts it on the others too, so that no core has to copy. Both count estimated seconds, so a rerun moves at the same
// calls.
#include <algorithm>
#include <cmath>
#include <limits>

#include "base/host_state.hpp"
#include "costs/costs.hpp"
#include "cpu/caches.hpp"
#include "gpu/device/failure.hpp"
#include "problem/side.hpp"
#include "ranks/planner_gpu.hpp"

namespace fftlift::ranks {
namespace {

// Estimates are rough. A problem must look this much faster before it moves, and one that is timed may be this much
// slower on the CPU than it looks.
constexpr double kWorthMoving = 0.85;
constexpr double kWorthTiming = 2;
constexpr double kWorthContexts = 0.8;

constexpr double kNever = std::numeric_limits<double>::infinity();

struct Estimates {
  double cpu = 0, staged = kNever, direct = kNever;

  // A context for every rank costs much memory, on the host and on the GPU, so a small gain is not enough.
  bool prefers_direct() const { return direct < kWorthContexts * staged; }
  double best_gpu() const { return prefers_direct() ? direct : staged; }
};

// The local plans' estimates take the memory to be theirs alone. A transposed side saves a copy, but the strided pass
// that takes its place is no cheaper.
double host_seconds(const Job& job, double bytes) {
  const double copies = std::max(job.exchanges, 2) * job.rank_share * bytes / costs.gpu.host_exchange_speed;
  const bool is_cached = job.group_share * bytes <= static_cast<double>(cpu::shared_cache_bytes());
  const double rivals = is_cached ? 0 : std::min<double>(job.group_ranks, costs.gpu.most_crowding_ranks) - 1;
  return (job.local_seconds + copies) * (1 + costs.gpu.crowding * rivals);
}

Estimates estimate(const Job& job, const Workload& workload, gpu::Runtime& runtime, int groups_on_gpu) {
  gpu::Traits alone = runtime.platform().traits;
  alone.sharing_ranks = 1;
  const auto bytes = static_cast<double>(data_bytes(job.whole));
  const double share = job.group_share * groups_on_gpu;
  const double both_ways = 2 * share * bytes / alone.link_bytes_per_second;
  const double one_copy = job.rank_share * bytes / costs.gpu.core_copy_speed;
  GpuWork in_one_piece = workload.gpu_work;
  in_one_piece.chunks = 1;
  // Messages cost both engines the same, but the GPU's must also cross the link.
  const int exchanges = job.has_several_groups ? job.exchanges : 0;
  const double common = share * gpu_times(in_one_piece, {.traits = alone}).latency + costs.gpu.round_trip +
                        (4 + exchanges) * costs.gpu.agreement + exchanges * both_ways / 2;

  Estimates estimates{host_seconds(job, bytes)};
  if (groups_on_gpu > kMostContexts) return estimates;
  const double pinning =
      runtime.expects_kept_pins(nullptr, job.whole.in_place()) ? 0 : 2 * job.rank_share * bytes * costs.gpu.pin_byte;
  if (job.group_ranks > 1) {
    // The leader's own slab goes directly. For the rest, the nearer the link and the cores are in speed, the more often
    // each waits for the other.
    const double cores = 1 + costs.gpu.staging_thread_share * (job.copy_threads - 1);
    const double rest = both_ways * (1 - job.rank_share / job.group_share);
    estimates.staged =
        common + pinning - rest + std::hypot(rest / costs.gpu.shared_staging_link_share, 2 * one_copy / cores);
  }
  if (job.can_connect && job.group_ranks * groups_on_gpu <= kMostContexts)
    estimates.direct = common + pinning + (job.group_ranks - 1) * costs.gpu.rank_turn;
  return estimates;
}

class PlannerAdvisor final : public Advisor {
 public:
  PlannerAdvisor(PlannerGpu& gpu, const Job& job)
      : gpu_(gpu), planner_(gpu.planner()), job_(job), workload_(planner_.workload(job.whole, job.ranks)) {
    if (workload_) estimates_ = estimate(job, *workload_, planner_.runtime(), gpu.groups_on_gpu(job.group_ranks));
  }

  bool could_pay() const noexcept override {
    return should_pay() || (job_.follows_clock && estimates_.best_gpu() < kWorthTiming * estimates_.cpu);
  }
  bool should_pay() const noexcept override {
    return job_.required || estimates_.best_gpu() < kWorthMoving * estimates_.cpu;
  }
  double cpu_seconds() const noexcept override { return estimates_.cpu; }
  double gpu_seconds() const noexcept override { return workload_ ? estimates_.best_gpu() : costs.gpu.round_trip; }

  Verdict advise() noexcept override {
    const DefaultFloatingPoint no_traps;
    const Verdict best = estimates_.prefers_direct() ? Verdict::direct : Verdict::staged;
    if (job_.required) return best;
    const double saving = std::min(likely_cpu_seconds(), estimates_.staged) - estimates_.best_gpu();
    const double credit = gpu_.credit_for_contexts += std::max(saving, 0.0);
    way_ = credit >= costs.gpu.start_for_each_rank * (job_.group_ranks - 1) ? best : Verdict::staged;

    const EnginePolicy::Advice advice = policy().advise(call(way_));
    if (advice.on_gpu()) return way_;
    if (advice.prepare) return Verdict::warm_up;
    switch (advice.reason) {
      case Reason::cpu_is_faster: return way_ == best ? Verdict::cpu_is_faster : Verdict::not_repaid;
      case Reason::not_repaid: return Verdict::not_repaid;
      case Reason::refused: return Verdict::refused;
      default: return Verdict::slow_gpu;
    }
  }

  void note(Verdict outcome, double seconds) noexcept override {
    if (job_.required) return;
    const DefaultFloatingPoint no_traps;
    if (!is_on_gpu(outcome)) return policy().note_cpu_time(call(way_), seconds);
    policy().note_gpu_time(call(way_), seconds, seconds_by(outcome));
    try {
      if (!policy().traits()) policy().note_started(gpu_.open().traits);
    } catch (const gpu::Closed&) {
      // The next execute is refused.
    }
  }

  void note_refused() noexcept override {
    const DefaultFloatingPoint no_traps;
    if (!job_.required) policy().note_refused(call(way_), "a rank may not start CUDA", /*crowded=*/true);
  }

 private:
  EnginePolicy& policy() const { return planner_.policy_of_this_thread(); }

  double likely_cpu_seconds() const {
    const double timed = job_.follows_clock ? policy().timed_cpu_seconds(*workload_) : 0;
    return timed > 0 ? timed : estimates_.cpu;
  }

  double seconds_by(Verdict way) const { return way == Verdict::direct ? estimates_.direct : estimates_.staged; }

  EnginePolicy::Call call(Verdict way) const {
    const double cpu = likely_cpu_seconds();
    return {.workload = *workload_,
            .forecast = {cpu, seconds_by(way), seconds_by(way) < kWorthMoving * cpu ? 1.0 : 0.0},
            .ranks = gpu_.groups_on_gpu(job_.group_ranks),
            .has_spare_core = job_.has_spare_core,
            .follows_clock = job_.follows_clock};
  }

  PlannerGpu& gpu_;
  Planner& planner_;
  const Job job_;
  const std::shared_ptr<const Workload> workload_;  // null if the problem is too small to move unasked
  Estimates estimates_;
  Verdict way_ = Verdict::staged;  // that the last advice weighed
};

}  // namespace

std::unique_ptr<Advisor> PlannerGpu::make_advisor(const Job& job) noexcept {
  return std::make_unique<PlannerAdvisor>(*this, job);
}

}  // namespace fftlift::ranks
