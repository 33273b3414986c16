// The one thread pool. Its threads start on first need, sleep when idle, end after a longer rest, and start afresh in a
// forked child.
#pragma once

#include <cstddef>

#include "base/function_ref.hpp"
#include "base/index.hpp"

namespace fftlift {

// Runs body(task, thread) for each task in [0, tasks) on the caller and up to threads - 1 others, in the caller's
// floating-point mode. No two concurrent calls of `body` share a thread number, which is below `threads`. Thread 0 runs
// task 0, and all the others if no more threads come, so calls may nest and may come from many threads. The first
// exception is rethrown.
void parallel_for(Index tasks, int threads, FunctionRef<void(Index task, int thread)> body);

// Calls body(0), and body(thread) on each of up to `threads - 1` other threads that are ready before that returns.
// While the pool has no other work, a number is the same thread every time. Those then stay awake for a while.
// An OpenMP team that the caller already has runs it in the pool's place.
void run_together(int threads, double linger_seconds, FunctionRef<void(int thread)> body);

// A program's own way to run jobs in parallel, as fftw_threads_set_callback takes it. While one is set, it runs all of
// the above in the pool's place: thread 0 may then be any of its threads, and is the first to start.
using ParallelLoop = void (*)(void* (*work)(char*), char* jobs, std::size_t job_bytes, int job_count, void* data);
void set_parallel_loop(ParallelLoop loop, void* data);
bool has_parallel_loop();

// One turn of a wait for another running thread: spins at first, then yields the core.
class Backoff {
 public:
  void pause();
  void reset() { turns_ = 0; }

 private:
  int turns_ = 0;
};

}  // namespace fftlift
