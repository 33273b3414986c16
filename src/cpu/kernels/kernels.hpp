// The inner loops, as tables of functions. There is one table for each precision and vector width, so everything
// outside this folder is the same code for all of them. Strides count bytes, and no array needs vector alignment.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "base/index.hpp"
#include "problem/r2r_kind.hpp"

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

// One radix pass, as sweeps: a sweep is a run of butterflies that lie side by side, done a vector at a time. All
// butterflies go forward. A backward one is a forward one that reads its legs in the order 0, R - 1, ... 1.
struct Pass {
  int radix = 0;
  PassSide in, out;
  Index second_leg = 0;                      // where input leg 1 is; `in.leg` leads on from there
  Index second_out_leg = 0;                  // the same for the outputs of a two-pass codelet
  Index extent = 1;                          // sweeps in a column pass; butterflies in a sweep of a row pass
  const Byte* twiddles = nullptr;            // for the input legs from 1 on
  const Byte* roots = nullptr;               // for the looping butterfly
  const std::uint32_t* positions = nullptr;  // where a row's first pass puts each butterfly's outputs
  Index in_ahead = 0, out_ahead = 0;         // if not 0, each leg's memory this far on is prefetched: see prefetch.hpp
  // Planar rows only.
  Index moved_from = 0, moved_by = 0;  // the positions from the first on lie further by the second
  Index leaf = 0;                // the points in one, for a pass on a real row's bins; `extent` then counts leaves
  Index folded = 0;              // from the work of a real row to its folded row, or to the spectrum of that
  const Byte* coarse = nullptr;  // if set, the twiddles are factored: see kTwiddleRun
  Index skipped = 0;             // bytes at the head of each leg that the pass leaves out
  Index leaves_ahead = 0;        // if not 0, the leaves of the butterflies this far on are prefetched
};
using PassKernel = void (*)(const Pass& pass, const Byte* in, Byte* out, Index count);

// A pass within one row. If `upcoming` is set, the kernel also prefetches from there, up to as much as it transforms.
using RowKernel = void (*)(const Pass& pass, const Byte* in, Byte* out, Index count, const Byte* upcoming);

// A sweep must be at least one vector long. Kernels that transpose need a radix that is, too.
struct RadixKernels {
  // Each lane is another transform, and `count` is the length of a sweep.
  PassKernel columns = nullptr;
  PassKernel twiddled_columns = nullptr;
  PassKernel short_rows = nullptr;  // rows of one butterfly each; `count` is the number of vectors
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

// Factored twiddles have one coarse root for each leg of each run of this many points, and one table of fine roots that
// serves all runs. That table holds each root less one, so that their product rounds hardly worse than a stored one.
constexpr Index kTwiddleRun = 16;

// The passes of a planar row (blocks.hpp): from the caller's array to blocks, in place, and back.
struct PlanarKernels {
  RowKernel from_points = nullptr, combine = nullptr, to_points = nullptr;
  RowKernel from_split = nullptr, to_split = nullptr;
  RowKernel from_reals = nullptr, to_bins = nullptr;
  RowKernel from_bins = nullptr, divide = nullptr, to_reals = nullptr;
};
using PlanarTable = std::array<PlanarKernels, kLargestUnrolledRadix + 1>;

// The point that a lane of a block holds, unless the caller's array is split. In 256 bits the order is the one that
// shuffles within 128-bit halves interleave; wider vectors can shuffle any lanes at the same cost.
[[gnu::always_inline]] constexpr int zipped_point(int lane, int lanes, Index real_bytes) {
  if (lanes * real_bytes != 32) return lane;
  const int quarter = lanes / 4;
  return lane / quarter % 2 * 2 * quarter + lane / quarter / 2 * quarter + lane % quarter;
}

using SplitKernel = void (*)(const Pass& pass, const Byte* in, const Byte* in_imag, Byte* out, Byte* out_imag,
                             Index count);

// Straight-line transforms of one size, held in registers: one butterfly if the table has one lane, and otherwise two
// passes with a transpose between them. `count` is the number of transforms.
struct Codelets {
  int first_radix = 0;  // 0 if there are none
  PassKernel adjacent = nullptr;
  PassKernel strided = nullptr;
  SplitKernel split = nullptr;  // only some sizes have it; with several lanes, the points must be adjacent
  // Rows of twice as many reals, for some sizes. The pass's roots are the untangling factors, as spread twiddles.
  PassKernel r2c = nullptr, c2r = nullptr;
  // For sizes of one butterfly, with a different transform in each lane. `count` is the number of vectors.
  PassKernel in_lanes = nullptr;
  PassKernel in_gathered_lanes = nullptr;
};
constexpr int kMostCodeletPoints = 256;
using CodeletTable = std::array<Codelets, kMostCodeletPoints + 1>;

// Transforms of two short axes, indexed by their sizes; only some have a kernel. A pass's legs are the rows and its
// lanes are their points, which must be adjacent if the table has several lanes. `count` is the number of transforms.
constexpr int kMostPlaneSide = 8;
using PlaneTable = std::array<std::array<PassKernel, kMostPlaneSide + 1>, kMostPlaneSide + 1>;

// Where a real codelet finds its lines. A table with several lanes takes adjacent lines, a full vector at a time.
struct RealLayout {
  Index point, bin;             // between the reals of a line, and between the real parts of its spectrum
  Index imag_bin;               // between imaginary parts
  Index in_stride, out_stride;  // between lines
  bool halfcomplex;             // the bins lie as in an r2hc, and not as complex numbers
};
// `imag` leads from the real part of bin 0 to its imaginary part. With several lanes, complex numbers must be
// interleaved.
using RealCodelet = void (*)(const RealLayout& layout, const Byte* in, Byte* out, Index count, Index imag);

struct RealCodelets {
  RealCodelet forward = nullptr, backward = nullptr;
};

struct RealButterflies {
  RealCodelets unpacked;  // the same operations in every table
  RealCodelets packed;    // quicker for one line, since they take two points as one complex number
  // Rows with no gaps, one in each complex lane if they are even, or in each real lane. `count` counts vectors.
  PassKernel forward_rows = nullptr, backward_rows = nullptr;
  PassKernel merge = nullptr, divide = nullptr;  // see lines/real/real_decimation.cpp; `count` is the smaller size
};
using RealButterflyTable = std::array<RealButterflies, 2 * kLargestUnrolledRadix + 1>;

// A matrix of elements on both sides.
struct Block {
  Index rows, columns;
  Index in_row, in_column;
  Index out_row, out_column;
};
using BlockKernel = void (*)(const Block& block, const Byte* in, Byte* out);

// Lines that lie either as rows (adjacent points; the strides lead from line to line) or as columns (adjacent lines;
// the strides lead from point to point). Rows may be done a range of points at a time.
struct LineBatch {
  Index n;
  Index in_stride, out_stride;
  Index begin, end;
  const Byte* table;
  R2rKind kind = R2rKind::r2hc;
  Index ahead = 0;  // if not 0, untangled rows this far on are prefetched
};
using LineKernel = void (*)(const LineBatch& batch, const Byte* in, Byte* out, Index count);

struct RealKernels {
  // Between the spectrum of 2 n reals and the DFT of those reals taken as n complex numbers; bins 0 to n / 2 are the
  // range. Tangling may be in place only if the range leaves out bin 0, or has no other.
  LineKernel untangle, tangle;
  LineKernel halve, mirror;  // between the whole spectrum of an odd n and its first half
  LineKernel r2r_input, r2r_output;
};

// Where a line starts on each side.
struct LineStart {
  Index in, out;
};

// Short lines in any layout, addressed through tables of offsets. Even entries count from one pointer and odd entries
// from another. For a split array those are its real and imaginary parts; otherwise the two are equal.
struct OffsetTable {
  const LineStart* lines = nullptr;
  const Index* sources = nullptr;  // within a line
  const Index* targets = nullptr;
  Index length = 0;  // a product's sources, which are an even number; otherwise the vectors in a line
  const Byte* weights = nullptr;
  bool paired = false;  // a product takes its lines two at a time, if it can, and rounds alike for any count
};

using IndexedKernel = void (*)(const OffsetTable& table, const Byte* in, const Byte* odd_in, Byte* out, Byte* odd_out,
                               Index count);

constexpr int kMostProductVectors = 8;
// A product with more sources keeps four partial sums, if they fit the registers. Others may keep two.
constexpr int kMostPairedSources = 32;
constexpr int kMostMatrixColumnPoints = 16;

struct MatrixKernels {
  // A line times a matrix, by the number of targets. Each source is one real, with a vector of weights for each target.
  // A line is read before it is written.
  std::array<IndexedKernel, kMostProductVectors + 1> products;
  // Between whole vectors and pieces of them, by the logarithm of the reals in a piece.
  std::array<IndexedKernel, 5> gathers, scatters;
  // Vectors of reals times a square matrix, by its size. The pass's twiddles are the matrix and then the sums of its
  // rows. `count` is the number of sweeps.
  std::array<PassKernel, kMostMatrixColumnPoints + 1> columns;
  std::array<PassKernel, kMostMatrixColumnPoints + 1> single_columns;  // one real at a time; in tables with one lane
};

// The length of a row of the four-step FFT's fine twiddles.
constexpr Index kFineRowBytes = 256;

// One build of this folder.
struct Kernels {
  int lanes;       // complex numbers in a vector
  int real_lanes;  // reals in a vector
  int registers;
  const RadixTable* radices;
  const PlanarTable* planar;  // null in vectors of under 256 bits
  const CodeletTable* codelets;
  const PlaneTable* planes;
  const RealButterflyTable* real_butterflies;
  const MatrixKernels* matrices;  // empty past double

  // Out of place. A null `imag` is read as zeros, and is not written.
  BlockKernel copy_reals, copy_complex;
  BlockKernel stream_complex;  // dense rows, past the caches; other cores see them after hwy::FlushStream()
  void (*interleave)(const Block& block, const Byte* real, const Byte* imag, Byte* out);
  void (*deinterleave)(const Block& block, const Byte* in, Byte* real, Byte* imag);
  void (*permute)(const Byte* in, const std::uint32_t* sources, Byte* out, Index n);

  // out = in * factors, or conj(in) * factors. May be in place.
  void (*multiply)(const Byte* in, const Byte* factors, Byte* out, Index n);
  void (*multiply_conjugate)(const Byte* in, const Byte* factors, Byte* out, Index n);
  // Multiplies each element of dense rows by its column's `fine` factor, if there are any, and its row's `coarse`. May
  // be in place.
  void (*twiddle)(const Block& block, const Byte* in, const Byte* fine, const Byte* coarse, Byte* out);
  // Transposes rows of at most kFineRowBytes, multiplying each element by its own `fine` factor and its row's `coarse`.
  void (*twiddle_and_transpose)(const Block& block, const Byte* in, const Byte* fine, const Byte* coarse, Byte* out);

  RealKernels rows, columns;
  LineKernel factored_r2r_input, factored_r2r_output;  // on rows, with the factored roots of r2r_roots.hpp
  // in[j] + in[n - 1 - j] and in[j] - in[n - 1 - j], for j up to the middle of an odd n.
  void (*fold)(const Byte* in, Byte* sums, Byte* differences, Index n);

  // Null kernels if there is no such butterfly. A radix that is not unrolled must be a prime.
  const RadixKernels& radix(Index r) const {
    return (*radices)[r <= kLargestUnrolledRadix && (*radices)[r].columns ? r : 0];
  }
  bool unrolls(Index r) const { return r > 0 && r <= kLargestUnrolledRadix && (*radices)[r].columns; }
};

}  // namespace fftlift::cpu
