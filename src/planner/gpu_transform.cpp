#include "planner/gpu_transform.hpp"

#include <stdexcept>

#include "base/log.hpp"
#include "gpu/device/counters.hpp"
#include "gpu/gpu_engine.hpp"
#include "stages/out_of_core.hpp"

namespace fftlift {
namespace {

// The GPU, with the CPU behind each part of a problem. Earlier stages may have overwritten the whole problem's input.
class GpuThenCpu final : public stages::Engine {
 public:
  GpuThenCpu(gpu::Runtime& runtime, gpu::Context context, GpuRequest whole)
      : runtime_(runtime), gpu_(runtime, context), whole_(std::move(whole)) {}

  std::optional<stages::Transform> plan(const Problem& problem, Twiddles twiddles) override {
    auto transform = gpu_.plan(problem, twiddles);
    if (!transform || problem == whole_.problem) return transform;
    GpuRequest part = whole_;
    part.problem = problem;
    transform->run = [&runtime = runtime_, part, twiddles, on_gpu = std::move(transform->run)](
                         const Arrays& arrays, stages::Outcome& outcome) {
      const bool touched_before = std::exchange(outcome.output_touched, false);
      try {
        on_gpu(arrays, outcome);
      } catch (const gpu::Failure& failure) {
        const bool redone = can_redo_on_cpu(runtime, failure, part, outcome);
        outcome.output_touched |= touched_before;
        if (!redone) throw;
        outcome.left_gpu = true;
        stages::CpuEngine(part.threads).transform(part.problem, twiddles).run(arrays, outcome);
      }
    };
    return transform;
  }

 private:
  gpu::Runtime& runtime_;
  gpu::GpuEngine gpu_;
  GpuRequest whole_;
};

template <class Make>
stages::Transform or_out_of_memory(const Make& make) {
  try {
    return make();
  } catch (const std::length_error& error) {
    throw gpu::OutOfMemory(error.what());
  }
}

}  // namespace

stages::Transform make_gpu_transform(gpu::Runtime& runtime, gpu::Context context, const GpuRequest& request) {
  const auto engine = std::make_shared<GpuThenCpu>(runtime, context, request);
  return or_out_of_memory([&] {
    if (!request.division) return divide_to_fit(request.problem, *engine, stages::CpuEngine(runtime.platform().cores));
    return gpu::holding_pins(runtime, context, request.problem,
                             share(request.problem, *request.division, engine, request.threads, request.follows_clock));
  });
}

stages::Transform make_resident_transform(gpu::Runtime& runtime, gpu::Context context, const Problem& problem,
                                          gpu::Residence residence) {
  gpu::GpuEngine engine(runtime, context, residence);
  return or_out_of_memory([&] { return divide_to_fit(problem, engine, stages::CpuEngine(1)); });
}

bool can_redo_on_cpu(gpu::Runtime& runtime, const gpu::Failure& failure, const GpuRequest& request,
                     const stages::Outcome& outcome) {
  if (request.problem.in_place() && outcome.output_touched) return false;
  // Expected in a forked child and at exit, so nothing is said.
  if (dynamic_cast<const gpu::Closed*>(&failure)) return true;
  if (request.required) return false;
  ++gpu::counters.failures;
  announce_fallback(runtime, failure.what());
  return true;
}

void announce_fallback(gpu::Runtime& runtime, const std::string& reason) {
  if (!runtime.fallback_announced.exchange(true) || logging())
    print_line("using the CPU in place of the GPU: " + reason);
}

}  // namespace fftlift
