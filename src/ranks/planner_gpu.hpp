// A planner's GPU, for the MPI library.
#pragma once

#include <atomic>

#include "planner/planner.hpp"
#include "ranks/rank_gpu.hpp"

namespace fftlift::ranks {

// More contexts than this on one GPU take too long to start and too much memory.
constexpr int kMostContexts = 16;

class PlannerGpu : public RankGpu {
 public:
  explicit PlannerGpu(Planner& planner) : planner_(planner) {}

  Assignment assignment() noexcept override;
  std::unique_ptr<Session> make_session(Index group_ranks, bool required) noexcept override;  // in session.cpp
  std::unique_ptr<Advisor> make_advisor(const Job& job) noexcept override;                    // in advisor.cpp
  void warm_up(std::span<const Problem> problems) noexcept override;
  void note_execute() noexcept override;
  void note_fallback(const std::string& reason) noexcept override;

  Planner& planner() { return planner_; }

  // How many groups of this size share the GPU, as they do when a job has several communicators.
  int groups_on_gpu(Index group_ranks) const;

  // These throw gpu::Closed.
  gpu::Gpu open() { return planner_.open_gpu(planner_.device()); }
  gpu::Runtime::Admission admit() { return planner_.runtime().admit(planner_.device(), kMostContexts); }

  // What a context for every rank would have saved so far, in estimated seconds.
  std::atomic<double> credit_for_contexts{0};

 private:
  Planner& planner_;
};

}  // namespace fftlift::ranks
