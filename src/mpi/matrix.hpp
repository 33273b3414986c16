// A distributed array as a matrix whose rows are distributed, which is how every exchange sees it.
#pragma once

#include <cstdint>

#include "mpi/distributed_problem.hpp"

namespace fftlift::mpi {

// A row-major matrix of cells, and what it becomes.
struct Matrix {
  Blocks rows;
  Index columns;
  Index cell;  // elements
  Index element_bytes;
  bool transposes;  // whether it becomes its transpose
  Blocks out;       // of the columns if so, and else of the rows

  // The rows that a rank holds when tiles come back to them.
  const Blocks& returning_rows() const { return transposes ? rows : out; }

  Index cell_bytes() const { return cell * element_bytes; }
  Index row_bytes() const { return columns * cell_bytes(); }
  Index column_bytes() const { return rows.n * cell_bytes(); }
};

// Which side of a problem holds the transpose of its matrix.
enum class Transposed : std::uint8_t { neither, output, input };

// From rows to columns, or back.
enum class Direction : bool { out, back };

// With the input's rows, unless that is the transposed side. Columns that return to their rows are single elements,
// which spreads them evenly.
Matrix matrix_of(DistributedProblem problem, Transposed transposed, int ranks);

}  // namespace fftlift::mpi
