#pragma once

#include <cstddef>

#include "base/index.hpp"

namespace fftlift {

// memcpy past the caches, for data that this core will not read again. It is visible to devices on return.
void streaming_copy(std::byte* to, const std::byte* from, Index bytes);

// The same from a buffer that a device will fill again. Most of its lines leave this core's own caches, where the
// processor can be told so: a device's writes go at under half speed if they must first take each line from a core.
void draining_copy(std::byte* to, const std::byte* from, Index bytes);

// The same to a buffer that a device will read at once. Where the processor can be told so, its lines go to the shared
// cache, which spares the memory two thirds of its traffic.
void filling_copy(std::byte* to, const std::byte* from, Index bytes);

}  // namespace fftlift
