// The inner loops, as tables of functions. There is one table for each precision and vector width, so everything
// outside this folder is the same code for all of them. Strides count bytes, and no array needs vector alignment.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "base/index.hpp"
#include "base/options.hpp"
#include "problem/problem.hpp"
#include "problem/r2r_recipe.hpp"

namespace fftlift::cpu {

using Byte = std::byte;

constexpr Index kCacheLine = 64;

constexpr int kLargestUnrolledRadix = 32;
// Primes up to this one share a butterfly that loops.
constexpr int kLargestRadix = 97;
// That butterfly makes this many pairs of outputs at a time.
constexpr int kLoopedOutputs = 4;

// Where a pass finds its butterflies on one side.
struct PassSide {
  Index leg = 0;     // between the points of a butterfly
  Index lane = 0;    // between the butterflies that share a vector
  Index repeat = 0;  // between sweeps
  // A sweep that is no whole number of vectors ends with one that overlaps its neighbour. On a padded side that vector
  // has a place of its own.
  bool padded = false;
  Index imag = 0;  // from the real parts of a split array to its imaginary parts
};

// Sweeps of forward butterflies. A backward butterfly is a forward one that reads its legs in the order 0, R - 1,
// ... 1.
struct Pass {
  int radix = 0;
  PassSide in, out;
  Index second_leg = 0;                      // where input leg 1 is; `in.leg` leads on from there
  Index second_out_leg = 0;                  // the same for the outputs of a whole transform
  Index extent = 1;                          // whichever of the sweeps' length and number is not the `count` of a call
  const Byte* twiddles = nullptr;            // for the input legs from 1 on
  const Byte* roots = nullptr;               // for the looping butterfly
  const std::uint32_t* positions = nullptr;  // where a row's first pass puts each butterfly's outputs
  Index in_ahead = 0, out_ahead = 0;         // if not 0, each leg's memory this far on is prefetched
};
using PassKernel = void (*)(const Pass& pass, const Byte* in, Byte* out, Index count);

// For a pass within one row. As it goes it prefetches as much memory as it covers, from `upcoming` on, if that is set.
using RowKernel = void (*)(const Pass& pass, const Byte* in, Byte* out, Index count, const Byte* upcoming);

// A sweep must be at least one vector long. Kernels that transpose need a radix that is, too.
struct RadixKernels {
  // Each lane is another transform, and `count` is the length of a sweep.
  PassKernel columns = nullptr;
  PassKernel twiddled_columns = nullptr;
  PassKernel short_rows = nullptr;  // whole transforms with adjacent points; `count` is the number of vectors
  // The lanes belong to one transform, and `count` is the number of sweeps.
  RowKernel first = nullptr;
  RowKernel gathered_first = nullptr;
  RowKernel split_first = nullptr;
  RowKernel twiddled = nullptr;
  RowKernel compactly_twiddled = nullptr;  // with more work and half the table
  RowKernel scattered_twiddled = nullptr;
  RowKernel split_twiddled = nullptr;
};
using RadixTable = std::array<RadixKernels, kLargestUnrolledRadix + 1>;  // entry 0 is the looping butterfly's

using SplitKernel = void (*)(const Pass& pass, const Byte* in, const Byte* in_imag, Byte* out, Byte* out_imag,
                             Index count);

// Transforms of one size, in one pass if the table has one lane and otherwise in two. `count` is their number.
struct WholeKernels {
  int first_radix = 0;  // 0 if there are none
  PassKernel adjacent = nullptr;
  PassKernel strided = nullptr;
  SplitKernel split = nullptr;  // only some sizes have it; with several lanes, the points must be adjacent
  // For sizes of one butterfly, whatever `first_radix` is: a vector of transforms at a time, which `count` counts.
  PassKernel in_lanes = nullptr;
  PassKernel in_gathered_lanes = nullptr;
};
constexpr int kMostWholePoints = 256;
using WholeTable = std::array<WholeKernels, kMostWholePoints + 1>;

// Transforms of two short axes, indexed by their sizes; only some have a kernel. A pass's legs are the rows and its
// lanes are their points, which must be adjacent if the table has several lanes. `count` is the number of transforms.
constexpr int kMostPlaneSide = 8;
using PlaneTable = std::array<std::array<PassKernel, kMostPlaneSide + 1>, kMostPlaneSide + 1>;

// Real transforms of one butterfly. A table with several lanes takes adjacent lines, in whole vectors of reals.
struct RealWhole {
  Index point, bin;
  Index imag_bin;  // between imaginary parts
  Index in_step, out_step;
  bool halfcomplex;  // the bins lie as in an r2hc, and not as complex numbers
};
// `imag` leads from the real part of bin 0 to its imaginary part. With several lanes, complex numbers must be
// interleaved.
using RealWholeKernel = void (*)(const RealWhole& whole, const Byte* in, Byte* out, Index count, Index imag);

struct RealButterflies {
  RealWholeKernel forward = nullptr, backward = nullptr;
  bool packed = false;                           // they take two points as one complex number
  PassKernel merge = nullptr, divide = nullptr;  // see lines/real_decimation.cpp; `count` is the smaller size
};
using RealButterflyTable = std::array<RealButterflies, 2 * kLargestUnrolledRadix + 1>;

// A matrix of elements on both sides.
struct Block {
  Index rows, columns;
  Index in_row, in_column;
  Index out_row, out_column;
};
using BlockKernel = void (*)(const Block& block, const Byte* in, Byte* out);

// Lines that lie either as rows (adjacent points, `step` between lines) or as columns (adjacent lines, `step` between
// points). Rows may be done a range at a time.
struct LineBatch {
  Index n;
  Index in_step, out_step;
  Index begin, end;
  const Byte* table;
  R2rKind kind = R2rKind::r2hc;
  Index ahead = 0;  // if not 0, untangled rows this far on are prefetched
};
using LineKernel = void (*)(const LineBatch& batch, const Byte* in, Byte* out, Index count);

struct RealKernels {
  // Between the spectrum of 2 n reals and the DFT of those reals taken as n complex numbers; bins 0 to n / 2 are the
  // range. Only untangling may be in place.
  LineKernel untangle, tangle;
  LineKernel halve, mirror;  // between the whole spectrum of an odd n and its first half
  LineKernel r2r_input, r2r_output;
};

// Where a line starts on each side.
struct LineStart {
  Index in, out;
};

// Short lines in any layout, as lists of offsets. The entries of a list count from two pointers in turns, which for a
// split array are its real and its imaginary parts, and are otherwise equal.
struct Listing {
  const LineStart* lines = nullptr;
  const Index* sources = nullptr;  // within a line
  const Index* targets = nullptr;
  Index length = 0;  // a product's sources, which are an even number; otherwise the vectors in a line
  const Byte* weights = nullptr;
};

using ListedKernel = void (*)(const Listing& listing, const Byte* in, const Byte* odd_in, Byte* out, Byte* odd_out,
                              Index count);

constexpr int kMostProductVectors = 8;
// A product with more sources keeps four partial sums, if they fit the registers. Others may keep two.
constexpr int kMostPairedSources = 32;
constexpr int kMostMatrixColumnPoints = 16;

struct MatrixKernels {
  // A line times a matrix, by the number of targets. Each source is one real, with a vector of weights for each target.
  // A line is read before it is written.
  std::array<ListedKernel, kMostProductVectors + 1> products;
  // Between whole vectors and pieces of them, by the logarithm of the reals in a piece.
  std::array<ListedKernel, 5> gathers, scatters;
  // Vectors of reals times a square matrix, which is the pass's twiddles, by its size. `count` is the number of sweeps.
  std::array<PassKernel, kMostMatrixColumnPoints + 1> columns;
};

constexpr Index kFineRowBytes = 256;

struct Kernels {
  int lanes;       // complex numbers in a vector
  int real_lanes;  // reals in a vector
  int registers;
  const RadixTable* radices;
  const WholeTable* wholes;
  const PlaneTable* planes;
  const RealButterflyTable* real_butterflies;
  const MatrixKernels* matrices;  // empty past double

  // Out of place. A null `imag` is read as zeros, and is not written.
  BlockKernel copy_reals, copy_complex;
  void (*join)(const Block& block, const Byte* real, const Byte* imag, Byte* out);
  void (*part)(const Block& block, const Byte* in, Byte* real, Byte* imag);
  void (*permute)(const Byte* in, const std::uint32_t* sources, Byte* out, Index n);

  // out = in * factors, or conj(in) * factors. May be in place.
  void (*multiply)(const Byte* in, const Byte* factors, Byte* out, Index n);
  void (*multiply_conjugate)(const Byte* in, const Byte* factors, Byte* out, Index n);
  // Transposes rows of at most kFineRowBytes, multiplying each element by its own `fine` factor and its row's `coarse`.
  void (*twiddle_and_transpose)(const Block& block, const Byte* in, const Byte* fine, const Byte* coarse, Byte* out);

  RealKernels rows, columns;
  // in[j] + in[n - 1 - j] and in[j] - in[n - 1 - j], for j up to the middle of an odd n.
  void (*fold)(const Byte* in, Byte* sums, Byte* differences, Index n);

  // Null kernels if there is no such butterfly. A radix that is not unrolled must be a prime.
  const RadixKernels& radix(Index r) const {
    return (*radices)[r <= kLargestUnrolledRadix && (*radices)[r].columns ? r : 0];
  }
  bool unrolls(Index r) const { return r > 0 && r <= kLargestUnrolledRadix && (*radices)[r].columns; }
};

// The tables that this processor can run within a limit, widest first. The last has one lane, and all have the same
// radices.
using KernelSet = std::span<const Kernels* const>;
KernelSet kernels_for(Precision precision, SimdLimit limit);

// The table that uses no vectors at all.
const Kernels& scalar_kernels(Precision precision);

std::string_view vector_set_name(SimdLimit limit);

}  // namespace fftlift::cpu
