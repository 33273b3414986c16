#include "planner/gpu_estimate.hpp"

#include <algorithm>
#include <deque>

#include "base/clock.hpp"
#include "base/host_state.hpp"
#include "base/shared_cache.hpp"
#include "costs/costs.hpp"
#include "gpu/gpu_engine.hpp"
#include "gpu/pinning/pin_policy.hpp"
#include "planner/engine_policy.hpp"
#include "problem/side.hpp"
#include "report/recording.hpp"

namespace fftlift {

struct GpuEstimate::Subject {
  std::vector<Workload> workloads;  // for each common GPU
  std::vector<gpu::Traits> traits;
  gpu::Span input, output;  // in bytes from element 0
};

namespace {

using Subject = GpuEstimate::Subject;
using Spans = std::array<gpu::Span, 2>;

constexpr Index kMostRemembered = 1024;

// One thread's run, as it would have gone with one of the GPUs.
class Replay {
 public:
  EnginePolicy policy;

  double seconds_saved(const EnginePolicy::Call& call, Conditions conditions, const Spans& arrays, double seconds) {
    const EnginePolicy::Advice advice = policy.advise(call);
    const double call_start = seconds_now() - seconds - saved_;
    if (advice.prepare) ready_time(call, call_start);
    if (!advice.on_gpu()) return policy.note_cpu_time(call, seconds), 0;

    policy.note_started(conditions.traits);
    double waited = std::max(ready_time(call, call_start) - call_start, 0.0);
    const bool input_pinned = pin(arrays[0], waited);
    conditions.pinned = (arrays[1] == arrays[0] || pin(arrays[1], waited)) && input_pinned;
    const double on_gpu = forecast(call.workload, seconds, conditions).gpu_seconds;
    policy.note_gpu_time(call, on_gpu, on_gpu);
    saved_ += seconds - on_gpu - waited;
    return seconds - on_gpu - waited;
  }

 private:
  // When cuFFT has planned this size, if that begins now or as soon as CUDA has started and earlier sizes are done.
  double ready_time(const EnginePolicy::Call& call, double now) {
    if (const double* known = ready_.find(call.workload.size_key)) return *known;
    const double start = costs.gpu.start + costs.gpu.start_for_each_rank * (call.ranks - 1);
    busy_until_ = (busy_until_ ? std::max(*busy_until_, now) : now + start) + costs.gpu.new_size;
    return ready_.insert(call.workload.size_key, *busy_until_);
  }

  // An array that comes back at the same address is taken to be the same memory.
  bool pin(gpu::Span array, double& waited) {
    if (std::ranges::any_of(pins_, [&](gpu::Span pinned) { return pinned.contains(array); })) return true;
    const auto range = pin_policy_.note_miss(array);
    if (!range) return false;
    pins_.push_front(*range);
    if (std::ssize(pins_) > kMostRemembered) pins_.pop_back();
    waited += costs.gpu.pin_call + costs.gpu.pin_byte * static_cast<double>(range->bytes());
    return true;
  }

  double saved_ = 0;
  std::optional<double> busy_until_;
  LruCache<std::size_t, double, std::identity> ready_{kMostRemembered};
  gpu::PinPolicy pin_policy_;
  std::deque<gpu::Span> pins_;
};

struct ThreadReplays {
  ForkSafeMutex mutex;
  std::array<Replay, kCommonGpus.size()> by_gpu;
};

// Threads are dealt these in turn, so that a program which keeps starting new ones adds up their calls.
ThreadReplays& replays_of_this_thread() {
  constexpr unsigned most_threads = 64;
  static constinit std::atomic<unsigned> threads{0};
  static thread_local const unsigned number = threads++ % most_threads;
  return process_wide<std::array<ThreadReplays, most_threads>>()[number];
}

std::shared_ptr<const Subject> make_subject(const Problem& problem, int threads) {
  const auto span_of = [](const Side& side) {
    return gpu::Span{side.lowest() * side.scalar_bytes, side.end() * side.scalar_bytes};
  };
  Subject subject{{}, {}, span_of(input_side(problem)), span_of(output_side(problem))};
  if (problem.in_place()) subject.input = subject.output = subject.input.joined_with(subject.output);
  for (const CommonGpu& gpu : kCommonGpus) {
    subject.traits.push_back({gpu.link_bytes_per_second, gpu.double_slowdown, gpu::ranks_per_gpu(1)});
    subject.workloads.emplace_back(problem, threads, subject.traits.back());
  }
  return std::make_shared<const Subject>(std::move(subject));
}

std::shared_ptr<const Subject> find_subject(const Problem& problem, int threads) {
  record_estimate({});
  if (!gpu::can_run(problem.precision()) || data_bytes(problem) < kLeastGpuBytes) return nullptr;
  auto& known = computed_once(
      [] { return SharedCache<std::size_t, std::shared_ptr<const Subject>, std::identity>(kMostRemembered); });
  return known.find_or_make(hash_values(problem.hash(), threads), [&] { return make_subject(problem, threads); });
}

Arrays middles_of(const Subject& subject, const Arrays& arrays) {
  return offset_arrays(arrays, subject.workloads[0].middle_input, subject.workloads[0].middle_output);
}

gpu::Span placed_at(const void* array, gpu::Span span) {
  return {gpu::address_of(array) + span.begin, gpu::address_of(array) + span.end};
}

}  // namespace

bool GpuEstimate::note_input(const Problem& problem, const Intent& intent, const Arrays& arrays) {
  const auto& subject = subject_.get([&] {
    const DefaultFloatingPoint no_traps;
    return find_subject(problem, intent.threads);
  });
  if (!subject) return false;
  ThreadReplays& replays = replays_of_this_thread();
  const std::lock_guard lock(replays.mutex);
  return replays.by_gpu[0].policy.was_rewritten(middles_of(*subject, arrays).in);
}

void GpuEstimate::replay(const Intent& intent, const Arrays& arrays, bool rewritten, double seconds) const {
  const Subject* subject = subject_.find()->get();
  if (!subject) return;
  const DefaultFloatingPoint no_traps;
  const ThreadTeam team = thread_team();
  const int cores = own_cores();
  const Spans spans = {placed_at(arrays.in, subject->input), placed_at(arrays.out, subject->output)};
  GpuSavings savings{};
  ThreadReplays& replays = replays_of_this_thread();
  std::unique_lock lock(replays.mutex);
  for (std::size_t gpu = 0; gpu < savings.size(); ++gpu) {
    Replay& replay = replays.by_gpu[gpu];
    const Workload& workload = subject->workloads[gpu];
    const Conditions conditions{.traits = subject->traits[gpu],
                                .spare_cores = std::max(cores / team.size - 1, 0),
                                .threads_sharing = team.size,
                                .cpu_reuses_arrays = rewritten,
                                .follows_clock = intent.follows_clock};
    const auto call = replay.policy.call_of(workload, conditions, team, cores);
    savings[gpu] = replay.seconds_saved(call, conditions, spans, seconds);
  }
  const Arrays middles = middles_of(*subject, arrays);
  replays.by_gpu[0].policy.note_element(middles.in);
  replays.by_gpu[0].policy.note_element(middles.out);
  lock.unlock();
  record_estimate(savings);
}

}  // namespace fftlift
