// One suite for the CPU engine, the simulator and the real GPU, chosen by FFTLIFT_TEST_ON.
#include <malloc.h>
#include <sys/mman.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <thread>

#include "base/memory.hpp"
#include "base/text.hpp"
#include "base/thread_pool.hpp"
#include "core/rig.hpp"
#include "gpu/device/counters.hpp"
#include "problem/problem_text.hpp"
#include "support/catch.hpp"
#include "support/random_problem.hpp"

namespace fftlift::testing {
namespace {

Precision precision_for(Index seed) { return seed % 2 == 0 ? Precision::f32 : Precision::f64; }

// Three executes: an array is new, then pinned, then known. All must give the same bits.
double check_problem(const Rig& rig, const Problem& problem, Index seed = 0) {
  INFO("seed " << seed << ": " << to_text(problem));
  const auto plan = plan_for(problem, seed % 3 == 0 ? 2 : 1);
  Trial trial(problem, seed);
  REQUIRE(rig.run_and_judge(*plan, trial) == "");
  const std::vector<std::byte> first(trial.memory().begin(), trial.memory().end());
  for (int again = 0; again < 2; ++again) {
    trial.reset();
    execute(*plan, trial.arrays());
    REQUIRE(std::memcmp(first.data(), trial.memory().data(), first.size()) == 0);
  }
  return trial.error();
}

TEST_CASE("random problems agree with the definition", "[random]") {
  const Rig rig;
  const Index first = test_setting("FIRST_SEED", 0);
  const Index count = test_setting("PROBLEMS", target_under_test() == Target::gpu ? 50 : 2000);
  const Index most_bits = test_setting("SIZE_BITS", 12);
  std::array<double, 2> worst{};
  for (Index seed = first; seed < first + count; ++seed) {
    const Index most_elements = Index{1} << (most_bits - seed / 2 % (most_bits / 2));
    const double error = check_problem(rig, random_problem(seed, precision_for(seed), most_elements), seed);
    worst[seed % 2] = std::max(worst[seed % 2], error);
  }
  std::printf("%td problems; the largest relative errors were %.2g in float and %.2g in double\n", count, worst[0],
              worst[1]);
}

TEST_CASE("large problems are right by every route", "[routes]") {
  const auto settings =
      GENERATE(RigSettings{}, RigSettings{.pinned_memory = 0, .spare_cores = 0}, RigSettings{.spare_cores = 0});
  const Rig rig(settings);
  for (const char* text : {"f32:c2c:64x64x64:inplace", "f64:r2c:128:batch=4099:inplace", "f32:c2r:64x64:batch=301",
                           "f64:c2c:32/8192/8192:batch=8192/1/1:inplace:backward",
                           "f32:redft10:512/-600/520:batch=500/1/-1", "f32:c2c:256:batch=1500:split",
                           "f64:c2c:16/3/3:batch=6000/50/50", "f64:r2hc:1/0/0:batch=512/1/500x500/512/1:inplace",
                           "f32:c2c:256/1/1:batch=2000/100/256", "f32:dht:9/1/1:batch=20000/11/11:inplace"}) {
    check_problem(rig, parse_problem(text));
  }
}

TEST_CASE("real rows in place cross the link as one block, with their padding", "[routes]") {
  const Rig rig;
  for (const char* kind : {"r2c", "c2r"}) {
    for (const char* size : {"15:batch=999", "6x7x8x10", "5x6x4x9", "12x7:batch=30"}) {
      const Problem problem = parse_problem(formatted("f32:{}:{}:inplace", kind, size));
      const gpu::Program program = gpu::lower(problem, {});
      REQUIRE(program.upload->run_bytes() == data_bytes(problem));
      REQUIRE(program.download->run_bytes() == data_bytes(problem));
      check_problem(rig, problem);
    }
  }
}

TEST_CASE("a large r2r transform runs its inner axes while it uploads", "[routes]") {
  const Rig rig;
  const Problem problem = parse_problem(
      GENERATE("f64:redft10,rodft01,dht:33x32x1024:inplace", "f64:r2hc,redft11:1024/-1030/1x1024/1/1024"));
  REQUIRE(gpu::make_schedule(problem, {}, kGiB)->middle_bytes > 0);
  check_problem(rig, problem);
}

TEST_CASE("problems larger than the GPU's memory run in passes", "[passes]") {
  const Index budget = target_under_test() == Target::gpu ? 4 * kMiB : 32 * kKiB;
  const Rig rig({.gpu_memory = budget});
  const Index scale = budget / (32 * kKiB);
  const Index prime = scale == 1 ? 4099 : 524309;
  for (const char* kind : {"c2c", "r2c", "c2r", "dht", "redft11", "rodft00"}) {
    for (const std::string& size :
         {formatted("{}", 6000 * scale), formatted("{}:batch=2", prime), formatted("80x{}", 80 * scale)}) {
      check_problem(rig, parse_problem(formatted("f64:{}:{}{}", kind, size, kind[1] == '2' ? ":inplace" : "")));
    }
  }
  for (Index seed = 0; seed < (scale == 1 ? 150 : 6); ++seed) {
    check_problem(rig, random_problem(seed + 1000000, precision_for(seed), 12000 * scale), seed);
    REQUIRE(gpu::counters.device_bytes_held <= budget);
  }
}

TEST_CASE("c2r ignores the imaginary parts at frequencies 0 and n/2") {
  const Rig rig;
  const int n = GENERATE(8192, 16384);
  const float junk = GENERATE(100.0F, NAN);
  std::vector<float> spectrum(n + 2);
  spectrum[0] = 1;
  spectrum[1] = spectrum[n + 1] = junk;
  std::vector<float> signal(n);
  plan_for(parse_problem(formatted("f32:c2r:{}", n)))->execute(spectrum.data(), signal.data());
  REQUIRE(std::ranges::count(signal, 1.0F) == n);
}

TEST_CASE("a NaN stays in its own batch entry", "[nan]") {
  const Rig rig;
  constexpr Index batch = 6;
  std::string leaks;
  for (const char* kind : {"c2c", "r2c", "c2r", "redft10"}) {
    for (const char* size : {"2", "3", "6", "15", "64", "81", "131", "262", "1001", "2002", "2018", "4374", "10010",
                             "9x7", "5x262", "3x5x66"}) {
      for (const char* precision : {"f32", "f64"}) {
        const Problem problem = parse_problem(formatted("{}:{}:{}:batch={}", precision, kind, size, batch));
        const auto plan = plan_for(problem);
        Trial trial(problem, 0);
        const Arrays arrays = trial.arrays();
        const Index in_bytes = input_side(problem).bytes() / batch;
        const Index out_bytes = output_side(problem).bytes() / batch;
        const auto* out = static_cast<const std::byte*>(arrays.out);
        execute(*plan, arrays);
        std::vector<std::byte> clean(out, out + batch * out_bytes);
        std::memset(static_cast<std::byte*>(arrays.in) + 2 * in_bytes, 0xff, in_bytes);
        execute(*plan, arrays);
        std::copy_n(out + 2 * out_bytes, out_bytes, clean.begin() + 2 * out_bytes);
        if (!std::equal(clean.begin(), clean.end(), out)) leaks += to_text(problem) + " ";
      }
    }
  }
  REQUIRE(leaks == "");
}

TEST_CASE("input may be read-only, and the pages between its rows need not exist", "[refusals]") {
  const Rig rig({.spare_cores = GENERATE(0, 2)});
  const Index page = page_size();
  const Index rows = 600;
  const Index pitch = GENERATE(1, 2);
  const Problem problem =
      parse_problem(formatted("f64:r2hc:{}/1/1:batch={}/{}/{}", page / 8, rows, pitch * page / 8, page / 8));
  Trial trial(problem, 1);
  auto* input =
      static_cast<std::byte*>(mmap(nullptr, rows * pitch * page, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  std::memcpy(input, trial.arrays().in, ((rows - 1) * pitch + 1) * page);
  for (Index i = 0; i < rows * pitch; ++i) mprotect(input + i * page, page, i % pitch == 0 ? PROT_READ : PROT_NONE);
  const auto plan = plan_for(problem);
  for (int round = 0; round < 3; ++round) {
    trial.reset();
    plan->execute(input, trial.arrays().out);
    REQUIRE(trial.fault() == "");
  }
  munmap(input, rows * pitch * page);
}

TEST_CASE("16 threads on one plan and on many get the same bits", "[threads]") {
  // Too little for all the workspaces at once, so that executes must also wait for memory.
  const Rig rig({.gpu_memory = 2 * kMiB});
  const Problem problem = parse_problem("f64:c2c:48x32:batch=16");
  const auto shared_plan = plan_for(problem);
  Trial trial(problem, 0);
  const std::vector<std::byte> input(trial.memory().begin(), trial.memory().end());
  REQUIRE(rig.run_and_judge(*plan_for(problem), trial) == "");
  std::atomic<int> differences = 0;
  std::vector<std::jthread> threads(16);
  for (int i = 0; i < 16; ++i) {
    threads[i] = std::jthread([&, i] {
      std::vector<std::byte> memory(input.size());
      for (int round = 0; round < 6; ++round) {
        memory = input;
        execute(i % 2 == 0 ? *shared_plan : *plan_for(problem), trial.arrays_in(memory.data()));
        differences += std::memcmp(memory.data(), trial.memory().data(), memory.size()) != 0;
        if (i == 15) planner().runtime().release_memory();
      }
    });
  }
  threads.clear();
  REQUIRE(differences == 0);
}

TEST_CASE("planning again allocates nothing on the device, and makes no cuFFT plan") {
  const Rig rig;
  const Problem problem = parse_problem("f32:c2c:32x32x32:inplace");
  Trial trial(problem, 0);
  REQUIRE(rig.run_and_judge(*plan_for(problem), trial) == "");
  const Index made = gpu::counters.device_allocations + gpu::counters.fft_plans_made;
  for (int round = 0; round < 3; ++round) REQUIRE(rig.run_and_judge(*plan_for(problem), trial) == "");
  REQUIRE(gpu::counters.device_allocations + gpu::counters.fft_plans_made == made);
}

// Hidden, since it takes 9 GiB: name it by its tag.
TEST_CASE("a transform past 2^31 elements is right", "[.huge]") {
  const Rig rig({.spare_cores = usable_cores() - 1});
  constexpr Index n = 1296;
  constexpr Index row = n / 2 + 1;
  const auto plan = plan_for(parse_problem("f32:r2c:1296x1296x1296:inplace"), usable_cores());
  const HostBuffer memory = make_host_buffer(n * n * row * 8);
  auto* data = reinterpret_cast<std::complex<float>*>(memory.get());
  std::fill_n(data, n * n * row, 0);
  data[(n - 1) * n * row + 5 * row + 1] = 1;
  plan->execute(data, data);
  REQUIRE((plan->engine() == Engine::cpu) == (target_under_test() == Target::cpu));
  std::vector<std::complex<float>> roots(n);
  for (Index e = 0; e < n; ++e) roots[e] = std::polar(1.0, -2 * M_PI * static_cast<double>(e) / n);
  std::atomic<Index> wrong = 0;
  parallel_for(n * n, usable_cores(), [&](Index line, int) {
    for (Index k = line % 61; k < row; k += 61) {
      const auto expected = roots[((n - 1) * (line / n) + 5 * (line % n) + 2 * k) % n];
      if (!(std::abs(data[line * row + k] - expected) < 1e-5F)) ++wrong;
    }
  });
  REQUIRE(wrong == 0);
}

TEST_CASE("a million rounds of plan, execute and destroy hold no more than the first fifth", "[.million]") {
  const Rig rig;
  std::vector<std::complex<double>> array(8192, 1);
  std::vector<std::complex<double>> spectrum(array.size());
  const auto held = [] {
    return static_cast<Index>(mallinfo2().uordblks) + gpu::counters.device_bytes_held + gpu::counters.pinned_bytes_held;
  };
  Index settled = 0;
  for (Index round = 0; round < 1000000; ++round) {
    // Each of 4000 shapes comes for a while, and again after the caches have dropped it.
    const Index shape = round / 50 % 4000;
    const Index n = 2 << shape % 4;
    plan_for(
        Problem::derive({.axes = {{n, 2, 2}}, .loops = {{1 + shape / 8, 2 * n, 2 * n}}, .backward = shape % 8 < 4}))
        ->execute(array.data(), spectrum.data());
    if (round == 200000) settled = held();
  }
  REQUIRE(spectrum[0] == 16.0);
  REQUIRE(held() < settled + kMiB);
}

TEST_CASE("a transform that the engines share is right, and keeps its division") {
  if (target_under_test() == Target::cpu) return;
  const Rig rig;
  const auto [text, by_axes] =
      GENERATE(table<const char*, bool>({{"f32:c2c:256:batch=1001", false},
                                         {"f64:r2c:20x30:batch=99:inplace", false},
                                         {"f64:c2c:20x30x32", true},
                                         {"f32:c2c:20x1100:backward:inplace", true},
                                         {"f64:r2c:18x20x51", true},
                                         {"f64:c2c:90000", true},
                                         {"f32:c2c:327680:backward", true},
                                         {"f32:c2r:20x40x50:inplace", true},
                                         {"f64:redft10:17x33x40", true},
                                         {"f64:c2c:16/768/768x16/48/48x16/3/3:batch=3/1/1", true}}));
  const Problem problem = parse_problem(text);
  INFO(text);
  const auto plan = fallible_gpu_plan(problem, stages::Division{by_axes, {40, GENERATE(0, 60)}});
  Trial trial(problem, 0);
  std::optional<Index> downloaded;
  for (int round = 0; round < 4; ++round) {
    const Index before = gpu::counters.bytes_downloaded;
    REQUIRE(rig.run_and_judge(*plan, trial) == "");
    if (!downloaded) downloaded = gpu::counters.bytes_downloaded - before;
    REQUIRE(gpu::counters.bytes_downloaded - before == *downloaded);
  }
  const double share = static_cast<double>(*downloaded) / static_cast<double>(output_side(problem).bytes());
  REQUIRE((std::abs(share - 0.4) < 0.05 || (by_axes && std::abs(share - 1) < 0.08)));
  REQUIRE(plan->engine() == Engine::shared);
}

TEST_CASE("a division that follows the clock stays right as it moves", "[threads]") {
  if (target_under_test() == Target::cpu) return;
  const Rig rig;
  const Problem problem = parse_problem("f64:c2c:16x32x32:inplace");
  const auto plan = fallible_gpu_plan(problem, stages::Division{true, {90, 90}}, true);
  Trial trial(problem, 0);
  for (int round = 0; round < 30; ++round) REQUIRE(rig.run_and_judge(*plan, trial) == "");
}

}  // namespace
}  // namespace fftlift::testing
