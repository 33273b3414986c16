#include "mpi/matrix.hpp"

#include <utility>

namespace fftlift::mpi {

Matrix matrix_of(DistributedProblem problem, Transposed transposed, int ranks) {
  if (transposed == Transposed::input) std::swap(problem.in, problem.out);
  Index row = problem.howmany;
  for (int axis = 0; axis < problem.rank(); ++axis) row *= axis == problem.in.axis ? 1 : problem.extent(axis);
  const Index columns = problem.changes_axis() ? problem.extent(problem.out.axis) : row;
  return {problem.blocks(problem.in, ranks),
          columns,
          row / columns,
          problem.element_scalars() * scalar_bytes(problem.precision),
          problem.changes_axis(),
          problem.blocks(problem.out, ranks)};
}

}  // namespace fftlift::mpi
