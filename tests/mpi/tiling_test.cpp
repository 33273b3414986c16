// The arithmetic of rounds, for more ranks than the other tests can start. These need no MPI.
#include <algorithm>
#include <array>
#include <cstring>
#include <random>

#include "base/streaming_copy.hpp"
#include "mpi/evictions.hpp"
#include "mpi/steps.hpp"
#include "support/catch.hpp"

namespace fftlift::testing {
namespace {

using namespace mpi;

constexpr Index kElementBytes = sizeof(Index);

// Plays one rank's part in place, with each cell's number in its first element.
void check_evictions(const Tiling& tiling, int rank) {
  const Matrix& matrix = tiling.matrix();
  const Evictions evictions(tiling, rank);
  const Index rows = matrix.rows.count(rank);
  const Index cells = std::max(rows * matrix.columns, matrix.out.count(rank) * matrix.rows.n);
  std::vector<Index> array(cells * matrix.cell);
  std::vector<Index> spill(evictions.spill_bytes() / kElementBytes);
  for (Index cell = 0; cell < cells; ++cell) array[cell * matrix.cell] = cell;
  const auto tile_in = [&](Index slot) {
    return reinterpret_cast<Index*>(evictions.address(slot, reinterpret_cast<std::byte*>(array.data()),
                                                      reinterpret_cast<std::byte*>(spill.data())));
  };
  Index wrong = 0;
  Index sent = 0;
  Index written = 0;
  for (Index round = 0; round < tiling.rounds(); ++round) {
    for (int peer = 0; peer < tiling.ranks(); ++peer) {
      const Range strip = tiling.strip(peer, round);
      sent += strip.count;
      for (Index row = 0; round > 0 && strip.count > 0 && row < rows; ++row) {
        const Index* tile = tile_in(evictions.tile(round, peer, row));
        for (const Index i : {Index{0}, strip.count - 1}) {
          wrong += tile[i * matrix.cell] != row * matrix.columns + strip.first + i;
        }
      }
    }
    for (Index slot = evictions.overwritten(round).first; slot < evictions.overwritten(round).end(); ++slot) {
      if (evictions.destination(slot) == Evictions::kNone) continue;
      std::memcpy(tile_in(evictions.destination(slot)), tile_in(slot),
                  tiling.width() * tiling.layers().block * kElementBytes);
    }
    for (Index i = tiling.strip(rank, round).count * matrix.rows.n; i > 0; --i) array.at(written++ * matrix.cell) = -1;
  }
  CHECK(wrong == 0);
  CHECK(sent == matrix.columns);
  CHECK(written == matrix.out.count(rank) * matrix.rows.n);
}

Tiling transposition(int ranks, Index rows, Index columns, Index cell, Index row_block = 0, Index column_block = 0) {
  return {{Blocks::over(ranks, rows, row_block), columns, cell, kElementBytes, true,
           Blocks::over(ranks, columns, column_block)},
          {ranks, 1, false, false}};
}

TEST_CASE("evictions lose no tile", "[.tiling]") {
  std::mt19937_64 random(1);
  const auto below = [&](Index n) { return static_cast<Index>(random() % n); };
  for (int trial = 0; trial < 60; ++trial) {
    const auto ranks = static_cast<int>(2 + below(below(2) == 0 ? 6 : 130));
    const Index rows = 1 + below(700);
    const Index columns = 1 + below(700);
    const Index cell = 1 + below(2) * below(1 + 200'000 * ranks / (rows * columns));
    const Index row_block = below(2) * (ceil_div(rows, ranks) + below(5));
    const Index column_block = below(2) * (ceil_div(columns, ranks) + below(5));
    CAPTURE(ranks, rows, columns, cell, row_block, column_block);
    const Tiling tiling = transposition(ranks, rows, columns, cell, row_block, column_block);
    for (const Index rank : {Index{0}, tiling.matrix().rows.holders() - 1, tiling.matrix().out.holders() - 1}) {
      check_evictions(tiling, static_cast<int>(rank));
    }
  }
}

// Over all ranks, as a share of the data.
double scratch_share(const Tiling& tiling) {
  Index bytes = tiling.ranks() * tiling.window_bytes();
  for (int rank = 0; rank < tiling.ranks(); ++rank) bytes += Evictions(tiling, rank).spill_bytes();
  return static_cast<double>(bytes) / static_cast<double>(tiling.matrix().rows.n * tiling.matrix().row_bytes());
}

TEST_CASE("a transposition takes under a tenth of the data", "[.tiling]") {
  struct Shape {
    int ranks;
    Index rows, columns, cell;
  };
  for (const auto& [ranks, rows, columns, cell] : {Shape{2, 256, 256, 512},
                                                   {7, 240, 256, 202},
                                                   {16, 5000, 7001, 2},
                                                   {7, 3001, 2999, 1},
                                                   {128, 1000, 1000, 2000},
                                                   {1024, 2048, 2048, 4096}}) {
    CAPTURE(ranks, rows, columns, cell);
    CHECK(scratch_share(transposition(ranks, rows, columns, cell)) < 0.1);
  }
}

TEST_CASE("so does a transposed transform whose axes are far from equal", "[.tiling]") {
  constexpr int ranks = 16;
  constexpr Placement by_columns{.axis = 1, .swapped = true};
  for (const Kind kind : {Kind::c2c, Kind::r2c, Kind::c2r}) {
    for (const Dims& axes : {Dims{{16384}, {1024}}, Dims{{512}, {32768}}}) {
      DistributedProblem problem{.kind = kind, .axes = axes};
      (kind == Kind::c2r ? problem.in : problem.out) = by_columns;
      const std::vector<Step> steps = steps_of(problem, ranks);
      const auto& step = std::get<ColumnStep>(std::holds_alternative<ColumnStep>(steps[0]) ? steps[0] : steps[1]);
      CAPTURE(kind, axes[0].n);
      CHECK(scratch_share({step.matrix, {ranks, 1, false, false, step.has_real_side()}}) < 0.1);
    }
  }
}

TEST_CASE("staging's copies move exactly their bytes, however they are aligned", "[.tiling]") {
  std::mt19937_64 random(1);
  std::vector<std::byte> from(80 * kKiB);
  std::ranges::generate(from, [&] { return static_cast<std::byte>(random()); });
  for (int trial = 0; trial < 400; ++trial) {
    const auto bytes = static_cast<Index>(random() % (trial % 4 < 2 ? 700 : 79 * kKiB));
    const std::byte* const source = &from[random() % 64];
    const std::size_t target = random() % 64;
    std::vector<std::byte> found(from.size()), wanted(from.size());
    std::array{streaming_copy, draining_copy, filling_copy}[trial % 3](&found[target], source, bytes);
    std::memcpy(&wanted[target], source, bytes);
    CAPTURE(trial, bytes, target);
    CHECK((found == wanted));
  }
}

}  // namespace
}  // namespace fftlift::testing
