// One transform on the cores and a GPU at once. A batch is divided between them. So is a transform of several axes,
// in two stages: a batch of planes, and a batch of columns. A long line is a matrix, and its stages are the halves of a
// four-step FFT. A batch also keeps both directions of the link busy.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "base/hash.hpp"
#include "stages/stage_list.hpp"

namespace fftlift::stages {

struct Division {
  bool by_axes = false;
  std::array<int, 2> gpu_percent = {};  // of each stage

  std::size_t hash() const { return hash_values(by_axes, gpu_percent[0], gpu_percent[1]); }
  bool operator==(const Division&) const = default;
};

// The GPU's percentage with which two engines of these speeds finish together, within the bounds that pay.
int even_percent(double gpu_rate, double cpu_rate);

// A stage, and the loop along which it is divided.
struct DivisiblePart : Part {
  std::size_t loop;

  // How many of the loop's entries make this percentage, leaving each engine at least one.
  Index entries_for(int percent) const;
  double share_for(int percent) const;
};

// Empty if the problem cannot be divided in that way.
std::vector<DivisiblePart> divisible_parts(const Problem& problem, bool by_axes);

// One of the threads drives the GPU. With `follows_clock`, the first runs try other divisions and each engine alone,
// and so change the bits; the fastest stays.
Transform share(const Problem& problem, const Division& division, std::shared_ptr<Engine> gpu, int threads,
                bool follows_clock);

}  // namespace fftlift::stages
