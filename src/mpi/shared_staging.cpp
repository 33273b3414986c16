#include "mpi/shared_staging.hpp"

#include <atomic>
#include <limits>

#include "base/streaming_copy.hpp"
#include "base/thread_pool.hpp"

namespace fftlift::mpi {
namespace {

constexpr Index kSlots = 4;
static_assert(kSlots <= ranks::Session::kMostPending);

// The rings take at most a twelfth of the data. Shorter rounds than the least cost more to issue than they overlap.
constexpr Index kRoundsInData = 12 * kSlots;
constexpr Index kLeastRoundBytes = 512 * kKiB;
constexpr Index kMostRoundBytes = 4096 * kKiB;
constexpr Index kLeastPieceBytes = 4 * kKiB;
constexpr Index kBytesForEachThread = 64 * kKiB;

// Demoting lines halves a core's speed and raises the link's, so it pays only where the link is the limit.
constexpr Index kLeastDemotingCores = 8;

// A rank's part starts with its count of rounds, which has a pair of cache lines to itself.
constexpr Index kSlotsOffset = 128;

std::atomic_ref<Index> count_in(std::byte* part) { return std::atomic_ref(*reinterpret_cast<Index*>(part)); }

// Of one rank's slab, in one round.
Index piece_of(Index rank, Index round, const SharedStaging::Crossing& crossing) {
  const Index left = crossing.slabs.bytes_of({rank, 1}).count - round * crossing.piece_bytes;
  return std::clamp<Index>(left, 0, crossing.piece_bytes);
}

}  // namespace

Index SharedStaging::piece_bytes_for(Index group_bytes, Index group_ranks) {
  const Index round = std::clamp(group_bytes / kRoundsInData, kLeastRoundBytes, kMostRoundBytes);
  return std::max(kLeastPieceBytes, round_down(round / std::max<Index>(group_ranks - 1, 1), kLeastPieceBytes));
}

Index SharedStaging::part_bytes_for(Index piece_bytes, bool leads) {
  return kSlotsOffset + (leads ? 0 : kSlots * piece_bytes);
}

std::byte* SharedStaging::slot(Index rank, Index round, const Crossing& crossing) const {
  return segment_.part(rank) + kSlotsOffset + round % kSlots * crossing.piece_bytes;
}

Index SharedStaging::rounds_copied_by_all() const {
  Index least = std::numeric_limits<Index>::max();
  for (Index rank = group_.ranks.first; rank < group_.ranks.end(); ++rank) {
    if (rank != group_.leader) least = std::min(least, count_in(segment_.part(rank)).load(std::memory_order_acquire));
  }
  return least - earlier_rounds_;
}

void SharedStaging::run(const Communicator& communicator, const Crossing& crossing) {
  const Index fullest = group_.ranks.first + (group_.leader == group_.ranks.first ? 1 : 0);
  const Index rounds = ceil_div(crossing.slabs.bytes_of({fullest, 1}).count, crossing.piece_bytes);
  communicator.member().rank == group_.leader ? lead(communicator, rounds, crossing)
                                              : follow(communicator, rounds, crossing);
  earlier_rounds_ += rounds;
}

void SharedStaging::lead(const Communicator& communicator, Index rounds, const Crossing& crossing) {
  const Index head_start = crossing.direction == gpu::Direction::upload ? 0 : kSlots;
  Index queued = 0;
  Index crossed = 0;
  const auto advance = [&] {
    const Index before = queued + crossed;
    for (const Index ready = std::min(rounds, rounds_copied_by_all() + head_start); queued < ready; ++queued)
      queue_round(queued, crossing);
    if (const Index now = queued - session_.pending_batches(); now > crossed)
      count_in(segment_.part(group_.leader)).store(earlier_rounds_ + (crossed = now), std::memory_order_release);
    return queued + crossed > before;
  };
  while (crossed < rounds) communicator.wait_until(advance, spin_seconds_);
}

void SharedStaging::follow(const Communicator& communicator, Index rounds, const Crossing& crossing) const {
  const int me = communicator.member().rank;
  const Index head_start = crossing.direction == gpu::Direction::upload ? kSlots : 0;
  const auto crossed = count_in(segment_.part(group_.leader));
  for (Index round = 0; round < rounds; ++round) {
    communicator.wait_until(
        [&] { return earlier_rounds_ + round < crossed.load(std::memory_order_acquire) + head_start; }, spin_seconds_);
    copy_piece(me, round, crossing);
    count_in(segment_.part(me)).store(earlier_rounds_ + round + 1, std::memory_order_release);
  }
}

void SharedStaging::queue_round(Index round, const Crossing& crossing) {
  const auto before = copies_of({group_.ranks.first, group_.leader - group_.ranks.first}, round, crossing);
  const auto after = copies_of({group_.leader + 1, group_.ranks.end() - group_.leader - 1}, round, crossing);
  session_.queue(std::array{before[0], before[1], after[0], after[1]});
}

// Full slabs lie equally far apart, and at most one short one follows them.
std::array<gpu::Copy, 2> SharedStaging::copies_of(Range ranks, Index round, const Crossing& crossing) const {
  if (ranks.count == 0) return {};
  const Slabs& slabs = crossing.slabs;
  const Index host_pitch = segment_.part(ranks.first + 1) - segment_.part(ranks.first);
  const Index device_pitch = slabs.blocks.block * slabs.slice_bytes;
  const auto pieces_of = [&](Index first, Index count) {
    if (count == 0) return gpu::Copy{};
    std::byte* const host = slot(ranks.first + first, round, crossing);
    std::byte* const device =
        crossing.device + slabs.place_of(ranks.first + first, group_.ranks) + round * crossing.piece_bytes;
    const Index bytes = piece_of(ranks.first + first, round, crossing);
    if (crossing.direction == gpu::Direction::upload)
      return gpu::Copy{device, host, bytes, count, device_pitch, host_pitch};
    return gpu::Copy{host, device, bytes, count, host_pitch, device_pitch};
  };
  Index full = slabs.bytes_of(ranks).count / device_pitch;
  if (full < ranks.count && piece_of(ranks.first + full, round, crossing) == crossing.piece_bytes) ++full;
  return {pieces_of(0, full), pieces_of(full, full < ranks.count ? 1 : 0)};
}

void SharedStaging::copy_piece(Index rank, Index round, const Crossing& crossing) const {
  const Index bytes = piece_of(rank, round, crossing);
  if (bytes == 0) return;
  std::byte* from = crossing.slab + round * crossing.piece_bytes;
  std::byte* to = slot(rank, round, crossing);
  const bool download = crossing.direction == gpu::Direction::download;
  if (download) std::swap(from, to);
  const bool link_is_limit = (group_.ranks.count - 1) * crossing.copy_threads >= kLeastDemotingCores;
  const auto copy = !link_is_limit ? streaming_copy : (download ? draining_copy : filling_copy);
  const Blocks shares{bytes, round_up(ceil_div(bytes, crossing.copy_threads), kBytesForEachThread)};
  const auto copy_share = [&](Index share, int) {
    copy(to + shares.start(share), from + shares.start(share), shares.count(share));
  };
  shares.holders() > 1 ? parallel_for(shares.holders(), crossing.copy_threads, copy_share) : copy_share(0, 0);
}

}  // namespace fftlift::mpi
