// How much data the engine works on at a time. The sizes come from the machine, within the range that was fitted.
#pragma once

#include "base/index.hpp"

namespace fftlift::cpu {

// What is passed from one kernel to the next in a buffer: small enough for the first cache, and for the stack.
constexpr Index kChunkBytes = 8 * kKiB;

// The part of the first cache that data can count on. Twiddles and the stack take what is beyond a power of two.
Index first_cache_bytes();

// The largest cache that a core has to itself.
Index second_cache_bytes();

// What a program can expect to keep in the cache that all cores share.
Index shared_cache_bytes();

// In that and in the caches of this many threads' cores.
inline Index all_caches_bytes(int threads) { return shared_cache_bytes() + (threads - 1) * second_cache_bytes(); }

}  // namespace fftlift::cpu
