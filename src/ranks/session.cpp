// The context is entered for each call and never in between, since the MPI that runs there may use CUDA itself.
#include <algorithm>
#include <deque>

#include "base/text.hpp"
#include "gpu/device/counters.hpp"
#include "gpu/device/gpu_scope.hpp"
#include "gpu/execute/pipeline.hpp"
#include "gpu/gpu_engine.hpp"
#include "ranks/planner_gpu.hpp"

namespace fftlift::ranks {
namespace {

using namespace gpu;

constexpr Index kContextBytes = 525 * kMiB;

// What a session has made. It is made and destroyed with the device entered.
struct Holdings {
  explicit Holdings(Device& on) : device(on), stream(on) {
    for (int i = 0; i < Session::kMostPending; ++i) events.emplace_back(on);
  }
  ~Holdings() {
    if (!device.is_destroyed()) device.synchronize(stream);
    unmap_all();
    if (pinned.empty()) return;
    device.unpin(pinned.pointer());
    counters.pinned_bytes_held -= pinned.bytes();
  }
  Holdings(const Holdings&) = delete;
  Holdings& operator=(const Holdings&) = delete;

  void unmap_all() {
    for (void* memory : std::exchange(mapped, {})) device.unmap(memory);
  }

  bool is_on_host(const std::byte* address) const {
    const Index staged = staging ? bytes_between(staging->data(), address) : -1;
    return pinned.contains({address_of(address), address_of(address) + 1}) || (staged >= 0 && staged < staging_bytes);
  }

  Device& device;
  Owned<Stream> stream;
  std::deque<Owned<Event>> events;  // one for each batch, in turn
  std::optional<DeviceMemory> arrays;
  std::optional<PinnedMemory> staging;
  Index staging_bytes = 0;
  Span pinned;
  std::vector<void*> mapped;
  // The process's own pool has only one rank's share of the GPU.
  std::optional<WorkspacePool> pool;
  LruCache<Problem, stages::Transform> transforms{64};
};

class PlannerSession final : public Session {
 public:
  PlannerSession(PlannerGpu& gpu, Index group_ranks, bool required)
      : gpu_(gpu), runtime_(gpu.planner().runtime()), sharing_(gpu.groups_on_gpu(group_ranks)), required_(required) {}

  ~PlannerSession() override {
    clean_up([&] { held_.reset(); });
    // Whatever is out of reach goes with the process.
    [[maybe_unused]] const Holdings* const left = held_.release();
  }

  Trouble take_trouble() noexcept override { return std::exchange(trouble_, {}); }

  void open() noexcept override {
    attempt([&] {
      if (held_) return;
      const auto admission = required_ ? Runtime::Admission{} : gpu_.admit();
      if (admission.obstacle) throw Closed(admission.obstacle);
      const WarmUp::Pause pause(gpu_.planner().warm_up());
      if (!pause.succeeded()) throw Closed("CUDA is still starting");
      const Gpu found = gpu_.open();
      if (!found.context.device) throw Failure(found.obstacle);
      context_ = found.context;
      const GpuScope scope;
      const Entered entered(*context_.device);
      held_ = std::make_unique<Holdings>(*context_.device);
    });
  }

  bool has_room_for_contexts(Index count) noexcept override {
    return count * sharing_ * kContextBytes <= context_.device->info().memory / 8;
  }

  std::byte* allocate(Index bytes) noexcept override {
    return on_device([&](Device& device) {
      // The memory is kept for as long as the plan, which a program with CUDA code of its own would not expect.
      const Index budget = !required_ && runtime_.platform().program_has_cuda_code() && bytes > kLargeDeviceBytes
                               ? kLargeDeviceBytes
                               : runtime_.platform().gpu_memory.value_or(device.info().memory / 4 * 3 / sharing_);
      if (bytes >= budget)
        throw OutOfMemory(
            formatted("{} of GPU memory are needed and {} allowed", describe_bytes(bytes), describe_bytes(budget)));
      held_->pool.emplace(budget - bytes);
      return held_->arrays.emplace(device, bytes).data();
    });
  }

  std::byte* allocate_pinned(Index bytes) noexcept override {
    return on_device(
        [&](Device& device) { return held_->staging.emplace(device, held_->staging_bytes = bytes).data(); });
  }

  void pin(std::span<std::byte> pages) noexcept override {
    on_device([&](Device& device) {
      if (const Fault fault = device.pin(pages.data(), std::ssize(pages)))
        throw PinRefused(formatted("pinning was refused: {}", fault));
      held_->pinned = {address_of(pages.data()), address_of(pages.data() + pages.size())};
      counters.pinned_bytes_held += std::ssize(pages);
    });
  }

  MemoryHandle share() noexcept override {
    MemoryHandle handle{};
    on_device([&](Device& device) { check(device.share(held_->arrays->data(), handle)); });
    return handle;
  }

  std::byte* map(const MemoryHandle& handle) noexcept override {
    return on_device([&](Device& device) {
      void* memory = nullptr;
      check(device.map(handle, memory));
      return static_cast<std::byte*>(held_->mapped.emplace_back(memory));
    });
  }

  void unmap_all() noexcept override {
    clean_up([&] { held_->unmap_all(); });
  }

  void transform(const Problem& problem, std::byte* array) noexcept override {
    on_device([&](Device& device) {
      const stages::Transform* known = held_->transforms.find(problem);
      if (!known) {
        auto made = GpuEngine(runtime_, {&device, &*held_->pool}, {true, true}).plan(problem);
        if (!made) throw OutOfMemory("the transform is too large for the GPU");
        known = &held_->transforms.insert(problem, std::move(*made));
      }
      stages::Outcome outcome;
      known->run({array, array}, outcome);
    });
  }

  void run_map(const Map& operation, std::byte* array) noexcept override {
    on_device([&](Device& device) {
      std::byte* const imag = array + scalar_bytes(operation.precision);
      check(device.run_map(operation, {array, array, imag, imag}, held_->stream));
      check(device.synchronize(held_->stream));
    });
  }

  // Ranks have few cores, so an array that is not yet pinned is pinned for the call, with no threads.
  void transfer(const Transfer& transfer, bool may_write) noexcept override {
    on_device([&](Device& device) {
      WorkspacePool::Lease lease(*context_.pool, device, WorkspacePool::ForPinProbes{});
      // A rank with nothing to upload takes its ring now too, while a failure still costs nobody their input.
      lease.workspace().staging_ring(StagingRing::kLeastSlotBytes);
      if (transfer.row_bytes == 0) return;
      const bool upload = transfer.direction == Direction::upload;
      const Problem copy = Problem::derive({.precision = Precision::f32,
                                            .kind = Kind::r2r,
                                            .loops = {{transfer.row_bytes / 4, 1, 1}},
                                            .in_place = may_write});
      Schedule schedule{.programs = {Program{}}, .chunks = {Chunk{}}};
      (upload ? schedule.programs[0].upload : schedule.programs[0].download).emplace(input_side(copy));
      const Arrays arrays = upload ? Arrays{transfer.host, transfer.device} : Arrays{transfer.device, transfer.host};
      runtime_.note_use();
      HostAccess access(runtime_.pins(), lease.workspace(), copy, schedule, arrays, /*spare_cores=*/0);
      bool output_touched = false;
      run_pipeline(lease.workspace(), schedule, access, arrays, /*in_place=*/false, output_touched);
    });
  }

  void queue(std::span<const Copy> batch) noexcept override {
    on_device([&](Device& device) {
      for (const Copy& copy : batch) {
        if (copy.rows == 0 || copy.row_bytes == 0) continue;
        check(device.copy(copy, held_->stream));
        if (held_->is_on_host(copy.from)) counters.bytes_uploaded += copy.rows * copy.row_bytes;
        if (held_->is_on_host(copy.to)) counters.bytes_downloaded += copy.rows * copy.row_bytes;
      }
      check(device.record(held_->events[queued_++ % kMostPending], held_->stream));
    });
  }

  Index pending_batches() noexcept override {
    if (finished_ == queued_) return 0;
    on_device([&](Device& device) {
      for (bool done = true; done && finished_ < queued_; finished_ += done ? 1 : 0)
        check(device.query(held_->events[finished_ % kMostPending], done));
    });
    return queued_ - finished_;
  }

 private:
  template <class Work>
  auto attempt(const Work& work) noexcept -> decltype(work()) {
    try {
      if (!trouble_) return work();
    } catch (const Closed& error) {
      trouble_ = {Verdict::refused, error.what()};
    } catch (const OutOfMemory& error) {
      trouble_ = {Verdict::full, error.what()};
    } catch (const std::exception& error) {
      trouble_ = {Verdict::failed, error.what()};
    }
    if (queued_ > finished_) clean_up([&] { held_->device.synchronize(held_->stream); });
    finished_ = queued_;
    return decltype(work())();
  }

  template <class Work>
  auto on_device(const Work& work) noexcept -> std::invoke_result_t<Work, Device&> {
    return attempt([&] {
      const GpuScope scope;
      return past_stale_pins(runtime_, [&] {
        const Entered entered(*context_.device);
        return work(*context_.device);
      });
    });
  }

  // Whatever the trouble, if the context can be reached at all.
  template <class Work>
  void clean_up(const Work& work) noexcept {
    if (!held_) return;
    try {
      const GpuScope scope;
      std::optional<Entered> entered;
      if (!context_.device->is_destroyed()) entered.emplace(*context_.device);
      work();
    } catch (const Failure&) {
      // The process is exiting, or the GPU is lost.
    }
  }

  PlannerGpu& gpu_;
  Runtime& runtime_;
  const int sharing_;  // groups
  const bool required_;
  Context context_;
  std::unique_ptr<Holdings> held_;
  Trouble trouble_;
  Index queued_ = 0, finished_ = 0;
};

}  // namespace

std::unique_ptr<Session> PlannerGpu::make_session(Index group_ranks, bool required) noexcept {
  return std::make_unique<PlannerSession>(*this, group_ranks, required);
}

}  // namespace fftlift::ranks
