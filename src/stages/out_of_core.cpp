// Several axes become the outermost one and the rest, a batch becomes its entries, and a single line becomes a matrix.
// Each part is divided again until the engine takes it.
#include "stages/out_of_core.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "problem/decomposition.hpp"
#include "problem/side.hpp"
#include "stages/long_line.hpp"
#include "stages/stage_list.hpp"

namespace fftlift::stages {
namespace {

// A strided copy of each component in turn, since one side may be split and the other interleaved.
Transform host_copy(const Problem& problem, const Side& from, const Side& to, const CpuEngine& host) {
  ProblemSpec spec{.precision = problem.precision(), .kind = Kind::r2r};
  for (std::size_t i = 0; i < from.extents.size(); ++i) {
    spec.loops.push_back({from.extents[i].n, from.extents[i].stride, to.extents[i].stride});
  }
  return {
      [=, copy = host.transform(Problem::derive(spec))](const Arrays& arrays, Outcome& outcome) {
        copy.run(arrays, outcome);
        if (from.width * from.planes == 1) return;
        const Arrays next = offset_arrays(arrays, from.scalar_bytes, from.scalar_bytes);
        copy.run({from.planes == 2 ? arrays.in_imag : next.in, to.planes == 2 ? arrays.out_imag : next.out}, outcome);
      },
      "host copy"};
}

Transform through_dense_copy(const Problem& problem, Engine& engine, const CpuEngine& host) {
  ProblemSpec spec = problem.spec();
  spec.set_form({true, false, spec.backward});
  set_dense_strides(spec);
  // Deriving may merge loops and reorder axes, so the copies are laid out from the spec.
  Dims dims = spec.loops;
  dims.insert(dims.end(), spec.axes.begin(), spec.axes.end());
  const auto dense_like = [&](Side side, Stride stride) {
    for (std::size_t i = 0; i < dims.size(); ++i) side.extents[i].stride = dims[i].*stride;
    side.width *= std::exchange(side.planes, 1);
    return side;
  };
  const Side in = dense_like(input_side(problem), &Dim::in);
  const Side out = dense_like(output_side(problem), &Dim::out);
  return in_stages({{Place::input, Place::temporary, {{host_copy(problem, input_side(problem), in, host)}}},
                    {Place::temporary, Place::temporary, {{divide_to_fit(Problem::derive(spec), engine, host)}}},
                    {Place::temporary, Place::output, {{host_copy(problem, out, output_side(problem), host)}}}},
                   std::max(in.end(), out.end()) * in.scalar_bytes);
}

Transform entry_by_entry(const Problem& problem, Engine& engine, const CpuEngine& host) {
  const Transform entry = divide_to_fit(with_loop_size(problem, 0, 1), engine, host);
  const Index entries = problem.loops()[0].n;
  return {[=](const Arrays& arrays, Outcome& outcome) {
            for (Index i = 0; i < entries; ++i) entry.run(loop_entry(problem, 0, i, arrays), outcome);
          },
          std::to_string(entries) + " times: " + entry.description, entry.temporary_bytes};
}

}  // namespace

Transform divide_to_fit(const Problem& problem, Engine& engine, const CpuEngine& host) {
  if (auto whole = engine.plan(problem, {})) return std::move(*whole);
  if (has_separable_axes(problem)) {
    std::vector<Stage> stages;
    for (const Part& part : parts_by_axes(problem))
      stages.push_back({part.from, part.to, {{divide_to_fit(part.problem, engine, host)}}});
    return in_stages(std::move(stages));
  }
  if (problem.split() || problem.axes().size() > 1 || !entries_are_independent(problem))
    return through_dense_copy(problem, engine, host);
  constexpr Index fewest_points_to_divide = 16;
  if (problem.points() < fewest_points_to_divide) throw std::length_error("too little GPU memory is free or allowed");
  return problem.loops().empty() ? divide_long_line(problem, engine, host) : entry_by_entry(problem, engine, host);
}

}  // namespace fftlift::stages
