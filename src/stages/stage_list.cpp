#include "stages/stage_list.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cassert>
#include <memory>

#include "base/factors.hpp"
#include "base/memory.hpp"
#include "base/text.hpp"
#include "base/thread_pool.hpp"
#include "problem/decomposition.hpp"
#include "problem/side.hpp"

namespace fftlift::stages {
namespace {

constexpr std::size_t kMostShares = 2;

class StageList {
 public:
  StageList(std::vector<Stage> stages, Index temporary_bytes)
      : stages_(std::move(stages)), temporary_bytes_(temporary_bytes) {}

  void run(const Arrays& arrays, Outcome& outcome) const {
    const HostBuffer temporary = temporary_bytes_ > 0 ? make_host_buffer(temporary_bytes_) : nullptr;
    const std::array<void*, 3> real = {arrays.in, arrays.out, temporary.get()};
    const std::array<void*, 3> imag = {arrays.in_imag, arrays.out_imag, nullptr};
    for (const Stage& stage : stages_) {
      const auto from = static_cast<int>(stage.from);
      const auto to = static_cast<int>(stage.to);
      run_stage(stage, {real[from], real[to], imag[from], imag[to]}, outcome);
    }
    staged_.store(outcome.route.route == Route::staging, std::memory_order_relaxed);
  }

 private:
  void run_stage(const Stage& stage, const Arrays& arrays, Outcome& outcome) const {
    // A failure, too, must leave `outcome` true.
    struct Parts {
      Outcome& total;
      bool writes_callers_array;
      std::array<Outcome, kMostShares> of_share{};

      ~Parts() {
        for (const Outcome& part : of_share) {
          total.output_touched |= writes_callers_array && part.output_touched;
          total.left_gpu |= part.left_gpu;
          total.note(part.route);
        }
      }
    } parts{outcome, stage.to != Place::temporary};

    // Staging needs the same cores as the CPU's share, so then the shares take turns.
    const int threads = staged_.load(std::memory_order_relaxed) ? 1 : kMostShares;
    parallel_for(std::ssize(stage.shares), threads, [&](Index i, int) {
      const Share& share = stage.shares[i];
      share.transform.run(offset_arrays(arrays, share.from_bytes, share.to_bytes), parts.of_share[i]);
    });
  }

  std::vector<Stage> stages_;
  Index temporary_bytes_;
  mutable std::atomic<bool> staged_{true};  // as the last run was
};

}  // namespace

Transform in_stages(std::vector<Stage> stages, Index temporary_bytes) {
  std::vector<std::string> descriptions;
  Index inner_bytes = 0;
  for (const Stage& stage : stages) {
    assert(!stage.shares.empty() && stage.shares.size() <= kMostShares);
    assert(temporary_bytes > 0 || (stage.from != Place::temporary && stage.to != Place::temporary));
    std::vector<std::string> parts;
    for (const Share& share : stage.shares) {
      parts.push_back(share.transform.description);
      inner_bytes = std::max(inner_bytes, share.transform.temporary_bytes);
    }
    descriptions.push_back(parts.size() == 1 ? parts[0] : formatted("[{}]", joined(parts, "] beside [")));
  }
  const auto list = std::make_shared<const StageList>(std::move(stages), temporary_bytes);
  return {[list](const Arrays& arrays, Outcome& outcome) { list->run(arrays, outcome); },
          joined(descriptions, "; then "), temporary_bytes + inner_bytes};
}

std::vector<Part> parts_by_axes(const Problem& problem) {
  assert(has_separable_axes(problem));
  const Part inner{inner_axes(problem.spec()), Place::input, Place::output};
  if (problem.kind() == Kind::c2r)
    return {{outer_axis(in_place_on(problem.spec(), &Dim::in)), Place::input, Place::input}, inner};
  return {inner, {outer_axis(in_place_on(problem.spec(), &Dim::out)), Place::output, Place::output}};
}

std::vector<Part> parts_of_line(const Problem& problem) {
  constexpr Index most_aspect = 8;
  const Index n = problem.points();
  const bool dense_line = problem.loops().empty() && problem.axes() == Dims{{n, 2, 2}};
  if (!dense_line || problem.kind() != Kind::c2c || problem.in_place() || problem.split()) return {};
  const Index rows = factor_below_root(n);
  if (n / rows > most_aspect * rows) return {};
  const FourStep halves = four_step(problem, rows, 2, 2 * rows);
  return {{halves.columns, Place::input, Place::output, {n}},
          {Problem::derive(in_place_on(halves.rows.spec(), &Dim::out)), Place::output, Place::output}};
}

}  // namespace fftlift::stages
