#include "mpi/column_stage.hpp"

#include <algorithm>
#include <cassert>
#include <cstring>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "base/thread_pool.hpp"

namespace fftlift::mpi {
namespace {

// Calls body(i) for i below `count`, with a stretch of them for each thread.
template <class Body>
void share_out(Index count, int threads, const Body& body) {
  const Blocks shares = Blocks::over(threads, count);
  const auto run_share = [&](Index share, int) {
    for (Index i = shares.start(share), end = i + shares.count(share); i < end; ++i) body(i);
  };
  threads > 1 ? parallel_for(shares.holders(), threads, run_share) : run_share(0, 0);
}

// Tiles lie far apart, so the processor cannot guess the next one. It is told the start of one this far ahead.
constexpr Index kLookaheadBytes = 2 * kKiB;

// Short tiles are copied a band of rows at a time, for all peers, while the lines and pages that they share are near.
constexpr Index kLongestBandedTile = kKiB;
constexpr Index kBandBytes = 8 * kKiB;
constexpr Index kLeastBandRows = 4;

void prefetch_tile(const std::byte* to, const std::byte* from, Index bytes) {
  constexpr Index line = 64;
  for (Index at = 0; at < std::min(bytes, 8 * line); at += line) {
    __builtin_prefetch(from + at, 0, 2);
    __builtin_prefetch(to + at, 1, 2);
  }
  __builtin_prefetch(from + bytes - 1, 0, 2);
  __builtin_prefetch(to + bytes - 1, 1, 2);
}

// A short tile is copied sooner than memcpy is called.
void copy_tile(std::byte* to, const std::byte* from, Index bytes) {
  constexpr Index piece = 16;
  if (bytes < piece || bytes > 8 * piece) return void(std::memcpy(to, from, bytes));
  for (Index at = 0; at + piece < bytes; at += piece) std::memcpy(to + at, from + at, piece);
  std::memcpy(to + bytes - piece, from + bytes - piece, piece);
}

// Where one peer's tiles start.
struct PeerTiles {
  Index peer, bytes;
  std::byte *in_array, *in_window;
};

}  // namespace

// The arrays start at the layer's first element.
struct ColumnStage::Round {
  Segment& segment;
  Index number;
  Index elements;  // of each cell
  std::byte *in, *out;
  std::byte* spill;  // null unless tiles are evicted
};

ColumnStage::ColumnStage(const Communicator& communicator, Workspace& workspace, const Tiling& tiling,
                         Transposed transposed, int copy_threads, StripPlanner plan_strip)
    : communicator_(communicator),
      workspace_(workspace),
      tiling_(tiling),
      exchange_(communicator, workspace.nodes(), tiling_),
      transposed_(transposed),
      copy_threads_(copy_threads) {
  assert(tiling.matrix().transposes == (transposed != Transposed::neither));
  const int me = communicator.member().rank;
  if (tiling.matrix().transposes && tiling.rounds() > 1) evictions_.emplace(tiling, me);
  for (Index layer = 0; layer < tiling.layers().holders(); ++layer) {
    for (Index round = 0; round < tiling.rounds(); ++round) {
      const std::pair size(tiling.strip(me, round).count, tiling.layers().count(layer));
      assert(size.first * size.second * tiling.matrix().element_bytes <= tiling.pitch());
      if (size.first > 0) ++strip_plans_[size].uses;
    }
  }
  for (auto& [size, plan] : strip_plans_) {
    if (StagePtr stage = plan_strip(size.first, size.second))
      plan.stage = strip_stages_.emplace_back(std::move(stage)).get();
  }
  std::erase_if(strip_plans_, [](const auto& entry) { return !entry.second.stage; });
}

void ColumnStage::run(void* in, void* out) const {
  workspace_.use(communicator_, [&](Segment& segment) {
    std::byte* const part = segment.part(communicator_.member().rank);
    std::byte* const spill = evictions_ && in == out ? part + exchange_.part_bytes() : nullptr;
    for (Index layer = 0; layer < tiling_.layers().holders(); ++layer) {
      const Range elements = tiling_.layers().of(layer);
      const auto in_layer = [&](void* array) {
        return array ? static_cast<std::byte*>(array) + elements.first * tiling_.matrix().element_bytes : nullptr;
      };
      for (Index i = 0; i < tiling_.rounds(); ++i) {
        // Reading the transpose is writing it, with time reversed.
        const Index round = transposed_ == Transposed::input ? tiling_.rounds() - 1 - i : i;
        run_round({segment, round, elements.count, in_layer(in), in_layer(out), spill});
      }
    }
  });
}

void ColumnStage::run_round(const Round& round) const {
  wait(round);  // until the windows are free
  if (transposed_ != Transposed::input) gather_strips(round);
  transform_strip(round);
  if (transposed_ != Transposed::output) scatter_strips(round);
  // Between equal blocks of rows, a rank's next tiles go just where it has read these, so it need not wait.
  const Matrix& matrix = tiling_.matrix();
  if (matrix.transposes || matrix.rows != matrix.out || round.number == tiling_.rounds() - 1) round.segment.arrive();
}

void ColumnStage::wait(const Round& round) const {
  round.segment.wait(communicator_, workspace_.nodes().spin_seconds());
}

void ColumnStage::gather_strips(const Round& round) const {
  copy_tiles(round, Direction::out);
  round.segment.arrive();
  if (round.spill) evict_tiles(round, Direction::out);
  wait(round);
  exchange_.send_messages(round.segment, round.number, Direction::out);
}

void ColumnStage::scatter_strips(const Round& round) const {
  exchange_.send_messages(round.segment, round.number, Direction::back);
  round.segment.arrive();
  if (round.spill) evict_tiles(round, Direction::back);
  wait(round);
  copy_tiles(round, Direction::back);
}

void ColumnStage::copy_tiles(const Round& round, Direction direction) const {
  const Matrix& matrix = tiling_.matrix();
  const auto [me, ranks] = communicator_.member();
  const bool back = direction == Direction::back;
  std::vector<PeerTiles> peers;
  peers.reserve(ranks);
  for (Index peer = 0; peer < ranks; ++peer) {
    const Range strip = tiling_.strip(peer, round.number);
    if (strip.count == 0) break;
    peers.push_back({peer, strip.count * round.elements * matrix.element_bytes,
                     (back ? round.out : round.in) + strip.first * matrix.cell_bytes(),
                     exchange_.tiles_for(round.segment, peer, direction)});
  }
  const Index rows = (back ? matrix.returning_rows() : matrix.rows).count(me);
  if (peers.empty() || rows == 0) return;
  const Index tile_bytes = peers[0].bytes;
  const bool in_bands = tile_bytes <= kLongestBandedTile;
  const Index band = in_bands ? std::max(kLeastBandRows, kBandBytes / (std::ssize(peers) * tile_bytes)) : rows;
  const Index ahead = std::min(band, ceil_div(kLookaheadBytes, tile_bytes));
  // Each rank starts with its successor, so that they do not all write to one at once.
  if (!in_bands) std::rotate(peers.begin(), peers.begin() + (me + 1) % std::ssize(peers), peers.end());

  const Blocks shares = Blocks::over(copy_threads_, rows);
  const bool moved = round.spill && round.number > 0;
  share_out(shares.holders(), copy_threads_, [&, pitch = tiling_.pitch(), row_bytes = matrix.row_bytes()](Index share) {
    const Range own = shares.of(share);
    for (Index first = own.first; first < own.end(); first += band) {
      for (const PeerTiles tiles : peers) {
        const auto places = [&](Index row) {
          std::byte* const in_window = tiles.in_window + row * pitch;
          std::byte* const in_array =
              moved ? evictions_->address(evictions_->tile(round.number, tiles.peer, row), round.in, round.spill)
                    : tiles.in_array + row * row_bytes;
          return back ? std::pair(in_array, in_window) : std::pair(in_window, in_array);
        };
        for (Index row = first, end = std::min(first + band, own.end()); row < end; ++row) {
          if (row + ahead < own.end()) {
            const auto [to, from] = places(row + ahead);
            prefetch_tile(to, from, tiles.bytes);
          }
          const auto [to, from] = places(row);
          copy_tile(to, from, tiles.bytes);
        }
      }
    }
  });
}

void ColumnStage::evict_tiles(const Round& round, Direction direction) const {
  const Range slots = evictions_->overwritten(round.number);
  const Index bytes = tiling_.width() * round.elements * tiling_.matrix().element_bytes;
  const auto address = [&](Evictions::Slot slot) { return evictions_->address(slot, round.in, round.spill); };
  share_out(slots.count, copy_threads_, [&](Index i) {
    const auto slot = static_cast<Evictions::Slot>(slots.first + i);
    const auto to = evictions_->destination(slot);
    if (to == Evictions::kNone) return;
    const bool back = direction == Direction::back;
    copy_tile(address(back ? slot : to), address(back ? to : slot), bytes);
  });
}

void ColumnStage::transform_strip(const Round& round) const {
  const Matrix& matrix = tiling_.matrix();
  const int me = communicator_.member().rank;
  const Range strip = tiling_.strip(me, round.number);
  const auto plan = strip_plans_.find({strip.count, round.elements});
  if (plan == strip_plans_.end()) return;
  std::byte* const window = round.segment.part(me);
  const Index offset = matrix.transposes ? (strip.first - matrix.out.start(me)) * matrix.column_bytes() : 0;
  plan->second.stage->run(transposed_ == Transposed::input ? round.in + offset : window,
                          transposed_ == Transposed::output ? round.out + offset : window);
}

Engine ColumnStage::engine() const { return engine_of(strip_stages_); }

double ColumnStage::estimated_seconds() const {
  double seconds = 0;
  for (const auto& [size, plan] : strip_plans_)
    seconds += static_cast<double>(plan.uses) * plan.stage->estimated_seconds();
  return seconds;
}

std::string ColumnStage::describe() const {
  constexpr const char* kWays[] = {"to columns and back", "to columns", "from columns"};
  std::string text = formatted("(exchange {} in {} round(s) of {}", kWays[static_cast<int>(transposed_)],
                               tiling_.layers().holders() * tiling_.rounds(), describe_bytes(part_bytes()));
  for (const StagePtr& stage : strip_stages_) text.append("\n  ").append(stage->describe());
  return text + ')';
}

}  // namespace fftlift::mpi
