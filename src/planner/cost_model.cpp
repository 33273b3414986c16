#include "planner/cost_model.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "costs/costs.hpp"
#include "cpu/caches.hpp"
#include "cpu/cpu_engine.hpp"
#include "gpu/execute/host_access.hpp"
#include "gpu/execute/workspace_pool.hpp"
#include "problem/side.hpp"

namespace fftlift {
namespace {

GpuWork::Crossing crossing_of(const gpu::TransferLayout& layout, const Side& side) {
  const Index span = (side.end() - side.lowest()) * side.scalar_bytes;
  return {layout.bytes(), layout.run_bytes(),
          layout.suits_dma() && !gpu::is_too_sparse_to_pin(span, layout.plane_bytes())};
}

double link_seconds(const GpuWork::Crossing& side, const Conditions& conditions) {
  const double rows = side.can_be_pinned ? costs.gpu.row_overhead / static_cast<double>(side.run_bytes) : 0;
  return static_cast<double>(side.bytes) / conditions.traits.link_bytes_per_second * (1 + rows);
}

double crossing_seconds(const GpuWork::Crossing& side, const Conditions& conditions, bool pinned_by_other_side) {
  const double link = link_seconds(side, conditions);
  const auto bytes = static_cast<double>(side.bytes);
  if (side.can_be_pinned && conditions.pinned) return link;
  if (side.can_be_pinned && gpu::prefers_call_pins(side.bytes, conditions.spare_cores))
    return link + (pinned_by_other_side ? 0 : costs.gpu.pin_call + costs.gpu.pin_byte * bytes);
  // A run shorter than a cache line wastes the rest of it.
  const double core_speed =
      costs.gpu.core_copy_speed * std::min(1.0, std::sqrt(static_cast<double>(side.run_bytes) / 64));
  const int threads = gpu::copy_threads_for(side.bytes, conditions.spare_cores);
  return (threads > 0 ? costs.gpu.wake_copy_threads : 0) +
         std::max(link / costs.gpu.staged_link_share, bytes / core_speed / (threads + 1));
}

double kernel_seconds(const GpuWork& work, const gpu::Traits& traits) {
  const double slowdown = work.is_double ? std::max(1.0, traits.double_slowdown / costs.gpu.free_double_slowdown) : 1;
  return costs.gpu.launch * work.launches + costs.gpu.map * static_cast<double>(work.mapped_bytes) +
         slowdown * (costs.gpu.fft_axis * static_cast<double>(work.fft_bytes) +
                     costs.gpu.convolution * static_cast<double>(work.convolved_bytes));
}

}  // namespace

double cpu_seconds(const Problem& problem, int threads, Twiddles twiddles) {
  constexpr double call = 3e-9;
  return call + cpu::estimated_seconds(problem, threads, twiddles);
}

GpuWork::GpuWork(const Problem& problem)
    : in_place(problem.in_place()), is_double(problem.precision() == Precision::f64) {
  const gpu::Program program = gpu::lower(problem, {});
  up = crossing_of(*program.upload, input_side(problem));
  down = crossing_of(*program.download, output_side(problem));
  const auto schedule = gpu::make_schedule(problem, {}, std::numeric_limits<Index>::max());
  if (schedule && schedule->middle_bytes == 0) chunks = std::ssize(schedule->chunks);
  for (const gpu::Operation& operation : program.operations) {
    if (const auto* map = std::get_if<gpu::Map>(&operation.work)) {
      ++launches;
      mapped_bytes += map->points * 2 * scalar_bytes(map->precision);
      continue;
    }
    const gpu::FftShape& shape = std::get<gpu::Fft>(operation.work).shape;
    const auto convolved = std::count_if(shape.n.begin(), shape.n.begin() + shape.rank, gpu::needs_convolution);
    launches += shape.rank + static_cast<int>(convolved);
    fft_bytes += shape.rank * shape.complex_bytes();
    convolved_bytes += convolved * shape.complex_bytes();
  }
}

GpuTimes gpu_times(const GpuWork& work, const Conditions& conditions) {
  const auto together = [&](double a, double b, double loss = costs.gpu.overlap_loss) {
    const double showing = std::max(loss, 1 / static_cast<double>(work.chunks));
    return std::max(a, b) + showing * std::min(a, b);
  };
  const double kernels = kernel_seconds(work, conditions.traits);
  // Links differ much in their speed both ways at once. A plan that the clock will put right hopes for a good one.
  const bool wary = conditions.pinned && work.up.can_be_pinned && work.down.can_be_pinned && !conditions.follows_clock;
  const double crossings =
      together(crossing_seconds(work.up, conditions, false), crossing_seconds(work.down, conditions, work.in_place),
               wary ? costs.gpu.duplex_loss : costs.gpu.overlap_loss);
  const double issue_to_end = costs.gpu.round_trip + together(kernels, crossings);
  const Index cached_bytes = conditions.cpu_reuses_arrays ? std::min(work.down.bytes, cpu::second_cache_bytes()) : 0;
  const double latency = issue_to_end + costs.gpu.cold_cache * static_cast<double>(cached_bytes);

  const double up = link_seconds(work.up, conditions);
  const double down = link_seconds(work.down, conditions);
  if (conditions.traits.sharing_ranks > 1)
    return {latency, std::max(costs.gpu.time_slice, kernels + costs.gpu.sliced_link_time * (up + down))};
  return {latency, std::max({costs.gpu.driver_turn, kernels, std::max(up, down) / costs.gpu.duplex_link_share,
                             issue_to_end / gpu::kMostConcurrentExecutes})};
}

double gpu_seconds(const Problem& problem, const gpu::Traits& traits) {
  const GpuTimes times = gpu_times(GpuWork(problem), {.traits = traits});
  return std::max(times.latency, traits.sharing_ranks * times.occupancy);
}

}  // namespace fftlift
