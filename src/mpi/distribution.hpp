// Which rank holds what. Programs index their arrays by these rules, so they are exactly FFTW's.
#pragma once

#include <algorithm>
#include <optional>
#include <span>

#include "base/index.hpp"

namespace fftlift::mpi {

// Consecutive rows, columns or ranks.
struct Range {
  Index first, count;

  Index end() const { return first + count; }
  bool operator==(const Range&) const = default;
};

// A block distribution: n items in rank order, `block` to each rank until none are left.
struct Blocks {
  Index n = 0;
  Index block = 1;

  // A `block` of 0 asks for the smallest that fits.
  static Blocks over(int ranks, Index n, Index block = 0) {
    return {n, std::max<Index>(1, block > 0 ? std::min(block, n) : ceil_div(n, ranks))};
  }

  Index holders() const { return ceil_div(n, block); }
  Index count(Index rank) const { return rank < holders() ? std::min(block, n - rank * block) : 0; }
  Index start(Index rank) const { return rank < holders() ? rank * block : 0; }
  Range of(Index rank) const { return {start(rank), count(rank)}; }
  Range of(Range ranks) const {
    const Index first = std::min(n, ranks.first * block);
    return {first, std::min(n - first, ranks.count * block)};
  }
  bool operator==(const Blocks&) const = default;
};

// The block of a 1-D array. One of prime size stays whole, on rank 0, whatever was asked.
Index line_block(Index n, Index asked);

// This process's rank in a communicator, and the communicator's size.
struct Member {
  int rank, ranks;
};

// The answer to a local_size call: how the input and the output are distributed, and the elements to allocate.
struct LocalSize {
  Blocks in, out;
  Index elements = 0;
};

// The input is distributed along the first axis. So is the output, unless `block1` leaves the second in several parts.
LocalSize local_size(std::span<const Index> sizes, Index howmany, Index block0, Index block1, Member member);

struct OneDimensional {
  Index n, howmany;
  bool backward, scrambled_in, scrambled_out;

  // Whether the ranks share out the `howmany` transforms.
  bool shares_batch(int ranks) const { return howmany >= ranks && !scrambled_in && !scrambled_out; }

  // Otherwise, the r of n = r m, where the transform is r of size m and then m of size r. Nothing if n is prime.
  std::optional<Index> radix(int ranks) const;

  LocalSize local_size(Member member) const;
};

}  // namespace fftlift::mpi
