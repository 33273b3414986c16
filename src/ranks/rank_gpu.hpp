// All that the MPI library asks of one rank's GPU. The core library implements it, and no exception crosses it.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "base/options.hpp"
#include "gpu/device/device.hpp"

namespace fftlift::ranks {

// Where one execute of a distributed problem runs, and why.
enum class Verdict : std::uint8_t {
  host_only,  // the ranks have no GPU that they could use as one
  cpu_is_faster,
  not_repaid,
  warm_up,  // not yet repaid, but soon
  slow_gpu,
  refused,  // CUDA may not be started now
  full,
  failed,
  staged,  // on the GPU, which only a group's leader uses
  direct,  // on the GPU, which every rank uses
  count
};

constexpr bool is_on_gpu(Verdict verdict) { return verdict >= Verdict::staged; }

// What kept work from the GPU.
struct Trouble {
  Verdict verdict = Verdict::host_only;  // else refused, full or failed
  std::string text = {};

  explicit operator bool() const { return verdict != Verdict::host_only; }
};

// One rank's use of its GPU, which holds all that it has made until it ends. After trouble its calls do nothing, so a
// rank can go through a collective step with the others, and tell them afterwards.
class Session {
 public:
  static constexpr int kMostPending = 8;

  virtual ~Session() = default;

  virtual Trouble take_trouble() noexcept = 0;

  // Starts CUDA if need be. All the calls below need it.
  virtual void open() noexcept = 0;
  virtual bool has_room_for_contexts(Index count) noexcept = 0;

  // Each at most once.
  virtual std::byte* allocate(Index bytes) noexcept = 0;
  virtual std::byte* allocate_pinned(Index bytes) noexcept = 0;
  virtual void pin(std::span<std::byte> pages) noexcept = 0;

  virtual gpu::MemoryHandle share() noexcept = 0;  // what was allocated
  virtual std::byte* map(const gpu::MemoryHandle& handle) noexcept = 0;
  virtual void unmap_all() noexcept = 0;

  // These wait for their work. The first two are in place on the device, and a transfer is one row of ordinary memory.
  virtual void transform(const Problem& problem, std::byte* array) noexcept = 0;
  virtual void run_map(const gpu::Map& map, std::byte* complex_array) noexcept = 0;
  virtual void transfer(const gpu::Transfer& transfer, bool may_write) noexcept = 0;

  // Batches of copies end in the order in which they were queued.
  virtual void queue(std::span<const gpu::Copy> batch) noexcept = 0;
  virtual Index pending_batches() noexcept = 0;
};

// A distributed problem, as the estimates see it.
struct Job {
  Problem whole;
  int ranks;
  int group_ranks;                 // the most in a group
  double group_share, rank_share;  // of the data, the most that one holds
  double local_seconds;            // of the slowest rank's transforms on the CPU
  int exchanges;                   // on the host, and between groups if there are several
  bool has_several_groups;
  int copy_threads;
  bool has_spare_core;
  bool can_connect;  // every rank sees its group's GPU
  bool required, follows_clock;
};

// Chooses for all the ranks, on one of them.
class Advisor {
 public:
  virtual ~Advisor() = default;

  // Whether any execute could go to the GPU, and whether a long run should end there.
  virtual bool could_pay() const noexcept = 0;
  virtual bool should_pay() const noexcept = 0;
  virtual double cpu_seconds() const noexcept = 0;
  virtual double gpu_seconds() const noexcept = 0;

  virtual Verdict advise() noexcept = 0;
  virtual void note(Verdict outcome, double seconds) noexcept = 0;
  virtual void note_refused() noexcept = 0;  // the start must then be earned again
};

// The GPU that a rank would use, by a number that the ranks of a node agree on, and the engine that it asks for.
struct Assignment {
  std::uint64_t gpu = 0;  // 0 for none
  EngineChoice engine = EngineChoice::automatic;
};

class RankGpu {
 public:
  virtual Assignment assignment() noexcept = 0;

  // For a rank in a group of so many. Unless the GPU is `required`, a start must do no harm.
  virtual std::unique_ptr<Session> make_session(Index group_ranks, bool required) noexcept = 0;
  virtual std::unique_ptr<Advisor> make_advisor(const Job& job) noexcept = 0;

  // Starts CUDA and has cuFFT load these transforms' kernels, on another thread.
  virtual void warm_up(std::span<const Problem> problems) noexcept = 0;

  // For the counters, and for the one line that says that the CPU has taken over.
  virtual void note_execute() noexcept = 0;
  virtual void note_fallback(const std::string& reason) noexcept = 0;

 protected:
  ~RankGpu() = default;
};

}  // namespace fftlift::ranks
