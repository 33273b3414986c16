// A loop is cut into one share for each thread. A thread starts on the same share in every loop, which is then often
// still in its cache, and goes on to what is left of the others.
#include "cpu/team.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cassert>
#include <cmath>

#include "base/thread_pool.hpp"
#include "costs/costs.hpp"
#include "cpu/caches.hpp"

namespace fftlift::cpu {
namespace {

// Threads that a program granted wait awake for its next transform, as OpenMP's do.
constexpr double kLingerSeconds = 3e-3;
constexpr int kMostShares = 64;
constexpr Index kPiecesInShare = 8;
// Prefetchers read ahead as far as the end of a page, and would take another thread's scratch from its cache.
constexpr Index kShareGrainBytes = 4 * kKiB;

struct alignas(kCacheLine) Share {
  std::atomic<Index> pieces_taken{0};
};

}  // namespace

int threads_worth_using(int granted, Index bytes, Precision precision) {
  const double shares = static_cast<double>(bytes) / (precision <= Precision::f64 ? costs.cpu.least_thread_bytes
                                                                                  : costs.cpu.least_slow_thread_bytes);
  return shares < costs.cpu.least_threaded_shares ? 1 : static_cast<int>(std::min<double>(granted, shares));
}

double speedup_with_exchange(int granted, Index bytes, Precision precision) {
  const double for_each_gain = precision <= Precision::f64 ? costs.cpu.exchange_bytes : costs.cpu.slow_exchange_bytes;
  return std::max(1.0, std::min(costs.cpu.exchange_efficiency * granted, static_cast<double>(bytes) / for_each_gain));
}

double loop_cost(const Loop& loop) {
  double fetch = loop.bytes > first_cache_bytes() ? costs.cpu.second_cache_byte : 0;
  if (loop.exchanged || loop.bytes > loop.threads * second_cache_bytes() / 2) fetch = costs.cpu.shared_cache_byte;
  if (loop.bytes > all_caches_bytes(loop.threads)) fetch = costs.cpu.memory_byte;
  // Where two threads' parts of a row meet, they fight over cache lines.
  if (loop.threads > 1 && loop.row_bytes > 0)
    fetch += costs.cpu.false_sharing * loop.threads / static_cast<double>(loop.row_bytes);
  const double barriers = costs.cpu.barrier * std::log2(loop.threads);
  return barriers + (loop.work + fetch * static_cast<double>(loop.bytes)) / speedup_on_units(loop.threads, loop.units);
}

int quickest_threads(Loop loop) {
  Loop best = loop;
  while ((loop.threads /= 2) > 0) {
    if (loop_cost(loop) < loop_cost(best)) best = loop;
  }
  return best.threads;
}

Team::Team(int threads, Index scratch_bytes)
    : threads_(threads), share_bytes_(round_up(scratch_bytes, threads > 1 ? kShareGrainBytes : kCacheLine)) {
  assert(threads > 0);
}

void Team::share(Index units, Byte* scratch, Body body) const {
  if (units == 0) return;
  const int threads = static_cast<int>(std::min<Index>(threads_, units));
  const int share_count = std::min(threads, kMostShares);
  std::array<Share, kMostShares> shares;
  run_together(threads, kLingerSeconds, [&](int thread) {
    Byte* own = scratch + thread * share_bytes_;
    for (int i = 0; i < share_count; ++i) {
      const int index = (thread + i) % share_count;
      const Index first = units * index / share_count;
      const Index size = units * (index + 1) / share_count - first;
      const Index pieces = std::min(size, kPiecesInShare);
      std::atomic<Index>& taken = shares[index].pieces_taken;
      while (taken.load(std::memory_order_relaxed) < pieces) {
        const Index piece = taken.fetch_add(1, std::memory_order_relaxed);
        if (piece < pieces) body(first + size * piece / pieces, first + size * (piece + 1) / pieces, own);
      }
    }
  });
}

}  // namespace fftlift::cpu
