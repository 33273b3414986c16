/* A transform runs on the OpenMP team that the program has, and starts none where there is none. */
#include <dirent.h>
#include <fftw3.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "impulse.h"

enum { kThreads = 4, kSize = 256, kBatch = 1024 };

static int count_threads(void) {
  DIR* threads = opendir("/proc/self/task");
  int count = 0;
  CHECK(threads);
  for (const struct dirent* entry = NULL; (entry = readdir(threads));) count += entry->d_name[0] != '.';
  closedir(threads);
  return count;
}

static void transform(fftw_plan plan, fftw_complex (*rows)[kSize]) {
  for (int i = 0; i < kBatch; ++i) set_impulse(rows[i], kSize, i + 1);
  fftw_execute(plan);
  for (int i = 0; i < kBatch; ++i) check_roots(rows[i], kSize, i + 1);
}

static int team_size(void) {
  int size = 0;
#pragma omp parallel reduction(+ : size)
  ++size;
  return size;
}

static void* idle(void* nothing) {
  pause();
  return nothing;
}

/* As many as a team has, but not one. */
static void start_other_threads(void) {
  pthread_t thread = 0;
  for (int i = 1; i < kThreads; ++i) CHECK(pthread_create(&thread, NULL, idle, NULL) == 0);
  usleep(50000);
}

static void wait_for(pid_t child) {
  int status = 0;
  CHECK(waitpid(child, &status, 0) == child && status == 0);
}

int main(void) {
  static fftw_complex rows[kBatch][kSize];
  const int size = kSize;
  fftw_init_threads();
  fftw_plan_with_nthreads(kThreads);
  fftw_plan plan =
      fftw_plan_many_dft(1, &size, kBatch, *rows, NULL, 1, kSize, *rows, NULL, 1, kSize, FFTW_FORWARD, FFTW_ESTIMATE);
  start_other_threads();
  transform(plan, rows);

  /* Had that started a team, this child's own would hang. */
  pid_t child = fork();
  if (child == 0) _exit((alarm(60), team_size() != kThreads));
  wait_for(child);

  /* The library's own threads end when they have rested, and none comes back. */
  CHECK(team_size() == kThreads);
  for (int tries = 0; tries < 600 && count_threads() > 2 * kThreads - 1; ++tries) usleep(50000);
  transform(plan, rows);
  CHECK(count_threads() == 2 * kThreads - 1);

#pragma omp parallel
#pragma omp master
  transform(plan, rows);

  /* The team does not come along through a fork. */
  child = fork();
  if (child != 0) return wait_for(child), 0;
  alarm(60);
  start_other_threads();
  transform(plan, rows);
  return 0;
}
