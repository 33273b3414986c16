#include "gpu/execute/pin_probe.hpp"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstring>

#include "base/thread_pool.hpp"
#include "gpu/pinning/mappings.hpp"

namespace fftlift::gpu {
namespace {

// Two words, so that a sample of real data in a complex array is not all zeros.
using Sample = std::uint64_t __attribute__((vector_size(16)));
constexpr Index kSampleBytes = sizeof(Sample);
// glibc moves no smaller block with mremap.
constexpr Index kLeastMovedBytes = 128 * kKiB;
constexpr Index kRowsForEachThread = 2048;
constexpr Index kPagesForEachThread = 4096;

Sample sample_at(const std::byte* address) {
  Sample sample;
  std::memcpy(&sample, address, sizeof sample);
  return sample;
}

void in_parts(Index count, Index least_part, int threads, FunctionRef<void(Index begin, Index end)> body) {
  const Index parts = std::clamp<Index>(count / least_part, 1, threads);
  parallel_for(parts, threads, [&](Index part, int) { body(count * part / parts, count * (part + 1) / parts); });
}

// On one thread, the kernel's walk of the page table would take a tenth as long as the transfers.
bool all_are_resident(Span pages, int threads) {
  std::atomic<bool> resident = true;
  in_parts(pages.bytes() / page_size(), kPagesForEachThread, threads, [&](Index begin, Index end) {
    if (!is_resident({pages.begin + begin * page_size(), pages.begin + end * page_size()})) resident = false;
  });
  return resident;
}

class Probe {
 public:
  Probe(Workspace& workspace, std::uint64_t scramble, int threads)
      : device_(workspace.device()),
        stream_(workspace.compute_stream()),
        on_device_(workspace.memory()),
        seen_by_gpu_(workspace.staging_ring(StagingRing::kLeastSlotBytes).slot(Direction::download, 0).memory),
        most_rows_(std::min(workspace.memory_bytes(), StagingRing::kLeastSlotBytes) / kSampleBytes),
        scramble_(scramble),
        threads_(threads) {}

  // Samples every aligned block that the span touches. A pitch of whole pages would crowd the samples into one set of
  // the cache.
  bool agrees_on(Span span, Index block) {
    const Index last = span.bytes() - kSampleBytes;
    const Index pitch = block - 64;
    const Index rows = last / pitch + 1;
    auto* const first = static_cast<std::byte*>(span.pointer());
    const bool last_is_apart = round_down(span.end - 1, block) >= span.begin + (rows - 1) * pitch + kSampleBytes;
    for (Index row = 0; row < rows; row += most_rows_) {
      if (!agrees_on(first + row * pitch, std::min(most_rows_, rows - row), pitch)) return false;
    }
    return (!last_is_apart || agrees_on(first + last, 1, pitch)) && (scramble_ != 0 || saw_data_);
  }

 private:
  // Each row is a miss in the TLB and the cache, so the loops are short enough for many to be under way at once.
  bool agrees_on(std::byte* first, Index rows, Index pitch) {
    const auto scramble = [&, mask = scramble_](Index begin, Index end) {
      for (std::byte *row = first + begin * pitch, *stop = first + end * pitch; row < stop; row += pitch) {
        const Sample changed = sample_at(row) ^ mask;
        std::memcpy(row, &changed, sizeof changed);
      }
    };
    if (scramble_ != 0) in_parts(rows, kRowsForEachThread, threads_, scramble);
    Fault fault = device_.transfer({Direction::upload, first, on_device_, kSampleBytes, rows, pitch}, stream_);
    if (!fault) fault = device_.transfer({Direction::download, seen_by_gpu_, on_device_, rows * kSampleBytes}, stream_);
    const Fault late_fault = device_.synchronize(stream_);

    std::atomic<bool> agrees = true;
    in_parts(rows, kRowsForEachThread, threads_, [&, seen = seen_by_gpu_, mask = scramble_](Index begin, Index end) {
      Sample difference{}, data{};
      std::byte* row = first + begin * pitch;
      for (Index i = begin, step = pitch; i < end; ++i, row += step) {
        const Sample sample = sample_at(row);
        difference |= sample ^ sample_at(seen + i * kSampleBytes);
        data |= sample;
        const Sample restored = sample ^ mask;
        if (mask != 0) std::memcpy(row, &restored, sizeof restored);
      }
      if ((difference[0] | difference[1]) != 0) agrees = false;
      if ((data[0] | data[1]) != 0) saw_data_ = true;
    });
    check(fault ? fault : late_fault);
    return agrees;
  }

  Device& device_;
  Stream stream_;
  std::byte* on_device_;
  std::byte* seen_by_gpu_;
  Index most_rows_;
  std::uint64_t scramble_;
  int threads_;
  std::atomic<bool> saw_data_{false};  // zeros prove nothing, since a new page is all zeros too
};

}  // namespace

bool pin_is_sound(Workspace& workspace, const PinCache::Grant& grant, bool writable, int spare_cores) {
  if (!grant.faults) return true;
  const Span used = {std::max(grant.array.begin, grant.pinned.begin), std::min(grant.array.end, grant.pinned.end)};
  const bool undisturbed = grant.no_fault_since_sound && all_are_resident(used.touched_pages(), spare_cores + 1);
  if (undisturbed && grant.knows_of_frees) return true;
  if (!undisturbed && !writable && !grant.knows_of_frees) return false;
  // Every byte changes, since a sample may have only a few in the first or the last page.
  const std::uint64_t scramble = writable ? hash_values(used.hash(), *grant.faults) | 0x0101010101010101 : 0;
  return Probe(workspace, scramble, spare_cores + 1).agrees_on(used, undisturbed ? kLeastMovedBytes : page_size());
}

}  // namespace fftlift::gpu
