// The four-step FFT with no second array, in any layout. problem/decomposition.hpp has the algebra.
//
// The line is a matrix. A strip of its columns is transformed into a buffer, twiddled, and stored transposed, as a band
// of the output. The columns of the output are then transformed where they lie. In place, a band would overwrite
// columns that are still needed. So there the strips are first moved to the places of their bands, which is a transpose
// of a matrix whose elements are the strips' rows. That is one more trip through memory, but the next one reads and
// writes the same run of it.
#include <cmath>
#include <cstdlib>

#include "base/text.hpp"
#include "cpu/caches.hpp"
#include "cpu/lines/costs.hpp"
#include "cpu/lines/strips.hpp"
#include "cpu/row_twiddles.hpp"
#include "cpu/steps/long/long_lines.hpp"
#include "cpu/steps/prefetching.hpp"
#include "cpu/steps/transpose/transpose.hpp"

namespace fftlift::cpu {
namespace {

struct StripShape {
  LineSpec spec;  // of the whole problem
  SplitSides split;
  Index rows, columns;
  Index strip = 1, lines = 1;  // the columns, and the lines of the batch, that are done at a time
  // In the input, in bytes: between the rows of a strip, between its columns, and between strips.
  Index row_stride = 0, column_stride = 0, strip_stride = 0;
  Index first_column = 0;  // if the columns are only some of the matrix's

  Index strips() const { return ceil_div(columns, strip); }
  Index pieces() const { return ceil_div(spec.count, lines); }
  // Whether a strip's lines are evenly spaced, and then by how much.
  bool is_even() const { return lines == 1 || strip == 1 || column_stride == lines * spec.in.line; }
  Index spacing() const { return lines == 1 ? column_stride : spec.in.line; }
  bool gathers() const {
    return split.in || !is_even() || (spacing() != spec.complex_bytes() && row_stride != spec.complex_bytes());
  }
  Index buffer_row() const { return strip * lines * spec.complex_bytes(); }
};

class Strips final : public Step {
 public:
  Strips(const StripShape& shape, const Candidate& fft, int threads)
      : Step(formatted("strips of {}", shape.strip)),
        shape_(shape),
        element_(shape.spec.complex_bytes()),
        group_(shape.spec.count == 1 ? std::min(shape.strip, kFineRowBytes / element_) : 1),
        groups_(ceil_div(shape.strip, group_)),
        kernels_(&shape.spec.kernels_for_complex(shape.spec.count == 1 ? std::min(shape.rows, group_) : shape.lines)),
        scatters_(shape.split.out || (shape.spec.count == 1 ? shape.spec.out.point : shape.spec.out.line) != element_),
        fft_(adopt(fft.build())),
        coarse_(adopt(std::make_unique<RowTwiddles>(
            shape.spec, shape.strips() * groups_, shape.rows,
            [&](Index i) { return shape.first_column + i / groups_ * shape.strip + i % groups_ * group_; }))),
        fine_(shape.spec.count == 1 ? keep(twiddle_matrix(shape.spec, shape.rows, kFineRowBytes / element_, 1))
                                    : nullptr),
        spare_at_(round_up(shape.rows * shape.buffer_row(), kCacheLine)),
        coarse_at_(spare_at_ * (shape.gathers() || scatters_ ? 2 : 1)),
        rest_at_(coarse_at_ + round_up((shape.rows + 1) * element_, kCacheLine)),
        team_(make_team(threads, rest_at_ + fft_->scratch_bytes())) {}

  void run(const Arrays& arrays, Byte* scratch) const override {
    const ComplexLines in{bytes_of(arrays.in), shape_.split.in ? bytes_of(arrays.in_imag) : nullptr};
    const ComplexLines out{bytes_of(arrays.out), shape_.split.out ? bytes_of(arrays.out_imag) : nullptr};
    const LineSpec& spec = shape_.spec;
    team_.run(shape_.strips() * shape_.pieces(), child_scratch(scratch), [&](Index begin, Index end, Byte* own) {
      for (Index unit = begin; unit < end; ++unit) {
        const Index strip = unit / shape_.pieces();
        const Index line = unit % shape_.pieces() * shape_.lines;
        const Index columns = std::min(shape_.strip, shape_.columns - strip * shape_.strip);
        const Index lines = std::min(shape_.lines, spec.count - line);
        transform(in, strip * shape_.strip_stride + line * spec.in.line, columns, lines, own);
        for (Index column = 0; column < columns; column += group_) {
          coarse_->write(strip * groups_ + column / group_, own + coarse_at_);
          const Index at = (strip * shape_.strip + column) * shape_.rows * spec.out.point + line * spec.out.line;
          store(own + column * lines * element_, std::min(group_, columns - column), lines, out, at, own);
        }
      }
    });
  }

 private:
  // Into the start of `own`.
  void transform(ComplexLines in, Index at, Index columns, Index lines, Byte* own) const {
    if (!shape_.gathers()) return fft_->run(in.real + at, own, columns * lines, own + rest_at_);
    Byte* spare = own + spare_at_;
    const Kernels& kernels = *shape_.spec.kernels[0];
    const Index row = shape_.buffer_row();
    if (shape_.is_even()) {
      gather(kernels, {shape_.rows, columns * lines, shape_.row_stride, shape_.spacing(), row, element_}, in, at,
             spare);
    } else {
      const Block block{columns, lines, shape_.column_stride, shape_.spec.in.line, lines * element_, element_};
      const FarRows rows(columns, shape_.row_stride, shape_.column_stride);
      for (Index i = 0; i < shape_.rows; ++i) {
        rows.prefetch_ahead(in.real + at, i);
        rows.prefetch_ahead(offset(in.imag, at), i);
        gather(kernels, block, in, at + i * shape_.row_stride, spare + i * row);
      }
    }
    fft_->run(spare, own, columns * lines, own + rest_at_);
  }

  // A group of columns of a single line, or one column of several lines.
  void store(const Byte* from, Index columns, Index lines, ComplexLines out, Index at, Byte* own) const {
    const Index rows = shape_.rows;
    const LineSide side = shape_.spec.out;
    Byte* to = scatters_ ? own + spare_at_ : out.real + at;
    if (fine_) {
      kernels_->twiddle_and_transpose({rows, columns, shape_.buffer_row(), element_, element_, rows * element_}, from,
                                      fine_, own + coarse_at_, to);
    } else {
      kernels_->twiddle(
          {rows, lines, shape_.buffer_row(), element_, scatters_ ? lines * element_ : side.point, element_}, from,
          nullptr, own + coarse_at_, to);
    }
    if (scatters_)
      scatter(*shape_.spec.kernels[0], {columns * rows, lines, lines * element_, element_, side.point, side.line}, to,
              out, at);
  }

  StripShape shape_;
  Index element_;
  Index group_, groups_;  // the columns that share a coarse twiddle, and how many such groups a strip has
  const Kernels* kernels_;
  bool scatters_;
  std::unique_ptr<Lines> fft_;
  std::unique_ptr<RowTwiddles> coarse_;
  const Byte* fine_;
  Index spare_at_, coarse_at_, rest_at_;
  Team team_;
};

// Memory is fast only on runs of several cache lines. Past those, a strip is as wide as suits the cache.
void choose_strip(StripShape& shape, int threads) {
  const LineSpec& spec = shape.spec;
  const Index element = spec.complex_bytes();
  const Index bytes =
      std::min(second_cache_bytes() / 8 / shape.rows, spec.count * shape.columns * element / (2 * threads));
  const Index width = std::clamp(round_down(bytes, kFineRowBytes), kFineRowBytes, kKiB) / element;
  shape.lines = spec.count < 2 * width ? spec.count : width;
  const Index best = std::clamp<Index>(width / shape.lines, 1, shape.columns);
  shape.strip = best;
  shape.column_stride = spec.in.point;
  shape.row_stride = shape.columns * spec.in.point;
  if (spec.in_place) {
    const auto distance = [&](Index strip) { return strip > best ? 2 * (strip - best) : 3 * (best - strip); };
    const Index divisor = std::ranges::min(divisors(shape.columns), {}, distance);
    if (divisor <= 2 * best && (divisor == best || divisor * shape.lines * element >= kCacheLine)) {
      shape.strip = divisor;
      shape.row_stride = divisor * spec.in.point;
    } else {
      // The whole matrix is transposed instead.
      shape.row_stride = spec.in.point;
      shape.column_stride = shape.rows * spec.in.point;
    }
  }
  shape.strip_stride = shape.strip * spec.in.point * (spec.in_place ? shape.rows : 1);
}

// Moves each strip to the place of its band.
StepPlan plan_strips_to_bands(const Problem& problem, const StripShape& shape, const StepContext& context) {
  const Index stride = problem.axes()[0].in;
  TupleMatrix matrix{problem.precision(), shape.rows, shape.columns, stride, problem.loops()};
  if (!shape.split.in) matrix.tuple.push_back({2, 1, 1});
  if (shape.column_stride != shape.spec.in.point) return plan_transpose(matrix, context);
  matrix.columns /= shape.strip;
  matrix.pitch *= shape.strip;
  matrix.tuple.insert(matrix.tuple.begin(), {shape.strip, stride, stride});
  return plan_cycles(matrix, context);
}

StepPlan plan_strips(const StripShape& shape, Index bytes, int threads) {
  const LineSide buffer{shape.buffer_row(), shape.spec.complex_bytes()};
  LineSpec first = shape.spec.part(Kind::c2c, shape.rows, shape.strip * shape.lines,
                                   shape.gathers() ? buffer : LineSide{shape.row_stride, shape.spacing()}, buffer);
  first.backward = shape.spec.backward;
  first.out_of_cache = !shape.gathers();
  const Candidate fft = candidates_for(first)[0];
  const double twiddles = stream_cost(first, first.kernels_for_complex(std::min(shape.rows, first.count)),
                                      2 * shape.rows, costs.cpu.four_step_twiddle);
  const double work =
      (fft.cost + page_walk_cost(first) + twiddles) * static_cast<double>(shape.columns * shape.spec.count);
  return {loop_cost({work, bytes, threads, shape.strips() * shape.pieces(), true}),
          [=](int /*variant*/) { return std::make_unique<Strips>(shape, fft, threads); }};
}

StepPlan plan_shape(const Problem& problem, SplitSides split, Index rows, const StepContext& context) {
  const Index bytes = data_bytes(problem);
  const int threads = threads_worth_using(context.threads, bytes, problem.precision());
  StripShape shape{line_spec(problem, batch_of(problem), context.for_each_of(threads)), split, rows,
                   problem.points() / rows};
  choose_strip(shape, threads);

  std::vector<Link> links;
  if (problem.in_place()) {
    const StepPlan move = plan_strips_to_bands(problem, shape, context);
    links.push_back({move, on_input});
    if (split.in) links.push_back({move, with_parts_exchanged(on_input)});
  }

  links.push_back({plan_strips(shape, fetched_bytes(problem), threads)});

  ProblemSpec line = problem.spec();
  line.loops.clear();
  ProblemSpec second = four_step(Problem::derive(line), rows, 0, 0).rows.spec();
  second.loops.insert(second.loops.end(), problem.loops().begin(), problem.loops().end());
  second.split = split.out;
  links.push_back({plan_step(Problem::derive(in_place_on(second, &Dim::out)), context), on_output});
  return plan_chain(formatted("long four-step {}x{}", rows, shape.columns), std::move(links));
}

}  // namespace

StepPlan plan_twiddled_columns(const Problem& columns, Twiddles twiddles, const StepContext& context) {
  const int threads = threads_worth_using(context.threads, data_bytes(columns), columns.precision());
  const Problem line =
      Problem::derive({columns.precision(), Kind::c2c, {{twiddles.order, 2, 2}}, {}, columns.backward()});
  StripShape shape{line_spec(line, {}, context.for_each_of(threads)), {}, columns.points(), columns.batch()};
  choose_strip(shape, threads);
  shape.row_stride = columns.axes()[0].in * scalar_bytes(columns.precision());
  shape.first_column = twiddles.first_line;
  return plan_strips(shape, data_bytes(columns), threads);
}

StepPlan plan_long_complex(const Problem& problem, SplitSides split, const StepContext& context) {
  constexpr Index most_shapes = 4;
  // No more rows than columns, so that a strip and its twiddles are small whatever the factors are.
  std::vector<Index> sizes = divisors(problem.points());
  std::erase_if(sizes, [&](Index rows) { return rows == 1 || rows > problem.points() / rows; });
  // Few rows make wide strips. The long columns that remain are cut up in their turn, if they must be.
  const Index most_rows = problem.in_place() && data_bytes(problem) >= 48 * kMiB ? 320 : 640;
  const auto few = std::ranges::upper_bound(sizes, most_rows);
  if (problem.loops().empty() && few != sizes.begin() && few[-1] > most_rows / 4) sizes.erase(few, sizes.end());
  StepCandidates candidates;
  for (auto rows = sizes.rbegin(); rows != sizes.rend() && std::ssize(candidates) < most_shapes; ++rows) {
    if (2 * *rows > sizes.back()) candidates.push_back(plan_shape(problem, split, *rows, context));
  }
  return *std::ranges::min_element(candidates, {}, &StepPlan::cost);
}

}  // namespace fftlift::cpu
