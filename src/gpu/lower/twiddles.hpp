// The twiddles between the two halves of a four-step FFT, on the device.
#pragma once

#include "gpu/lower/schedule.hpp"
#include "problem/decomposition.hpp"

namespace fftlift::gpu {

// For a matrix in place, each of whose elements is `howmany` complex numbers. The map's source offset counts the lines,
// downwards for a backward transform. Inline, since the MPI library uses it and links nothing of src/gpu.
inline Map twiddle_map(Precision precision, bool backward, Twiddles twiddles, Extent lines, Extent points,
                       Index howmany = 1) {
  const Index sign = backward ? -1 : 1;
  return {.op = MapOp::twiddle,
          .precision = precision,
          .rank = howmany > 1 ? 3 : 2,
          .line = 1,
          .recipe = {{}, twiddles.order},
          .first_row = sign * twiddles.first_line,
          .points = lines.n * points.n * howmany,
          .dims = {{lines.n, sign, lines.stride}, {points.n, 0, points.stride}, {howmany, 0, 2}}};
}

// Each chunk of a batch of lines on host arrays then ends with its twiddles, and so has a program of its own.
void add_twiddles(Schedule& schedule, const Problem& lines, Twiddles twiddles);

}  // namespace fftlift::gpu
