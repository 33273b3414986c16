// Each worker has a mailbox. A caller offers its job to idle mailboxes, works on it too, then takes back the offers
// that nobody accepted. So a job never waits for a sleeping thread, and no lock is taken once the workers exist.
#include "base/thread_pool.hpp"

#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cfenv>
#include <climits>
#include <cstdint>
#include <exception>
#include <memory>

#include <hwy/cache_control.h>

#include "base/clock.hpp"
#include "base/fork.hpp"
#include "base/host_state.hpp"
#include "base/machine.hpp"

namespace fftlift {
namespace {

constexpr int kMostWorkers = 511;
// Long enough to bridge the passes of one transform, and back-to-back executes.
constexpr double kLingerSeconds = 200e-6;

class Job {
 public:
  Job(Index tasks, FunctionRef<void(Index, int)> body) : tasks_(tasks), body_(body) { fegetmode(&mode_); }

  void lead() { work(0, 0); }

  void help() {
    fesetmode(&mode_);
    work(next_task_++, next_lane_++);
    fesetmode(FE_DFL_MODE);
  }

  // The job may be gone once this returns.
  void leave() { ++helpers_done_; }

  void finish(int helpers) {
    for (Backoff backoff; helpers_done_ < helpers;) backoff.pause();
    if (error_) std::rethrow_exception(error_);
  }

 private:
  void work(Index task, int lane) {
    try {
      for (; task < tasks_; task = next_task_++) body_(task, lane);
    } catch (...) {
      if (!failed_.exchange(true)) error_ = std::current_exception();
    }
  }

  Index tasks_;
  FunctionRef<void(Index, int)> body_;
  femode_t mode_{};
  std::exception_ptr error_;
  std::atomic<bool> failed_{false};
  alignas(64) std::atomic<Index> next_task_{1};
  std::atomic<int> next_lane_{1};
  alignas(64) std::atomic<int> helpers_done_{0};
};

struct alignas(64) Worker {
  std::atomic<Job*> offer{nullptr};
  std::atomic<bool> busy{false};
  std::atomic<bool> asleep{false};
};

class Pool {
 public:
  Pool() {
    pthread_atfork(nullptr, nullptr, [] { process_wide<Pool>().forget_workers(); });
  }

  void run(Job& job, int wanted) {
    if (started_ < wanted) grow(wanted);
    std::array<std::int16_t, kMostWorkers> offered;
    int offers = 0;
    std::uint32_t sleepers = 0;
    for (int i = 0, started = started_; i < started && offers < wanted; ++i) {
      Worker& worker = workers_[i];
      if (Job* none = nullptr; worker.busy || !worker.offer.compare_exchange_strong(none, &job)) continue;
      offered[offers++] = static_cast<std::int16_t>(i);
      if (worker.asleep) sleepers |= wake_bit(worker);
    }
    if (sleepers) {
      ++alarm_;
      syscall(SYS_futex, &alarm_, FUTEX_WAKE_BITSET_PRIVATE, INT_MAX, nullptr, nullptr, sleepers);
    }
    job.lead();
    int accepted = 0;
    for (int i = 0; i < offers; ++i) {
      if (Job* own = &job; !workers_[offered[i]].offer.compare_exchange_strong(own, nullptr)) ++accepted;
    }
    job.finish(accepted);
  }

 private:
  std::uint32_t wake_bit(const Worker& worker) const { return 1U << ((&worker - workers_.data()) % 32); }

  // A thread that cannot be started only makes jobs slower.
  void grow(int wanted) {
    const cpu_set_t cores = allowed_cores();
    const std::lock_guard lock(growth_);
    const BlockedSignals blocked;
    const auto start = [](void* worker) -> void* { process_wide<Pool>().serve(*static_cast<Worker*>(worker)); };
    for (pthread_t thread{}; started_ < wanted; ++started_) {
      if (pthread_create(&thread, nullptr, start, &workers_[started_]) != 0) return;
      pthread_setname_np(thread, "fftlift");
      pthread_setaffinity_np(thread, sizeof cores, &cores);
      pthread_detach(thread);
    }
  }

  [[noreturn]] void serve(Worker& worker) {
    fesetmode(FE_DFL_MODE);
    for (;;) {
      wait_for_offer(worker);
      worker.busy = true;
      Job* job = worker.offer.exchange(nullptr);
      if (job) job->help();
      // Free before the job ends, so that its caller's next job finds this worker.
      worker.busy = false;
      if (job) job->leave();
    }
  }

  void wait_for_offer(Worker& worker) {
    Backoff backoff;
    for (const double end = seconds_now() + kLingerSeconds; seconds_now() < end; backoff.pause()) {
      if (worker.offer) return;
    }
    worker.asleep = true;
    // Returns on any wake-up: an offer that was taken back means that more are likely.
    if (const std::uint32_t seen = alarm_; !worker.offer) {
      syscall(SYS_futex, &alarm_, FUTEX_WAIT_BITSET_PRIVATE, seen, nullptr, nullptr, wake_bit(worker));
    }
    worker.asleep = false;
  }

  void forget_workers() {
    for (int i = started_.exchange(0); i-- > 0;) std::construct_at(&workers_[i]);
  }

  std::array<Worker, kMostWorkers> workers_;
  std::atomic<int> started_{0};
  std::atomic<std::uint32_t> alarm_{0};
  ForkSafeMutex growth_;
};

}  // namespace

void parallel_for(Index tasks, int threads, FunctionRef<void(Index task, int lane)> body) {
  const Index helpers = std::min<Index>({tasks - 1, threads - 1, kMostWorkers});
  if (helpers <= 0) {
    for (Index task = 0; task < tasks; ++task) body(task, 0);
    return;
  }
  Job job(tasks, body);
  process_wide<Pool>().run(job, static_cast<int>(helpers));
}

void Backoff::pause() {
  constexpr int spins = 512;
  if (turns_ == spins) {
    sched_yield();
    return;
  }
  ++turns_;
  hwy::Pause();
}

}  // namespace fftlift
