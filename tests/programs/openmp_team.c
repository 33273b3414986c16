/* A transform runs on the OpenMP team that the program has, and starts none where there is none. */
#include <dirent.h>
#include <fftw3.h>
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
  transform(plan, rows);

  /* Had that started a team, this child's own would hang. */
  const pid_t child = fork();
  if (child != 0) return wait_for(child), 0;
  alarm(60);
  CHECK(team_size() == kThreads);
  usleep(50000);
  transform(plan, rows);
  CHECK(count_threads() == kThreads);

#pragma omp parallel
#pragma omp master
  transform(plan, rows);

  /* The team does not come along through a fork. */
  const pid_t grandchild = fork();
  if (grandchild != 0) return wait_for(grandchild), 0;
  alarm(60);
  transform(plan, rows);
  return 0;
}
