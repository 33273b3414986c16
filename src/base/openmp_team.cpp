#include "base/openmp_team.hpp"

#include <dlfcn.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.hpp"
#include "base/fork.hpp"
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

// A team is never started for the program: GCC's runtime hangs in a child that was forked after that. OpenMP cannot be
// asked whether there is one, so the program's threads are counted. Only the main thread calls this.
bool team_has_started(pid_t process, int size) {
  constexpr double seconds_between_counts = 0.02;
  static constinit pid_t started_in = 0;
  static constinit double next_count = 0;
  if (started_in != process && seconds_now() >= next_count) {
    if (count_program_threads() >= size) started_in = process;
    next_count = seconds_now() + seconds_between_counts;
  }
  return started_in == process;
}

}  // namespace

bool run_in_openmp_team(int threads, FunctionRef<void(int thread)> body) {
  const OpenMp& openmp = process_wide<OpenMp>();
  if (!openmp.parallel || !openmp.level || !openmp.team_size || !openmp.member) return false;
  const pid_t process = getpid();
  if (syscall(SYS_gettid) != process || openmp.level() > 0) return false;
  if (const int size = openmp.team_size(); size < threads || !team_has_started(process, size)) return false;
  auto work = [&] {
    if (const int thread = openmp.member(); thread < threads) body(thread);
  };
  // The whole team is asked for, since a smaller one would end the others' threads.
  openmp.parallel([](void* data) { (*static_cast<decltype(work)*>(data))(); }, &work, 0, 0);
  return true;
}

}  // namespace fftlift
