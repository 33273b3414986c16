#include "ranks/planner_gpu.hpp"

#include <algorithm>

#include "gpu/device/counters.hpp"
#include "gpu/device/gpu_scope.hpp"
#include "gpu/gpu_engine.hpp"

namespace fftlift::ranks {

int PlannerGpu::groups_on_gpu(Index group_ranks) const {
  return std::max(1, planner_.runtime().platform().traits.sharing_ranks / static_cast<int>(group_ranks));
}

Assignment PlannerGpu::assignment() noexcept {
  const std::string name = planner_.runtime().name_of(planner_.device());
  return {name.empty() ? 0 : std::hash<std::string>()(name) << 1 | 1, planner_.engine};
}

void PlannerGpu::warm_up(std::span<const Problem> problems) noexcept {
  try {
    const auto admission = admit();
    if (admission.obstacle) return;
    gpu::Runtime& runtime = planner_.runtime();
    const auto post = [&](WarmUp::Job job) { planner_.warm_up().post(std::move(job), runtime.warming_up); };
    post([&runtime, turn = admission.turn] { runtime.start_driver(); });
    post([this, turn = admission.turn] { open(); });
    for (const Problem& problem : problems) {
      post([this, &runtime, problem] {
        const gpu::Context context = open().context;
        if (!context.device) return;
        const gpu::GpuScope scope;
        gpu::WorkspacePool pool(context.device->info().memory);
        gpu::GpuEngine(runtime, {context.device, &pool}, {true, true}).plan(problem);
      });
    }
  } catch (const std::exception&) {
    // The execute that needs the GPU does the same, and says why it cannot.
  }
}

void PlannerGpu::note_execute() noexcept { ++gpu::counters.executes; }

void PlannerGpu::note_fallback(const std::string& reason) noexcept {
  ++gpu::counters.failures;
  announce_fallback(planner_.runtime(), reason);
}

}  // namespace fftlift::ranks
