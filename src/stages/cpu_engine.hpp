// The CPU as an Engine. It takes any problem whole.
#pragma once

#include "stages/engine.hpp"

namespace fftlift::stages {

class CpuEngine final : public Engine {
 public:
  explicit CpuEngine(int threads) : threads_(threads) {}

  std::optional<Transform> plan(const Problem& problem, Twiddles twiddles) override {
    return transform(problem, twiddles);
  }
  Transform transform(const Problem& problem, Twiddles twiddles = {}) const;

  int threads() const { return threads_; }

 private:
  int threads_;
};

}  // namespace fftlift::stages
