// Moves the slabs of a group's other ranks to or from the GPU when only their leader has started CUDA.
//
// Each of them has a ring of slots in shared memory, which the leader has pinned. In a round they all copy one piece of
// their slabs through a slot, and the leader moves all of those with one pitched transfer. A rank counts the rounds
// that it has copied and the leader those that have crossed, so each side may run a ring's length ahead of the other.
// The leader copies nothing, since issuing the transfers takes it half as long as a round.
#pragma once

#include <array>

#include "mpi/gpu_program.hpp"
#include "mpi/segment.hpp"
#include "ranks/rank_gpu.hpp"

namespace fftlift::mpi {

class SharedStaging {
 public:
  static Index piece_bytes_for(Index group_bytes, Index group_ranks);  // the same on every rank
  static Index part_bytes_for(Index piece_bytes, bool leads);

  struct Crossing {
    gpu::Direction direction;
    const Slabs& slabs;
    std::byte* slab;    // this rank's
    bool may_write;     // the execute overwrites it
    std::byte* device;  // the group's memory, on its leader
    Index piece_bytes;
    int copy_threads;
  };

  // The arguments must outlive it.
  SharedStaging(const Segment& segment, const Group& group, ranks::Session& session, double spin_seconds)
      : segment_(segment), group_(group), session_(session), spin_seconds_(spin_seconds) {}

  // Collective over the group, whose ranks must meet at a barrier between one run and the next.
  void run(const Communicator& communicator, const Crossing& crossing);

 private:
  std::byte* slot(Index rank, Index round, const Crossing& crossing) const;
  Index rounds_copied_by_all() const;
  void lead(const Communicator& communicator, Index rounds, const Crossing& crossing);
  void follow(const Communicator& communicator, Index rounds, const Crossing& crossing) const;
  void queue_round(Index round, const Crossing& crossing);
  std::array<gpu::Copy, 2> copies_of(Range ranks, Index round, const Crossing& crossing) const;
  void copy_piece(Index rank, Index round, const Crossing& crossing) const;

  const Segment& segment_;
  const Group& group_;
  ranks::Session& session_;
  const double spin_seconds_;
  Index earlier_rounds_ = 0;  // the shared counts never go back
};

}  // namespace fftlift::mpi
