// What the FFTs on rows share: a first pass that leaves its results in digit-reversed order, middle passes that work in
// place and depth first, which keeps them in the cache, and a last pass that writes the output.
#pragma once

#include "cpu/lines/complex/passes.hpp"
#include "cpu/lines/factors.hpp"

namespace fftlift::cpu {

class RowPasses : public ButterflyLines {
 public:
  // Takes the place of run() if the spec is split.
  void run_split(const Arrays& arrays, Index count, Byte* scratch) const;

 protected:
  struct Level {
    Pass pass;
    RowKernel kernel;
  };

  RowPasses(std::string name, const LineSpec& spec, const Radices& radices);

  // Tells the first pass where the later ones expect each of its butterflies.
  void keep_positions();

  // How far ahead a last pass should prefetch its output, which has this many legs; 0 if it should not.
  Index output_lead(const LineSpec& spec, int legs) const;

  // Calls body(in, out, lines) for each chunk of a batch.
  template <class Body>
  void for_each_chunk(const Byte* in, Byte* out, Index count, const Body& body) const {
    for (; count > 0; count -= chunk_, in += in_chunk_, out += out_chunk_) body(in, out, std::min(count, chunk_));
  }

  // The middle passes on this many adjacent legs of the last one. Dividing takes them from the longest down.
  template <bool Dividing = false>
  void run_middle(Byte* work, Index legs) const {
    if (levels_.size() > 2) descend<Dividing>(&levels_.back() - 1, work, legs);
  }

  // What a pass should prefetch, if anything: the next chunk's input, and an output that is yet to be written.
  const Byte* next_input(const Byte* in) const { return prefetches_ ? in + in_chunk_ : nullptr; }
  const Byte* next_output(const Byte* in, const Byte* out, bool in_use = false) const {
    return prefetches_ && in != out ? out + (in_use ? out_chunk_ : 0) : nullptr;
  }

  const Index chunk_;
  std::vector<Level> levels_;  // from the shortest transforms up

 private:
  template <bool Dividing>
  void descend(const Level* level, Byte* work, Index blocks, const Byte* upcoming = nullptr) const;

  Index in_chunk_, out_chunk_;
  Index breadth_first_bytes_;  // up to this size, a pass is finished before the next begins
  bool prefetches_;
  bool prefetches_middle_;
};

// Of a row's points or reals.
Index line_bytes(const LineSpec& spec);

// Whether a row and its work are too long for the core's own caches.
bool is_far_row(const LineSpec& spec);

// Longer lines are left to the four-step FFT.
bool fits_row_passes(const LineSpec& spec);

// Short lines go through each pass several at a time.
Index lines_at_once(const LineSpec& spec, const Radices& radices);

}  // namespace fftlift::cpu
