#include "gpu/lower/transfer_layout.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <numeric>

#include "base/streaming_copy.hpp"

namespace fftlift::gpu {
namespace {

// A pitched transfer of shorter rows is slower than staging them on many cores.
constexpr Index kLeastDmaRow = 32;
// With smaller blocks it falls under about two thirds of the link's speed.
constexpr Index kLeastDmaBlock = 256 * kKiB;
constexpr Index kMostDmaPitch = kGiB;

// A constant size turns the memcpy of a single element into one move.
template <Index kBytes>
void copy_rows(std::byte* to, Index to_pitch, const std::byte* from, Index from_pitch, Index rows, Index bytes) {
  constexpr Index line = 64;
  if constexpr (kBytes > 0) bytes = kBytes;
  const auto copy = [&](Index count) {
    for (; count > 0; --count, to += to_pitch, from += from_pitch) std::memcpy(to, from, bytes);
  };
  // The hardware's own prefetching stops at each page.
  const Index pitch = std::max(to_pitch, from_pitch);
  const Index ahead = ceil_div(4 * kKiB, pitch);
  for (const Index rows_in_line = std::max<Index>(line / pitch, 1); rows >= ahead + rows_in_line;
       rows -= rows_in_line) {
    for (Index at = 0; at < bytes; at += line) {
      __builtin_prefetch(from + ahead * from_pitch + at, 0, 2);
      __builtin_prefetch(to + ahead * to_pitch + at, 0, 2);
    }
    copy(rows_in_line);
  }
  copy(rows);
}

void stream_rows(std::byte* to, Index to_pitch, const std::byte* from, Index from_pitch, Index rows, Index bytes) {
  for (; rows > 0; --rows, to += to_pitch, from += from_pitch) streaming_copy(to, from, bytes);
}

auto row_copier(Index bytes, Direction direction) {
  // The link reads memory faster than it reads the cores' caches.
  if (direction == Direction::upload && bytes >= 4 * kKiB) return stream_rows;
  switch (bytes) {
    case 4: return copy_rows<4>;
    case 8: return copy_rows<8>;
    case 16: return copy_rows<16>;
    default: return copy_rows<0>;
  }
}

}  // namespace

TransferLayout::TransferLayout(const Side& side)
    : planes_(side.planes),
      disjoint_(side.is_disjoint()),
      lowest_byte_(side.lowest() * side.scalar_bytes),
      run_bytes_(side.width * side.scalar_bytes),
      strides_(side.extents.size()) {
  std::vector<std::size_t> inner_first(side.extents.size());
  std::iota(inner_first.rbegin(), inner_first.rend(), 0);
  std::ranges::stable_sort(inner_first, {}, [&](std::size_t i) { return std::abs(side.extents[i].stride); });

  Index scalars = side.width;
  for (const std::size_t i : inner_first) {
    const auto [n, stride] = side.extents[i];
    // A broadcast input crosses once.
    if (n == 1 || stride == 0) continue;
    strides_[i] = stride < 0 ? -scalars : scalars;
    if (stride < 0) first_element_ += (n - 1) * scalars;
    scalars *= n;

    const Index pitch = std::abs(stride) * side.scalar_bytes;
    if (repeats_.empty() && pitch == run_bytes_) {
      run_bytes_ *= n;
    } else if (!repeats_.empty() && pitch == repeats_.back().n * repeats_.back().pitch) {
      repeats_.back().n *= n;
    } else {
      repeats_.push_back({n, pitch});
    }
  }
  plane_bytes_ = scalars * side.scalar_bytes;
  if (repeats_.empty()) repeats_.push_back({1, run_bytes_});
}

Index TransferLayout::host_offset(Index offset) const {
  Index place = lowest_byte_ + offset % run_bytes_;
  Index run = offset / run_bytes_;
  for (const Repeat& repeat : repeats_) {
    place += run % repeat.n * repeat.pitch;
    run /= repeat.n;
  }
  return place;
}

bool TransferLayout::suits_dma() const {
  if (run_bytes_ == plane_bytes_) return true;
  return disjoint_ && run_bytes_ >= kLeastDmaRow && repeats_[0].pitch <= kMostDmaPitch &&
         (repeats_.size() == 1 || run_bytes_ * repeats_[0].n >= kLeastDmaBlock);
}

Index TransferLayout::bytes_before(Index host_place) const {
  Index left = host_place - lowest_byte_;
  if (left <= 0) return 0;
  Index bytes = 0;
  Index block = plane_bytes_;
  for (auto repeat = repeats_.rbegin(); repeat != repeats_.rend(); ++repeat) {
    block /= repeat->n;
    const Index whole = std::min(left / repeat->pitch, repeat->n - 1);
    bytes += whole * block;
    left -= whole * repeat->pitch;
  }
  return bytes + std::min(left, run_bytes_);
}

void TransferLayout::fit_transfer(Index begin, Index end, Transfer& transfer) const {
  transfer.row_bytes = std::min(run_bytes_ - begin % run_bytes_, end - begin);
  transfer.host_pitch = repeats_[0].pitch;
  transfer.rows = transfer.row_bytes < run_bytes_
                      ? 1
                      : std::min((end - begin) / run_bytes_, repeats_[0].n - begin / run_bytes_ % repeats_[0].n);
}

void TransferLayout::copy(Direction direction, std::byte* array, Index begin, Index end, std::byte* packed) const {
  while (begin < end) {
    Transfer rows{};
    fit_transfer(begin, end, rows);
    std::byte* host = array + host_offset(begin);
    const auto copier = row_copier(rows.row_bytes, direction);
    if (direction == Direction::upload) {
      copier(packed, rows.row_bytes, host, rows.host_pitch, rows.rows, rows.row_bytes);
    } else {
      copier(host, rows.host_pitch, packed, rows.row_bytes, rows.rows, rows.row_bytes);
    }
    begin += rows.rows * rows.row_bytes;
    packed += rows.rows * rows.row_bytes;
  }
}

}  // namespace fftlift::gpu
