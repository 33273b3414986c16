// What only the simulator can provoke at will: failures, a full GPU, and arrays that live there.
#include <dlfcn.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "base/text.hpp"
#include "core/rig.hpp"
#include "gpu/device/counters.hpp"
#include "gpu/lower/validation.hpp"
#include "problem/decomposition.hpp"
#include "problem/problem_text.hpp"
#include "support/catch.hpp"
#include "support/random_problem.hpp"

namespace fftlift::testing {
namespace {

struct Scenario {
  const char* problem;
  RigSettings settings;
  std::optional<stages::Division> division = {};
};

TEST_CASE("a failure at any device call gives the right answer or a refusal to go on") {
  const auto scenario = GENERATE(Scenario{"f32:c2r:128x512", {}}, Scenario{"f32:r2c:128x512:inplace", {}},
                                 Scenario{"f32:c2c:8:batch=4000", {.gpu_memory = 256 * kKiB}},
                                 Scenario{"f32:dht:16:batch=3000:inplace", {.gpu_memory = kMiB / 2}},
                                 Scenario{"f32:c2c:1:batch=150000", {.spare_cores = 0}},
                                 Scenario{"f64:c2r:32x40", {.gpu_memory = 16 * kKiB}},
                                 Scenario{"f64:r2c:16x16x32", {}, {{true, {50, 50}}}},
                                 Scenario{"f64:c2c:16x16x16:inplace", {}, {{true, {50, 50}}}});
  const Problem problem = parse_problem(scenario.problem);
  Trial trial(problem, 1);
  const CapturedErrors errors;
  int recovered = 0;
  for (Index failing = 0;; ++failing) {
    INFO(scenario.problem << " failing at call " << failing);
    Rig rig(scenario.settings);
    rig.simulator().failing_call = failing;
    const auto plan = fallible_gpu_plan(problem, scenario.division);
    for (int round = 0; round < 2; ++round) {
      trial.reset();
      try {
        execute(*plan, trial.arrays());
      } catch (const std::runtime_error& error) {
        REQUIRE(problem.in_place());
        REQUIRE(std::strstr(error.what(), "after its input was overwritten"));
        break;
      }
      REQUIRE(trial.fault() == "");
    }
    REQUIRE(rig.simulator().violations().empty());
    recovered += plan->engine() == Engine::cpu;
    if (rig.simulator().calls() <= failing) break;
    // The calls of later chunks repeat those of the first few.
    failing += failing / 100;
  }
  REQUIRE(recovered > 20);
}

TEST_CASE("the cores redo the GPU's columns of a shared line with their twiddles") {
  const Problem problem = parse_problem("f64:c2c:65536:backward");
  Trial trial(problem, 1);
  const CapturedErrors errors;
  const auto run_failing_at = [&](std::optional<Index> call) {
    Rig rig;
    if (call) rig.simulator().failing_call = *call;
    const auto plan = fallible_gpu_plan(problem, stages::Division{true, {50, 0}});
    trial.reset();
    execute(*plan, trial.arrays());
    REQUIRE(trial.fault() == "");
    REQUIRE(plan->engine() == (call ? Engine::cpu : Engine::shared));
    return rig.simulator().calls();
  };
  run_failing_at(run_failing_at({}) - 3);
}

TEST_CASE("staging that lands under the pin of an array just freed does not cost the GPU") {
  Rig rig;
  rig.simulator().pins_to_refuse = 2;
  const Problem problem = parse_problem("f32:c2c:64x64");
  Trial trial(problem, 1);
  REQUIRE(rig.run_and_judge(*fallible_gpu_plan(problem), trial) == "");
}

TEST_CASE("a GPU that cannot be used leaves the work to the CPU") {
  const auto obstacle = GENERATE(
      as<void (*)(SimulatedGpu&)>(), +[](SimulatedGpu& gpu) { gpu.device_count = 0; },
      +[](SimulatedGpu& gpu) { gpu.start_fault = "the driver is too old"; },
      +[](SimulatedGpu& gpu) { gpu.open_fault = "the GPU is in exclusive use"; },
      +[](SimulatedGpu& gpu) { gpu.capacity = 0; }, +[](SimulatedGpu& gpu) { gpu.pins_to_refuse = 1000; });
  const Problem problem = parse_problem("f64:c2c:64x64:inplace");
  Trial trial(problem, 0);
  Rig rig;
  obstacle(rig.simulator());
  REQUIRE_THROWS_AS(execute(*plan_for(problem), trial.arrays()), std::runtime_error);
  const CapturedErrors errors;
  for (int round = 0; round < 2; ++round) {
    const auto plan = fallible_gpu_plan(problem);
    trial.reset();
    execute(*plan, trial.arrays());
    REQUIRE(trial.fault() == "");
    REQUIRE(plan->engine() == Engine::cpu);
  }
  const std::string said = errors.text();
  REQUIRE(std::ranges::count(said, '\n') == rig.simulator().device_count);
}

TEST_CASE("a GPU that others have nearly filled is used in passes, and left when it is full") {
  const Problem problem = parse_problem("f32:c2c:1:batch=8000000");
  Rig rig;
  rig.simulator().capacity = 40 * kMiB;
  std::vector<float> in(16000000, 3);
  std::vector<float> out(in.size());
  const auto plan = fallible_gpu_plan(problem);
  plan->execute(in.data(), out.data());
  REQUIRE((in == out && plan->engine() == Engine::gpu));

  planner().runtime().release_memory();
  rig.simulator().capacity = 0;
  const CapturedErrors errors;
  std::ranges::fill(out, 0);
  plan->execute(in.data(), out.data());
  REQUIRE((in == out && plan->engine() == Engine::cpu));
}

TEST_CASE("arrays on the GPU are used where they are, at any size and whatever engine was asked for") {
  Rig rig({.engine = EngineChoice::automatic});
  for (Index seed = 0; seed < 1200; ++seed) {
    const Problem problem = random_problem(seed, seed % 2 == 0 ? Precision::f32 : Precision::f64, 600);
    if (problem.empty()) continue;
    INFO("seed " << seed << ": " << to_text(problem));
    Trial trial(problem, seed);
    const auto memory = trial.memory();
    std::byte* copy = rig.simulator().program_allocates(std::ssize(memory));
    std::ranges::copy(memory, copy);
    Arrays arrays = trial.arrays_in(copy);
    const Index moved = gpu::counters.bytes_uploaded + gpu::counters.bytes_downloaded;
    const bool input_on_host = !problem.in_place() && seed % 5 == 0;
    const bool output_on_host = !problem.in_place() && seed % 5 == 1;
    if (input_on_host) arrays = {trial.arrays().in, arrays.out, trial.arrays().in_imag, arrays.out_imag};
    if (output_on_host) arrays = {arrays.in, trial.arrays().out, arrays.in_imag, trial.arrays().out_imag};
    const auto plan = plan_for(problem);
    execute(*plan, arrays);
    REQUIRE(plan->engine() == Engine::gpu);
    REQUIRE((gpu::counters.bytes_uploaded + gpu::counters.bytes_downloaded > moved) ==
            (input_on_host || output_on_host));
    if (!output_on_host) std::copy_n(copy, memory.size(), memory.begin());
    REQUIRE(trial.fault() == "");
  }
  REQUIRE(rig.simulator().violations().empty());
}

// Runs a trial on a copy of its arrays in the simulator's memory.
std::string fault_on_device(Rig& rig, Plan& plan) {
  Trial trial(plan.problem(), 0);
  const auto memory = trial.memory();
  std::byte* copy = rig.simulator().program_allocates(std::ssize(memory));
  std::ranges::copy(memory, copy);
  execute(plan, trial.arrays_in(copy));
  std::copy_n(copy, memory.size(), memory.begin());
  return rig.simulator().violations().empty() ? trial.fault() : rig.simulator().violations()[0];
}

TEST_CASE("arrays on the GPU keep their gaps, and need only as much scratch as is allowed") {
  Rig rig({.gpu_memory = 64 * kKiB});
  for (const char* text : {"f64:r2c:9/1/1:batch=4/9/9", "f32:r2c:3/9/9x9/1/1:batch=4/27/27",
                           "f32:redft10:33:batch=2001:inplace", "f64:c2r:20x6:batch=301"}) {
    INFO(text);
    REQUIRE(fault_on_device(rig, *plan_for(parse_problem(text))) == "");
  }
}

TEST_CASE("managed arrays go to the CPU when the GPU cannot or should not take them") {
  const bool cpu_wanted = GENERATE(false, true);
  Rig rig({.engine = cpu_wanted ? EngineChoice::cpu : EngineChoice::automatic, .gpu_memory = 8 * kKiB});
  rig.simulator().memory_is_managed = true;
  for (const auto& [text, fits_gpu] :
       {std::pair{"f32:c2c:16", true}, {"long:c2c:16", false}, {"f64:dht:4000", false}}) {
    const auto plan = plan_for(parse_problem(text));
    REQUIRE(fault_on_device(rig, *plan) == "");
    REQUIRE((plan->engine() == Engine::gpu) == (fits_gpu && !cpu_wanted));
  }
}

TEST_CASE("a later stage of an in-place transform that finds the GPU full runs on the CPU") {
  const Problem problem = parse_problem(GENERATE("f64:c2c:64x64:inplace", "f64:c2r:64x128:inplace"));
  Trial trial(problem, 0);
  const CapturedErrors errors;
  Index calls = 0;
  int rescued = 0;
  for (Index failing = -1; failing < calls; failing += 1 + calls / 200) {
    Rig rig({.gpu_memory = 32 * kKiB});
    const auto plan = fallible_gpu_plan(problem);
    trial.reset();
    execute(*plan, trial.arrays());
    const Index before = rig.simulator().calls();
    const Index downloaded = gpu::counters.bytes_downloaded;
    if (failing >= 0) rig.simulator().failing_call = before + failing;
    trial.reset();
    try {
      execute(*plan, trial.arrays());
    } catch (const std::runtime_error&) {
      continue;  // in the middle of a stage
    }
    REQUIRE(trial.fault() == "");
    if (failing < 0) calls = rig.simulator().calls() - before;
    rescued += plan->engine() == Engine::cpu && gpu::counters.bytes_downloaded > downloaded;
  }
  REQUIRE(rescued > 0);
}

TEST_CASE("the contexts on one GPU share its budget, and a destroyed one leaves nothing behind") {
  SimulatedGpu programs_context(2);
  Rig rig({.gpu_memory = 3 * kMiB});
  const Problem problem = parse_problem("f32:c2c:512x256");
  std::vector<float> host(2 * 512 * 256, 1);
  std::byte* device = programs_context.program_allocates(kMiB);
  stages::Outcome outcome;
  planner().resident_transform(problem, programs_context, {.output = true})->run({host.data(), device}, outcome);
  REQUIRE(gpu::counters.device_bytes_held > kMiB);
  const Index staging = gpu::counters.pinned_bytes_held;
  REQUIRE(staging > 0);

  SECTION("idle memory goes to the context that needs it") {
    plan_for(parse_problem("f32:c2c:512x256:inplace"))->execute(host.data(), host.data());
    REQUIRE(gpu::counters.device_bytes_held <= 3 * kMiB);
  }
  SECTION("a destroyed context's staging goes back") {
    programs_context.destroyed = true;
    plan_for(parse_problem("f32:c2c:512x256:inplace"))->execute(host.data(), host.data());
    REQUIRE(gpu::counters.pinned_bytes_held < 2 * staging);
    REQUIRE(programs_context.pins() == 0);
  }
}

TEST_CASE("an array on the GPU past 2^31 elements is divided by axis") {
  const Problem problem = parse_problem("f32:r2c:1296x1296x1296:inplace");
  REQUIRE(!gpu::make_schedule(problem, {true, true}, 64 * kGiB));
  REQUIRE(gpu::make_schedule(inner_axes(problem.spec()), {true, true}, 64 * kGiB)->chunks.size() > 1);
}

TEST_CASE("the validator finds what is wrong with a program") {
  const gpu::Program right = gpu::lower(parse_problem("f64:redft10:12x10"), {});
  REQUIRE(!gpu::find_flaw(right));
  gpu::Program wrong = right;
  SECTION("too little scratch") { wrong.scratch_bytes = right.upload->bytes(); }
  SECTION("too few buffers") { wrong.scratch_buffers = 1; }
  SECTION("a missing operation") { wrong.operations.erase(wrong.operations.begin()); }
  REQUIRE(gpu::find_flaw(wrong));
}

TEST_CASE("an address that was on the host is found on the GPU once a library has been loaded") {
  Rig rig({.engine = EngineChoice::automatic});
  const auto plan = plan_for(parse_problem("f64:c2c:8:inplace"));
  std::byte* array = rig.simulator().program_allocates(kKiB);
  gpu::known_host_memory.update(true);
  gpu::known_host_memory.add(array);
  if (!gpu::known_host_memory.contains(array)) {
    WARN("SKIPPED: the newest library is a plug-in");
    return;
  }
  std::vector<double> host(16);
  gpu::known_host_memory.add(host.data());
  plan->execute(host.data(), host.data());
  plan->execute(array, array);
  REQUIRE(plan->engine() == Engine::cpu);

  REQUIRE(dlopen("libBrokenLocale.so.1", RTLD_NOW));
  plan->execute(array, array);
  REQUIRE(plan->engine() == Engine::gpu);
}

TEST_CASE("a GPU's array with no back end is refused by name") {
  Rig rig({.engine = EngineChoice::automatic, .change_platform = [](gpu::Platform& platform) {
             platform.load_backend = [](std::string& obstacle) { return obstacle = "it is missing", nullptr; };
             platform.driver_is_loaded = [] { return true; };
           }});
  void* unreachable = mmap(nullptr, kMiB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  const auto plan = plan_for(parse_problem(GENERATE("f64:c2c:8:inplace", "f64:c2c:16384:inplace")));
  REQUIRE_THROWS_WITH(plan->execute(unreachable, unreachable),
                      "an array is not in host memory, and no GPU can be used: it is missing");
  munmap(unreachable, kMiB);
}

TEST_CASE("dense arrays on the GPU take one cuFFT call and no scratch") {
  for (const char* text :
       {"f32:c2c:64x64x64", "f64:c2c:100:batch=7:inplace", "f32:r2c:30x30", "f64:r2c:8x9x10:inplace"}) {
    const gpu::Program program = gpu::lower(parse_problem(text), {true, true});
    REQUIRE((program.operations.size() == 1 && program.scratch_buffers == 0));
  }
}

TEST_CASE("device memory and cuFFT plans stay bounded over thousands of shapes, and can be given back") {
  Rig rig({.gpu_memory = 8 * kMiB});
  std::vector<double> array(8192);
  for (Index shape = 0; shape < 3000; ++shape) {
    plan_for(parse_problem(formatted("f64:c2c:{}:batch={}:inplace", 2 + shape % 60, 1 + shape / 60)))
        ->execute(array.data(), array.data());
    REQUIRE(gpu::counters.device_bytes_held <= 8 * kMiB);
    REQUIRE(rig.simulator().live_handles() < 300);
  }
  planner().runtime().release_memory();
  REQUIRE(gpu::counters.device_bytes_held + gpu::counters.pinned_bytes_held + rig.simulator().live_handles() == 0);
}

}  // namespace
}  // namespace fftlift::testing
