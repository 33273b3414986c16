#include "planner/planner.hpp"

#include <algorithm>

#include "base/thread_pool.hpp"
#include "gpu/device/gpu_scope.hpp"
#include "gpu/gpu_engine.hpp"
#include "problem/side.hpp"

namespace fftlift {

Planner::Planner(gpu::Platform platform) : runtime_(std::move(platform)) {
  // Unlike a thread's variable, the main thread's value lasts through the exit handlers.
  if (pthread_key_create(&policy_key_, [](void* own) { static_cast<ThreadPolicy*>(own)->in_use = false; }) != 0)
    throw std::bad_alloc();
}

Planner::~Planner() { pthread_key_delete(policy_key_); }

std::optional<int> Planner::device() const {
  const int number = device_or_any;
  return number < 0 ? std::nullopt : std::optional(number);
}

std::shared_ptr<const Workload> Planner::workload(const Problem& problem, int threads) {
  const gpu::Platform& platform = runtime_.platform();
  if (platform.gpus.empty() || !gpu::can_run(problem.precision()) || data_bytes(problem) < kLeastGpuBytes)
    return nullptr;
  return workloads_.find_or_make({problem, threads, has_parallel_loop()},
                                 [&] { return std::make_shared<const Workload>(problem, threads, platform.traits); });
}

EnginePolicy& Planner::policy_of_this_thread() {
  if (void* own = pthread_getspecific(policy_key_)) return static_cast<ThreadPolicy*>(own)->policy;
  const std::lock_guard lock(policies_mutex_);
  const auto unused = std::ranges::find_if(policies_, [](ThreadPolicy& other) { return !other.in_use.exchange(true); });
  ThreadPolicy& own = unused != policies_.end() ? *unused : policies_.emplace_back();
  pthread_setspecific(policy_key_, &own);
  return own.policy;
}

gpu::Gpu Planner::open_gpu(std::optional<int> ordinal) {
  const gpu::Gpu& gpu = runtime_.open(ordinal);
  if (gpu.context.pool && gpu.context.pool->faulted) return {.obstacle = "the GPU failed earlier", .present = true};
  return gpu;
}

Planner::SharedTransform Planner::gpu_transform(const GpuRequest& request, gpu::Context context) {
  return gpu_transforms_.find_or_make(request, [&] {
    return std::make_shared<const stages::Transform>(make_gpu_transform(runtime_, context, request));
  });
}

Planner::SharedTransform Planner::resident_transform(const Problem& problem, gpu::Device& context,
                                                     gpu::Residence residence) {
  const Key key{problem, gpu::address_of(&context), residence.input + 2 * residence.output + 4 * residence.aligned};
  return resident_transforms_.find_or_make(key, [&] {
    return std::make_shared<const stages::Transform>(
        make_resident_transform(runtime_, runtime_.adopt(context), problem, residence));
  });
}

// In short jobs, since a program that exits meanwhile waits for the one that is running.
void Planner::prepare(const GpuRequest& request, const std::shared_ptr<void>& turn) {
  const auto post = [&](WarmUp::Job job) { warm_up_.post(std::move(job), runtime_.warming_up); };
  post([this, turn] { runtime_.start_driver(); });
  post([this, turn, ordinal = request.device] { open_gpu(ordinal); });
  post([this, request] {
    const gpu::Context context = open_gpu(request.device).context;
    if (!context.device) return;
    gpu_transform(request, context);
    const gpu::GpuScope scope;
    runtime_.pins().obstacle();
  });
}

void Planner::clean_up() {
  cpu_transforms_.shrink_to(4 * kMiB);
  runtime_.release_memory_when_idle();
}

void Planner::release_memory() {
  cpu_transforms_.shrink_to(0);
  gpu_transforms_.clear();
  resident_transforms_.clear();
  runtime_.release_memory();
}

}  // namespace fftlift
