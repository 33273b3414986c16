#include "mpi/group_gpu.hpp"

#include <sched.h>

#include "base/clock.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "mpi/group_messages.hpp"

namespace fftlift::mpi {

using ranks::Trouble;
using ranks::Verdict;

GroupGpu::GroupGpu(ranks::RankGpu& gpu, const Groups& groups, int rank, Sizes sizes, bool required)
    : groups_(groups),
      rank_(rank),
      index_(groups.index_of(rank)),
      own_(groups_.all[index_]),
      sizes_(sizes),
      session_(gpu.make_session(own_.ranks.count, required)),
      memories_(groups.count()) {}

// CUDA wants memory unmapped before it is freed. But a program may leave its plans alive on some ranks, or destroy them
// after MPI has ended, so the wait is short and uses no messages.
GroupGpu::~GroupGpu() {
  if (!segment_) return;
  constexpr double patience = 1;
  session_->unmap_all();
  segment_->arrive();
  for (const double start = seconds_now(); is_shared_ && !segment_->all_arrived() && seconds_now() - start < patience;)
    sched_yield();
}

Trouble GroupGpu::agree(const Communicator& communicator) {
  const int ranks = communicator.member().ranks;
  Trouble own = session_->take_trouble();
  const Index claim = static_cast<Index>(own.verdict) * ranks + (ranks - 1 - rank_);
  const Index worst = communicator.max(claim);
  return worst == claim ? std::move(own) : Trouble{static_cast<Verdict>(worst / ranks)};
}

// For steps that the route can do without.
bool GroupGpu::succeeded(const Communicator& communicator, const char* otherwise) {
  const Trouble trouble = agree(communicator);
  if (!trouble.text.empty() && logging()) print_line(formatted("{}: {}", otherwise, trouble.text));
  return !trouble;
}

Trouble GroupGpu::open(const Communicator& communicator, const Nodes& nodes) {
  spin_seconds_ = nodes.spin_seconds();
  if (leads()) {
    session_->open();
    memories_[index_] = session_->allocate(sizes_.memory_bytes);
  }
  if (Trouble trouble = agree(communicator)) return trouble;

  const bool stages = own_.ranks.count > 1;
  segment_ =
      Segment::make(communicator, nodes, stages ? SharedStaging::part_bytes_for(sizes_.piece_bytes, leads()) : 0);
  if (!segment_) return {Verdict::failed, rank_ == 0 ? "the ranks could not get shared memory" : ""};
  staging_.emplace(*segment_, own_, *session_, spin_seconds_);
  if (groups_.count() > nodes.count()) map_peers(communicator);
  if (leads() && stages) session_->pin(segment_->pages_of(own_.ranks));
  if (leads() && std::ranges::count(memories_, nullptr) > 0) {
    const Index bytes = mailbox_bytes_for(sizes_.memory_bytes);
    if (std::byte* memory = session_->allocate_pinned(bytes)) mailboxes_ = {memory, memory + bytes};
  }
  return agree(communicator);
}

void GroupGpu::map_peers(const Communicator& communicator) {
  is_shared_ = leads();
  const auto handles = communicator.gather(leads() ? session_->share() : gpu::MemoryHandle{});
  constexpr const char* otherwise = "a node's GPUs exchange through the host";
  if (!succeeded(communicator, otherwise)) return;
  std::vector<std::byte*> memories = memories_;
  for (int other = 0; other < groups_.count() && leads(); ++other) {
    const Group& peer = groups_.all[other];
    if (other != index_ && peer.node == own_.node) memories[other] = session_->map(handles[peer.leader]);
  }
  if (succeeded(communicator, otherwise)) memories_ = memories;
}

bool GroupGpu::connect(const Communicator& communicator) {
  if (connected_) return *connected_;
  connected_ = false;
  if (!groups_.can_connect || !communicator.all(!leads() || session_->has_room_for_contexts(own_.ranks.count)))
    return false;
  const bool shares = leads() && own_.ranks.count > 1;
  is_shared_ |= shares;
  const gpu::MemoryHandle handle = communicator.gather(shares ? session_->share() : gpu::MemoryHandle{})[own_.leader];
  constexpr const char* otherwise = "one rank moves the others' data to the GPU";
  if (!succeeded(communicator, otherwise)) return false;
  if (!leads()) {
    session_->open();
    memories_[index_] = session_->map(handle);
  }
  connected_ = succeeded(communicator, otherwise);
  return *connected_;
}

// With staging, the leader's own slab crosses while the others first fill their rings, or last empty them.
void GroupGpu::cross(const Communicator& communicator, SharedStaging::Crossing crossing, bool direct) {
  crossing.device = memories_[index_];
  const bool upload = crossing.direction == gpu::Direction::upload;
  const bool stages = !direct && own_.ranks.count > 1;
  if (stages && !upload) staging_->run(communicator, crossing);
  // A rank with no input must also learn of a full GPU before the others overwrite theirs.
  if (const Index bytes = crossing.slabs.bytes_of({rank_, 1}).count; (direct || leads()) && (bytes > 0 || upload)) {
    std::byte* const place = crossing.device + crossing.slabs.place_of(rank_, own_.ranks);
    session_->transfer({crossing.direction, crossing.slab, place, bytes}, crossing.may_write);
  }
  if (stages && upload) staging_->run(communicator, crossing);
}

void GroupGpu::transform(const DeviceTransform& step) {
  if (leads()) session_->transform(step.problem, memories_[index_] + step.place);
}

void GroupGpu::run_map(const DeviceMap& step) {
  if (leads()) session_->run_map(step.map, memories_[index_] + step.place);
}

// Each leader fetches from the GPUs that it can reach, starting with its own so that they do not all read one at once.
void GroupGpu::exchange(const Communicator& communicator, const GroupExchange& step) {
  if (!leads()) return;
  std::byte* const memory = memories_[index_];
  std::vector<gpu::Copy> fetched;
  std::vector<Letter> letters;
  for (int distance = 0, count = groups_.count(); distance < count; ++distance) {
    const int from = (index_ + count - distance) % count;
    const int to = (index_ + distance) % count;
    if (const Tile& tile = step.received[from]; memories_[from] && tile.bytes() > 0)
      fetched.push_back(
          {memory + tile.to, memories_[from] + tile.from, tile.row_bytes, tile.rows, tile.to_pitch, tile.from_pitch});
    letters.push_back({memories_[to] ? Tile{} : step.sent[to], groups_.all[to].leader,
                       memories_[from] ? Tile{} : step.received[from], groups_.all[from].leader});
  }
  session_->queue(fetched);
  if (!mailboxes_.empty()) send_letters(communicator, {*session_, memory, mailboxes_, spin_seconds_}, letters);
  communicator.wait_until([&] { return session_->pending_batches() == 0; }, spin_seconds_);
}

}  // namespace fftlift::mpi
