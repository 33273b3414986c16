#include "planner/division.hpp"

#include <algorithm>
#include <limits>

#include "base/thread_pool.hpp"
#include "costs/costs.hpp"
#include "problem/decomposition.hpp"
#include "problem/side.hpp"

namespace fftlift {
namespace {

// A smaller transform is over before both engines have got going.
constexpr Index kLeastSharedBytes = 4 * kMiB;

// Adds stage `number`, divided so that both engines finish together, or on the cores alone if that is sooner.
void add_stage(SharedEstimate& total, std::size_t number, const stages::DivisiblePart& part, int threads,
               const Conditions& conditions) {
  const auto with_entries = [&](Index entries) { return with_loop_size(part.problem, part.loop, entries); };
  const auto on_gpu = [&](int percent) {
    const GpuWork work(with_entries(part.entries_for(percent)));
    // Otherwise its copies would need the cores too.
    if (!work.up.can_be_pinned || !work.down.can_be_pinned) return std::numeric_limits<double>::infinity();
    return gpu_times(work, conditions).latency;
  };
  // One thread drives the GPU.
  const auto on_cpu = [&](int percent) {
    const Index entries = part.problem.loops()[part.loop].n - part.entries_for(percent);
    return cpu_seconds(with_entries(entries), threads - 1, part.twiddles);
  };
  constexpr int half = 50;
  const double share = part.share_for(half);
  const int percent = stages::even_percent(share / on_gpu(half), (1 - share) / on_cpu(half));
  const double gpu = on_gpu(percent);
  const double cpu = on_cpu(percent);
  const double alone = cpu_seconds(part.problem, threads, part.twiddles);
  const bool shares = std::max(gpu, cpu) < alone;
  total.division.gpu_percent[number] = shares ? percent : 0;
  total.seconds += shares ? std::max(gpu, cpu) + costs.gpu.shared_stage : alone;
  total.gpu_weighted_seconds += shares ? gpu * part.share_for(percent) : 0;
  total.gpu_seconds += shares ? gpu : 0;
  total.cpu_seconds += shares ? cpu : alone;
}

}  // namespace

double SharedEstimate::seconds_with_cpu_at(double speed) const {
  const double gpu_part = gpu_weighted_seconds / seconds;
  return seconds / (gpu_part + (1 - gpu_part) * speed);
}

std::optional<SharedEstimate> estimate_sharing(const Problem& problem, int threads, const Conditions& conditions) {
  std::optional<SharedEstimate> best;
  // The program's own parallel loop may run anything on any thread, which an execute on the GPU cannot wait for.
  if (threads < 2 || data_bytes(problem) < kLeastSharedBytes || has_parallel_loop()) return best;
  for (const bool by_axes : {false, true}) {
    const auto parts = stages::divisible_parts(problem, by_axes);
    SharedEstimate estimate{{by_axes}};
    for (std::size_t i = 0; i < parts.size(); ++i) add_stage(estimate, i, parts[i], threads, conditions);
    if (estimate.gpu_seconds > 0 && (!best || estimate.seconds < best->seconds)) best = estimate;
  }
  return best;
}

}  // namespace fftlift
