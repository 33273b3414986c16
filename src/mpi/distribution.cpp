#include "mpi/distribution.hpp"

#include "base/factors.hpp"

namespace fftlift::mpi {
namespace {

// FFTW asks for room to hold an even share of all lines along one axis. fftlift needs none of that, but programs that
// size other arrays by it, or stride through several, must see the same number.
Index room_for_lines(Index length, Index lines, Index howmany, Member member) {
  return round_up(length * Blocks::over(member.ranks, lines).count(member.rank), howmany);
}

}  // namespace

Index line_block(Index n, Index asked) {
  for (Index factor = 2; factor <= n / factor; ++factor) {
    if (n % factor == 0) return asked;
  }
  return n;
}

LocalSize local_size(std::span<const Index> sizes, Index howmany, Index block0, Index block1, Member member) {
  CheckedArithmetic checked;
  Index total = howmany;
  for (const Index size : sizes) total = checked.multiply(total, std::max<Index>(size, 0));
  if (checked.overflowed() || total <= 0) {
    // A planner will refuse these sizes, or have nothing to do.
    const auto blocks = [&](std::size_t axis, Index block) {
      return Blocks::over(member.ranks, axis < sizes.size() ? std::max<Index>(sizes[axis], 0) : 0, block);
    };
    return {blocks(0, block0), blocks(1, block1), 0};
  }

  if (sizes.size() == 1) block0 = line_block(sizes[0], block0);
  LocalSize local{.in = Blocks::over(member.ranks, sizes[0], block0), .out = {}, .elements = howmany};
  const auto reserve = [&](Index elements) { local.elements = std::max(local.elements, elements); };
  const auto reserve_slab = [&](const Blocks& blocks) { reserve(total / blocks.n * blocks.count(member.rank)); };
  reserve_slab(local.in);
  local.out = local.in;
  if (sizes.size() > 1) {
    local.out = Blocks::over(member.ranks, sizes[1], block1);
    const bool transposed = block1 < sizes[1];
    if (transposed) reserve_slab(local.out);
    if (local.in.holders() == 1 || (transposed && local.out.holders() == 1)) return local;
    if (!transposed) reserve_slab(Blocks::over(member.ranks, sizes[1]));
    reserve(room_for_lines(sizes[1], total / sizes[1], howmany, member));
  }
  reserve(room_for_lines(sizes[0], total / sizes[0], howmany, member));
  return local;
}

std::optional<Index> OneDimensional::radix(int ranks) const {
  if (n < 1 || shares_batch(ranks)) return std::nullopt;
  Index factor = n / ranks;
  if (n % ranks != 0 || factor < ranks) {
    // The smallest factor that is at least the square root rounded down.
    const Index below = factor_below_root(n);
    factor = (below + 1) * (below + 1) > n ? below : n / below;
  }
  if (factor == 1 || factor == n) return std::nullopt;
  // Swapped so that a backward transform reads the order that a forward one scrambles to.
  return backward ? n / factor : factor;
}

LocalSize OneDimensional::local_size(Member member) const {
  const auto r = radix(member.ranks);
  if (!r) {
    LocalSize local = mpi::local_size({&n, 1}, howmany, 0, 0, member);
    if (!shares_batch(member.ranks)) local.elements = howmany * std::max<Index>(1, local.in.count(member.rank));
    return local;
  }
  const Index m = n / *r;
  const Blocks by_r{n, ceil_div(*r, member.ranks) * m};
  const Blocks by_m{n, ceil_div(m, member.ranks) * *r};
  LocalSize local{scrambled_in ? by_r : by_m, scrambled_out ? by_m : by_r};
  local.elements = howmany * std::max({Index{1}, scrambled_in ? by_r.count(member.rank) : by_r.block,
                                       scrambled_out ? by_m.count(member.rank) : by_m.block});
  return local;
}

}  // namespace fftlift::mpi
