// What one group does on its GPU for a distributed problem, as plain data.
//
// A rank's slab is one stretch of the whole dense array, so a group's ranks upload theirs side by side. A group that is
// alone then has the serial problem. Several groups follow the steps as the host route's ranks do, with two arrays
// each: an exchange goes from one to the other.
#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "gpu/device/map.hpp"
#include "mpi/groups.hpp"
#include "mpi/steps.hpp"

namespace fftlift::mpi {

// Places count bytes from the start of a group's memory on the GPU.

// The input or the output.
struct Slabs {
  Blocks blocks;
  Index slice_bytes;
  Index place;  // of the group's first slab

  // Of the whole array.
  Range bytes_of(Range ranks) const {
    const Range slices = blocks.of(ranks);
    return {slices.first * slice_bytes, slices.count * slice_bytes};
  }

  Index place_of(Index rank, Range group) const { return place + bytes_of({rank, 1}).first - bytes_of(group).first; }
};

// What one group sends to another.
struct Tile {
  Index to = 0, from = 0;
  Index row_bytes = 0, rows = 0;
  Index to_pitch = 0, from_pitch = 0;

  Index bytes() const { return rows * row_bytes; }
};

// Each list has a tile for every group.
struct GroupExchange {
  std::vector<Tile> sent, received;
};

struct DeviceTransform {
  Problem problem;  // in place
  Index place;
};

struct DeviceMap {
  gpu::Map map;  // in place, on complex numbers
  Index place;
};

struct GpuProgram {
  Slabs in, out;
  std::vector<std::variant<DeviceTransform, DeviceMap, GroupExchange>> steps =
      {};                 // all groups have the same exchanges
  Index group_bytes = 0;  // the most that any group holds at a time
  Index memory_bytes = 0;

  std::vector<Problem> transforms() const;
};

// Nothing, on every rank, for a problem that this route does not take. The problem is legal and not empty.
std::optional<GpuProgram> make_gpu_program(DistributedProblem problem, const Groups& groups, Member member);

}  // namespace fftlift::mpi
