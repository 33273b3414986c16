#include "mpi/distributed_problem.hpp"

#include <algorithm>
#include <cassert>
#include <utility>

#include "problem/decomposition.hpp"

namespace fftlift::mpi {
namespace {

// Dense, with `howmany` innermost.
void pack(ProblemSpec& spec, Stride side, bool swapped) {
  std::vector<Dim*> inner_first = row_major_order(spec);
  std::rotate(inner_first.begin(), inner_first.end() - 1, inner_first.end());
  if (swapped) std::swap(inner_first.back(), inner_first[inner_first.size() - 2]);
  pack_side(spec, side, inner_first, /*padded=*/true);
}

OneDimensional line_of(const DistributedProblem& problem) {
  return {problem.axes[0].n, problem.howmany, problem.backward, problem.scrambled_in, problem.scrambled_out};
}

}  // namespace

std::optional<Index> DistributedProblem::radix(int ranks) const {
  return rank() == 1 && kind == Kind::c2c ? line_of(*this).radix(ranks) : std::nullopt;
}

Blocks DistributedProblem::input_blocks(int ranks) const {
  return radix(ranks) ? line_of(*this).local_size({0, ranks}).in : blocks(in, ranks);
}

Blocks DistributedProblem::output_blocks(int ranks) const {
  return radix(ranks) ? line_of(*this).local_size({0, ranks}).out : blocks(out, ranks);
}

DistributedProblem DistributedProblem::on_spectrum() const {
  if (!is_halved(kind)) return *this;
  DistributedProblem complex = *this;
  complex.kind = Kind::c2c;
  complex.backward = kind == Kind::c2r;
  complex.axes.back().n = extent(rank() - 1);
  return complex;
}

ProblemSpec dense_spec(const DistributedProblem& problem) {
  ProblemSpec spec = problem.bare_spec();
  pack(spec, &Dim::in, problem.in.swapped);
  pack(spec, &Dim::out, problem.out.swapped);
  return spec;
}

ProblemSpec slab_spec(const DistributedProblem& problem, int axis, Index count) {
  assert(axis < 2 && problem.extent(axis) == problem.axes[axis].n);
  DistributedProblem slab = problem;
  slab.axes[axis].n = count;
  ProblemSpec spec = dense_spec(slab);
  std::swap(spec.axes[0], spec.axes[axis]);
  return spec;
}

ProblemSpec without_transform(ProblemSpec spec) {
  spec.loops.insert(spec.loops.end(), spec.axes.begin(), spec.axes.end());
  spec.axes.clear();
  return spec;
}

}  // namespace fftlift::mpi
