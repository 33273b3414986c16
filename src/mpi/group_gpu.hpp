// One rank's hold on its group's GPU: the memory there, and the ways to reach it. All the plans on a communicator share
// one, as large as the most that any has needed.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "mpi/shared_staging.hpp"

namespace fftlift::mpi {

// Every call but the destructor is collective. Trouble with the GPU waits in the session until `agree`.
class GroupGpu {
 public:
  // The same on every rank.
  struct Sizes {
    Index memory_bytes, piece_bytes;

    bool operator==(const Sizes&) const = default;
  };

  GroupGpu(ranks::RankGpu& gpu, const Groups& groups, int rank, Sizes sizes, bool required);
  ~GroupGpu();
  GroupGpu(const GroupGpu&) = delete;
  GroupGpu& operator=(const GroupGpu&) = delete;

  const Groups& groups() const { return groups_; }
  Sizes sizes() const { return sizes_; }

  // The worst trouble that any rank has had since the last call. Only one such rank has its text.
  ranks::Trouble agree(const Communicator& communicator);

  // Starts CUDA on the leaders. Nothing else may be called unless this succeeds.
  ranks::Trouble open(const Communicator& communicator, const Nodes& nodes);

  // Has the other ranks start CUDA and map their leaders' memory, the first time. False if any cannot.
  bool connect(const Communicator& communicator);

  // With `direct` each rank moves its own slab, and must be connected.
  void cross(const Communicator& communicator, SharedStaging::Crossing crossing, bool direct);

  void transform(const DeviceTransform& step);
  void run_map(const DeviceMap& step);

  // The ranks must have agreed just before, and must do so again before the tiles' sources are overwritten.
  void exchange(const Communicator& communicator, const GroupExchange& step);

 private:
  bool leads() const { return rank_ == own_.leader; }
  bool succeeded(const Communicator& communicator, const char* otherwise);
  void map_peers(const Communicator& communicator);

  const Groups groups_;
  const int rank_, index_;
  const Group& own_;
  const Sizes sizes_;
  double spin_seconds_ = 0;
  std::unique_ptr<Segment> segment_;  // outlives the session's pin
  std::unique_ptr<ranks::Session> session_;
  std::optional<SharedStaging> staging_;
  std::vector<std::byte*> memories_;  // each group's, where this rank can reach it
  std::span<std::byte> mailboxes_;
  std::optional<bool> connected_;
  bool is_shared_ = false;  // another rank may have mapped this one's memory
};

}  // namespace fftlift::mpi
