// The share of the machine that this process may use.
#pragma once

#include <sched.h>

#include <optional>

#include "base/index.hpp"

namespace fftlift {

// What mpirun or a batch scheduler says about this process.
struct RankInfo {
  std::optional<int> world_rank;
  int local_rank = 0;
  int ranks_on_node = 1;
};
const RankInfo& rank_info();

// Where this thread's helpers may run: on its own cores and, if OpenMP has bound it to one place, on the other places.
cpu_set_t allowed_cores();

// How many of those it may keep busy, by its cgroup's quota.
int usable_cores();

// Of those, the cores that are not another rank's fair share.
int own_cores();

// Bytes of memory, by the machine and the cgroup's limit.
Index host_memory();

Index page_size();

}  // namespace fftlift
