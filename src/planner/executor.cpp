#include "planner/executor.hpp"

#include <stdexcept>

#include "base/host_state.hpp"
#include "base/text.hpp"
#include "gpu/device/counters.hpp"
#include "gpu/device/gpu_scope.hpp"
#include "gpu/gpu_engine.hpp"
#include "problem/problem_text.hpp"
#include "problem/side.hpp"

namespace fftlift {
namespace {

Engine engine_of(const GpuRequest& request) { return request.division ? Engine::shared : Engine::gpu; }

}  // namespace

const cpu::Transform& Executor::cpu_transform() {
  return *cpu_.get(
      [&] { return planner_.cpu_transforms().find_or_make(problem_, intent_.threads, intent_.cpu_variant); });
}

const char* Executor::why_not_gpu() const {
  if (!gpu::can_run(problem_.precision())) return "GPUs do not have this precision";
  if (problem_.empty()) return "the batch is empty";
  if (intent_.settled) return intent_.settled == Engine::cpu ? "the CPU was asked for" : nullptr;
  if (data_bytes(problem_) < kLeastGpuBytes) return "it is done before a round trip to a GPU would be";
  return planner_.runtime().platform().gpus.empty() ? "there is no GPU" : nullptr;
}

const Executor::Prospect& Executor::prospect(const Arrays& arrays) {
  return prospect_.get([&] {
    const auto workload = intent_.settled ? nullptr : planner_.workload(problem_, intent_.threads);
    GpuRequest request{problem_, planner_.device(), intent_.threads, {}, intent_.follows_clock, intent_.gpu_required};
    if (intent_.settled == Engine::shared) request.division = intent_.division;
    if (const auto shared = workload ? workload->sharing(intent_.follows_clock) : std::nullopt)
      request.division = shared->division;
    return Prospect{workload, request, planner_.runtime().expects_kept_pins(arrays.in, problem_.in_place())};
  });
}

Execution Executor::run(const Arrays& arrays, BeforeRun before) {
  if (const std::string* why = why_only_cpu_.find()) return run_only_on_cpu(arrays, before, *why);
  if (const char* why = why_not_gpu()) return run_only_on_cpu(arrays, before, why);
  const Prospect& ahead = prospect(arrays);
  if (ahead.workload) return run_as_advised(ahead, arrays, before);
  const stages::Transform* transform = ready_gpu_transform(ahead.request, nullptr);
  if (transform) before(engine_of(ahead.request));
  const auto route = transform ? run_on_gpu(ahead.request, *transform, arrays) : std::nullopt;
  if (!route) return run_only_on_cpu(arrays, before, "the GPU is out of reach");
  return {engine_of(ahead.request), Reason::settled, "the GPU was asked for", *route};
}

Execution Executor::run_only_on_cpu(const Arrays& arrays, BeforeRun before, std::string_view why) {
  const std::string& first_reason = keep_to_cpu(why);
  before(Engine::cpu);
  cpu_transform().run(arrays);
  return {Engine::cpu, Reason::settled, first_reason.c_str()};
}

const std::string& Executor::keep_to_cpu(std::string_view why) {
  return why_only_cpu_.get([&] { return std::string(why); });
}

Execution Executor::run_as_advised(const Prospect& prospect, const Arrays& arrays, BeforeRun before) {
  const Workload& workload = *prospect.workload;
  gpu::Runtime& runtime = planner_.runtime();
  EnginePolicy& policy = planner_.policy_of_this_thread();
  const Arrays middles = offset_arrays(arrays, workload.middle_input, workload.middle_output);
  const ThreadTeam team = thread_team();

  std::optional<DefaultFloatingPoint> no_traps(std::in_place);
  Conditions conditions{policy.traits().value_or(runtime.platform().traits),
                        prospect.expects_kept_pins,
                        runtime.planned_spare_cores(),
                        team.size,
                        policy.was_rewritten(middles.in),
                        intent_.follows_clock};
  const auto call = policy.call_of(workload, conditions, team, runtime.platform().cores);
  const EnginePolicy::Advice advice = policy.advise(call);
  Execution execution{Engine::cpu,   advice.reason,   policy.obstacle(), {},
                      call.forecast, advice.moved_at, team.size,         call.ranks};

  const stages::Transform* transform = nullptr;
  if (advice.prepare || advice.on_gpu()) {
    const auto admission = admit(prospect.request, call, policy);
    if (admission.obstacle) {
      execution.reason = Reason::refused;
      execution.detail = admission.obstacle;
    } else if (advice.prepare) {
      planner_.prepare(prospect.request, admission.turn);
    } else {
      transform = ready_gpu_transform(prospect.request, &policy);
      if (!transform) execution.reason = Reason::not_repaid;
    }
  }
  before(transform ? engine_of(prospect.request) : Engine::cpu);
  const double start = seconds_now();
  no_traps.reset();

  const auto route = transform ? run_on_gpu(prospect.request, *transform, arrays) : std::nullopt;
  if (!route && stays_on_cpu()) return run_only_on_cpu(arrays, before, "");
  if (!route) cpu_transform().run(arrays);

  no_traps.emplace();
  const double seconds = seconds_now() - start;
  if (route) {
    execution.engine = engine_of(prospect.request);
    execution.route = *route;
    const bool as_expected = std::exchange(conditions.pinned, route->is_pinned()) == route->is_pinned();
    policy.note_gpu_time(
        call, seconds,
        (as_expected ? call.forecast : forecast(workload, call.forecast.cpu_seconds, conditions)).gpu_seconds);
  } else {
    policy.note_cpu_time(call, seconds);
  }
  policy.note_element(middles.in);
  policy.note_element(middles.out);
  last_engine_.store(execution.engine, std::memory_order_relaxed);
  return execution;
}

gpu::Runtime::Admission Executor::admit(const GpuRequest& request, const EnginePolicy::Call& call,
                                        EnginePolicy& policy) {
  if (policy.traits()) return {};
  gpu::Runtime::Admission admission{"the process is exiting, or was forked after CUDA started"};
  try {
    if (!gpu::in_forked_child()) admission = planner_.runtime().admit(request.device, call.forecast.most_others);
  } catch (const gpu::Closed&) {
    // The reason above stands.
  }
  if (admission.obstacle) policy.note_refused(call, admission.obstacle, admission.crowded);
  return admission;
}

// Null if the GPU cannot be had, for now or for good.
const stages::Transform* Executor::ready_gpu_transform(const GpuRequest& request, EnginePolicy* policy) {
  const bool knows_gpu = !policy || policy->traits();
  if (const auto* ready = gpu_.find(); ready && knows_gpu) return ready->get();
  try {
    auto transform = planner_.find_gpu_transform(request);
    // A transform that is made shows that the GPU is open, and so no job has to be waited for.
    std::optional<WarmUp::Pause> pause;
    if (!transform && !pause.emplace(planner_.warm_up()).succeeded()) return nullptr;
    const gpu::Gpu gpu = planner_.open_gpu(request.device);
    if (!gpu.context.device) {
      if (request.required) throw std::runtime_error("the GPU was asked for and cannot be used: " + gpu.obstacle);
      if (gpu.present) announce_fallback(planner_.runtime(), gpu.obstacle);
      keep_to_cpu(gpu.present ? gpu.obstacle : "there is no GPU");
      return nullptr;
    }
    if (policy) policy->note_started(gpu.traits);
    if (!transform) transform = planner_.gpu_transform(request, gpu.context);
    // A job that fits in memory on FFTW must fit here.
    if (policy && transform->temporary_bytes > data_bytes(problem_) / 10 + 8 * kMiB) {
      keep_to_cpu("it is too large for the GPU, and dividing it would take a second array");
      return nullptr;
    }
    return gpu_.get([&] { return transform; }).get();
  } catch (const gpu::Failure& failure) {
    give_up_gpu(request, failure, {});
    return nullptr;
  }
}

// Nothing if the CPU must do the whole problem instead.
std::optional<stages::RouteTaken> Executor::run_on_gpu(const GpuRequest& request, const stages::Transform& transform,
                                                       const Arrays& arrays) {
  stages::Outcome outcome;
  try {
    transform.run(arrays, outcome);
  } catch (const gpu::Failure& failure) {
    give_up_gpu(request, failure, outcome);
    return std::nullopt;
  }
  if (outcome.left_gpu) {
    keep_to_cpu("the GPU failed or is out of reach");
  } else {
    ++gpu::counters.executes;
  }
  last_engine_.store(engine_of(request), std::memory_order_relaxed);
  return outcome.route;
}

void Executor::give_up_gpu(const GpuRequest& request, const gpu::Failure& failure, const stages::Outcome& outcome) {
  if (!can_redo_on_cpu(planner_.runtime(), failure, request, outcome)) {
    const bool input_lost = problem_.in_place() && outcome.output_touched;
    throw std::runtime_error(formatted("the GPU failed on {} {}: {}", to_text(problem_),
                                       input_lost ? "after its input was overwritten" : "and it was asked for",
                                       failure.what()));
  }
  keep_to_cpu(failure.what());
}

Engine Executor::engine() {
  if (stays_on_cpu() || why_not_gpu()) return Engine::cpu;
  if (const std::optional<Engine> last = last_engine_) return *last;
  if (intent_.settled) return *intent_.settled;
  const auto workload = planner_.workload(problem_, intent_.threads);
  const Conditions conditions{.traits = planner_.runtime().platform().traits, .follows_clock = intent_.follows_clock};
  if (forecast(*workload, workload->cpu_seconds, conditions).gpu_calls == 0) return Engine::cpu;
  return workload->sharing(intent_.follows_clock) ? Engine::shared : Engine::gpu;
}

std::string Executor::describe() {
  if (engine() == Engine::cpu) return cpu_transform().describe();
  if (const auto* ready = gpu_.find()) return (*ready)->description;
  const auto schedule = gpu::make_schedule(problem_, {}, planner_.runtime().platform().gpu_memory.value_or(64 * kGiB));
  return schedule ? gpu::describe(*schedule) : "in stages";
}

}  // namespace fftlift
