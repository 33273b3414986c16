// Between parallel regions, a program's OpenMP threads spin on their cores for milliseconds. Other threads would have
// to share the cores with them, so a transform borrows that team.
#pragma once

#include "base/function_ref.hpp"

namespace fftlift {

// Calls body(0) on the caller, and body(thread) on up to `threads - 1` others of its OpenMP team. False, with nothing
// done, unless the caller is the main thread, is outside any parallel region, and already has a team that large.
bool run_in_openmp_team(int threads, FunctionRef<void(int thread)> body);

}  // namespace fftlift
