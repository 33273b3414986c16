// Lines too long for their usual algorithms to stay within the budget. These work in the arrays themselves, in any
// layout. Each takes one axis and at most one loop, the batch, whose lines lie between the points of the first line.
#pragma once

#include "cpu/lines/lines.hpp"
#include "cpu/steps/chain.hpp"

namespace fftlift::cpu {

// Which complex sides have their imaginary parts at a pointer of their own. Unlike a Problem's, the two may differ.
struct SplitSides {
  bool in, out;
};

// For a size that is not prime. The problem's own `split` is ignored.
StepPlan plan_long_complex(const Problem& problem, SplitSides split, const StepContext& context);

// Some of the columns of its first half, out of place on a dense line.
StepPlan plan_twiddled_columns(const Problem& columns, Twiddles twiddles, const StepContext& context);

// r2c and c2r of even size. Declines split arrays in place.
std::optional<StepPlan> plan_long_even_real(const Problem& problem, const StepContext& context);

// r2hc, hc2r and DHT, and one line of an odd r2c or c2r, for a size that is not prime.
StepPlan plan_long_halfcomplex(const Problem& problem, const StepContext& context);

inline Dim batch_of(const Problem& problem) { return problem.loops().empty() ? Dim{} : problem.loops()[0]; }

// Complex lines in a buffer of one side, as the kernels that copy them see it.
struct ComplexLines {
  Byte* real;
  Byte* imag;  // null if they are interleaved
};

// Copy a block of complex numbers between an array and an interleaved buffer.
void gather(const Kernels& kernels, const Block& block, ComplexLines from, Index offset, Byte* to);
void scatter(const Kernels& kernels, const Block& block, const Byte* from, ComplexLines to, Index offset);

}  // namespace fftlift::cpu
