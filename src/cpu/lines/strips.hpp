// Columns are transformed a strip at a time. A narrow strip stays in the cache from its first pass to its last, but
// memory is fast only on long runs.
#pragma once

#include <algorithm>

#include "cpu/lines/lines.hpp"

namespace fftlift::cpu {

// The columns that one thread takes at a time.
Index strip_width(const LineSpec& spec);

// For each line, where its points lie on more pages than the TLB holds.
double page_walk_cost(const LineSpec& spec);

// The strips that threads share. They are nearly equal, and are cut between cache lines where the rows allow it.
class SharedStrips {
 public:
  struct Strip {
    Index first, width;
  };

  // For all of `spec`'s columns, in each of `repeats` matrices.
  SharedStrips(const LineSpec& spec, Index repeats, int threads);

  // In one matrix.
  Index count() const { return count_; }
  // A strip at either end may differ from this by up to two cache lines.
  Index usual_width() const { return std::min(columns_, ceil_div(lines_, count_) * columns_in_line_); }

  // Of the matrix whose output is at `out`.
  Strip at(Index i, const Byte* out) const {
    const Index past = aligns_ ? bytes_between(nullptr, out) % kCacheLine * columns_in_line_ / kCacheLine : 0;
    const auto start = [&](Index strip) { return lines_ * strip / count_ * columns_in_line_ - past; };
    const Index first = i == 0 ? 0 : start(i);
    return {first, (i + 1 == count_ ? columns_ : start(i + 1)) - first};
  }

 private:
  Index columns_, columns_in_line_;
  Index lines_;  // whole cache lines in a row
  Index count_;
  bool aligns_;
};

}  // namespace fftlift::cpu
