// What the CPU and the GPU have in common: an Engine turns a Problem into a Transform, which runs it on arrays.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "problem/decomposition.hpp"

namespace fftlift::stages {

// How host arrays reach a GPU. Slowest last.
enum class Route : std::uint8_t { none, program_pins, kept_pins, staging, call_pins };

struct RouteTaken {
  Route route = Route::none;
  const char* why = "";  // why nothing faster

  bool is_pinned() const { return route < Route::staging; }
};

// What one execute did, up to its end or its failure.
struct Outcome {
  bool output_touched = false;
  RouteTaken route = {};
  bool left_gpu = false;  // some of the work was meant for the GPU, and the CPU did it

  void note(RouteTaken taken) {
    if (taken.route > route.route) route = taken;
  }
};

// Many threads may run one Transform at once.
struct Transform {
  std::function<void(const Arrays&, Outcome&)> run;
  std::string description;
  Index temporary_bytes = 0;  // of host memory, for the length of a run
};

class Engine {
 public:
  // Nothing if the engine cannot take the problem whole.
  virtual std::optional<Transform> plan(const Problem& problem, Twiddles twiddles) = 0;

 protected:
  ~Engine() = default;
};

}  // namespace fftlift::stages
