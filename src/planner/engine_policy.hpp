// The rules by which a plan moves between the CPU and the GPU, applied to the executes of one thread.
//
// Starting CUDA and planning a size in cuFFT cost far more than most executes save, and nobody knows how many executes
// will follow. So a problem stays on the CPU until the time that a GPU would have saved it has reached those costs: a
// short run then pays nothing, and a long one at most twice what it would with hindsight. A spare core does the
// starting and planning shortly before they are due.
//
// Each thread counts only its own executes, in estimated seconds, so a rerun moves at the same calls however its
// threads are scheduled. Only one rule reads a clock: a problem leaves a GPU that keeps being slower than the CPU, and
// tries again after a rest.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>

#include "base/lru_cache.hpp"
#include "base/machine.hpp"
#include "planner/forecast.hpp"

namespace fftlift {

enum class Reason : std::uint8_t {
  settled,  // by the user, the problem or the machine
  cpu_is_faster,
  not_repaid,
  repaid,
  cpu_turn,  // of a thread that shares the GPU with its team
  slow_route,
  slow_gpu,
  refused,  // CUDA may not be started now
  count
};

class EnginePolicy {
 public:
  // One execute of a problem that a GPU could take.
  struct Call {
    const Workload& workload;
    Forecast forecast;
    ThreadTeam team = {};
    int ranks = 1;  // that start CUDA together
    bool has_spare_core = true;
    bool follows_clock = false;  // planned with FFTW_MEASURE or more
  };

  struct Advice {
    Reason reason;
    bool prepare = false;  // get the GPU ready for this problem in the background
    Index moved_at = 0;    // the number of its first call on the GPU

    bool on_gpu() const { return reason == Reason::repaid; }
  };

  // With the CPU's time from the clock, where the plan may follow that and it has been read.
  Call call_of(const Workload& workload, const Conditions& conditions, ThreadTeam team, int cores);

  Advice advise(const Call& call);

  // The real GPU's, once this thread has waited for it.
  const std::optional<gpu::Traits>& traits() const { return traits_; }
  void note_started(const gpu::Traits& traits) { traits_ = traits; }

  // The start is tried again a little later. Other users are likely to stay, so after those it must be earned again,
  // and more times over each time.
  void note_refused(const Call& call, const char* obstacle, bool crowded);
  const char* obstacle() const { return obstacle_; }

  void note_cpu_time(const Call& call, double seconds);
  // `expected` is the estimate for the route that the call really took.
  void note_gpu_time(const Call& call, double seconds, double expected);

  // 0 until the clock has seen the CPU do this problem.
  double timed_cpu_seconds(const Workload& workload) { return account_of(workload).timed_cpu; }

  // Whether the program has written this element since one of the last few executes did or read. If so the array is
  // in its core's cache, which a transfer would leave cold.
  bool was_rewritten(const void* element) const;
  void note_element(const void* element);

 private:
  static constexpr Index kMostRemembered = 4096;

  // The plans of one problem, however often they are made anew.
  struct Account {
    Index calls = 0;
    Index moved_at = 0;
    bool prepared = false;
    double turn = 0;  // a turn goes to the GPU each time that this passes 1
    int calls_left_in_turn = 0;
    bool has_gpu_turn = false;
    Index timed_calls = 0;
    double timed_cpu = 0;
    double estimated_loss = 0, timed_loss = 0;  // on the GPU against the CPU, of late
    double rest_left = 0;
    int rests = 0;
    Reason rest_reason = Reason::slow_gpu;
  };

  // The problems that share cuFFT's kernels.
  struct Size {
    Index calls = 0;
    double credit = 0;  // what the GPU would have saved so far
    bool counts_towards_start = false;
  };

  struct Sample {
    const void* element;
    std::uint32_t bits;
  };

  Account& account_of(const Workload& workload) { return accounts_.insert(workload.key, {}); }
  Advice weigh_start_up(const Call& call, Account& account);

  LruCache<std::size_t, Account, std::identity> accounts_{kMostRemembered};
  LruCache<std::size_t, Size, std::identity> sizes_{kMostRemembered};
  double start_credit_ = 0;
  int refusals_ = 0;
  std::optional<gpu::Traits> traits_;
  const char* obstacle_ = nullptr;
  std::array<Sample, 4> samples_{};  // newest first
};

}  // namespace fftlift
