/* OpenMP binds this thread to one place. Transforms must still spread over all the places. */
#define _GNU_SOURCE
#include <dirent.h>
#include <fftw3.h>

#include <sched.h>

#include "impulse.h"

int omp_get_num_places(void);

static int most_cores_of_any_thread(void) {
  DIR* threads = opendir("/proc/self/task");
  int most = 0;
  CHECK(threads);
  for (const struct dirent* entry = NULL; (entry = readdir(threads));) {
    cpu_set_t cores;
    if (sched_getaffinity((pid_t)strtol(entry->d_name, NULL, 10), sizeof cores, &cores) != 0) continue;
    if (CPU_COUNT(&cores) > most) most = CPU_COUNT(&cores);
  }
  closedir(threads);
  return most;
}

int main(void) {
  const int n = 1 << 20;
  const int places = omp_get_num_places();
  CHECK(most_cores_of_any_thread() == 1);
  fftw_init_threads();
  fftw_plan_with_nthreads(places);
  fftw_complex* data = fftw_alloc_complex(n);
  fftw_plan plan = fftw_plan_dft_1d(n, data, data, FFTW_FORWARD, FFTW_ESTIMATE);
  set_impulse(data, n, 1);
  fftw_execute(plan);
  check_roots(data, n, 1);
  CHECK(most_cores_of_any_thread() == places);
  return 0;
}
