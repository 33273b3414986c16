#include "mpi/gpu_program.hpp"

#include "gpu/lower/twiddles.hpp"

namespace fftlift::mpi {
namespace {

// As cuFFT and the copy engines like their arrays.
constexpr Index kAlignment = 512;

class ProgramBuilder {
 public:
  ProgramBuilder(const DistributedProblem& problem, const Groups& groups, Member member)
      : problem_(problem),
        groups_(groups),
        ranks_(member.ranks),
        own_(groups.index_of(member.rank)),
        program_{slabs_of(problem.input_blocks(ranks_)), slabs_of(problem.output_blocks(ranks_))} {}

  GpuProgram build() && {
    const std::vector<Step> steps = steps_of(problem_, ranks_);
    program_.group_bytes = most_held(steps);
    array_bytes_ = round_up(program_.group_bytes, kAlignment);
    program_.memory_bytes = (groups_.count() > 1 ? 2 : 1) * array_bytes_;
    if (groups_.count() == 1 && !problem_.transposition && !problem_.is_scrambled()) {
      add_transform(Problem::derive(dense_spec(problem_)));
    } else {
      for (const Step& step : steps) std::visit([&](const auto& one) { add_step(one); }, step);
    }
    program_.out.place = place_;
    return std::move(program_);
  }

 private:
  Index whole_bytes() const {
    Index bytes = problem_.howmany * problem_.element_scalars() * scalar_bytes(problem_.precision);
    for (int axis = 0; axis < problem_.rank(); ++axis) bytes *= problem_.extent(axis);
    return bytes;
  }

  Slabs slabs_of(const Blocks& blocks) const { return {blocks, whole_bytes() / blocks.n, 0}; }

  Index most_held(const std::vector<Step>& steps) const {
    Index most = 0;
    for (const Step& step : steps) {
      const auto* columns = std::get_if<ColumnStep>(&step);
      for (int group = 0; columns && group < groups_.count(); ++group) {
        const Matrix& matrix = columns->matrix;
        const Range ranks = groups_.all[group].ranks;
        const Index rows = std::max(matrix.rows.of(ranks).count, matrix.returning_rows().of(ranks).count);
        most = std::max({most, rows * matrix.row_bytes(), columns_of(matrix, group).count * matrix.column_bytes()});
      }
    }
    return most;
  }

  void add_transform(Problem problem, Index offset = 0) {
    program_.steps.emplace_back(DeviceTransform{std::move(problem), place_ + offset});
  }

  // Slabs that cannot be joined are a batch of full ones, and at most one short one.
  void add_step(const LocalStep& step) {
    const Slabs slabs = slabs_of(step.blocks(ranks_));
    const Index slices = slabs.blocks.of(groups_.all[own_].ranks).count;
    if (slices == 0) return;
    const Index each = step.joins_slabs() ? slices : std::min(slices, slabs.blocks.block);
    const Index stride = each * slabs.slice_bytes / scalar_bytes(problem_.precision);
    ProblemSpec full = step.on_slab(each).spec();
    full.loops.push_back({slices / each, stride, stride});
    add_transform(Problem::derive(std::move(full)));
    if (const Index rest = slices % each; rest > 0)
      add_transform(step.on_slab(rest), (slices - rest) * slabs.slice_bytes);
  }

  void add_step(const TwiddleStep& step) {
    const Range rows = step.rows(ranks_).of(groups_.all[own_].ranks);
    if (rows.count == 0) return;
    const Index columns = step.matrix.axes[1].n;
    const Index howmany = problem_.howmany;
    const gpu::Map map =
        gpu::twiddle_map(problem_.precision, problem_.backward, {step.matrix.axes[0].n * columns, rows.first},
                         {rows.count, 2 * howmany * columns}, {columns, 2 * howmany}, howmany);
    program_.steps.emplace_back(DeviceMap{map, place_});
  }

  void add_step(const ColumnStep& step) {
    const Matrix& matrix = step.matrix;
    if (step.transposed != Transposed::input) add_exchange(matrix, Direction::out);
    if (const Index columns = columns_of(matrix, own_).count; columns > 0)
      add_transform(*step.on_strip({columns, matrix.cell, std::nullopt, /*in_place=*/true}));
    if (step.transposed != Transposed::output) add_exchange(matrix, Direction::back);
  }

  Range columns_of(const Matrix& matrix, int group) const {
    if (matrix.transposes) return matrix.out.of(groups_.all[group].ranks);
    return Blocks::over(groups_.count(), matrix.columns).of(group);
  }

  // Where one group's rows cross another's columns.
  Tile tile(const Matrix& matrix, int with_rows, int with_columns, Direction direction) const {
    const bool out = direction == Direction::out;
    const Range rows = (out ? matrix.rows : matrix.returning_rows()).of(groups_.all[with_rows].ranks);
    const Range columns = columns_of(matrix, with_columns);
    const Index width = columns.count * matrix.cell_bytes();
    const Index in_rows = columns.first * matrix.cell_bytes();
    const Index in_columns = rows.first * width;
    if (out) return {other_place() + in_columns, place_ + in_rows, width, rows.count, width, matrix.row_bytes()};
    return {other_place() + in_rows, place_ + in_columns, width, rows.count, matrix.row_bytes(), width};
  }

  // A group that is alone has all the columns where they are.
  void add_exchange(const Matrix& matrix, Direction direction) {
    if (groups_.count() == 1) return;
    GroupExchange exchange;
    for (int other = 0; other < groups_.count(); ++other) {
      exchange.sent.push_back(tile(matrix, own_, other, direction));
      exchange.received.push_back(tile(matrix, other, own_, direction));
    }
    if (direction == Direction::back) std::swap(exchange.sent, exchange.received);
    program_.steps.emplace_back(std::move(exchange));
    place_ = other_place();
  }

  Index other_place() const { return array_bytes_ - place_; }

  const DistributedProblem& problem_;
  const Groups& groups_;
  const int ranks_, own_;
  GpuProgram program_;
  Index array_bytes_ = 0;
  Index place_ = 0;  // of the array that holds the data, after the steps so far
};

}  // namespace

std::vector<Problem> GpuProgram::transforms() const {
  std::vector<Problem> problems;
  for (const auto& step : steps) {
    if (const auto* transform = std::get_if<DeviceTransform>(&step)) problems.push_back(transform->problem);
  }
  return problems;
}

std::optional<GpuProgram> make_gpu_program(DistributedProblem problem, const Groups& groups, Member member) {
  if (problem.precision > Precision::f64) return std::nullopt;
  problem.in_place = true;
  return ProgramBuilder(problem, groups, member).build();
}

}  // namespace fftlift::mpi
