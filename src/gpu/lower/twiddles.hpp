// The twiddles between the two halves of a four-step FFT, on the device.
#pragma once

#include "gpu/lower/schedule.hpp"
#include "problem/decomposition.hpp"

namespace fftlift::gpu {

// For a matrix in place, each of whose elements is `howmany` complex numbers.
Map twiddle_map(Precision precision, bool backward, Twiddles twiddles, Extent lines, Extent points, Index howmany = 1);

// Each chunk of a batch of lines on host arrays then ends with its twiddles, and so has a program of its own.
void add_twiddles(Schedule& schedule, const Problem& lines, Twiddles twiddles);

}  // namespace fftlift::gpu
