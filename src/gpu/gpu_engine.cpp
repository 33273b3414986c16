#include "gpu/gpu_engine.hpp"

#include <algorithm>

#include "gpu/device/gpu_scope.hpp"
#include "gpu/execute/pipeline.hpp"
#include "gpu/lower/twiddles.hpp"

namespace fftlift::gpu {
namespace {

constexpr Stream kProgramsStream{};

void run_schedule(Runtime& runtime, Context context, const Problem& problem, const Schedule& schedule,
                  const Arrays& arrays, stages::Outcome& outcome) {
  Device& device = *context.device;
  WorkspacePool::Lease lease(*context.pool, device, schedule);
  if (!schedule.upload() && !schedule.download()) {
    outcome.output_touched = true;
    for (const Chunk& chunk : schedule.chunks) {
      lease.workspace().queue_operations(schedule.programs[chunk.program], 0,
                                         offset_arrays(arrays, chunk.in_bytes, chunk.out_bytes), kProgramsStream);
    }
    return check(device.synchronize(kProgramsStream));
  }
  // The program may still be producing or using its array on the device.
  if (!schedule.upload() || !schedule.download()) check(device.synchronize(kProgramsStream));
  // Beside the transfers, allocating again costs little, and the program may need the memory before then.
  if (lease.workspace().memory_bytes() > kLargeDeviceBytes && runtime.program_may_use_cuda())
    lease.free_large_memory_afterwards();
  HostAccess access(runtime.pins(), lease.workspace(), problem, schedule, arrays, runtime.spare_cores());
  outcome.note(access.route());
  run_pipeline(lease.workspace(), schedule, access, arrays, problem.in_place(), outcome.output_touched);
}

template <class Work>
void with_gpu(Runtime& runtime, Context context, const Work& work) {
  const GpuScope scope;
  try {
    past_stale_pins(runtime, work);
  } catch (const OutOfMemory&) {
    throw;
  } catch (const Failure&) {
    if (!context.device->is_destroyed()) context.pool->faulted = true;
    throw;
  }
}

}  // namespace

// Others may hold much of the GPU, and cuFFT may want more than was expected, so the budget is halved until the memory
// is really there.
std::optional<stages::Transform> GpuEngine::plan(const Problem& problem, Twiddles twiddles) {
  const Index least_budget = std::min(context_.pool->budget() / 8, 16 * kMiB);
  for (;; budget_ /= 2) {
    auto schedule = make_schedule(problem, residence_, budget_);
    if (!schedule) return std::nullopt;
    if (twiddles.order > 0) add_twiddles(*schedule, problem, twiddles);
    try {
      with_gpu(runtime_, context_,
               [&] { const WorkspacePool::Lease lease(*context_.pool, *context_.device, *schedule); });
    } catch (const OutOfMemory&) {
      if (budget_ / 2 <= least_budget) throw;
      continue;
    }
    std::string description = describe(*schedule);
    return stages::Transform{[&runtime = runtime_, context = context_, problem, schedule = std::move(*schedule)](
                                 const Arrays& arrays, stages::Outcome& outcome) {
                               with_gpu(runtime, context, [&] {
                                 runtime.note_use();
                                 run_schedule(runtime, context, problem, schedule, arrays, outcome);
                               });
                             },
                             std::move(description)};
  }
}

stages::Transform holding_pins(Runtime& runtime, Context context, const Problem& problem, stages::Transform transform) {
  transform.run = [&runtime, context, problem, whole = Schedule{{lower(problem, {})}, {}},
                   run = std::move(transform.run)](const Arrays& arrays, stages::Outcome& outcome) {
    const GpuScope scope;
    std::optional<HostAccess> access;
    with_gpu(runtime, context, [&] {
      WorkspacePool::Lease lease(*context.pool, *context.device, WorkspacePool::ForPinProbes{});
      access.emplace(runtime.pins(), lease.workspace(), problem, whole, arrays, runtime.spare_cores()).vouch();
    });
    run(arrays, outcome);
  };
  return transform;
}

}  // namespace fftlift::gpu
