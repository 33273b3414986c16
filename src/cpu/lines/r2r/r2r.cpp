// Every r2r kind, by its recipe in problem/r2r_recipe.hpp. A pointwise sweep reorders and twiddles the input, a real or
// complex FFT (the core) does the work, and another sweep makes the outputs from its bins. The three run on a chunk of
// lines at a time, so that what passes between them stays in the cache.
#include "cpu/kernels/r2r_roots.hpp"
#include "cpu/lines/chunk.hpp"
#include "cpu/lines/costs.hpp"
#include "cpu/roots.hpp"
#include "cpu/team.hpp"

namespace fftlift::cpu {
namespace {

// The core reads the caller's array when its input needs no preparing.
bool core_reads_input(const LineSpec& spec) { return spec.r2r == R2rKind::r2hc || spec.r2r == R2rKind::dht; }

// A long line has one buffer, in which the core works in place, and its roots are factored.
bool is_lean(const LineSpec& spec, const Chunk& chunk) {
  return !chunk.columns && chunk.lines == 1 && spec.exceeds_budget();
}

LineSpec core_of(const LineSpec& spec, const Chunk& chunk) {
  const R2rRecipe recipe{spec.r2r, spec.n};
  LineSpec core = spec.part(recipe.core_is_complex() ? Kind::c2c : Kind::r2c, recipe.core_size(), chunk.lines, {}, {});
  core.in = core_reads_input(spec) ? spec.in : chunk.side(core.n, core.in_element());
  core.out = chunk.side(core.out_points(), core.out_element());
  core.in_place = is_lean(spec, chunk) && !core_reads_input(spec);
  return core;
}

bool factors_roots(const LineSpec& spec, const Chunk& chunk, bool output) {
  return is_lean(spec, chunk) && r2r_roots(spec.r2r, spec.n, output).count > kFineRoots;
}

// In the forms of kernels/r2r_roots.hpp.
Table root_table(const LineSpec& spec, const Chunk& chunk, bool output) {
  const RootRun run = r2r_roots(spec.r2r, spec.n, output);
  const bool factored = factors_roots(spec, chunk, output);
  const RootRun fine = factored ? RootRun{-kFineRootMargin * run.step, run.step, kFineRoots} : run;
  const Index coarse = factored ? ceil_div(run.count, kCoarseRootStep) : 0;
  return complex_table(spec.precision, fine.count + coarse, [&]<class T>(Pair<T>* table) {
    if (run.count == 0) return;
    const Roots<T> root(8 * spec.n);
    T* parts = reinterpret_cast<T*>(table);
    for (Index i = 0; i < fine.count; ++i) {
      const Index e = fine.first + i * fine.step;
      const Pair<T> w = root((e + 8 * spec.n) % (8 * spec.n));
      parts[i] = w.re;
      parts[fine.count + i] = w.im;
    }
    for (Index i = 0; i < coarse; ++i) table[fine.count + i] = root(run.first + i * kCoarseRootStep * run.step);
  });
}

const Kernels& r2r_kernels(const LineSpec& spec, const Chunk& chunk) {
  return spec.kernels_for_reals(chunk.columns ? chunk.lines : (spec.n - 1) / 2);
}

LineKernel sweep_of(const LineSpec& spec, const Chunk& chunk, bool output) {
  const Kernels& kernels = r2r_kernels(spec, chunk);
  if (factors_roots(spec, chunk, output)) return output ? kernels.factored_r2r_output : kernels.factored_r2r_input;
  const RealKernels& forms = chunk.columns ? kernels.columns : kernels.rows;
  return output ? forms.r2r_output : forms.r2r_input;
}

class R2r final : public Lines {
 public:
  R2r(const LineSpec& spec, const Chunk& chunk, const Candidate* core)
      : Lines("r2r"),
        spec_(spec),
        core_spec_(core_of(spec, chunk)),
        chunk_(chunk),
        input_sweep_(sweep_of(spec, chunk, false)),
        output_sweep_(sweep_of(spec, chunk, true)),
        core_(core ? adopt(core->build()) : nullptr),
        team_(chunk.columns ? 1 : spec.threads, 0),
        input_{spec.n,  chunk.stride(spec.in), chunk.stride(core_spec_.in),
               0,       core_spec_.n,          keep(root_table(spec, chunk, false)),
               spec.r2r},
        output_{spec.n,
                chunk.stride(core_spec_.out),
                chunk.stride(spec.out),
                0,
                spec.n,
                keep(root_table(spec, chunk, true)),
                spec.r2r},
        signal_at_(reserve(core_reads_input(spec) || core_spec_.in_place || !core
                               ? 0
                               : chunk.bytes(core_spec_.n, core_spec_.in_element()))),
        spectrum_at_(reserve(chunk.bytes(core_spec_.out_points(), core_spec_.out_element()))) {}

  void run(const Byte* in, Byte* out, Index count, Byte* scratch) const override {
    chunk_.for_each(spec_, in, out, count, [&](const Byte* from, Byte* to, Index lines) {
      if (!core_reads_input(spec_)) {
        run_in_ranges(team_, input_sweep_, input_, from, scratch + signal_at_, lines);
        from = scratch + signal_at_;
      }
      if (core_) core_->run(from, scratch + spectrum_at_, lines, child_scratch(scratch));
      run_in_ranges(team_, output_sweep_, output_, scratch + spectrum_at_, to, lines);
    });
  }

 private:
  LineSpec spec_, core_spec_;
  Chunk chunk_;
  LineKernel input_sweep_, output_sweep_;
  std::unique_ptr<Lines> core_;  // null for one complex point
  Team team_;
  LineBatch input_, output_;
  Index signal_at_, spectrum_at_;  // the same if the signal needs no buffer of its own
};

void propose_r2r_as(const LineSpec& spec, bool columns, Candidates& candidates) {
  const R2rRecipe recipe{spec.r2r, spec.n};
  const Chunk chunk = Chunk::of(spec, columns, 2 * std::max(spec.n, recipe.core_size()) * spec.real_bytes());
  const LineSpec core = core_of(spec, chunk);
  if (core.kind == Kind::c2c && core.n == 1) {
    return candidates.push_back({costs.cpu.real_chunk, [=] { return std::make_unique<R2r>(spec, chunk, nullptr); }});
  }
  const Kernels& kernels = r2r_kernels(spec, chunk);
  const auto lines = static_cast<double>(chunk.lines);
  const auto n = static_cast<double>(spec.n);
  double stages =
      columns ? n *
                    (costs.cpu.r2r_column_point +
                     costs.cpu.r2r_pointwise * stream_cost(spec, kernels, chunk.lines, costs.cpu.r2r_column_vector)) /
                    lines
              : costs.cpu.r2r_row +
                    shared_cost(spec,
                                costs.cpu.r2r_pointwise * stream_cost(spec, kernels, spec.n, costs.cpu.r2r_row_vector),
                                spec.n, 2);
  if (!columns && recipe.is_type4() && !recipe.core_is_complex())
    stages += costs.cpu.r2r_odd_type4_point * n / spec.threads;
  for (const Candidate& candidate : candidates_for(core)) {
    candidates.push_back({candidate.cost + stages + costs.cpu.real_chunk / lines,
                          [=] { return std::make_unique<R2r>(spec, chunk, &candidate); }});
  }
}

}  // namespace

void propose_r2r(const LineSpec& spec, Candidates& candidates) {
  if (spec.is_rows()) propose_r2r_as(spec, false, candidates);
  if (spec.is_columns()) propose_r2r_as(spec, true, candidates);
}

}  // namespace fftlift::cpu
