// Times distributed transforms on fftlift and on FFTW's MPI library, in one run under mpirun.
#include <mpi.h>

#include <CLI/CLI.hpp>
#include <iostream>
#include <random>

#include "base/text.hpp"
#include "bench/build_tree.hpp"
#include "bench/libraries/planner_call.hpp"
#include "bench/mpi/mpi_timing.hpp"
#include "bench/results/table.hpp"
#include "bench/shapes/sweep.hpp"
#include "bench/shapes/sweep_options.hpp"
#include "bench/timing/statistics.hpp"
#include "problem/problem_text.hpp"
#include "verify/checksum.hpp"

namespace fftlift::bench {
namespace {

// One problem's time on each library.
struct Result {
  std::string problem;
  std::vector<double> seconds = {};
  bool right = true;
};

Result compare(const Problem& problem, const std::vector<std::string>& libraries, const MpiSettings& settings,
               std::ostream& out) {
  Result result{to_text(problem) + (settings.transposed ? " T" : "")};
  auto& [text, seconds, right] = result;
  for (const std::string& name : libraries) {
    const Contender& contender = contender_named(name);
    const SharedLibrary library(contender.is_peer() ? fftw_soname(problem.precision(), "mpi")
                                                    : (build_tree() / "lib/libfftlift_mpi.so").string());
    if (contender.is_peer() && library.has("fftlift_version")) throw std::runtime_error("FFTW's name leads to fftlift");
    MpiSettings own = settings;
    own.measure = contender.measure;
    if (name != "fftw-measure") own.wisdom_file.clear();
    const MpiTiming timing = time_distributed(problem, library, own);
    const bool wrong = !(timing.error <= error_limit(problem.precision()));
    right = right && !wrong;
    seconds.push_back(timing.seconds);
    out << formatted(
        "{:<32} {:<15} {:<4} {:>8} {:>7.1f} Gflop/s  plan {:>8}  first {:>8}  memory {:>+4.0f}%  error {:.0e}{}", text,
        name, timing.engine, describe_seconds(timing.seconds), problem.nominal_flops() * 1e-9 / timing.seconds,
        describe_seconds(timing.plan_seconds), describe_seconds(timing.first_seconds), 100 * timing.extra_memory,
        timing.error, wrong ? " WRONG" : "");
    if (seconds.size() > 1) out << formatted("  {:.2f}x {}'s time", timing.seconds / seconds[0], libraries[0]);
    out << '\n' << std::flush;
  }
  return result;
}

// Each other library's time over the first's.
void summarize(const std::vector<Result>& results, const std::vector<std::string>& libraries, std::ostream& out) {
  for (std::size_t i = 1; i < libraries.size(); ++i) {
    const auto ratio = [&](const Result& result) { return result.seconds[i] / result.seconds[0]; };
    std::vector<double> ratios;
    std::ranges::transform(results, std::back_inserter(ratios), ratio);
    const Result& worst = *std::ranges::min_element(results, {}, ratio);
    out << formatted("{} over {}: geometric mean {:.2f}x of {} problem(s), worst {:.2f}x on {}\n", libraries[i],
                     libraries[0], geometric_mean(ratios), results.size(), ratio(worst), worst.problem);
  }
}

void add_sweep_options(CLI::App& app, Sweep& sweep) {
  add_draw_options(app, sweep, "Bytes over all ranks");
  for (const auto& [name, list] : {std::pair{"--precisions", &sweep.precisions}, {"--factors", &sweep.factors}}) {
    app.add_option(name, *list)->delimiter(',')->allow_extra_args(false)->check(CLI::IsMember(std::vector(*list)));
  }
}

int run_main(int argc, char** argv, std::ostream& out) {
  CLI::App app("Times dense c2c, r2c and c2r transforms of rank 2 or more. Start it with mpirun.");
  app.option_defaults()->always_capture_default();
  std::vector<std::string> texts;
  std::vector<std::string> libraries = {"fftlift", "fftw-measure"};
  MpiSettings settings;
  std::vector<bool> orders = {false};  // whether transposed
  Sweep sweep{.seed = std::random_device()(),
              .smallest = 64 * kKiB,
              .kinds = {"c2c", "r2c", "c2r"},
              .ranks = {2, 3, 4},
              .layouts = {"dense"},
              .batches = false};
  MPI_Bcast(&sweep.seed, 1, MPI_UINT64_T, 0, MPI_COMM_WORLD);
  app.add_option("problems", texts, "Such as f64:r2c:256x256x256 or f64:c2c:512x512x512:inplace");
  app.add_option("--with", libraries)
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember({"fftlift", "fftlift-measure", "fftw", "fftw-measure"}));
  app.add_option("--plan-time", settings.plan_seconds, "Stop if a plan takes more seconds than this");
  app.add_option("--time", settings.seconds, "For timing each transform, in seconds");
  app.add_option("--warm-up", settings.warm_up_seconds, "Seconds to wait for a plan to move to the GPU, if it may");
  app.add_flag_callback(
      "--transposed", [&] { orders = {true}; }, "Leave the spectrum transposed, which is marked T");
  app.add_flag_callback(
      "--both-orders",
      [&] {
        orders = {false, true};
      },
      "Time each problem without that and with it");
  app.add_flag("--only-transpose", settings.only_transposes, "Only transpose the matrix of a 2-D c2c problem");
  app.add_option("--fftw-wisdom", settings.wisdom_file, "A file that keeps FFTW's MEASURE plans, for one precision");
  add_sweep_options(app, sweep);
  try {
    app.parse(argc, argv);
    if (texts.empty() && sweep.count == 0) throw CLI::RequiredError("A problem or --sweep");
  } catch (const CLI::ParseError& error) {
    return app.exit(error, out, out);
  }
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  out << ranks << " rank(s)\n";
  if (sweep.count > 0) out << "Drawn with --seed " << sweep.seed << '\n';
  std::vector<Problem> problems;
  std::ranges::transform(texts, std::back_inserter(problems), parse_problem);
  std::ranges::copy(draw_problems(sweep), std::back_inserter(problems));
  std::vector<Result> results;
  if (settings.only_transposes) orders = {true};
  for (const Problem& problem : problems) {
    for (const bool transposed : orders) {
      settings.transposed = transposed;
      results.push_back(compare(problem, libraries, settings, out));
    }
  }
  summarize(results, libraries, out);
  return std::ranges::all_of(results, &Result::right) ? 0 : 1;
}

}  // namespace
}  // namespace fftlift::bench

int main(int argc, char** argv) {
  int provided = 0;
  int rank = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  try {
    std::ostream out(rank == 0 ? std::cout.rdbuf() : nullptr);
    const int status = fftlift::bench::run_main(argc, argv, out);
    MPI_Finalize();
    return status;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return MPI_Abort(MPI_COMM_WORLD, 2);
  }
}
