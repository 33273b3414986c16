// A transform or a transposition of a row-major array that is distributed along its first or its second axis, and the
// serial problems that one rank's part of it gives.
#pragma once

#include "mpi/distribution.hpp"
#include "problem/problem.hpp"

namespace fftlift::mpi {

// How the input or the output lies.
struct Placement {
  int axis = 0;          // the distributed one
  Index block = 0;       // 0 for the smallest that fits
  bool swapped = false;  // each rank stores the second axis outermost

  // Whether a rank stores its distributed axis outermost, as every transform has it.
  bool is_outermost() const { return swapped == (axis == 1); }
};

struct DistributedProblem {
  Precision precision = Precision::f64;
  Kind kind = Kind::c2c;
  Dims axes = {};     // sizes and r2r kinds; the real rows of r2c and c2r are always padded
  Index howmany = 1;  // interleaved arrays
  Placement in = {}, out = {};
  bool backward = false;
  bool in_place = false;       // ranks may differ in this, since those with no data may pass null arrays
  bool transposition = false;  // nothing is transformed

  // For 1-D c2c.
  bool scrambled_in = false;
  bool scrambled_out = false;

  int rank() const { return static_cast<int>(axes.size()); }
  bool is_scrambled() const { return scrambled_in || scrambled_out; }
  bool changes_axis() const { return in.axis != out.axis; }

  // Elements stored along an axis of the complex side, or of either side of r2r.
  Index extent(int axis) const { return is_halved(kind) && axis == rank() - 1 ? axes[axis].n / 2 + 1 : axes[axis].n; }

  Index element_scalars() const { return kind == Kind::r2r ? 1 : 2; }

  Blocks blocks(const Placement& placement, int ranks) const {
    const Index n = extent(placement.axis);
    return Blocks::over(ranks, n, rank() == 1 ? line_block(n, placement.block) : placement.block);
  }

  // Of a 1-D c2c that is done as a matrix. Nothing for any other problem.
  std::optional<Index> radix(int ranks) const;

  // Who holds what. A radix takes the place of the blocks that were asked for.
  Blocks input_blocks(int ranks) const;
  Blocks output_blocks(int ranks) const;

  // With no strides yet.
  ProblemSpec bare_spec() const { return {precision, kind, axes, {{howmany}}, backward, in_place}; }

  // r2c and c2r as the complex transform of their spectrum's shape. Other kinds stay as they are.
  DistributedProblem on_spectrum() const;
};

// The whole array as one rank would hold it, with every axis transformed. Sizes are not checked.
ProblemSpec dense_spec(const DistributedProblem& problem);

// The same for `count` slices of one of the first two axes, which is listed first, for inner_axes or outer_axis to cut.
ProblemSpec slab_spec(const DistributedProblem& problem, int axis, Index count);

// With no axis transformed, as a transposition has it.
ProblemSpec without_transform(ProblemSpec spec);

// What one rank alone would do.
inline ProblemSpec serial_spec(const DistributedProblem& problem) {
  return problem.transposition ? without_transform(dense_spec(problem)) : dense_spec(problem);
}

}  // namespace fftlift::mpi
