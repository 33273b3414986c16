// FFTW's MPI planner arguments, in any precision, as distributed plans.
#pragma once

#include <mpi.h>

#include "../handle.hpp"

namespace fftlift::compat {

// One precision of libfftlift.so. The planner's state must exist once, so it is reached only through exported calls.
struct SerialLibrary {
  Precision precision;
  void* (*plan)(const ProblemSpec& spec, void* in, void* out, unsigned flags);
  int (*planner_threads)();
  char* (*export_wisdom)();
  int (*import_wisdom)(const char*);
};

struct MpiRequest {
  const SerialLibrary& library;
  Kind kind;
  void *in, *out;
  MPI_Comm communicator;
  unsigned flags;
  int sign = -1;
  const void* r2r_kinds = nullptr;
};

// These are collective, and give null on every rank or on none.
Handle* plan_distributed(const MpiRequest& request, int rank, const Index* sizes, Index howmany, Index in_block,
                         Index out_block) noexcept;
Handle* plan_transposition(const MpiRequest& request, Index n0, Index n1, Index howmany, Index block0,
                           Index block1) noexcept;

// Where a local_size call puts a rank's share of one axis.
struct Share {
  Index *count, *start;
};
Index find_local_size(int rank, const Index* sizes, Index howmany, Index block0, Index block1, MPI_Comm communicator,
                      Share first, Share second) noexcept;
Index find_local_size_1d(Index n, Index howmany, MPI_Comm communicator, int sign, unsigned flags, Share in,
                         Share out) noexcept;

void gather_wisdom(const SerialLibrary& library, MPI_Comm communicator) noexcept;
void broadcast_wisdom(const SerialLibrary& library, MPI_Comm communicator) noexcept;

}  // namespace fftlift::compat
