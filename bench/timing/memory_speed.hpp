#pragma once

#include "base/index.hpp"

namespace fftlift::bench {

// The bytes a second, read plus written, of a sweep in place that does next to no arithmetic. A transform past the
// caches makes two such trips at the least.
double memory_speed(Index bytes, int threads);

}  // namespace fftlift::bench
