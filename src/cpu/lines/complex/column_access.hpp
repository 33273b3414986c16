// How the passes of a column FFT reach the caller's arrays. The processor's own prefetcher does not follow a strip's
// short rows, so those that are far from the core have to be asked for.
#pragma once

#include "cpu/lines/lines.hpp"

namespace fftlift::cpu {

enum class Fetch : std::uint8_t {
  none,
  next_strip,   // all of it, during this one: for a core on its own, and a strip that the cache holds with ease
  later_sweep,  // the rows of one, during each sweep of the first pass and of the last
  by_rows,      // the same, but each sweep's rows are copied one at a time, where together they would evict each other
};

struct ColumnAccess {
  ColumnAccess(const LineSpec& spec, int passes);

  Index width;          // of a strip, in columns
  Index widest;         // the last one, which takes in what would be left
  Index pitch = 0;      // between the rows of the buffer, in bytes
  Index aligned_lanes;  // strips gain from starting at a multiple of this many columns from a vector boundary
  bool in_output;       // the output is compact enough to serve as the buffer
  bool streams;         // it is written past the caches, which spares reading it first
  Fetch fetch = Fetch::none;
};

// Whether the rows on this side all fall in a few sets of the second cache, as they do on huge pages.
bool has_crowded_rows(const LineSpec& spec, LineSide side);

// Copy the dense rows of a block whose input, or whose output, is far. Each asks for a later row, and the last few for
// those from `next` on.
void copy_from_far_rows(const Block& block, const Byte* in, Byte* out, const Byte* next);
void copy_to_far_rows(const Block& block, const Byte* in, Byte* out, const Byte* next);

}  // namespace fftlift::cpu
