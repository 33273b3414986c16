// Which engine a plan gets, and what a user is told about it.
#include <cmath>
#include <filesystem>
#include <fstream>

#include "base/text.hpp"
#include "base/thread_pool.hpp"
#include "core/rig.hpp"
#include "gpu/device/link_speed.hpp"
#include "problem/problem_text.hpp"
#include "support/catch.hpp"
#include "wisdom/wisdom.hpp"

namespace fftlift::testing {
namespace {

Engine choice_for(const char* text, int threads = 1, gpu::Traits traits = {}) {
  const Workload workload(parse_problem(text), threads, traits);
  if (forecast(workload, workload.cpu_seconds, {traits}).gpu_calls == 0) return Engine::cpu;
  return workload.shared ? Engine::shared : Engine::gpu;
}

TEST_CASE("the model weighs size, threads, the link, double precision and sharing") {
  REQUIRE(choice_for("f64:c2c:1024") == Engine::cpu);
  REQUIRE(choice_for("f32:c2c:128x128x128") == Engine::gpu);
  REQUIRE(choice_for("f32:c2c:64x64x64") == Engine::gpu);
  REQUIRE(choice_for("f64:c2c:32x32x32") == Engine::gpu);
  REQUIRE(choice_for("f32:c2c:64x64x64", 1, {.link_bytes_per_second = 10e9}) == Engine::gpu);
  REQUIRE(choice_for("f32:c2c:64x64x64", 16, {.link_bytes_per_second = 10e9}) == Engine::cpu);
  REQUIRE(choice_for("f32:c2c:64x64x64", 1, {.link_bytes_per_second = 1e9}) == Engine::cpu);
  REQUIRE(choice_for("f64:c2c:32x32x32", 1, {.sharing_ranks = 8}) == Engine::cpu);
  // How many threads match the link depends on the processor.
  const auto with_some_threads = [](const auto& holds) { return holds(16) || holds(24) || holds(32) || holds(48); };
  REQUIRE(
      with_some_threads([](int threads) { return choice_for("f32:c2c:1024:batch=16384", threads) == Engine::shared; }));
  REQUIRE(with_some_threads([](int threads) {
    const auto shared = Workload(parse_problem("f32:c2c:256x256x256"), threads, {}).worth_timing;
    return shared && shared->division.by_axes;
  }));
  REQUIRE(choice_for("f32:c2c:256x256x256", 2) == Engine::gpu);
  REQUIRE(choice_for("f64:c2c:1048576/12/12:batch=12/1/1", 16) != Engine::shared);
  const Problem twice = parse_problem("f64:c2c:2048x2048");
  REQUIRE(gpu_seconds(twice, {.double_slowdown = 64}) > gpu_seconds(twice, {}));
}

TEST_CASE("a measured plan's forecast of sharing follows the cores' real speed") {
  const Workload workload(parse_problem("f32:c2c:1024:batch=16384"), 16, {});
  REQUIRE(workload.worth_timing);
  const auto shared_seconds = [&](double cpu) { return forecast(workload, cpu, {.follows_clock = true}).gpu_seconds; };
  const double alone = gpu_times(workload.gpu_work, {.follows_clock = true}).latency;
  // However the two compare, together they beat each, and do no better than the sum of their speeds.
  for (const double cpu : {alone / 2, alone, 2 * alone}) {
    REQUIRE(shared_seconds(cpu) < std::min(cpu, alone));
    REQUIRE(shared_seconds(cpu) > 0.9 / (1 / cpu + 1 / alone));
  }
}

TEST_CASE("nothing is shared while the program runs the parallel loops itself") {
  const Problem problem = parse_problem("f32:c2c:1024:batch=16384");
  set_parallel_loop([](void* (*)(char*), char*, std::size_t, int, void*) {}, nullptr);
  const Workload workload(problem, 16, {});
  set_parallel_loop(nullptr, nullptr);
  REQUIRE((!workload.shared && !workload.worth_timing));
}

TEST_CASE("a plan that never runs, and a small one that does, touch no GPU") {
  Rig rig({.engine = EngineChoice::automatic});
  rig.simulator().start_fault = "started";
  const CapturedErrors errors;
  const auto idle = plan_for(parse_problem("f64:c2c:400x400x400"));
  REQUIRE(idle->engine() == Engine::gpu);
  REQUIRE(plan_for(parse_problem("long:c2c:128x128x128"))->engine() == Engine::cpu);
  REQUIRE(idle->describe().find("cuFFT c2c 400x400x400") != std::string::npos);
  Trial trial(parse_problem("f64:c2c:256"), 0);
  execute(*plan_for(parse_problem("f64:c2c:256")), trial.arrays());
  REQUIRE(trial.fault() == "");
  REQUIRE(errors.text().empty());
}

TEST_CASE("the model prices the route, the cache and the other threads") {
  const Workload workload(parse_problem("f64:c2c:32x32x32"), 1, {});
  const auto gpu_calls = [&](const Conditions& conditions) { return forecast(workload, 80e-6, conditions).gpu_calls; };
  REQUIRE(gpu_calls({}) == 1);
  REQUIRE(gpu_calls({.pinned = false, .spare_cores = 0}) == 0);
  REQUIRE(gpu_calls({.cpu_reuses_arrays = true}) == 0);

  const double queue = 16 * gpu_times(workload.gpu_work, {}).occupancy;
  const Forecast level = forecast(workload, queue, {.threads_sharing = 16});
  REQUIRE((level.gpu_calls > 0.3 && level.gpu_calls < 0.7 && level.saving() > 0.3 * queue));
  REQUIRE(forecast(workload, 3 * queue, {.threads_sharing = 16}).gpu_calls == 1);
  REQUIRE(forecast(workload, 80e-6, {}).most_others == 0);
  REQUIRE(forecast(workload, 10e-3, {}).most_others > 16);
}

TEST_CASE("the facts of a job are read as schedulers and the kernel write them") {
  REQUIRE(tasks_on_node("4(x2),3,1(x5)", 1) == 4);
  REQUIRE(tasks_on_node("4(x2),3,1(x5)", 2) == 3);
  REQUIRE(tasks_on_node("4(x2),3,1(x5)", 7) == 1);
  REQUIRE((!tasks_on_node("4(x2)", 2) && !tasks_on_node("", 0)));

  using Names = std::vector<std::string>;
  const Names permitted = {"2", "5"};
  REQUIRE(gpu::visible_gpus(permitted, nullptr) == permitted);
  REQUIRE(gpu::visible_gpus(permitted, "1, 0") == Names{"5", "2"});
  REQUIRE(gpu::visible_gpus(permitted, "GPU-75d4,-1,0") == Names{"GPU-75d4"});
  REQUIRE(gpu::visible_gpus(permitted, "").empty());

  const auto port = std::filesystem::temp_directory_path() / formatted("fftlift-port-{}", getpid());
  const auto gigabytes = [&](const char* gpu_speed, const char* port_speed, int width) {
    std::filesystem::create_directories(port / "gpu");
    std::ofstream(port / "max_link_speed") << port_speed << " GT/s PCIe\n";
    std::ofstream(port / "gpu/max_link_speed") << gpu_speed << " GT/s PCIe\n";
    std::ofstream(port / "gpu/current_link_width") << width << "\n";
    return std::lround(gpu::nominal_link_speed(port / "gpu").value_or(0) / 1e9);
  };
  CHECK(gigabytes("32.0", "32.0", 16) == 53);
  CHECK(gigabytes("16.0", "8.0", 4) == 3);
  CHECK(gigabytes("8.0", "8.0", 1) == 1);
  CHECK(gigabytes("32.0", "2.5", 16) == 53);
  CHECK(gigabytes("Unknown", "Unknown", 0) == 0);
  std::filesystem::remove_all(port);
}

TEST_CASE("neighbouring ranks are dealt the same GPU") {
  const auto deal = [](int ranks, int gpus) {
    std::string dealt;
    for (int rank = 0; rank < ranks; ++rank) dealt += std::to_string(gpu::gpu_of_rank({{}, rank, ranks}, gpus));
    return dealt;
  };
  REQUIRE(deal(8, 4) == "00112233");
  REQUIRE(deal(7, 3) == "0001122");
  REQUIRE(deal(2, 8) == "01");
}

TEST_CASE("measuring starts no GPU, leaves wisdom that later plans follow, and respects the time limit") {
  Rig rig({.engine = EngineChoice::automatic});
  const Problem problem = parse_problem(GENERATE("f32:r2c:96", "f64:c2c:200x128:inplace", "f64:c2r:30/-2/1:split"));
  wisdom::forget(problem.precision());
  REQUIRE(!Plan::make(planner(), problem, {Rigor::measure, true}));
  REQUIRE(Plan::make(planner(), problem, {Rigor::patient, false, 1, 0})->measured_seconds() == 0);
  wisdom::forget(problem.precision());
  const auto measured = Plan::make(planner(), problem, {Rigor::measure});
  const auto recalled = Plan::make(planner(), problem, {Rigor::measure, true});
  REQUIRE(measured->measured_seconds() > 0);
  REQUIRE(recalled->measured_seconds() == 0);
  REQUIRE(recalled->describe() == measured->describe());
  Trial trial(problem, 0);
  execute(*recalled, trial.arrays());
  REQUIRE(trial.fault() == "");
  REQUIRE(!rig.simulator().is_started());
}

TEST_CASE("a measurement serves only the GPU, and the time limit, that it was made with") {
  const Problem problem = parse_problem("f64:c2c:250x250");
  wisdom::forget(problem.precision());
  const auto is_timed = [&](const gpu::Platform& platform, double limit) {
    const auto found = PastMeasurements().find_or_measure(problem, {Rigor::measure, false, 1, limit}, platform);
    return found && found->seconds > 0;
  };
  is_timed({}, 4 * cpu_seconds(problem, 1));
  REQUIRE(is_timed({}, -1));
  REQUIRE(!is_timed({}, -1));
  REQUIRE(is_timed({.gpus = {"0"}, .model = "one"}, -1));
  REQUIRE(is_timed({.gpus = {"0"}, .model = "another"}, -1));
  REQUIRE(!is_timed({.gpus = {}, .model = "hidden"}, -1));
}

TEST_CASE("live plans share their tables however many sizes there are, and dead ones keep few") {
  TransformCache cache;
  const auto transform = [&](Index n) { return cache.find_or_make(parse_problem(formatted("f64:c2c:{}", n)), 1, 0); };
  std::vector<TransformCache::Shared> live;
  for (Index n = 2; n < 700; ++n) live.push_back(transform(n));
  for (Index n = 2; n < 700; ++n) REQUIRE(transform(n) == live[n - 2]);

  const std::weak_ptr small = transform(1000);
  const std::weak_ptr large = transform(1000003);
  REQUIRE((!small.expired() && large.expired()));
}

}  // namespace
}  // namespace fftlift::testing
