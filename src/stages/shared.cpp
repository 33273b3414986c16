#include "stages/shared.hpp"

#include <algorithm>
#include <atomic>
#include <cassert>
#include <cmath>
#include <limits>
#include <optional>
#include <stdexcept>
#include <utility>

#include "base/clock.hpp"
#include "base/fork.hpp"
#include "base/host_state.hpp"
#include "costs/costs.hpp"
#include "problem/decomposition.hpp"
#include "problem/side.hpp"
#include "stages/cpu_engine.hpp"
#include "stages/out_of_core.hpp"

namespace fftlift::stages {
namespace {

// A thinner share of columns would not be worth pinning.
constexpr int kLeastGpuPercent = 27;
constexpr int kMostGpuPercent = 90;

// The first ones find the caches cold and the threads asleep, and their page faults make the next probe its pins.
constexpr int kRunsToTime = 5;
constexpr int kMostMoves = 2;
constexpr int kLeastMovePercent = 3;

// The outermost loop with enough entries for a fine division, or else the longest. Half of a finely interleaved batch
// is as slow to move as all of it.
std::optional<std::size_t> loop_to_divide(const Problem& problem) {
  constexpr Index enough_entries = 16;
  std::optional<std::size_t> best;
  for (std::size_t i = 0; i < problem.loops().size(); ++i) {
    const Dim& loop = problem.loops()[i];
    const Index run =
        std::min(std::abs(loop.in), std::abs(loop.out)) * (loop.n / 2) * scalar_bytes(problem.precision());
    if (static_cast<double>(run) < costs.gpu.least_run || !slices_are_independent(problem, i)) continue;
    if (!best || problem.loops()[*best].n < std::min(loop.n, enough_entries)) best = i;
  }
  return best;
}

using LeastSeconds = std::atomic<double>;

void note_time(LeastSeconds& least, double start) {
  if (const double seconds = seconds_now() - start; least == 0 || seconds < least) least = seconds;
}

Transform timed(Transform transform, LeastSeconds& least) {
  transform.run = [run = std::move(transform.run), &least](const Arrays& arrays, Outcome& outcome) {
    const double start = seconds_now();
    run(arrays, outcome);
    note_time(least, start);
  };
  return transform;
}

// One way to do the problem, and the times that it has taken.
struct Candidate {
  std::optional<Division> division;  // nothing for the GPU alone
  Transform transform;
  std::array<LeastSeconds, 2> gpu_seconds{}, cpu_seconds{};  // of each stage
  std::atomic<int> runs_to_time{0};
  LeastSeconds seconds{0};
};

class SharedTransform {
 public:
  SharedTransform(const Problem& problem, const Division& division, std::shared_ptr<Engine> gpu, int threads,
                  bool follows_clock)
      : problem_(problem),
        parts_(divisible_parts(problem, division.by_axes)),
        gpu_(std::move(gpu)),
        threads_(threads),
        current_(make_candidate(division)) {
    current_->runs_to_time = follows_clock ? kRunsToTime : 0;
  }

  std::shared_ptr<Candidate> current() {
    const std::lock_guard lock(mutex_);
    return current_;
  }

  void run(const Arrays& arrays, Outcome& outcome) {
    const std::shared_ptr<Candidate> now = current();
    const double start = seconds_now();
    now->transform.run(arrays, outcome);
    if (now->runs_to_time <= 0 || !outcome.route.is_pinned() || outcome.left_gpu) return;
    note_time(now->seconds, start);
    if (--now->runs_to_time == 0) move_on_from(now);
  }

 private:
  std::shared_ptr<Candidate> make_candidate(const std::optional<Division>& division) const {
    assert(!parts_.empty());
    auto made = std::make_shared<Candidate>();
    made->division = division;
    const CpuEngine helpers(std::max(threads_ - 1, 1));
    std::vector<Stage> stages;
    for (std::size_t i = 0; division && i < parts_.size(); ++i) {
      const DivisiblePart& part = parts_[i];
      Stage& stage = stages.emplace_back(Stage{part.from, part.to, {}});
      if (division->gpu_percent[i] == 0) {
        stage.shares = {{CpuEngine(threads_).transform(part.problem, part.twiddles)}};
        continue;
      }
      const Dim& loop = part.problem.loops()[part.loop];
      const Index first = part.entries_for(division->gpu_percent[i]);
      const Index skipped = first * scalar_bytes(part.problem.precision());
      const Transform on_gpu = plan_on_gpu(with_loop_size(part.problem, part.loop, first), part.twiddles, helpers);
      const Transform on_cpu =
          helpers.transform(with_loop_size(part.problem, part.loop, loop.n - first), {part.twiddles.order, first});
      stage.shares = {{timed(on_gpu, made->gpu_seconds[i])},
                      {timed(on_cpu, made->cpu_seconds[i]), skipped * loop.in, skipped * loop.out}};
    }
    // This throws if the GPU cannot take the problem whole.
    made->transform = division ? in_stages(std::move(stages)) : gpu_->plan(problem_, {}).value();
    return made;
  }

  Transform plan_on_gpu(const Problem& part, Twiddles twiddles, const CpuEngine& helpers) const {
    if (twiddles.order == 0) return divide_to_fit(part, *gpu_, helpers);
    if (auto whole = gpu_->plan(part, twiddles)) return *std::move(whole);
    throw std::length_error("too little GPU memory is free or allowed");
  }

  // The division with which both engines would have finished together.
  Division balanced(const Candidate& old) const {
    Division next = *old.division;
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      int& percent = next.gpu_percent[i];
      if (percent == 0) continue;
      const double share = parts_[i].share_for(percent);
      const int even = even_percent(share / old.gpu_seconds[i], (1 - share) / old.cpu_seconds[i]);
      if (std::abs(even - percent) >= kLeastMovePercent) percent = even;
      // Even its least share may keep the GPU for longer than the cores would take over the whole stage.
      if (old.gpu_seconds[i] / share * parts_[i].share_for(percent) > old.cpu_seconds[i] / (1 - share)) percent = 0;
    }
    return next;
  }

  // The GPU alone moves no less than it would for all of one stage. The cores alone have one more thread.
  void note_bounds(const Candidate& old) {
    constexpr double doubt = 0.8;
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      const int percent = old.division->gpu_percent[i];
      if (percent == 0) continue;
      const double share = parts_[i].share_for(percent);
      least_on_gpu_ = std::max(least_on_gpu_, doubt * old.gpu_seconds[i] / share);
      least_on_cores_ += doubt * old.cpu_seconds[i] / (1 - share) * (threads_ - 1) / threads_;
    }
  }

  // Tries divisions until one is balanced, then each engine alone if that could be faster, and ends on the fastest.
  // Only the thread that made a candidate's last timed run comes here, so there is one at a time.
  void move_on_from(const std::shared_ptr<Candidate>& old) {
    constexpr double never = std::numeric_limits<double>::infinity();
    const DefaultFloatingPoint no_traps;
    if (!best_) note_bounds(*old);
    const bool by_axes = parts_.size() > 1;
    if (!best_ || old->seconds < best_->seconds) best_ = old;
    std::shared_ptr<Candidate> next = best_;
    const auto try_out = [&](const std::optional<Division>& division) {
      next = make_candidate(division);
      next->runs_to_time = kRunsToTime;
    };
    try {
      is_balanced_ = is_balanced_ || balanced(*old) == old->division || ++moves_ > kMostMoves;
      if (!is_balanced_) {
        try_out(balanced(*old));
      } else if (std::exchange(least_on_gpu_, never) < best_->seconds) {
        try_out(std::nullopt);
      } else if (std::exchange(least_on_cores_, never) < best_->seconds) {
        try_out(Division{by_axes});
      }
    } catch (const std::exception&) {
      // The best so far stays.
    }
    const std::lock_guard lock(mutex_);
    current_.swap(next);
  }

  Problem problem_;
  std::vector<DivisiblePart> parts_;
  std::shared_ptr<Engine> gpu_;
  int threads_;
  int moves_ = 0;
  bool is_balanced_ = false;
  double least_on_gpu_ = 0, least_on_cores_ = 0;  // that each could take alone, until it has been tried
  std::shared_ptr<Candidate> best_;
  ForkSafeMutex mutex_;
  std::shared_ptr<Candidate> current_;
};

}  // namespace

int even_percent(double gpu_rate, double cpu_rate) {
  const auto percent = static_cast<int>(std::lround(100 * gpu_rate / (gpu_rate + cpu_rate)));
  return std::clamp(percent, kLeastGpuPercent, kMostGpuPercent);
}

Index DivisiblePart::entries_for(int percent) const {
  const Index entries = problem.loops()[loop].n;
  // Where the entries are columns, the engines then share no cache line, and the link starts on whole ones.
  const Index grain = entries >= 512 ? 16 : 1;
  return std::clamp<Index>((entries * percent + 50 * grain) / (100 * grain) * grain, 1, entries - 1);
}

double DivisiblePart::share_for(int percent) const {
  return static_cast<double>(entries_for(percent)) / static_cast<double>(problem.loops()[loop].n);
}

std::vector<DivisiblePart> divisible_parts(const Problem& problem, bool by_axes) {
  std::vector<Part> stages = {{problem, Place::input, Place::output}};
  if (by_axes) stages = has_separable_axes(problem) ? parts_by_axes(problem) : parts_of_line(problem);
  std::vector<DivisiblePart> parts;
  for (Part& part : stages) {
    const auto loop = loop_to_divide(part.problem);
    if (!loop) return {};
    parts.push_back({std::move(part), *loop});
  }
  return parts;
}

Transform share(const Problem& problem, const Division& division, std::shared_ptr<Engine> gpu, int threads,
                bool follows_clock) {
  const auto shared = std::make_shared<SharedTransform>(problem, division, std::move(gpu), threads, follows_clock);
  Transform whole = shared->current()->transform;
  whole.run = [shared](const Arrays& arrays, Outcome& outcome) { shared->run(arrays, outcome); };
  return whole;
}

}  // namespace fftlift::stages
