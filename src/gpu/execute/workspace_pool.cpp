#include "gpu/execute/workspace_pool.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace fftlift::gpu {
namespace {

// Runs `action` in a context, unless that cannot be entered.
template <class Action>
void if_reachable(Device& device, const Action& action) {
  if (device.enter()) return;
  action();
  device.leave();
}

}  // namespace

WorkspacePool::Lease::Lease(WorkspacePool& pool, Device& device)
    : pool_(pool), entered_(device), entry_(pool.take(device)) {}

// Delegation makes the destructor run if the rest throws.
WorkspacePool::Lease::Lease(WorkspacePool& pool, Device& device, const Schedule& schedule) : Lease(pool, device) {
  if (!entry_.workspace) {
    const std::lock_guard lock(pool.mutex_);
    entry_.workspace.emplace(device, pool.budget_);
  }
  pool.provide_memory(workspace(), workspace().prepare(schedule));
}

// A probe sends its samples through the device, a staging slot at a time.
WorkspacePool::Lease::Lease(WorkspacePool& pool, Device& device, ForPinProbes /*purpose*/)
    : Lease(pool, device, Schedule{.programs = {}, .chunks = {}, .middle_bytes = StagingRing::kLeastSlotBytes}) {}

WorkspacePool::Lease::~Lease() {
  const std::lock_guard lock(pool_.mutex_);
  if (!keeps_large_memory_ && workspace().memory_bytes() > kLargeDeviceBytes) workspace().free_memory();
  entry_.leased = false;
  pool_.returned_.notify_all();
}

WorkspacePool::Entry& WorkspacePool::take(Device& device) {
  std::unique_lock lock(mutex_);
  const Index ticket = tickets_given_++;
  returned_.wait(lock, [&] {
    return ticket == tickets_served_ && std::ranges::count(entries_, true, &Entry::leased) < kMostConcurrentExecutes;
  });
  if (++tickets_served_ < tickets_given_) returned_.notify_all();
  auto entry = std::ranges::find_if(entries_, [&](const Entry& e) { return !e.leased && e.device == &device; });
  if (entry == entries_.end()) {
    forget_destroyed_contexts();
    entry = entries_.emplace(entries_.end());
    entry->device = &device;
  }
  entry->leased = true;
  entries_.splice(entries_.begin(), entries_, entry);
  return *entry;
}

void WorkspacePool::provide_memory(Workspace& workspace, Index bytes) {
  if (!workspace.outgrown_by(bytes) && bytes <= workspace.memory_bytes()) return;
  if (bytes > budget_) {
    throw OutOfMemory(
        formatted("{} of GPU memory are needed and {} allowed", describe_bytes(bytes), describe_bytes(budget_)));
  }
  std::unique_lock lock(mutex_);
  // Holding nothing while waiting rules out deadlock.
  workspace.free_memory();
  returned_.notify_all();
  if (bytes == 0) return;
  const auto held = [&](bool only_leased) {
    Index total = 0;
    for (const Entry& entry : entries_) {
      if (entry.workspace && (entry.leased || !only_leased)) total += entry.workspace->memory_bytes();
    }
    return total;
  };
  for (;; returned_.wait(lock)) {
    if (held(false) + bytes > budget_) free_idle_memory(0);
    if (held(true) + bytes > budget_) continue;
    try {
      return workspace.allocate(bytes);
    } catch (const OutOfMemory&) {
      // Someone else has filled the GPU. Give up only once none of the memory is ours.
      if (held(false) == 0) throw;
      free_idle_memory(0);
      if (held(true) == 0) return workspace.allocate(bytes);
    }
  }
}

void WorkspacePool::free_idle_memory(Index above_bytes) {
  forget_destroyed_contexts();
  for (Entry& entry : entries_) {
    if (entry.workspace && !entry.leased && entry.workspace->memory_bytes() > above_bytes)
      if_reachable(*entry.device, [&] { entry.workspace->free_memory(); });
  }
}

// What was on the GPU went with the context. This gives back what was on the host.
void WorkspacePool::forget_destroyed_contexts() {
  entries_.remove_if([](const Entry& entry) { return !entry.leased && entry.device->is_destroyed(); });
}

void WorkspacePool::free_large_idle_memory() {
  const std::lock_guard lock(mutex_);
  free_idle_memory(kLargeDeviceBytes);
}

void WorkspacePool::destroy_idle() {
  const std::lock_guard lock(mutex_);
  forget_destroyed_contexts();
  for (Entry& entry : entries_) {
    if (!entry.leased) if_reachable(*entry.device, [&] { entry.workspace.reset(); });
  }
  entries_.remove_if([](const Entry& entry) { return !entry.leased && !entry.workspace; });
}

}  // namespace fftlift::gpu
