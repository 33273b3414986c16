#include "bench/timing/timing.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/clock.hpp"
#include "base/machine.hpp"
#include "bench/timing/workload.hpp"

namespace fftlift::bench {
namespace {

constexpr std::size_t kFewestSamples = 6;
constexpr std::size_t kFewestGpuSamples = 3;  // the first may pin the arrays
constexpr int kCallsToDivide = 28;            // in which a shared plan may try other divisions
constexpr double kVerySlow = 5;               // times the limit past which a call is sampled once
constexpr double kShortestSample = 20e-6;     // long enough to hide the clock

// Runs a planned transform in the way that the array mode asks, timing nothing but the library's calls.
class Runner {
 public:
  Runner(const Problem& problem, Transform& transform, ArrayMode mode)
      : problem_(problem),
        transform_(transform),
        mode_(mode),
        workload_(std::in_place, problem, mode == ArrayMode::fresh),
        most_calls_(mode == ArrayMode::fresh ? 1 : workload_->calls_between_fills()) {}

  const Arrays& arrays() const { return workload_->arrays(); }
  Index most_calls() const { return most_calls_; }

  void renew_input() {
    mode_ == ArrayMode::fresh ? void(workload_.emplace(problem_, true)) : workload_->fill_input();
    calls_made_ = 0;
  }

  double seconds_a_call(Index calls) {
    if (calls > most_calls_ - calls_made_) renew_input();
    calls_made_ += calls;
    const double seconds = seconds_for([&] {
      if (mode_ != ArrayMode::replan) return transform_.execute(arrays(), calls);
      for (Index i = 0; i < calls; ++i) {
        transform_.destroy_plan();
        transform_.plan(arrays());
        transform_.execute(arrays(), 1);
      }
    });
    return seconds / static_cast<double>(calls);
  }

 private:
  const Problem& problem_;
  Transform& transform_;
  ArrayMode mode_;
  std::optional<Workload> workload_;
  Index most_calls_;
  Index calls_made_ = 0;
};

double warm_seconds(Runner& runner, const Settings& settings, std::size_t least_samples) {
  std::vector<double> samples;
  const double start = seconds_now();
  const double longest = std::max(settings.slow_seconds, settings.sample_seconds);
  for (Index calls = 1;;) {
    samples.push_back(runner.seconds_a_call(calls));
    const bool late = seconds_now() - start >= (samples.size() < kFewestSamples ? longest : settings.sample_seconds);
    if (late && samples.size() >= least_samples) break;
    calls = std::clamp<Index>(Index(kShortestSample / std::max(samples.back(), 1e-9)), 1, runner.most_calls());
  }
  return settled_median(samples);
}

// A plan of fftlift's stays on the CPU until the GPU would have repaid its start.
void run_until_moved(Runner& runner, const Transform& transform, double most_seconds, Timing& timing) {
  Index calls = 1;
  double seconds = timing.first_seconds;
  for (; transform.engine() == "cpu" && seconds < most_seconds; ++calls) seconds += runner.seconds_a_call(1);
  timing.never_moved = transform.engine() == "cpu";
  if (timing.never_moved || calls == 1) return;
  timing.moved_at = calls;
  timing.move_seconds = seconds;
}

}  // namespace

Timing time_transform(const Problem& problem, Transform& transform, const Settings& settings,
                      std::optional<Checksum> expected) {
  Runner runner(problem, transform, settings.arrays);
  Timing timing;
  timing.expected = expected ? *expected : expected_checksum(problem, runner.arrays(), usable_cores());
  timing.plan_seconds = seconds_for([&] { transform.plan(runner.arrays()); });
  const auto checked_call = [&] {
    runner.renew_input();
    const double seconds = runner.seconds_a_call(1);
    const double error = checksum_error(problem, runner.arrays(), timing.expected, usable_cores());
    timing.error = error > timing.error || std::isnan(error) ? error : timing.error;
    return seconds;
  };
  const bool is_bound_for_gpu = transform.engine() != "cpu";
  timing.seconds = timing.first_seconds = checked_call();
  if (is_bound_for_gpu) run_until_moved(runner, transform, settings.move_seconds, timing);
  for (int call = 0; call < kCallsToDivide && transform.engine() == "cpu+gpu"; ++call) runner.seconds_a_call(1);
  timing.engine = transform.engine();
  const bool on_gpu = timing.engine != "cpu";
  // The first call may include set-up, and on a GPU may take another route than later ones. So it is used as the time
  // only for a CPU peer, and only when it is too slow to repeat.
  if (on_gpu || transform.defers_set_up() || timing.first_seconds < kVerySlow * settings.slow_seconds)
    timing.seconds = warm_seconds(runner, settings, on_gpu ? kFewestGpuSamples : 1);
  // One that changed engine meanwhile is timed again on the new one.
  if (transform.engine() != timing.engine) {
    timing.seconds = warm_seconds(runner, settings, kFewestGpuSamples);
    timing.engine = transform.engine();
    timing.never_moved &= timing.engine == "cpu";
  }
  if (on_gpu || timing.engine != "cpu") checked_call();
  timing.interface = transform.interface();
  transform.destroy_plan();
  return timing;
}

}  // namespace fftlift::bench
