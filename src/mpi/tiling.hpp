// How the exchange of a distributed matrix is cut into rounds.
//
// In a round each rank is given a strip: a few adjacent columns, with all their rows. One row of a strip is a tile. A
// strip is small enough to stay in the cache, and to cost little memory. Where even one column is too large, its cells
// are cut into layers, and all the rounds are run for one layer after another.
#pragma once

#include "mpi/matrix.hpp"

namespace fftlift::mpi {

// The same on every rank.
struct TilingLimits {
  int ranks;
  int threads;          // on each rank, and so caches
  bool sends_messages;  // which need an outbox, and gain from being long
  bool for_gpu;         // as do its transfers
  bool whole_cells = false;
};

// Whether strips of whole cells would be small enough.
bool allows_whole_cells(const Matrix& matrix);

// What the limit on memory leaves of a row, for a matrix that is transposed. More than is needed counts as enough.
Index likely_tile_bytes(const Matrix& matrix);

class Tiling {
 public:
  Tiling(const Matrix& matrix, const TilingLimits& limits);

  const Matrix& matrix() const { return matrix_; }
  int ranks() const { return ranks_; }
  Index rounds() const { return rounds_; }

  // The columns that a rank is given in a round, which may be none. The ranks that are given any are the lowest ones.
  Range strip(Index rank, Index round) const;

  // The usual columns in a strip. If the matrix is transposed, only those of round 0 have another number.
  Index width() const { return width_; }

  // The elements of each cell, cut into layers.
  const Blocks& layers() const { return layers_; }

  // Bytes from one tile to the next, wherever a strip is gathered.
  Index pitch() const { return pitch_; }
  Index window_bytes() const { return matrix_.rows.n * pitch_; }

 private:
  Index later_rounds(Index columns) const { return ceil_div(std::max<Index>(0, columns - widest_), width_); }

  Matrix matrix_;
  int ranks_;
  Index width_ = 1;
  Index widest_ = 1;
  Index rounds_ = 1;
  Blocks layers_;
  Index pitch_ = 0;
};

}  // namespace fftlift::mpi
