// How much data the engine works on at a time.
#pragma once

#include <unistd.h>

#include <algorithm>

#include "base/fork.hpp"
#include "base/index.hpp"

namespace fftlift::cpu {

constexpr Index kFirstCacheBytes = 32 * kKiB;

// What is passed from one kernel to the next in a buffer: small enough for the first cache, and for the stack.
constexpr Index kChunkBytes = 8 * kKiB;

// What a program can expect to keep in the cache that all cores share.
constexpr Index kSharedCacheBytes = 24 * kMiB;

// The largest cache that a core has to itself.
inline Index second_cache_bytes() {
  return computed_once([] { return std::clamp<Index>(sysconf(_SC_LEVEL2_CACHE_SIZE), 512 * kKiB, 2 * kMiB); });
}

}  // namespace fftlift::cpu
