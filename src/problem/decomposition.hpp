// The index algebra that turns one problem into smaller ones. Every engine, and the MPI library, cuts problems here.
#pragma once

#include <span>

#include "problem/problem.hpp"

namespace fftlift {

// Picks a side of a problem: &Dim::in or &Dim::out.
using Stride = Index Dim::*;

// Gives side `target` of `to` the strides of side `source` of `from`. The two list the same dimensions.
void copy_strides(const ProblemSpec& from, Stride source, ProblemSpec& to, Stride target);

// The same transform, in place on one of its sides.
ProblemSpec in_place_on(ProblemSpec spec, Stride side);

// Lays one side out with no gaps, in the order of `inner_first`, which points into `spec`. The halved axis has its
// n/2 + 1 complex numbers, or as many pairs of reals with `padded`. With a `cache_line`, in scalars, rows of eight
// lines or more are an odd number of whole lines apart, so that they are aligned and do not share cache sets. Returns
// the scalars that the side spans; sizes that overflow are left for Problem::make to refuse.
Index pack_side(ProblemSpec& spec, Stride side, std::span<Dim* const> inner_first, bool padded = false,
                Index cache_line = 0);

// The dimensions in row-major order with the loops outermost, listed from the inside.
std::vector<Dim*> row_major_order(ProblemSpec& spec);

// The dimensions in the order in which one side has them in memory, listed from the inside.
std::vector<Dim*> memory_order(ProblemSpec& spec, Stride side);

// Row-major strides with loops outermost, as FFTW's basic interface has them: real rows are padded when in place.
void set_dense_strides(ProblemSpec& spec);

// A transform of several axes is these two, in either order, except that r2c's halved axis goes first and c2r's last.
// Both keep the strides that they are given, so the caller says where the array between them lies.
Problem inner_axes(ProblemSpec spec);  // every axis but the outermost, which joins the batch
Problem outer_axis(ProblemSpec spec);  // that axis alone; for r2c and c2r it is a complex transform

// The first `count` entries of one loop, and where entry `first` of that loop starts.
Problem with_loop_size(const Problem& problem, std::size_t loop, Index count);
Arrays loop_entry(const Problem& problem, std::size_t loop, Index first, const Arrays& arrays);

// What a c2c or r2r does to the places of its data, as a copy of reals with no axes. For split arrays, of one plane.
Problem layout_change(const Problem& problem);

// The indices of the loops whose two strides differ.
std::vector<std::size_t> moving_loops(const Problem& problem);

// Such a copy in place as a sequence of others, each of which exchanges two loops that lie one within the other with no
// padding. Empty if the two sides are not different orders of one such grid.
std::vector<Problem> as_transposes(const Problem& copy);

// The four-step FFT. Seen as a row-major matrix, a line of rows * columns points needs a transform down each column,
// a product of element (r, c) with root r * c of the whole size, and a transform along each row. Element (r, c) of the
// result is point c * rows + r of the spectrum.
struct FourStep {
  Problem columns;  // from the input to the matrix
  Problem rows;     // from the matrix to the output
};

// Makes a batch of complex lines with a dense output the first half of such an FFT: point k of line j is then
// multiplied by root (first_line + j) * k of `order`.
struct Twiddles {
  Index order = 0;  // 0 for none
  Index first_line = 0;
};

// For a complex problem of one axis and no loops. Strides in the matrix between the two steps count scalars.
FourStep four_step(const Problem& line, Index rows, Index row_stride, Index column_stride);

}  // namespace fftlift
