#include "planner/measure.hpp"

#include <algorithm>
#include <limits>

#include "base/clock.hpp"
#include "base/memory.hpp"
#include "planner/cost_model.hpp"
#include "planner/executor.hpp"
#include "problem/scalar_types.hpp"
#include "problem/side.hpp"

namespace fftlift {
namespace {

// The model is trusted where it puts one engine this far ahead.
constexpr double kClearLead = 4;
// A rule's choice stands unless another is this much faster, so that noise does not decide.
constexpr double kWorthChanging = 0.97;
constexpr double kNever = std::numeric_limits<double>::infinity();

// Arrays with the problem's own strides, full of ordinary numbers.
class Scratch {
 public:
  explicit Scratch(const Problem& problem) : precision_(problem.precision()) {
    const Side in = input_side(problem);
    const Side out = output_side(problem);
    lowest_ = std::min(in.lowest(), out.lowest()) * in.scalar_bytes;
    plane_bytes_ = round_up(std::max(in.end(), out.end()) * in.scalar_bytes - lowest_, 4 * kKiB) + 256;
    input_planes_ = problem.split() ? 2 : 1;
    planes_ = input_planes_ * (problem.in_place() ? 1 : 2);
  }

  Index bytes() const { return planes_ * plane_bytes_; }

  bool allocate() {
    memory_.reset(static_cast<std::byte*>(allocate_aligned(bytes())));
    return memory_ != nullptr;
  }

  Arrays arrays() const {
    const auto plane = [&](int number) { return memory_.get() + number % planes_ * plane_bytes_ - lowest_; };
    return {plane(0), plane(input_planes_), plane(1), plane(input_planes_ + 1)};
  }

  // Small enough to stay finite through a few dozen transforms in place.
  void fill() const {
    with_scalar(precision_, [&]<class T>(T) {
      auto* values = reinterpret_cast<T*>(memory_.get());
      const Index count = input_planes_ * plane_bytes_ / Index{sizeof(T)};
      for (Index i = 0; i < count; ++i) values[i] = static_cast<float>((i * 40503 & 1023) - 512) * 1e-20F;
    });
  }

 private:
  Precision precision_;
  Index lowest_, plane_bytes_;
  int input_planes_, planes_;
  HostBuffer memory_;
};

class Stopwatch {
 public:
  Stopwatch(const Problem& problem, const PlanSettings& settings, const Scratch& scratch)
      : problem_(problem),
        scratch_(scratch),
        deadline_(settings.time_limit >= 0 ? seconds_now() + settings.time_limit : kNever),
        samples_(settings.rigor == Rigor::measure ? 3 : 8) {}

  bool has_time_for(double seconds) const { return seconds_now() + seconds < deadline_; }

  // The least time of a few samples. Runs before them warm caches, and let an array that recurs be pinned.
  template <class Run>
  double time(int warm_runs, const Run& run) const {
    const Arrays arrays = scratch_.arrays();
    double best = kNever;
    int repeats = 1;
    for (int sample = -warm_runs; sample < samples_ && (best == kNever || has_time_for(best * repeats)); ++sample) {
      if (problem_.in_place()) scratch_.fill();
      const double start = seconds_now();
      for (int i = 0; i < repeats; ++i) run(arrays);
      const double seconds = std::max(seconds_now() - start, 1e-9) / repeats;
      best = std::min(best, seconds);
      constexpr double least_sample = 20e-6;
      constexpr double long_enough = 0.05;
      repeats = static_cast<int>(std::clamp(least_sample / seconds, 1.0, problem_.in_place() ? 24.0 : 1000.0));
      if (sample >= 0 && best > long_enough) break;
    }
    return best;
  }

 private:
  const Problem& problem_;
  const Scratch& scratch_;
  double deadline_;
  int samples_;
};

Measurement best_on_cpu(const Problem& problem, int threads, const Stopwatch& stopwatch) {
  Measurement best{{}, kNever};
  const int variants = cpu::variant_count(problem, threads);
  for (int variant = 0; variant < variants; ++variant) {
    if (variant > 0 && !stopwatch.has_time_for(3 * best.seconds)) break;
    const auto transform = cpu::make_transform(problem, threads, variant);
    const double seconds = stopwatch.time(1, [&](const Arrays& arrays) { transform->run(arrays); });
    if (seconds < kWorthChanging * best.seconds) best = {{Engine::cpu, variant}, seconds};
  }
  return best;
}

Measurement time_with_gpu(const Problem& problem, int threads, Choice choice, const gpu::Gpu& gpu,
                          const Stopwatch& stopwatch) {
  Executor executor(problem, threads, {choice, {}, gpu.pool});
  try {
    const double seconds = stopwatch.time(2, [&](const Arrays& arrays) { executor.run(arrays); });
    if (executor.engine() != Engine::cpu) return {choice, seconds};
  } catch (const std::runtime_error&) {
    // The input that a fault destroyed was only scratch.
  }
  return {{}, kNever};
}

// No pool unless a GPU is there and could plausibly win.
gpu::Gpu contending_gpu(const Problem& problem, double cpu_estimate, EngineChoice wanted) {
  if (wanted == EngineChoice::cpu || !gpu::can_run(problem.precision()) || data_bytes(problem) < kLeastGpuBytes ||
      gpu_seconds(problem, expected_traits()) > 2 * cpu_estimate) {
    return {};
  }
  try {
    return find_gpu();
  } catch (const gpu::Closed&) {
    return {};
  }
}

}  // namespace

std::optional<Measurement> measure(const Problem& problem, const PlanSettings& settings, EngineChoice wanted) {
  if (problem.empty()) return std::nullopt;
  if (wanted == EngineChoice::gpu && gpu::can_run(problem.precision())) {
    return Measurement{{Engine::gpu}, gpu_seconds(problem, expected_traits())};
  }
  const int threads = settings.usable_threads();
  const double cpu_estimate = cpu_seconds(problem, threads);
  Scratch scratch(problem);
  const Stopwatch stopwatch(problem, settings, scratch);
  if (!stopwatch.has_time_for(3 * cpu_estimate)) return std::nullopt;

  const gpu::Gpu gpu = contending_gpu(problem, cpu_estimate, wanted);
  if (const double estimate = gpu.pool ? gpu_seconds(problem, gpu.traits) : kNever;
      kClearLead * estimate < cpu_estimate) {
    return Measurement{{Engine::gpu}, estimate};
  }
  const Index most_bytes = std::min(host_memory() / 4, std::max(16 * data_bytes(problem), 32 * kMiB));
  if (scratch.bytes() > most_bytes || !scratch.allocate()) return std::nullopt;
  scratch.fill();

  Measurement best = best_on_cpu(problem, threads, stopwatch);
  if (!gpu.pool) return best;
  if (!stopwatch.has_time_for(kNewSizeSeconds + 3 * best.seconds)) {
    Choice guess = balanced_choice(problem, threads, best.seconds, gpu_seconds(problem, gpu.traits));
    guess.cpu_variant = best.choice.cpu_variant;
    return Measurement{guess, best.seconds};
  }
  const Measurement alone = time_with_gpu(problem, threads, {Engine::gpu}, gpu, stopwatch);
  if (alone.seconds == kNever) return best;
  const Choice balanced = balanced_choice(problem, threads, best.seconds, alone.seconds);
  if (alone.seconds < best.seconds) best = alone;
  if (balanced.engine != Engine::shared || !stopwatch.has_time_for(4 * best.seconds)) return best;
  const Measurement shared = time_with_gpu(problem, threads, balanced, gpu, stopwatch);
  return shared.seconds < kWorthChanging * best.seconds ? shared : best;
}

}  // namespace fftlift
