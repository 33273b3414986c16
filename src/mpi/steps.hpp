// A distributed problem as a list of steps, which the ranks of the host route follow, and so do several GPUs.
//
// The array is a matrix whose rows are the slices of a distributed axis. Work within the rows is local, and work down
// the columns needs an exchange. A 1-D transform is a 2-D one with twiddles between its axes. The first step reads the
// input, and the others are in place.
#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "mpi/matrix.hpp"

namespace fftlift::mpi {

// Both sides of its problem have the same distributed axis.
struct LocalStep {
  enum class Axes : std::uint8_t { none, all_others, other_outer };  // that it transforms

  DistributedProblem problem;
  Axes axes;

  Blocks blocks(int ranks) const { return problem.blocks(problem.in, ranks); }

  // Whether the slabs of neighbouring ranks, side by side, are like one larger slab.
  bool joins_slabs() const { return problem.in.is_outermost() && problem.out.is_outermost(); }

  Problem on_slab(Index slices) const;
};

struct ColumnStep {
  // Some columns, and some elements of each of their cells. The rows of a side that is not transposed are `pitch_bytes`
  // apart, or else dense.
  struct Strip {
    Index columns, elements;
    std::optional<Index> pitch_bytes;
    bool in_place;
  };

  DistributedProblem problem;
  Transposed transposed;
  Matrix matrix;

  // The transposed side is the real one. Each column is then a slice of the real array, and is transformed whole.
  bool has_real_side() const;

  // Nothing if the columns only travel.
  std::optional<Problem> on_strip(const Strip& strip) const;
};

// Multiplies element (j, k) of a matrix of n elements by exp(-+2 pi i j k / n).
struct TwiddleStep {
  DistributedProblem matrix;

  Blocks rows(int ranks) const { return matrix.blocks(matrix.in, ranks); }
};

using Step = std::variant<LocalStep, ColumnStep, TwiddleStep>;

// The same on every rank. The problem is legal and not empty.
std::vector<Step> steps_of(const DistributedProblem& problem, int ranks);

// How often the whole array travels between the ranks.
int count_exchanges(const std::vector<Step>& steps);

}  // namespace fftlift::mpi
