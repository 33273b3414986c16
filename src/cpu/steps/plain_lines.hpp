#pragma once

#include "cpu/lines/lines.hpp"
#include "cpu/steps/step.hpp"

namespace fftlift::cpu {

// A problem that is one batch of lines. The engine knows this type, so that the smallest transforms skip a call.
class PlainLines final : public Step {
 public:
  PlainLines(std::unique_ptr<Lines> lines, Index count) : Step(""), lines_(adopt(std::move(lines))), count_(count) {}

  void run(const Arrays& arrays, Byte* scratch) const override {
    lines_->run(bytes_of(arrays.in), bytes_of(arrays.out), count_, scratch);
  }

 private:
  std::unique_ptr<Lines> lines_;
  Index count_;
};

}  // namespace fftlift::cpu
