// Each worker has a mailbox. A caller offers its job to idle mailboxes, works on it too, then takes back the offers
// that nobody accepted. So a job never waits for a sleeping thread, and no lock is taken.
#include "base/thread_pool.hpp"

#include <sched.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cfenv>
#include <cstdint>
#include <exception>
#include <memory>
#include <span>
#include <utility>

#include <hwy/cache_control.h>

#include "base/clock.hpp"
#include "base/fork.hpp"
#include "base/machine.hpp"
#include "base/openmp_team.hpp"
#include "base/threads.hpp"

namespace fftlift {
namespace {

constexpr int kMostWorkers = 511;
// Long enough to bridge back-to-back executes.
constexpr double kLeastLingerSeconds = 200e-6;
// Workers then end, so that a process whose own threads have all ended does too.
constexpr double kMostIdleSeconds = 0.5;

class Job {
 public:
  Job(FunctionRef<void(int)> body, double linger_seconds) : body_(body), linger_seconds_(linger_seconds) {
    fegetmode(&mode_);
  }

  double linger_seconds() const { return linger_seconds_; }

  void work(int thread) noexcept {
    try {
      body_(thread);
    } catch (...) {
      if (!failed_.exchange(true)) error_ = std::current_exception();
    }
  }

  // On another thread than the caller's, which gets `usual_mode` back.
  void help(int thread, const femode_t* usual_mode) noexcept {
    fesetmode(&mode_);
    work(thread);
    fesetmode(usual_mode);
  }

  void rethrow() const {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  FunctionRef<void(int)> body_;
  double linger_seconds_;
  femode_t mode_{};
  std::exception_ptr error_;
  std::atomic<bool> failed_{false};
};

// A mailbox belongs to the caller that reserved it, until that caller frees it. A vacant one has no thread.
enum class State { vacant, free, reserved, offered, accepted, done };

// Two cache lines, since processors fetch those in pairs.
struct alignas(128) Worker {
  std::atomic<State> state{State::vacant};
  std::atomic<bool> asleep{false};
  Job* job = nullptr;
  int thread = 0;

  bool change(State from, State to) { return state.compare_exchange_strong(from, to); }
};

class Pool {
 public:
  Pool() {
    static constexpr ForkActions actions{.in_child = [] { process_wide<Pool>().forget_workers(); }};
    on_fork(ForkListener::thread_pool, actions);
  }

  void run(Job& job, int wanted) {
    std::array<Worker*, kMostWorkers> room;
    const std::span<Worker*> offered = offer(job, std::span(room).first(wanted));
    job.work(0);
    for (Worker* worker : offered) {
      if (worker->change(State::offered, State::free)) continue;
      for (Backoff backoff; worker->state != State::done;) backoff.pause();
      worker->state.store(State::free, std::memory_order_release);
    }
  }

 private:
  // Returns the part of `room` that it filled. Concurrent callers each get workers, while there are cores for them.
  std::span<Worker*> offer(Job& job, std::span<Worker*> room) {
    const std::size_t most = std::clamp<std::size_t>(usable_cores() - 1, room.size(), kMostWorkers);
    std::size_t count = 0;
    std::uint32_t sleepers = 0;
    for (Worker& worker : std::span(workers_).first(most)) {
      if (count == room.size()) break;
      if (!worker.change(State::free, State::reserved) && !start_reserved(worker)) continue;
      room[count++] = &worker;
      worker.job = &job;
      worker.thread = static_cast<int>(count);
      worker.state = State::offered;
      if (worker.asleep) sleepers |= wake_bit(worker);
    }
    if (sleepers) {
      ++alarm_;
      wake_sleepers(alarm_, sleepers);
    }
    return room.first(count);
  }

  std::uint32_t wake_bit(const Worker& worker) const { return 1U << ((&worker - workers_.data()) % 32); }

  // A thread that cannot be started only makes jobs slower.
  bool start_reserved(Worker& worker) noexcept {
    if (!worker.change(State::vacant, State::reserved)) return false;
    if (start_thread("", [this, &worker] { serve(worker); })) return true;
    worker.state = State::vacant;
    return false;
  }

  void serve(Worker& worker) {
    for (double linger_seconds = kLeastLingerSeconds;;) {
      if (!linger(worker, linger_seconds) && !sleep(worker) && worker.change(State::free, State::vacant)) return;
      if (!worker.change(State::offered, State::accepted)) continue;
      linger_seconds = worker.job->linger_seconds();
      worker.job->help(worker.thread, FE_DFL_MODE);
      worker.state.store(State::done, std::memory_order_release);
    }
  }

  // False if no offer came in time, or if another thread wants the core: only a sleeper is given it back at once.
  static bool linger(const Worker& worker, double seconds) {
    constexpr double displaced_seconds = 100e-6;
    Backoff backoff;
    for (double start = seconds_now(), before = start; worker.state != State::offered; backoff.pause()) {
      const double now = seconds_now();
      if (now - start > seconds || now - std::exchange(before, now) > displaced_seconds) return false;
    }
    return true;
  }

  // True on any wake-up in time: an offer that was taken back means that more are likely.
  bool sleep(Worker& worker) {
    const double start = seconds_now();
    worker.asleep = true;
    if (const std::uint32_t seen = alarm_; worker.state != State::offered)
      sleep_on(alarm_, seen, kMostIdleSeconds, wake_bit(worker));
    worker.asleep = false;
    return seconds_now() - start < kMostIdleSeconds;
  }

  void forget_workers() {
    for (Worker& worker : workers_) {
      if (worker.state != State::vacant) std::construct_at(&worker);
    }
  }

  std::array<Worker, kMostWorkers> workers_;
  std::atomic<std::uint32_t> alarm_{0};
};

constinit std::atomic<ParallelLoop> programs_loop{nullptr};
constinit std::atomic<void*> programs_loop_data{nullptr};

void run_in_programs_loop(ParallelLoop loop, Job& job, int threads) {
  struct Shared {
    Job& job;
    std::atomic<int> started{0};
  } shared{job};
  std::array<Shared*, kMostWorkers + 1> jobs;
  std::fill_n(jobs.begin(), threads, &shared);
  const auto work = [](char* entry) -> void* {
    Shared& ours = **reinterpret_cast<Shared**>(entry);
    femode_t mode;
    fegetmode(&mode);
    ours.job.help(ours.started++, &mode);
    return nullptr;
  };
  loop(work, reinterpret_cast<char*>(jobs.data()), sizeof(void*), threads, programs_loop_data);
}

bool run_in_programs_team(Job& job, int threads) {
  return run_in_openmp_team(threads, [&](int thread) {
    femode_t mode;
    fegetmode(&mode);
    job.help(thread, &mode);
  });
}

void run_job(int threads, double linger_seconds, bool may_borrow_team, FunctionRef<void(int thread)> body) {
  if (threads <= 1) return body(0);
  threads = std::min(threads, kMostWorkers + 1);
  Job job(body, linger_seconds);
  if (const ParallelLoop loop = programs_loop) {
    run_in_programs_loop(loop, job, threads);
  } else if (!may_borrow_team || !run_in_programs_team(job, threads)) {
    process_wide<Pool>().run(job, threads - 1);
  }
  job.rethrow();
}

}  // namespace

void run_together(int threads, double linger_seconds, FunctionRef<void(int thread)> body) {
  run_job(threads, linger_seconds, true, body);
}

void parallel_for(Index tasks, int threads, FunctionRef<void(Index task, int thread)> body) {
  alignas(64) std::atomic<Index> next{1};
  run_job(static_cast<int>(std::min<Index>(tasks, threads)), kLeastLingerSeconds, false, [&](int thread) {
    for (Index task = thread == 0 ? 0 : next++; task < tasks; task = next++) body(task, thread);
  });
}

void set_parallel_loop(ParallelLoop loop, void* data) {
  programs_loop_data = data;
  programs_loop = loop;
}

bool has_parallel_loop() { return programs_loop != nullptr; }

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
