#include "planner/forecast.hpp"

#include <algorithm>

#include "base/hash.hpp"
#include "problem/side.hpp"

namespace fftlift {
namespace {

// Estimates are rough, so a plan must look this much faster before it moves, or is divided.
constexpr double kWorthMoving = 0.92;
constexpr double kWorthSharing = 0.85;
constexpr double kWorthQueueing = 0.8;
constexpr double kWorthTiming = 1.1;

gpu::Traits lone(gpu::Traits traits) {
  traits.sharing_ranks = 1;
  return traits;
}

Index middle_of(const Side& side) {
  Index offset = 0;
  for (const Extent& extent : side.extents) offset += extent.n / 3 * extent.stride;
  return offset * side.scalar_bytes;
}

// Threads that all wait for one link leave their cores idle, and threads that all compute leave the link idle. If each
// sends a share f of its calls, a call takes it t = (1 - f) cpu + f wait on average, and the link is busy for
// threads * f * occupancy of every t. The best f keeps the link nearly always busy, with only a short queue.
Forecast for_team(double cpu, GpuTimes gpu, int threads) {
  constexpr double busy = 0.7;
  constexpr double queueing = 1.5;
  constexpr double far_ahead = 2.5;
  const double all_on_gpu = std::max(gpu.latency, threads * gpu.occupancy);
  const double wait = gpu.latency + (queueing - 1) * std::min(gpu.latency, 2 * gpu.occupancy);
  // With a barrier after every call, a mix is only as fast as the CPU. So a GPU that is far ahead takes all.
  if (far_ahead * all_on_gpu < cpu || all_on_gpu <= wait) return {cpu, all_on_gpu, 1};
  if (wait >= cpu) return {cpu, wait, 0};
  return {cpu, wait, std::min(1.0, busy * cpu / (threads * gpu.occupancy + busy * (cpu - wait)))};
}

}  // namespace

Workload::Workload(const Problem& problem, int granted_threads, const gpu::Traits& traits)
    : threads(granted_threads),
      cpu_seconds(fftlift::cpu_seconds(problem, threads)),
      gpu_work(problem),
      middle_input(middle_of(input_side(problem))),
      middle_output(middle_of(output_side(problem))) {
  ProblemSpec spec = problem.spec();
  spec.backward = false;
  key = hash_values(Problem::derive(spec).hash(), threads);
  size_key = hash_values(0, problem.precision(), problem.kind());
  for (const Dim& axis : problem.axes()) size_key = hash_values(size_key, axis.n);

  gpu_alone_seconds = gpu_times(gpu_work, {.traits = lone(traits)}).latency;
  const double one_engine = std::min(cpu_seconds, gpu_alone_seconds);
  worth_timing = estimate_sharing(problem, threads, {.traits = lone(traits), .follows_clock = true});
  if (worth_timing && worth_timing->seconds > kWorthTiming * one_engine) worth_timing.reset();
  if (worth_timing) shared = estimate_sharing(problem, threads, {.traits = lone(traits)});
  if (shared && shared->seconds > kWorthSharing * one_engine) shared.reset();
}

Forecast forecast(const Workload& workload, double cpu_seconds, const Conditions& conditions) {
  const GpuTimes times = gpu_times(workload.gpu_work, conditions);
  const int ranks = conditions.traits.sharing_ranks;
  // Ranks wait for each other at every exchange, so they all go or none does.
  Forecast result =
      ranks == 1 && conditions.threads_sharing > 1
          ? for_team(cpu_seconds, times, conditions.threads_sharing)
          : Forecast{cpu_seconds, std::max(times.latency, ranks * conditions.threads_sharing * times.occupancy), 1};
  // The GPU's work, as a part of what it would have alone.
  double share = 1;
  if (const auto& shared = workload.sharing(conditions.follows_clock)) {
    const double speed = workload.cpu_seconds / cpu_seconds;
    const double balanced = shared->seconds_with_cpu_at(speed);
    const double part = shared->gpu_seconds / workload.gpu_alone_seconds * balanced / shared->seconds;
    const double gpu_part = part * result.gpu_seconds;
    const double together = conditions.pinned ? std::max(gpu_part, balanced) : gpu_part + shared->cpu_seconds / speed;
    // A plan that follows the clock also tries the GPU alone.
    if (!conditions.follows_clock || together < result.gpu_seconds) {
      share = part;
      result.gpu_seconds = together;
    }
  }
  if (cpu_seconds - result.saving() > kWorthMoving * cpu_seconds) result.gpu_calls = 0;

  Conditions sliced = conditions;
  sliced.traits.sharing_ranks = 2;
  const double turn = share * conditions.threads_sharing * gpu_times(workload.gpu_work, sliced).occupancy;
  result.most_others = static_cast<int>(std::clamp(kWorthQueueing * cpu_seconds / turn - 1, 0.0, 1e6));
  return result;
}

}  // namespace fftlift
