// The GPU route, on the simulator or on a real GPU as FFTLIFT_TEST_ON says.
#include <algorithm>
#include <thread>

#include "costs/costs.hpp"
#include "gpu/device/counters.hpp"
#include "mpi/checks.hpp"
#include "mpi/cluster.hpp"
#include "support/catch.hpp"

namespace fftlift::testing {
namespace {

using gpu::counters;
using ranks::Verdict;

// Long enough to go round the staging ring, and ragged.
const MpiCase& large_case() {
  static const MpiCase problem{.n = {61, 52, 64}, .flags = FFTW_ESTIMATE | FFTW_MPI_TRANSPOSED_OUT, .in_place = true};
  return problem;
}
constexpr Index kLargeBytes = Index{61} * 52 * 64 * 16;

Traffic check_large_case() {
  return Traffic([] { check_against_fftw(large_case()); });
}

void check_many_cases(std::uint64_t seed) {
  const auto count = static_cast<int>(test_setting("CASES", 120 / size_of(world())));
  CHECK(Traffic([&] { check_random_cases(seed, count, world()); }).executes > count / 2);
}

TEST_CASE("ranks that share a GPU cross its link once each way") {
  for (const Verdict way : {Verdict::staged, Verdict::direct}) {
    CAPTURE(way);
    const Cluster cluster({way});
    check_many_cases(way == Verdict::staged ? 0 : 100);
    const Traffic traffic = check_large_case();
    CHECK(traffic.executes == 2);
    CHECK(traffic.uploaded == 2 * kLargeBytes);
    CHECK(traffic.downloaded == 2 * kLargeBytes);
    CHECK(traffic.uploaders == (way == Verdict::staged ? 1 : size_of(world())));
  }
  CHECK(counters.device_bytes_held == 0);
  CHECK(counters.pinned_bytes_held == 0);
}

TEST_CASE("lines, scrambled or not, and transpositions are arranged on one GPU or several") {
  const Division gpu_of = GENERATE(
      as<Division>(), [](int) { return 0; }, [](int rank) { return rank / 2; });
  const Cluster cluster({.gpu_of = gpu_of, .engine = EngineChoice::gpu});
  for (const unsigned flags : {0U, FFTW_MPI_SCRAMBLED_IN, FFTW_MPI_SCRAMBLED_OUT}) {
    for (const Index n : {210, 882}) {
      const MpiCase line{.n = {n}, .howmany = 1 + n % 4, .sign = n == 210 ? 1 : -1, .flags = FFTW_ESTIMATE | flags};
      CHECK(Traffic([&] { check_against_fftw(line); }).executes == 2);
    }
  }
  for (const unsigned flags : {0U, FFTW_MPI_TRANSPOSED_IN, FFTW_MPI_TRANSPOSED_OUT}) {
    const MpiCase matrix{.kind = Kind::r2r, .n = {29, 19}, .flags = FFTW_ESTIMATE | flags, .transposition = true};
    CHECK(Traffic([&] { check_against_fftw(matrix); }).executes == 2);
  }
  const MpiCase batch{.kind = Kind::r2r, .n = {50}, .r2r_kinds = {FFTW_RODFT10}, .howmany = 9};
  CHECK(Traffic([&] { check_against_fftw(batch); }).executes == 2);
}

TEST_CASE("the GPUs of a node exchange without the host") {
  const Division in_blocks = [](int rank) { return 2 * rank / size_of(world()); };
  const Division in_turn = [](int rank) { return rank % 3; };
  for (const Setting& setting : {Setting{Verdict::direct, in_blocks}, Setting{Verdict::staged, in_turn}}) {
    const Cluster cluster(setting);
    check_many_cases(setting.way == Verdict::staged ? 200 : 300);
    const Traffic traffic = check_large_case();
    CHECK(traffic.executes == 2);
    CHECK(traffic.uploaded == 2 * kLargeBytes);
  }
}

TEST_CASE("nodes exchange messages between their GPUs") {
  const Division last_apart = [](int rank) { return rank == size_of(world()) - 1 ? 1 : 0; };
  const Division pairs = [](int rank) { return rank / 2; };
  const Division each = [](int rank) { return rank; };
  for (const Setting& setting :
       {Setting{Verdict::staged, pairs, last_apart}, Setting{Verdict::direct, each, last_apart}}) {
    const Cluster cluster(setting);
    check_many_cases(setting.way == Verdict::staged ? 400 : 500);
    const Traffic traffic = check_large_case();
    CHECK(traffic.executes == 2);
    CHECK(traffic.uploaded > 2 * kLargeBytes);
    CHECK(traffic.uploaded < 4 * kLargeBytes);
    // A tile's rows are then longer than a mailbox.
    CHECK(Traffic([] { check_against_fftw({.n = {7, 48, 32, 32}}); }).executes == 2);
  }
}

TEST_CASE("plans of several sizes share the GPU's memory, which goes with the last of them") {
  const Cluster cluster({Verdict::direct});
  void* keeper = plan_case(Maker::fftlift, {.n = {16, 16}}, nullptr, nullptr);
  for (const Index n : {8, 20, 12, 30}) check_against_fftw({.kind = Kind::r2c, .n = {n, n, n}});
  const Index held = counters.device_bytes_held;
  ours().call("fftw_destroy_plan", keeper);
  CHECK(sum_over_ranks(counters.device_bytes_held < held ? 1 : 0) == 1);
  planner().release_memory();
  CHECK(counters.device_bytes_held == 0);
}

TEST_CASE("one rank that sees a GPU is enough for its node, but not for another node") {
  const Division only_last = [](int rank) { return rank == size_of(world()) - 1 ? 0 : -1; };
  const Division last_apart = [&](int rank) { return only_last(rank) + 1; };
  for (const Division& nodes : {Division(), last_apart}) {
    const Cluster cluster({Verdict::direct, only_last, nodes});
    CHECK(check_large_case().uploaders == (nodes ? 0 : 1));
  }
}

TEST_CASE("plans on one communicator may use the GPU from two threads at once", "[.multiple]") {
  const Cluster cluster({Verdict::staged});
  const MpiCase problem{.n = {12, 10, 8}};
  std::vector<double> in(2 * shares_of(Maker::fftlift, problem).elements);
  for (std::size_t i = 0; i < in.size(); ++i) in[i] = static_cast<double>(i * i % 17);
  std::vector<double> outs[] = {in, in};
  void* plans[2];
  for (const int i : {0, 1})
    plans[i] = plan_case(Maker::fftlift, {.n = problem.n, .sign = 2 * i - 1}, in.data(), outs[i].data());
  auto* const execute = ours().find<void(void*)>("fftw_execute");
  for (void* plan : plans) execute(plan);
  int wrong[2] = {};
  const auto repeat = [&](int i) {
    const std::vector<double> alone = outs[i];
    for (int call = 0; call < 20; ++call) {
      execute(plans[i]);
      wrong[i] += outs[i] == alone ? 0 : 1;
    }
  };
  const Traffic traffic([&] {
    const std::jthread other(repeat, 0);
    repeat(1);
  });
  CHECK(traffic.executes == 40);
  CHECK(wrong[0] + wrong[1] == 0);
  for (void* plan : plans) ours().call("fftw_destroy_plan", plan);
}

TEST_CASE("a problem that the GPU cannot hold runs on the host") {
  for (const Index memory : {kLargeBytes / 2, kLargeBytes + kMiB}) {
    const Cluster cluster({.way = Verdict::staged, .gpu_memory = memory});
    const CapturedErrors errors;
    CHECK(check_large_case().executes == 0);
    CHECK(sum_over_ranks(std::ranges::count(errors.text(), '\n')) == 1);
  }
}

TEST_CASE("one rank moves the others' data if they cannot reach its memory", "[simulated]") {
  const bool last = rank_in(world()) == size_of(world()) - 1;
  const std::function<void(SimulatedGpu&)> refusals[] = {
      [](SimulatedGpu& gpu) { gpu.refuses_mapping = true; },
      [](SimulatedGpu& gpu) { gpu.open_fault = "another process has the GPU"; }};
  for (const auto& refuse : refusals) {
    Cluster cluster({Verdict::direct});
    if (last) refuse(cluster.simulator());
    const Traffic traffic = check_large_case();
    CHECK(traffic.executes == 2);
    CHECK(traffic.uploaders == 1);
  }
}

TEST_CASE("staging that lands under the pin of an array just freed does not cost the ranks their GPU", "[simulated]") {
  // The group's rings, a rank's own staging, and a leader's mailboxes.
  const Division each = [](int rank) { return rank; };
  for (const Setting& setting :
       {Setting{Verdict::staged}, Setting{Verdict::direct}, Setting{Verdict::direct, each, each}}) {
    Cluster cluster(setting);
    cluster.simulator().pins_to_refuse = 2;
    CHECK(Traffic([] { check_against_fftw({.n = {24, 6, 5}}); }).executes == 2);
    CHECK((cluster.simulator().pins_to_refuse <= 0) == cluster.simulator().is_started());
  }
}

TEST_CASE("GPUs that cannot reach each other exchange through the host", "[simulated]") {
  Cluster cluster({Verdict::direct, [](int rank) { return rank; }});
  cluster.simulator().refuses_mapping = rank_in(world()) == 1;
  const Traffic traffic = check_large_case();
  CHECK(traffic.executes == 2);
  CHECK(traffic.uploaded > 2 * kLargeBytes);
}

TEST_CASE("CUDA is not started for a program that has CUDA code of its own", "[simulated]") {
  Cluster cluster({.way = Verdict::staged, .program_has_cuda_code = true});
  const CapturedErrors errors;
  CHECK(check_large_case().executes == 0);
  CHECK_FALSE(cluster.simulator().is_started());
  CHECK(errors.text().empty());
}

TEST_CASE("a fault in any call on one rank ends in the right answer and at most one line", "[simulated]") {
  const MpiCase problem{.n = {7, 6, 5}};
  const Scalars exact = exact_output(problem);
  const int last = size_of(world()) - 1;
  const Division last_apart = [&](int rank) { return rank == last ? 1 : 0; };
  for (const auto& [setting, faulty] : {std::pair{Setting{Verdict::staged, last_apart, last_apart}, 0},
                                        {Setting{Verdict::direct, last_apart}, last},
                                        {Setting{Verdict::direct}, last}}) {
    for (Index call = 0, reached = 1; reached > 0; call += 1 + call / test_setting("FAULT_SPACING", 8)) {
      CAPTURE(faulty, call);
      Cluster cluster(setting);
      if (rank_in(world()) == faulty) cluster.simulator().failing_call = call;
      const CapturedErrors errors;
      check_close(run_case(Maker::fftlift, problem)->output, exact, problem);
      CHECK(sum_over_ranks(std::ranges::count(errors.text(), '\n')) <= 1);
      reached = sum_over_ranks(rank_in(world()) == faulty && cluster.simulator().calls() > call ? 1 : 0);
    }
  }
}

// The script expects these two to end the job with one line.
TEST_CASE("a fault while the input is being overwritten stops the job", "[.overwritten]") {
  const MpiCase problem{.n = {9, 8}, .in_place = true};
  std::vector<double> array(2 * shares_of(Maker::fftlift, problem).elements, 1);
  Index last_call = -1;
  for (int run = 0; run < 2; ++run) {
    Cluster cluster({Verdict::direct});
    if (rank_in(world()) == 1) cluster.simulator().failing_call = last_call;
    void* plan = plan_case(Maker::fftlift, problem, array.data(), array.data());
    ours().call("fftw_execute", plan);
    last_call = cluster.simulator().calls() - 1;
    ours().call("fftw_destroy_plan", plan);
  }
}

TEST_CASE("a GPU that was asked for and fails stops the job", "[.required]") {
  Cluster cluster({.engine = EngineChoice::gpu});
  cluster.simulator().open_fault = "it has fallen off the bus";
  run_case(Maker::fftlift, large_case());
}

TEST_CASE("the leader alone gets ready in the background, while the host does the work", "[simulated]") {
  Cluster cluster({Verdict::warm_up});
  const Index plans = counters.fft_plans_made;
  CHECK(check_large_case().executes == 0);
  const bool leads = rank_in(world()) == 0;
  while (leads && counters.fft_plans_made == plans) std::this_thread::yield();
  planner().warm_up().abandon();
  CHECK(cluster.simulator().is_started() == leads);
}

TEST_CASE("a problem moves to staging and then to direct transfers, each once it has been repaid", "[simulated]") {
  const MpiCase problem{.n = {24, 24, 24}};
  std::vector<double> in(2 * shares_of(Maker::fftlift, problem).elements, 1);
  std::vector<double> out(in.size());
  const CostTable saved = costs;
  // The host route's copies take 0.4 s, and staging 0.2 s.
  costs.gpu.host_exchange_speed = 24 * 24 * 24 * 16 * 5.0 / size_of(world());
  costs.gpu.core_copy_speed = 24 * 24 * 24 * 16 * 10.0 / size_of(world());
  costs.gpu.start_for_each_rank = 1.1 / (size_of(world()) - 1);
  const auto uploaders_of_each_call = [&] {
    Cluster cluster({});
    void* plan = plan_case(Maker::fftlift, problem, in.data(), out.data());
    std::vector<Index> uploaders;
    for (int call = 0; call < 16; ++call) {
      uploaders.push_back(Traffic([&] { ours().call("fftw_execute", plan); }).uploaders);
      if (call == 0) CHECK_FALSE(cluster.simulator().is_started());
      if (rank_in(world()) > 0) CHECK(cluster.simulator().is_started() == (uploaders.back() > 1));
    }
    ours().call("fftw_destroy_plan", plan);
    return uploaders;
  };
  const std::vector<Index> uploaders = uploaders_of_each_call();
  CAPTURE(uploaders);
  CHECK(std::ranges::is_sorted(uploaders));
  CHECK(uploaders.front() == 0);
  CHECK(std::ranges::count(uploaders, 1) > 0);
  CHECK(uploaders.back() == size_of(world()));
  CHECK(uploaders_of_each_call() == uploaders);

  // Direct transfers would save as much as before, but that is now a small share of a call.
  costs.gpu.host_exchange_speed /= 10;
  costs.gpu.round_trip = 1;
  costs.gpu.start = 4;
  CHECK(std::ranges::max(uploaders_of_each_call()) == 1);
  costs = saved;
}

}  // namespace
}  // namespace fftlift::testing
