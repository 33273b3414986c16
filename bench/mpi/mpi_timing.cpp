// The data is a product of random vectors, one for each axis. Its spectrum is the product of theirs, so each rank can
// check all of its output without another's.
#include "bench/mpi/mpi_timing.hpp"

#include <fftw3-mpi.h>
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <mutex>
#include <numbers>
#include <random>

#include "base/machine.hpp"
#include "base/thread_pool.hpp"
#include "bench/libraries/planner_call.hpp"
#include "bench/mpi/memory_meter.hpp"
#include "problem/problem_text.hpp"
#include "problem/side.hpp"

namespace fftlift::bench {
namespace {

using Complex = std::complex<double>;
using Factors = std::vector<std::vector<Complex>>;

// An array is pinned only once it has come again, and later if the pins on earlier arrays there did not pay.
constexpr int kSettlingCalls = 16;

// Collective: the ranks share the bins.
std::vector<Complex> direct_transform(const std::vector<Complex>& x, bool backward) {
  const std::size_t n = x.size();
  std::vector<Complex> roots(n);
  std::vector<Complex> y(n);
  for (std::size_t i = 0; i < n; ++i) roots[i] = std::polar(1.0, (backward ? 2 : -2) * std::numbers::pi * i / n);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  parallel_for(std::ssize(x), own_cores(), [&](Index k, int) {
    if (k % ranks != rank) return;
    Complex sum = 0;
    for (std::size_t j = 0, root = 0; j < n; ++j, root += root + k < n ? k : k - n) sum += x[j] * roots[root];
    y[k] = sum;
  });
  MPI_Allreduce(MPI_IN_PLACE, y.data(), static_cast<int>(2 * n), MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return y;
}

// One rank's part of the signal or of the spectrum, outermost axis first.
struct Part {
  Factors factors;
  Index width = 2;  // scalars in an element
  Index row = 0;    // scalars from one innermost row to the next

  Index slices() const { return std::ssize(factors[0]); }

  // Calls visit(the element's scalars, its right value) over one slice of the outermost axis.
  template <class T, class Visit>
  void for_slice(Index slice, T* data, const Visit& visit) const {
    Index scalars = row;
    for (std::size_t axis = 1; axis + 1 < factors.size(); ++axis) scalars *= std::ssize(factors[axis]);
    data += slice * scalars;
    for_each(data, visit, 1, factors[0][slice]);
  }

  template <class T, class Visit>
  void for_each(T*& data, const Visit& visit, std::size_t axis, Complex scale) const {
    if (axis + 1 < factors.size()) {
      for (const Complex factor : factors[axis]) for_each(data, visit, axis + 1, scale * factor);
      return;
    }
    for (Index i = 0; const Complex factor : factors[axis]) visit(data + width * i++, scale * factor);
    data += row;
  }
};

struct Parts {
  Part in, out;
  Index scalars;
};

Parts parts_of(const Problem& problem, const SharedLibrary& library, const MpiSettings& settings) {
  std::mt19937_64 random(1);
  std::uniform_real_distribution<double> noise(-1, 1);
  Part signal{{}, problem.kind() == Kind::c2c ? 2 : 1};
  Part spectrum;
  std::vector<Index> sizes;
  for (const Dim& axis : problem.axes()) {
    auto& factor = signal.factors.emplace_back(axis.n);
    for (Complex& value : factor) value = {noise(random), signal.width == 2 ? noise(random) : 0};
    spectrum.factors.push_back(settings.only_transposes ? factor : direct_transform(factor, problem.backward()));
    for (Complex& value : factor) value *= problem.kind() == Kind::c2r ? static_cast<double>(axis.n) : 1;
    sizes.push_back(axis.n);
  }
  if (is_halved(problem.kind())) spectrum.factors.back().resize(sizes.back() = sizes.back() / 2 + 1);
  Index count[2];
  Index start[2];
  const auto elements =
      library.call<Index>(fftw_name(problem.precision(), "mpi_local_size_transposed"), static_cast<int>(sizes.size()),
                          sizes.data(), MPI_COMM_WORLD, &count[0], &start[0], &count[1], &start[1]);
  const auto keep_share = [&](Factors& factors, int axis) {
    std::swap(factors[0], factors[axis]);
    factors[0] = std::vector(factors[0].begin() + start[axis], factors[0].begin() + start[axis] + count[axis]);
  };
  keep_share(signal.factors, 0);
  keep_share(spectrum.factors, settings.transposed ? 1 : 0);
  signal.row = 2 * sizes.back();
  spectrum.row = 2 * std::ssize(spectrum.factors.back());
  return problem.kind() == Kind::c2r ? Parts{spectrum, signal, 2 * elements} : Parts{signal, spectrum, 2 * elements};
}

template <class Action>
double slowest_seconds(const Action& action) {
  MPI_Barrier(MPI_COMM_WORLD);
  double seconds = seconds_for(action);
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return seconds;
}

void* plan_on(const Problem& problem, const SharedLibrary& library, const MpiSettings& settings, void* in, void* out) {
  const auto name = [&](std::string_view call) { return fftw_name(problem.precision(), call); };
  library.call(name("mpi_init"));
  library.call(name("forget_wisdom"));
  if (!settings.wisdom_file.empty())
    library.call<int>(name("import_wisdom_from_filename"), settings.wisdom_file.c_str());
  std::vector<Index> sizes;
  for (const Dim& axis : problem.axes()) sizes.push_back(axis.n);
  unsigned flags = settings.measure ? FFTW_MEASURE : FFTW_ESTIMATE;
  if (settings.only_transposes) {
    return library.call<void*>(name("mpi_plan_many_transpose"), sizes[0], sizes[1], Index{2}, Index{0}, Index{0}, in,
                               out, MPI_COMM_WORLD, flags);
  }
  if (settings.transposed) flags |= problem.kind() == Kind::c2r ? FFTW_MPI_TRANSPOSED_IN : FFTW_MPI_TRANSPOSED_OUT;
  const auto plan = [&](std::string_view call, auto... sign) {
    return library.call<void*>(name(call), int(sizes.size()), sizes.data(), in, out, MPI_COMM_WORLD, sign..., flags);
  };
  if (problem.kind() == Kind::c2c) return plan("mpi_plan_dft", problem.backward() ? FFTW_BACKWARD : FFTW_FORWARD);
  return plan(problem.kind() == Kind::r2c ? "mpi_plan_dft_r2c" : "mpi_plan_dft_c2r");
}

void save_wisdom(Precision precision, const SharedLibrary& library, const std::string& file) {
  library.call(fftw_name(precision, "mpi_gather_wisdom"), MPI_COMM_WORLD);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0 && library.call<int>(fftw_name(precision, "export_wisdom_to_filename"), file.c_str()) == 0) {
    throw std::runtime_error("cannot write " + file);
  }
}

// FFTW's own time limit cannot be used: ranks reach it at different points of the search, and their messages cross.
void stop_after(unsigned seconds) {
  std::signal(SIGALRM, [](int) {
    constexpr std::string_view kMessage = "planning passed --plan-time\n";
    _exit(write(STDERR_FILENO, kMessage.data(), kMessage.size()) < 0 ? 1 : 2);
  });
  alarm(seconds);
}

template <class T>
double relative_error(const Part& part, T* data) {
  double squares[2] = {};
  std::mutex adding;
  parallel_for(part.slices(), own_cores(), [&](Index slice, int) {
    double error = 0;
    double size = 0;
    part.for_slice(slice, data, [&](const T* element, Complex value) {
      error += std::norm(Complex(element[0], part.width == 2 ? element[1] : 0) - value);
      size += std::norm(value);
    });
    const std::lock_guard lock(adding);
    squares[0] += error;
    squares[1] += size;
  });
  MPI_Allreduce(MPI_IN_PLACE, squares, 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return std::sqrt(squares[0] / squares[1]);
}

// Collective, since the ranks' local transforms may be on different engines.
bool uses_gpu(const SharedLibrary& library, const void* plan) {
  int any = engine_of(library, plan) == "cpu" ? 0 : 1;
  MPI_Allreduce(MPI_IN_PLACE, &any, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  return any != 0;
}

template <class T>
MpiTiming time_in(const Problem& problem, const SharedLibrary& library, const MpiSettings& settings) {
  const Parts parts = parts_of(problem, library, settings);
  std::vector<T> in(parts.scalars);
  std::vector<T> separate(problem.in_place() ? 0 : parts.scalars);
  T* const out = problem.in_place() ? in.data() : separate.data();
  MpiTiming timing;
  const MemoryMeter memory;
  void* plan = nullptr;
  stop_after(settings.plan_seconds);
  timing.plan_seconds = slowest_seconds([&] { plan = plan_on(problem, library, settings, in.data(), out); });
  alarm(0);
  if (!plan) throw std::runtime_error("no plan for " + to_text(problem));
  if (!settings.wisdom_file.empty()) save_wisdom(problem.precision(), library, settings.wisdom_file);

  auto* execute = library.find<void(void*)>(fftw_name(problem.precision(), "execute"));
  const auto timed_call = [&](bool refill) {
    parallel_for(refill ? parts.in.slices() : 0, own_cores(), [&](Index slice, int) {
      parts.in.for_slice(slice, in.data(), [&](T* element, Complex value) {
        element[0] = static_cast<T>(value.real());
        if (parts.in.width == 2) element[1] = static_cast<T>(value.imag());
      });
    });
    return slowest_seconds([&] { execute(plan); });
  };
  // Until its first call, a plan names the engine that a long run should end on.
  const bool may_move = uses_gpu(library, plan);
  timing.first_seconds = timed_call(true);
  const bool consumes_input = problem.in_place() || problem.kind() == Kind::c2r;
  for (double total = 0; may_move && total < settings.warm_up_seconds && !uses_gpu(library, plan);)
    total += timed_call(consumes_input);
  timing.engine = uses_gpu(library, plan) ? "gpu" : "cpu";
  for (int call = 0; timing.engine == "gpu" && call < kSettlingCalls; ++call) timed_call(consumes_input);
  std::vector<double> samples;
  for (double total = 0; total < settings.seconds || samples.size() < 3;) {
    total += samples.emplace_back(timed_call(consumes_input));
  }
  timing.seconds = settled_median(samples);
  timing.extra_memory = static_cast<double>(memory.peak_bytes()) / static_cast<double>(data_bytes(problem));
  MPI_Allreduce(MPI_IN_PLACE, &timing.extra_memory, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  timing.error = relative_error(parts.out, out);
  library.call(fftw_name(problem.precision(), "destroy_plan"), plan);
  return timing;
}

}  // namespace

MpiTiming time_distributed(const Problem& problem, const SharedLibrary& library, const MpiSettings& settings) {
  if (problem.kind() == Kind::r2r || problem.axes().size() < 2 || !problem.loops().empty() || problem.split() ||
      !is_dense(problem) || problem.precision() > Precision::f64) {
    throw std::invalid_argument(to_text(problem) + " is not one dense f32 or f64 DFT of rank 2 or more");
  }
  if (settings.only_transposes && (problem.kind() != Kind::c2c || problem.axes().size() != 2))
    throw std::invalid_argument(to_text(problem) + " is not a 2-D c2c, so it stands for no transposition");
  return problem.precision() == Precision::f32 ? time_in<float>(problem, library, settings)
                                               : time_in<double>(problem, library, settings);
}

}  // namespace fftlift::bench
