// The workspaces of one GPU, in all its contexts. Together they stay within its memory budget: an execute that would
// pass the budget takes the memory of idle ones, or waits for a busy one.
#pragma once

#include <atomic>
#include <condition_variable>
#include <list>
#include <mutex>
#include <optional>

#include "gpu/execute/workspace.hpp"

namespace fftlift::gpu {

// The link is full well before this many executes share it. More wait their turn.
constexpr int kMostConcurrentExecutes = 8;

class WorkspacePool {
  struct Entry {
    Device* device = nullptr;
    std::optional<Workspace> workspace = {};
    bool leased = false;
  };

 public:
  struct ForPinProbes {};

  // A workspace that is ready for one schedule, or only for checking pins. The device stays entered while it lives.
  class Lease {
   public:
    // These throw OutOfMemory.
    Lease(WorkspacePool& pool, Device& device, const Schedule& schedule);
    Lease(WorkspacePool& pool, Device& device, ForPinProbes);
    ~Lease();
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;

    Workspace& workspace() { return *entry_.workspace; }
    void free_large_memory_afterwards() { keeps_large_memory_ = false; }

   private:
    Lease(WorkspacePool& pool, Device& device);

    WorkspacePool& pool_;
    Entered entered_;
    Entry& entry_;
    bool keeps_large_memory_ = true;
  };

  explicit WorkspacePool(Index budget) : budget_(budget) {}
  ~WorkspacePool() { destroy_idle(); }

  Index budget() const { return budget_; }

  // Set after a fault, so that no new plan comes here.
  std::atomic<bool> faulted{false};

  void free_large_idle_memory();
  void destroy_idle();

 private:
  Entry& take(Device& device);
  void provide_memory(Workspace& workspace, Index bytes);
  void free_idle_memory(Index above_bytes);
  void forget_destroyed_contexts();

  Index budget_;
  std::mutex mutex_;
  std::condition_variable returned_;
  std::list<Entry> entries_;  // most recently used first
  Index tickets_given_ = 0;   // executes get workspaces in the order of their asking
  Index tickets_served_ = 0;
};

}  // namespace fftlift::gpu
