#pragma once

#include "mpi/distributed_problem.hpp"
#include "mpi/stage.hpp"

namespace fftlift::mpi {

// A TwiddleStep on the CPU, for a rank that holds `rows`.
StagePtr make_twiddle_stage(const DistributedProblem& matrix, Range rows);

}  // namespace fftlift::mpi
