#include "mpi/tiling.hpp"

#include <cassert>

namespace fftlift::mpi {
namespace {

constexpr Index kLineBytes = 64;

// A strip takes at most this fraction of a rank's data, or else a size that no job would miss.
constexpr Index kStripsInData = 16;
constexpr Index kNegligibleBytes = 256 * kKiB;

// Leaves room in a core's second cache. Ranks must agree on it, so it is not read from the machine.
constexpr Index kCachedStripBytes = 512 * kKiB;

// Shorter tiles are slow to fetch from memory, so they are worse than a strip that leaves the cache.
constexpr Index kFastTileBytes = 1024;

// Below this, a transposition's table of tiles would take more memory than narrower strips save.
constexpr Index kLeastTransposedTileBytes = 128;

}  // namespace

bool allows_whole_cells(const Matrix& matrix) {
  constexpr Index least_columns = 12;
  return matrix.column_bytes() <= (matrix.out.block < least_columns ? kNegligibleBytes : 2 * kCachedStripBytes);
}

Index likely_tile_bytes(const Matrix& matrix) {
  return std::min(matrix.out.block * matrix.cell_bytes(), kStripsInData * kFastTileBytes) / kStripsInData;
}

Tiling::Tiling(const Matrix& matrix, const TilingLimits& limits)
    : matrix_(matrix), ranks_(limits.ranks), layers_{matrix.cell, matrix.cell} {
  assert(matrix.transposes || matrix.cell == 1);
  const Index block = matrix.transposes ? matrix.out.block : ceil_div(matrix.columns, ranks_);
  const Index memory =
      std::max(kNegligibleBytes, block * matrix.column_bytes() / (kStripsInData * (limits.sends_messages ? 2 : 1)));
  const Index affordable = std::max(memory / matrix.rows.n, matrix.transposes ? kLeastTransposedTileBytes : 0);
  // Tiles that return lie side by side in their rows, and wait there in the cache, so they can and should be shorter.
  const Index cached =
      std::max(kFastTileBytes, limits.threads * kCachedStripBytes / matrix.rows.n) / (matrix.transposes ? 1 : 2);
  const Index tile_bytes = limits.sends_messages || limits.for_gpu ? affordable : std::min(cached, affordable);
  const Index tile = std::max<Index>(1, tile_bytes / matrix.element_bytes);

  // An even cut of `n` elements into pieces of whole cache lines, where there is room for a line.
  const auto piece_of = [&](Index n) {
    if (n <= tile) return n;
    const Index line = kLineBytes / matrix.element_bytes;
    const Index unit = tile >= line ? line : 1;
    return std::min(n, round_up(ceil_div(n, ceil_div(n, round_down(tile, unit))), unit));
  };
  if (!matrix.transposes) {
    width_ = widest_ = piece_of(block);
    rounds_ = ceil_div(matrix.columns, ranks_ * width_);
  } else {
    if (!limits.whole_cells) layers_.block = piece_of(matrix.cell);
    widest_ = std::clamp<Index>(tile / matrix.cell, 1, block);
    // Round 0 takes the columns left over as well, since a narrower tile would leave no hole for another.
    width_ = widest_;
    while (width_ + block % width_ > widest_) --width_;
    widest_ = width_ + block % width_;
    rounds_ = 1 + later_rounds(block);
  }

  // Long tiles start on cache lines, and no large power of two apart.
  pitch_ = widest_ * layers_.block * matrix.element_bytes;
  if (pitch_ >= 8 * kLineBytes) pitch_ = round_up(pitch_, kLineBytes) | kLineBytes;
}

Range Tiling::strip(Index rank, Index round) const {
  // Columns that return to their rows may go to any rank, so a round takes one stretch of each row.
  if (!matrix_.transposes) return Blocks{matrix_.columns, width_}.of(round * ranks_ + rank);

  const Range own = matrix_.out.of(rank);
  const Index later = later_rounds(own.count);
  if (round == 0) return {own.first, own.count - later * width_};
  return round <= later ? Range{own.end() - (later - round + 1) * width_, width_} : Range{own.end(), 0};
}

}  // namespace fftlift::mpi
