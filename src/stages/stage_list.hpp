// A transform as a list of stages. Each stage is a batch of smaller transforms from one array to another, which one
// engine does or several share. A stage starts when the one before it has ended.
#pragma once

#include <vector>

#include "stages/engine.hpp"

namespace fftlift::stages {

enum class Place : std::uint8_t { input, output, temporary };

// One engine's part of a stage, and where that part starts in the stage's two arrays.
struct Share {
  Transform transform;
  Index from_bytes = 0;
  Index to_bytes = 0;
};

struct Stage {
  Place from, to;
  std::vector<Share> shares;  // they touch different elements, and run side by side
};

// The temporary array is on the host, interleaved, and lasts for one run.
Transform in_stages(std::vector<Stage> stages, Index temporary_bytes = 0);

// What a stage does, before it is given to any engine.
struct Part {
  Problem problem;
  Place from, to;
  Twiddles twiddles = {};
};

// Two stages on the caller's own arrays, for a problem with separable axes: the outermost axis, in place on the complex
// side, and all the others.
std::vector<Part> parts_by_axes(const Problem& problem);

// The same for one dense complex line out of place, as a matrix that is nearly square. Empty for any other problem: in
// place or on real data, the cores would need another trip through memory, and that costs all that sharing gains.
std::vector<Part> parts_of_line(const Problem& problem);

}  // namespace fftlift::stages
