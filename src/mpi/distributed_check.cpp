#include "mpi/distributed_check.hpp"

#include <optional>

#include "base/host_state.hpp"
#include "base/machine.hpp"

namespace fftlift::mpi {
namespace {

// This rank's part of one side. `howmany` is listed first, and stored innermost.
Block block_of(const DistributedProblem& problem, bool is_input, Member member) {
  const Placement& placement = is_input ? problem.in : problem.out;
  const bool is_complex = is_input ? has_complex_input(problem.kind) : has_complex_output(problem.kind);
  const Index width = is_complex ? 2 : 1;
  const Range own =
      (is_input ? problem.input_blocks(member.ranks) : problem.output_blocks(member.ranks)).of(member.rank);
  Block block{
      {std::vector<Extent>(1 + problem.rank(), {problem.howmany, width}), width, 1, scalar_bytes(problem.precision)},
      std::vector<Index>(1 + problem.rank())};
  block.first[1 + placement.axis] = own.first;
  Index stride = width * problem.howmany;
  for (int place = problem.rank() - 1; place >= 0; --place) {
    const int axis = placement.swapped && place < 2 ? 1 - place : place;
    const bool is_padded = is_halved(problem.kind) && !is_complex && axis == problem.rank() - 1;
    const Index n = axis == placement.axis ? own.count : (is_padded ? problem.axes[axis].n : problem.extent(axis));
    block.side.extents[1 + axis] = {n, stride};
    stride *= is_padded ? 2 * problem.extent(axis) : n;
  }
  return block;
}

int threads_for_check() { return may_start_threads() ? own_cores() : 1; }

}  // namespace

DistributedCheck::DistributedCheck(const Communicator& communicator, const DistributedProblem& problem,
                                   std::string problem_text, TallyFor tally_for)
    : communicator_(communicator),
      whole_(serial_spec(problem)),
      input_(block_of(problem, /*is_input=*/true, communicator.member())),
      output_(block_of(problem, /*is_input=*/false, communicator.member())),
      is_scrambled_(problem.is_scrambled()),
      problem_text_(std::move(problem_text)),
      tally_for_(tally_for) {}

Sums DistributedCheck::over_all_ranks(const Sums& own) const {
  Sums total;
  for (const Sums& part : communicator_.gather(own)) total.add(part, 1);
  return total;
}

void DistributedCheck::run(const void* in, const void* out, FunctionRef<Engine()> engine,
                           FunctionRef<void()> execute) const {
  const bool keeps_tally = communicator_.member().rank == 0;
  std::optional<Checksum> expected;
  if (!is_scrambled_ && communicator_.all(!keeps_tally || tally_for_(problem_text_, engine()).next_is_due())) {
    const DefaultFloatingPoint no_traps;
    expected = checksum_from(whole_, over_all_ranks(sum_input(whole_, input_, in, nullptr, threads_for_check())));
  }
  execute();
  const DefaultFloatingPoint no_traps;
  const Sums sums = expected ? over_all_ranks(sum_output(whole_, output_, out, nullptr, threads_for_check())) : Sums{};
  if (!keeps_tally) return;
  Tally& tally = tally_for_(problem_text_, engine());
  const Index call = ++tally.calls;
  if (is_scrambled_) tally.why_in_vain = "its order is scrambled";
  if (!expected) return;
  tally.claim(call);
  tally.judge(*expected, expected->error_of(sums), whole_.precision, call);
}

}  // namespace fftlift::mpi
