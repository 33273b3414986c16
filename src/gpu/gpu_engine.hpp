// The GPU as an Engine: any Problem in float or double that is not empty, and fits.
#pragma once

#include "gpu/device/failure.hpp"
#include "gpu/runtime/runtime.hpp"
#include "stages/engine.hpp"

namespace fftlift::gpu {

constexpr bool can_run(Precision precision) { return precision == Precision::f32 || precision == Precision::f64; }

// Planning settles how the work is cut up, by the memory there is now. Planning and running throw Failure.
class GpuEngine final : public stages::Engine {
 public:
  GpuEngine(Runtime& runtime, Context context, Residence residence = {})
      : runtime_(runtime), context_(context), residence_(residence), budget_(context.pool->budget()) {}

  std::optional<stages::Transform> plan(const Problem& problem, Twiddles twiddles) override;
  std::optional<stages::Transform> plan(const Problem& problem) { return plan(problem, {}); }

 private:
  Runtime& runtime_;
  Context context_;
  Residence residence_;
  Index budget_;
};

// Staging may land under the pin of an array that was just freed. It is made before anything is queued, so the work can
// start again once that pin has gone.
template <class Work>
auto past_stale_pins(Runtime& runtime, const Work& work) {
  for (int tries_left = 8;; runtime.pins().drop_freed()) {
    try {
      return work();
    } catch (const PinRefused&) {
      if (--tries_left == 0) throw;
    }
  }
}

// For a transform of which the GPU does only parts. The arrays are pinned, and their pins checked, whole and before it
// starts: afterwards other threads are at work between the parts' rows.
stages::Transform holding_pins(Runtime& runtime, Context context, const Problem& problem, stages::Transform transform);

}  // namespace fftlift::gpu
