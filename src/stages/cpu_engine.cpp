#include "stages/cpu_engine.hpp"

#include <memory>

#include "base/host_state.hpp"
#include "cpu/cpu_engine.hpp"

namespace fftlift::stages {

Transform CpuEngine::transform(const Problem& problem, Twiddles twiddles) const {
  const DefaultFloatingPoint exact_tables;
  const std::shared_ptr<const cpu::Transform> made = cpu::make_twiddled_transform(problem, twiddles, threads_);
  return {[made](const Arrays& arrays, Outcome& outcome) {
            outcome.output_touched = true;
            made->run(arrays);
          },
          made->describe()};
}

}  // namespace fftlift::stages
