// Real transforms of one butterfly, in any layout.
#pragma once

#include "cpu/lines/lines.hpp"

namespace fftlift::cpu {

RealWhole real_whole_of(const LineSpec& spec);

// Null if there is none.
RealWholeKernel real_whole_kernel(const LineSpec& spec, const Kernels& kernels);

// For one line on its own.
double real_whole_cost(const LineSpec& spec);

}  // namespace fftlift::cpu
