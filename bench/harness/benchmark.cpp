#include "bench/harness/benchmark.hpp"

#include <algorithm>
#include <climits>
#include <iostream>

#include "base/machine.hpp"
#include "base/progress.hpp"
#include "base/text.hpp"
#include "bench/harness/timing_request.hpp"
#include "bench/libraries/fftw_build.hpp"
#include "bench/results/csv.hpp"
#include "bench/results/table.hpp"
#include "bench/timing/memory_speed.hpp"
#include "bench/timing/workload.hpp"
#include "problem/problem_text.hpp"
#include "problem/side.hpp"

namespace fftlift::bench {
namespace {

// An empty message asks whether the library loads.
std::string serve(Vendor vendor, const Settings& settings, std::string_view message) {
  if (!message.empty()) return serve_timing(settings, message);
  // A build that was named may lack f64. Opening it is left to each problem.
  if (vendor == Vendor::fftw && !settings.fftw_path.empty()) return {};
  open_library(vendor, Precision::f64, settings).find(vendor == Vendor::mkl ? "DftiSetValue" : "fftw_execute");
  return {};
}

// Whether `interface` can state the problem itself, without falling back on a more general one.
bool suits(Interface interface, const Problem& problem) {
  if (interface == Interface::basic) return !problem.split() && problem.loops().empty() && is_dense(problem);
  if (interface == Interface::advanced) return !problem.split() && problem.loops().size() <= 1;
  return !is_linked(interface) || problem.precision() <= Precision::f64;
}

}  // namespace

void refuse_untimeable(const Problem& problem) {
  const auto refuse = [&](const std::string& why) { throw std::invalid_argument(to_text(problem) + why); };
  if (problem.empty()) refuse(" has nothing to time");
  if (!output_side(problem).is_disjoint()) refuse(" has outputs that may overlap, so no answer to check");
  if (const Index bytes = workload_bytes(problem); bytes > host_memory() / 2) {
    refuse(formatted(" needs {}, more than half of this machine's memory", describe_bytes(bytes)));
  }
}

const Contender& contender_named(std::string_view name) {
  const auto* found = std::ranges::find(kContenders, name, &Contender::name);
  if (found == kContenders.end()) throw std::invalid_argument(formatted("'{}' is not a contender", name));
  return *found;
}

fftlift_system probe_system(const std::string& fftlift_library) {
  Worker prober([&](std::string_view) {
    fftlift_system system{};
    SharedLibrary(fftlift_library).call("fftlift_get_system", &system, sizeof system);
    return packed(system);
  });
  return unpacked<fftlift_system>(prober.ask({}));
}

std::string describe_system(const fftlift_system& system) {
  const std::string cpu = formatted("CPU: {} cores, {}.", usable_cores(), system.vector_set);
  if (system.gpu_name[0] == '\0') return formatted("{} No GPU: {}\n", cpu, system.gpu_obstacle);
  return formatted("{} GPU: {}, link {:.1f} GB/s one way and {:.1f} each way at once.\n", cpu, system.gpu_name,
                   system.link_one_way * 1e-9, system.link_two_way * 1e-9);
}

std::string describe_fftw_build(const std::string& path, Precision precision) {
  Worker prober([&](std::string_view) { return describe_fftw(open_fftw(path, precision), precision); });
  try {
    return formatted("FFTW in {}: {}\n", precision_name(precision), prober.ask({}));
  } catch (const std::runtime_error& error) {
    return formatted("No FFTW in {}: {}\n", precision_name(precision), error.what());
  }
}

Harness::Harness(Settings settings, const fftlift_system& system)
    : settings_(std::move(settings)), system_(system), deadline_(seconds_now() + settings_.total_seconds) {
  for (std::size_t i = 0; i < kVendorNames.size(); ++i) {
    workers_.emplace_back([this, i](std::string_view message) { return serve(Vendor(i), settings_, message); });
  }
  for (const std::string& name : settings_.contenders) {
    const Contender& contender = contender_named(name);
    try {
      const bool needs_gpu = contender.vendor == Vendor::cufftw || contender.engine == FFTLIFT_GPU;
      if (needs_gpu && system.gpu_name[0] == '\0') throw std::runtime_error("no GPU");
      workers_[static_cast<int>(contender.vendor)].ask({});
      contenders_.push_back(&contender);
    } catch (const std::runtime_error& error) {
      absences_.push_back(formatted("{}: {}", name, error.what()));
    }
  }
  if (contenders_.empty()) throw std::runtime_error("nothing to time: " + joined(absences_, "; "));
  std::stable_partition(contenders_.begin(), contenders_.end(),
                        [](const Contender* contender) { return !contender->is_peer(); });
  if (settings_.interface == Interface::mixed) turns_.resize(static_cast<int>(Interface::mixed));
  if (settings_.interface == Interface::mixed || is_linked(settings_.interface)) start_linked_programs();
}

void Harness::start_linked_programs() {
  linked_.emplace_back(settings_.linked_program, settings_.fftlift_library);
  linked_.emplace_back(settings_.linked_program, fftw_preload(settings_.fftw_path));
  try {
    linked_.front().ask({});
  } catch (const std::runtime_error&) {
    const std::string why =
        formatted("f2003 and preload: cannot start {}, which a build with the tests has", settings_.linked_program);
    if (settings_.interface != Interface::mixed) throw std::runtime_error(why);
    absences_.push_back(why);
    turns_.resize(static_cast<int>(Interface::f2003));
  }
}

// In a mixed run: of the interfaces that suit the problem, the one used least so far.
Interface Harness::next_interface(const Problem& problem) {
  if (settings_.interface != Interface::mixed) {
    return is_linked(settings_.interface) && !suits(settings_.interface, problem) ? Interface::basic
                                                                                  : settings_.interface;
  }
  const auto turns = [&](const int& count) {
    return suits(Interface(&count - turns_.data()), problem) ? count : INT_MAX;
  };
  const auto next = std::ranges::min_element(turns_, {}, turns);
  ++*next;
  return Interface(next - turns_.begin());
}

bool Harness::has(Vendor vendor) const { return std::ranges::count(contenders_, vendor, &Contender::vendor) > 0; }

bool Harness::out_of_time() const { return seconds_now() >= deadline_; }

void Harness::plan_ahead(const std::vector<Case>& cases) {
  if (std::ranges::count(contenders_, &contender_named("fftw-measure")) == 0) return;
  std::map<int, std::vector<Problem>> by_threads;
  for (const Case& one : cases) {
    for (const int threads : one.threads) by_threads[threads].push_back(one.problem);
  }
  measured_.prepare(by_threads, settings_, deadline_);
}

Outcome Harness::time(const Problem& problem, Setup setup, std::optional<Checksum>& expected) {
  const Contender& contender = *setup.contender;
  Outcome outcome{&contender, std::nullopt};
  const bool planned_ahead = contender.vendor == Vendor::fftw && contender.measure;
  const MeasuredPlan plan = planned_ahead ? measured_.find(problem, setup.threads) : MeasuredPlan{};
  if (plan.stopped()) setup.contender = &contender_named("fftw");
  const bool has_only_c = contender.vendor == Vendor::mkl || contender.vendor == Vendor::cufftw;
  if (has_only_c && setup.interface >= Interface::fortran) setup.interface = Interface::basic;
  Worker& worker = (is_linked(setup.interface) ? linked_ : workers_)[static_cast<int>(contender.vendor)];
  try {
    // The linked program would fall back on the system's FFTW for what this build lacks.
    if (contender.vendor == Vendor::fftw && is_linked(setup.interface) && !settings_.fftw_path.empty() &&
        std::ssize(fftw_files(settings_.fftw_path, problem.precision())) < std::min(setup.threads, 2)) {
      throw std::runtime_error("this build lacks that precision, or threads");
    }
    Timing timing = ask_timing(worker, {problem, setup, expected, plan.stopped() ? "" : plan.wisdom}, settings_,
                               deadline_ - seconds_now());
    expected = timing.expected;
    timing.plan_seconds = std::max(timing.plan_seconds, plan.seconds);
    if (plan.stopped() || (planned_ahead && timing.plan_seconds >= std::max(plan.limit, settings_.plan_seconds))) {
      outcome.note = "planning reached its time limit";
    }
    if (timing.never_moved) outcome.note = "bound for the GPU, but still on the CPU after --move-time";
    outcome.timing = timing;
    outcome.wrong = !(timing.error <= error_limit(problem.precision()));
    if (outcome.wrong) outcome.note = "wrong answer";
  } catch (const std::runtime_error& error) {
    outcome.note = error.what();
  }
  return outcome;
}

std::vector<Row> Harness::run(const Case& next) {
  const Problem& problem = next.problem;
  std::vector<Row> rows;
  for (const int threads : next.threads) rows.push_back({problem, threads, link_floor(problem, system_)});
  const Interface interface = next_interface(problem);
  std::optional<Checksum> expected;
  for (const Contender* contender : contenders_) {
    for (Row& row : rows) {
      const bool repeats = contender->vendor == Vendor::cufftw && &row != rows.data();  // it has no threads
      row.outcomes.push_back(repeats ? rows[0].outcomes.back()
                                     : time(problem, {contender, row.threads, interface}, expected));
    }
  }
  return rows;
}

namespace {

// Where several threads work on arrays past the caches, memory is their limit.
std::string describe_memory(const std::vector<Case>& cases) {
  Index bytes = 0;
  int threads = 1;
  for (const Case& one : cases) {
    bytes = std::clamp(data_bytes(one.problem), bytes, kGiB);
    threads = std::max(threads, std::ranges::max(one.threads));
  }
  if (threads == 1 || bytes < 64 * kMiB) return "";
  Worker sweeper([&](std::string_view /*request*/) { return packed(memory_speed(bytes, threads)); });
  return formatted("Memory: {:.0f} GB/s read plus written, by {} threads on {}.\n",
                   unpacked<double>(sweeper.ask({})) / 1e9, threads, describe_bytes(bytes));
}

std::vector<Row> run_cases(const std::vector<Case>& cases, const Settings& settings) {
  for (const Case& one : cases) refuse_untimeable(one.problem);
  const fftlift_system system = probe_system(settings.fftlift_library);
  Harness harness(settings, system);
  CsvFile csv(settings.csv_file, csv_heading());
  std::cout << describe_system(system);
  for (const Precision precision : client::kPrecisions) {
    if (!harness.has(Vendor::fftw) ||
        std::ranges::none_of(cases, [&](const Case& one) { return one.problem.precision() == precision; }))
      continue;
    std::cout << describe_fftw_build(settings.fftw_path, precision);
  }
  for (const std::string& absence : harness.absences()) std::cout << "Left out " << absence << '\n';
  harness.plan_ahead(cases);
  if (settings.plan_only) return {};
  std::cout << describe_memory(cases);
  std::cout << "Times are the steady state, on the engine that a long run ends on. `moved` is a plan's first call on a "
               "GPU.\n";

  std::vector<Row> rows;
  Progress progress("timing", cases.size());
  for (std::size_t done = 0; done < cases.size(); ++done) {
    progress.show(done);
    const std::vector<Row> latest = harness.run(cases[done]);
    progress.clear();
    if (harness.out_of_time()) {
      std::cout << formatted("Out of time after {} of {} problems.\n", done, cases.size());
      break;
    }
    for (const Row& row : latest) {
      if (rows.empty()) std::cout << '\n' << table_heading(row);
      std::cout << table_line(row) << std::flush;
      csv.write(csv_lines(row));
      rows.push_back(row);
    }
  }
  std::cout << summary(rows);
  return rows;
}

bool fftlift_was_right(const std::vector<Row>& rows) {
  const auto failed = [](const Outcome& outcome) { return !outcome.contender->is_peer() && !outcome.seconds(); };
  return std::ranges::none_of(rows, [&](const Row& row) { return std::ranges::any_of(row.outcomes, failed); });
}

}  // namespace

bool run_benchmark(const std::vector<Problem>& problems, const Settings& settings) {
  std::vector<Case> cases;
  cases.reserve(problems.size());
  for (const Problem& problem : problems) cases.push_back({problem, settings.threads});
  return fftlift_was_right(run_cases(cases, settings));
}

bool run_benchmark(const Mix& mix, const Settings& settings) {
  std::vector<Case> cases;
  for (const MixEntry& entry : mix) cases.push_back({entry.problem, {entry.threads}});
  const std::vector<Row> rows = run_cases(cases, settings);
  std::cout << describe_mix(mix, rows);
  return fftlift_was_right(rows);
}

}  // namespace fftlift::bench
