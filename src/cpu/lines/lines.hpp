// Batches of one-dimensional transforms. Lines lie as rows when the points of each are adjacent, and as columns when
// the lines are. Each algorithm proposes candidates for the batches that it can do, with an estimate of their cost, and
// only the chosen candidate is built.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "cpu/budget.hpp"
#include "cpu/node.hpp"

namespace fftlift::cpu {

// In bytes.
struct LineSide {
  Index point = 0;  // between the points of a line
  Index line = 0;   // between lines
};

struct LineSpec {
  KernelSet kernels;
  Precision precision = Precision::f64;
  Kind kind = Kind::c2c;
  R2rKind r2r = R2rKind::r2hc;
  bool backward = false;
  Index n = 1;
  Index count = 1;    // lines in a usual run
  Index repeats = 1;  // usual entries of another loop around those
  LineSide in, out;
  bool in_place = false;               // then a line's output overlaps no other line's input
  bool split = false;                  // set only by steps/split_lines.cpp, for the algorithms that can take it
  bool out_of_cache = false;           // the lines are not expected to be in the core's own caches
  bool in_memory = false;              // nor are the arrays in the shared one
  bool in_team = false;                // other threads are at work on other lines
  int threads = 1;                     // for each line
  Index budget = kNoBudget;            // for the scratch of those threads
  SimdLimit simd = SimdLimit::avx512;  // that `kernels` are within

  // A problem of one axis, with `batch` as its lines.
  static LineSpec of(KernelSet kernels, const Problem& problem, const Dim& batch);
  // One of the lines.
  Problem line() const;

  Index real_bytes() const { return scalar_bytes(precision); }
  Index complex_bytes() const { return 2 * real_bytes(); }
  Index in_element() const { return has_complex_input(kind) ? complex_bytes() : real_bytes(); }
  Index out_element() const { return has_complex_output(kind) ? complex_bytes() : real_bytes(); }
  Index in_points() const { return kind == Kind::c2r ? n / 2 + 1 : n; }
  Index out_points() const { return kind == Kind::r2c ? n / 2 + 1 : n; }

  bool is_rows() const { return in.point == in_element() && out.point == out_element(); }
  bool has_adjacent_lines() const { return in.line == in_element() || out.line == out_element(); }
  bool is_columns() const { return count > 1 && in.line == in_element() && out.line == out_element(); }

  // Whether the usual algorithms would take more than the budget, on the fewest lines that they do well at a time.
  bool exceeds_budget() const;

  // Another transform with the same kernels, threads and budget, out of place and in cache.
  LineSpec part(Kind part_kind, Index part_n, Index part_count, LineSide from, LineSide to) const;

  // The widest kernels whose vectors this many complex numbers, or reals, can fill.
  const Kernels& kernels_for_complex(Index length) const;
  const Kernels& kernels_for_reals(Index length) const;
};

class Lines : public Node {
 public:
  // Any count from 1 up will do.
  virtual void run(const Byte* in, Byte* out, Index count, Byte* scratch) const = 0;

  // The same for each entry of another loop, whose strides count bytes.
  virtual void repeat(const Dim& loop, const Byte* in, Byte* out, Index count, Byte* scratch) const {
    for (Index i = 0; i < loop.n; ++i) run(in + i * loop.in, out + i * loop.out, count, scratch);
  }

 protected:
  using Node::Node;
};

struct Candidate {
  double cost;  // roughly in cycles, for one line
  std::function<std::unique_ptr<Lines>()> build;
};
using Candidates = std::vector<Candidate>;

// Never empty; cheapest first, and only those that might prove fastest.
Candidates candidates_for(const LineSpec& spec);

// The algorithms, one a file. Each adds its candidates, if it has any.
void propose_codelets(const LineSpec& spec, Candidates& candidates);
void propose_column_ffts(const LineSpec& spec, Candidates& candidates);
void propose_row_ffts(const LineSpec& spec, Candidates& candidates);
void propose_planar_ffts(const LineSpec& spec, Candidates& candidates);
void propose_short_lines(const LineSpec& spec, Candidates& candidates);
void propose_four_step(const LineSpec& spec, Candidates& candidates);
void propose_rader(const LineSpec& spec, Candidates& candidates);
void propose_bluestein(const LineSpec& spec, Candidates& candidates);
void propose_real_codelet(const LineSpec& spec, Candidates& candidates);
void propose_short_real_rows(const LineSpec& spec, Candidates& candidates);
void propose_real_decimation(const LineSpec& spec, Candidates& candidates);
void propose_real_rows(const LineSpec& spec, Candidates& candidates);
void propose_planar_reals(const LineSpec& spec, Candidates& candidates);
void propose_real_copies(const LineSpec& spec, Candidates& candidates);
void propose_real_rader(const LineSpec& spec, Candidates& candidates);
void propose_halfcomplex(const LineSpec& spec, Candidates& candidates);
void propose_r2r(const LineSpec& spec, Candidates& candidates);
void propose_type1_split(const LineSpec& spec, Candidates& candidates);
void propose_long_lines(const LineSpec& spec, Candidates& candidates);  // in steps/long
void propose_matrices(const LineSpec& spec, Candidates& candidates);
void propose_staged(const LineSpec& spec, Candidates& candidates);

// The candidates that work on the lines where they lie. There may be none.
Candidates unstaged_candidates_for(const LineSpec& spec);

}  // namespace fftlift::cpu
