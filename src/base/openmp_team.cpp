#include "base/openmp_team.hpp"

#include <dlfcn.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.hpp"
#include "base/fork.hpp"
#include "base/libraries.hpp"
#include "base/threads.hpp"

namespace fftlift {
namespace {

// LLVM's and Intel's runtimes have GCC's entry point too.
struct OpenMp {
  template <class Function>
  static Function* find(const char* name) {
    return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
  }

  using Parallel = void(void (*work)(void*), void* data, unsigned threads, unsigned flags);
  Parallel* parallel = find<Parallel>("GOMP_parallel");
  int (*level)() = find<int()>("omp_get_level");
  int (*team_size)() = find<int()>("omp_get_max_threads");
  int (*member)() = find<int()>("omp_get_thread_num");
};

// A child of fork has lost its parent's team, and GCC's runtime would wait for it for ever.
const pid_t first_process = getpid();

// For the same reason a team is never started for the program. OpenMP cannot be asked whether there is one, so the
// threads that its runtime has started are counted. Only the main thread calls this.
bool team_has_started(const OpenMp& openmp, int size) {
  constexpr double seconds_between_counts = 0.02;
  static constinit bool started = false;
  static constinit double next_count = 0;
  if (!started && seconds_now() >= next_count) {
    const auto code = segment_at(reinterpret_cast<const void*>(openmp.parallel));
    started = code && count_threads_started_in(code->begin, code->end) + 1 >= size;
    next_count = seconds_now() + seconds_between_counts;
  }
  return started;
}

}  // namespace

bool run_in_openmp_team(int threads, FunctionRef<void(int thread)> body) {
  const OpenMp& openmp = process_wide<OpenMp>();
  if (!openmp.parallel || !openmp.level || !openmp.team_size || !openmp.member) return false;
  if (syscall(SYS_gettid) != first_process || openmp.level() > 0) return false;
  if (const int size = openmp.team_size(); size < threads || !team_has_started(openmp, size)) return false;
  auto work = [&] {
    if (const int thread = openmp.member(); thread < threads) body(thread);
  };
  // The whole team is asked for, since a smaller one would end the others' threads.
  openmp.parallel([](void* data) { (*static_cast<decltype(work)*>(data))(); }, &work, 0, 0);
  return true;
}

}  // namespace fftlift
