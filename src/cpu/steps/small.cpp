// A problem of a few kilobytes, in any layout, as a short list of kernel calls with no loop between them.
//
// Its innermost axes make a line, which a matrix transforms. Each line lies in scratch as whole vectors, so the other
// axes are one sweep of butterflies each. Such a sweep reads the outermost axis and stores it innermost, which leaves
// the next axis outermost. With no axis in the line, the innermost loop fills the vectors.
#include <algorithm>
#include <bit>

#include "base/text.hpp"
#include "cpu/lines/costs.hpp"
#include "cpu/listed.hpp"
#include "cpu/steps/step.hpp"

namespace fftlift::cpu {
namespace {

// Of each of the two buffers.
constexpr Index kMostBytes = 8 * kKiB;

// A problem as lines, and the axes and loops around them.
struct Cut {
  Problem line;
  Side in, out;  // of the line
  Dims axes, loops;
  Index points = 1, batch = 1;  // of those

  Cut(const Problem& problem, Index outer_axes)
      : line(line_of(problem.spec(), outer_axes)),
        in(input_side(line)),
        out(output_side(line)),
        axes(problem.axes().begin(), problem.axes().begin() + outer_axes),
        loops(problem.loops().begin(), problem.loops().end() - std::ssize(line.loops())) {
    for (const Dim& axis : axes) points *= axis.n;
    for (const Dim& loop : loops) batch *= loop.n;
  }

  Index lines() const { return points * batch; }
  bool multiplies() const { return !line.axes().empty(); }
  // The halved axis of a c2r comes last.
  bool gathers() const { return !multiplies() || (line.kind() == Kind::c2r && !axes.empty()); }
  int planes_read() const { return gathers() ? in.planes : product_planes(line); }

 private:
  static Problem line_of(ProblemSpec spec, Index outer_axes) {
    spec.axes.erase(spec.axes.begin(), spec.axes.begin() + outer_axes);
    spec.loops.erase(spec.loops.begin(), spec.loops.end() - (spec.axes.empty() ? 1 : 0));
    return Problem::derive(std::move(spec));
  }
};

// How the lines cross the vectors.
struct Shape {
  const Kernels* kernels;
  Index in_piece;  // if they are gathered
  Index out_piece;
  bool scatters;  // otherwise the product stores the output
};

PassKernel sweep_kernel(const Problem& line, const Dim& axis, const Kernels& kernels) {
  if (line.kind() == Kind::r2r) return axis.n > kMostMatrixColumnPoints ? nullptr : kernels.matrices->columns[axis.n];
  return kernels.unrolls(axis.n) ? (*kernels.wholes)[axis.n].in_lanes : nullptr;
}

// Where lines are between two kernels.
struct Places {
  Indices lines;
  Indices pieces;  // in a line
};

Indices offsets_of_lines(const Cut& cut, Index Dim::*stride) {
  Side around{{}, 1, 1, cut.in.scalar_bytes};
  for (const Dims* dims : {&cut.axes, &cut.loops}) {
    for (const Dim& dim : *dims) around.extents.push_back({dim.n, dim.*stride});
  }
  return offsets_of_reals(around);
}

// In scratch, with the axes outermost or, once swept, innermost.
Places places_in_scratch(const Cut& cut, Index vectors, Index vector_bytes, bool swept) {
  const Index step = (swept ? cut.points : 1) * vector_bytes;
  const Extent points{cut.points, swept ? vector_bytes : cut.batch * vectors * vector_bytes};
  return {offsets_of_reals({{points, {cut.batch, vectors * step}}, 1, 1, 1}),
          offsets_of_reals({{{vectors, step}}, 1, 1, 1})};
}

Lists lists_between(Places from, Places to) {
  Lists lists{{}, std::move(from.pieces), std::move(to.pieces)};
  for (std::size_t i = 0; i < from.lines.size(); ++i) lists.lines.push_back({from.lines[i], to.lines[i]});
  return lists;
}

class Small final : public Step {
 public:
  Small(const Problem& problem, const Cut& cut, const Shape& shape)
      : Step("small"),
        lines_(cut.lines()),
        odd_in_(cut.planes_read() == 2 ? &Arrays::in_imag : &Arrays::in),
        odd_out_(cut.out.planes == 2 ? &Arrays::out_imag : &Arrays::out) {
    const Kernels& kernels = *shape.kernels;
    const Index vector_bytes = kernels.real_lanes * cut.in.scalar_bytes;
    const Index in_vectors = cut.gathers() ? vectors_for(cut.in, shape.in_piece, kernels) : 0;
    const Index out_vectors = vectors_for(cut.out, shape.out_piece, kernels);
    const auto in_scratch = [&](Index vectors, bool swept) {
      return places_in_scratch(cut, vectors, vector_bytes, swept);
    };
    const Places output{offsets_of_lines(cut, &Dim::out), offsets_of_pieces(cut.out, shape.out_piece, kernels)};
    const auto multiply = [&](Places from, int planes) {
      return adopt(make_product(
          cut.line, kernels, lanes_for(cut.out, shape.out_piece, kernels),
          lists_between(std::move(from), shape.scatters ? in_scratch(out_vectors, false) : output), planes));
    };

    if (cut.gathers()) {
      const Places input{offsets_of_lines(cut, &Dim::in), offsets_of_pieces(cut.in, shape.in_piece, kernels)};
      first_ = adopt(std::make_unique<Listed>(formatted("gather in {} lanes", kernels.real_lanes),
                                              kernels.matrices->gathers[std::countr_zero<std::size_t>(shape.in_piece)],
                                              lists_between(input, in_scratch(in_vectors, false)), in_vectors));
    } else {
      first_ = multiply({offsets_of_lines(cut, &Dim::in), offsets_of_reals(cut.in)}, cut.planes_read());
    }
    for (const Dim& axis : cut.axes)
      add_sweep(problem, axis, kernels, lines_ * (cut.gathers() ? in_vectors : out_vectors));
    const bool multiplies_late = cut.gathers() && cut.multiplies();
    if (multiplies_late) {
      Places swept = in_scratch(in_vectors, true);
      Indices reals(reals_in(cut.in));
      for (Index lane = 0; const Index real : lanes_for(cut.in, shape.in_piece, kernels)) {
        reals[real] = swept.pieces[lane / kernels.real_lanes] + lane % kernels.real_lanes * cut.in.scalar_bytes;
        ++lane;
      }
      (shape.scatters ? middle_ : last_) = multiply({std::move(swept.lines), std::move(reals)}, 1);
    }
    if (shape.scatters) {
      last_ = adopt(std::make_unique<Listed>(
          "scatter", kernels.matrices->scatters[std::countr_zero<std::size_t>(shape.out_piece)],
          lists_between(in_scratch(out_vectors, !multiplies_late), output), out_vectors));
    }
    const Index bytes = lines_ * std::max(in_vectors, shape.scatters ? out_vectors : 0) * vector_bytes;
    reserve(bytes);
    spare_at_ = reserve(sweeps_.empty() ? 0 : bytes);
  }

  void run(const Arrays& arrays, Byte* scratch) const override {
    if (last_) return run_in_scratch(arrays, scratch);
    first_->run(bytes_of(arrays.in), bytes_of(arrays.*odd_in_), bytes_of(arrays.out), bytes_of(arrays.*odd_out_),
                lines_);
  }

 private:
  struct Sweep {
    PassKernel kernel;
    Index count;
    Pass pass;
  };

  void add_sweep(const Problem& problem, const Dim& axis, const Kernels& kernels, Index vectors) {
    const Index vector = kernels.real_lanes * scalar_bytes(problem.precision());
    const Index leg = vectors / axis.n * vector;
    const bool backward = problem.backward() || problem.kind() == Kind::c2r;
    Pass pass{.in = {backward ? -leg : leg, 0, vector},
              .out = {vector, 0, axis.n * vector},
              .second_leg = backward ? (axis.n - 1) * leg : leg};
    if (problem.kind() == Kind::r2r) pass.twiddles = keep(column_weights(problem.precision(), axis));
    sweeps_.push_back({sweep_kernel(problem, axis, kernels), vectors / axis.n, pass});
    mention(formatted("sweep {}", axis.n));
  }

  [[gnu::noinline]] void run_in_scratch(const Arrays& arrays, Byte* work) const {
    Byte* spare = work + spare_at_;
    first_->run(bytes_of(arrays.in), bytes_of(arrays.*odd_in_), work, work, lines_);
    for (const Sweep& sweep : sweeps_) {
      sweep.kernel(sweep.pass, work, spare, sweep.count);
      std::swap(work, spare);
    }
    if (middle_) {
      middle_->run(work, work, spare, spare, lines_);
      work = spare;
    }
    last_->run(work, work, bytes_of(arrays.out), bytes_of(arrays.*odd_out_), lines_);
  }

  Index lines_;
  void* Arrays::*odd_in_;
  void* Arrays::*odd_out_;
  std::unique_ptr<Listed> first_, middle_, last_;
  std::vector<Sweep> sweeps_;
  Index spare_at_;
};

// Butterflies need each real part beside its imaginary part.
Index longest_swept_piece(const Side& side, const Kernels& kernels) {
  return side.planes == 2 ? 1 : longest_piece(side, kernels);
}

// The piece that moves a side most cheaply, or 0 if none will do.
Index best_piece(const Side& side, Index longest, const Kernels& kernels) {
  const auto cost = [&](Index piece) { return vectors_for(side, piece, kernels) * (kernels.real_lanes / piece + 3); };
  Index best = longest < side.width ? 0 : longest;
  for (Index piece = longest / 2; piece >= side.width; piece /= 2) {
    if (cost(piece) < cost(best)) best = piece;
  }
  return best;
}

Shape shape_for(const Cut& cut, const Kernels& kernels, bool in_one_go) {
  const Index longest_in = longest_swept_piece(cut.in, kernels);
  if (!cut.multiplies()) {
    const Index piece = best_piece(cut.in, std::min(longest_in, longest_swept_piece(cut.out, kernels)), kernels);
    return {&kernels, piece, piece, true};
  }
  const bool product_is_last = cut.axes.empty() || cut.gathers();
  const Index longest = product_is_last ? longest_piece(cut.out, kernels) : longest_swept_piece(cut.out, kernels);
  const bool direct = product_is_last && longest == kernels.real_lanes && (cut.gathers() || !in_one_go);
  return {&kernels, best_piece(cut.in, longest_in, kernels), direct ? longest : best_piece(cut.out, longest, kernels),
          !direct};
}

// Nothing if there are no such kernels, or the buffers would be too large.
std::optional<double> cost_of(const Cut& cut, const Shape& shape) {
  const Kernels& kernels = *shape.kernels;
  if (shape.in_piece == 0 || shape.out_piece == 0) return std::nullopt;
  const Index in_vectors = cut.gathers() ? vectors_for(cut.in, shape.in_piece, kernels) : 0;
  const Index out_vectors = vectors_for(cut.out, shape.out_piece, kernels);
  const Index vector_bytes = kernels.real_lanes * cut.in.scalar_bytes;
  if (cut.lines() * std::max(in_vectors, out_vectors) * vector_bytes > kMostBytes) return std::nullopt;
  double cost = shape.scatters || cut.gathers() ? 8 : 2;
  // The caller's array need not be aligned.
  if (!shape.scatters) cost += static_cast<double>(cut.lines() * out_vectors * vector_bytes) / kCacheLine;
  if (cut.multiplies()) {
    if (!can_multiply(cut.line, out_vectors, kernels)) return std::nullopt;
    cost += product_cost(kernels, product_inputs(cut.line), out_vectors, cut.lines());
  }
  if (cut.gathers()) cost += move_cost(kernels, shape.in_piece, in_vectors, cut.lines());
  if (shape.scatters) cost += move_cost(kernels, shape.out_piece, out_vectors, cut.lines());
  const LineSpec spec{.kernels = {}, .precision = cut.line.precision(), .in = {}, .out = {}};
  for (const Dim& axis : cut.axes) {
    if (!sweep_kernel(cut.line, axis, kernels)) return std::nullopt;
    const Index sweeps = cut.lines() / axis.n * (cut.gathers() ? in_vectors : out_vectors);
    const double each = cut.line.kind() == Kind::r2r ? matrix_columns_cost(axis.n)
                                                     : butterfly_cost(spec, kernels, {static_cast<int>(axis.n)});
    cost += 8 + 0.75 * static_cast<double>(sweeps) * each;
  }
  return cost;
}

}  // namespace

void offer_small(const Problem& problem, const Setting& setting, StepOffers& offers) {
  if (problem.precision() > Precision::f64 || problem.axes().empty() || data_bytes(problem) > kMostBytes) return;
  // Otherwise a line's output may land on another's input.
  const bool in_one_go = !entries_are_independent(problem);
  const Index rank = std::ssize(problem.axes());
  for (Index outer_axes = is_halved(problem.kind()) || problem.loops().empty() ? rank - 1 : rank; outer_axes >= 0;
       --outer_axes) {
    const auto cut = std::make_shared<const Cut>(problem, outer_axes);
    if (cut->multiplies() && product_inputs(cut->line) > kMostProductInputs) return;
    for (const Kernels* kernels : kernels_for(problem.precision(), setting.simd)) {
      const Shape shape = shape_for(*cut, *kernels, in_one_go);
      if (const auto cost = cost_of(*cut, shape))
        offers.push_back({*cost, [&problem, cut, shape] { return std::make_unique<Small>(problem, *cut, shape); }});
    }
  }
}

}  // namespace fftlift::cpu
