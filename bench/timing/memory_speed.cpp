#include "bench/timing/memory_speed.hpp"

#include <algorithm>
#include <limits>
#include <vector>

#include "base/thread_pool.hpp"
#include "bench/timing/stopwatch.hpp"

namespace fftlift::bench {

double memory_speed(Index bytes, int threads) {
  constexpr Index line = 16;  // floats
  constexpr Index lead = kKiB;
  constexpr Index task = kMiB / sizeof(float);
  const Index tasks = bytes / kMiB;
  std::vector<float> values(tasks * task + lead, 1);
  const auto sweep = [&](Index number, int /*thread*/) {
    for (float *next = &values[number * task], *end = next + task; next < end; next += line) {
      __builtin_prefetch(next + lead, 0, 2);
      for (Index i = 0; i < line; ++i) next[i] = 0.5F - next[i];
    }
  };
  double least = std::numeric_limits<double>::infinity();
  for (int round = 0; round < 4; ++round)
    least = std::min(least, seconds_for([&] { parallel_for(tasks, threads, sweep); }));
  return 2 * static_cast<double>(tasks * kMiB) / least;
}

}  // namespace fftlift::bench
