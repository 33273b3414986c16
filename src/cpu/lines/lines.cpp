#include "cpu/lines/lines.hpp"

#include <algorithm>
#include <cassert>

#include "cpu/caches.hpp"
#include "cpu/lines/costs.hpp"

namespace fftlift::cpu {
namespace {

const Kernels& widest_within(KernelSet set, int Kernels::*lanes, Index length) {
  const auto found = std::ranges::find_if(set, [&](const Kernels* kernels) { return kernels->*lanes <= length; });
  return found == set.end() ? *set.back() : **found;
}

}  // namespace

LineSpec LineSpec::of(KernelSet kernels, const Problem& problem, const Dim& batch) {
  assert(problem.axes().size() == 1);
  const Dim& axis = problem.axes()[0];
  const Index real = scalar_bytes(problem.precision());
  return {.kernels = kernels,
          .precision = problem.precision(),
          .kind = problem.kind(),
          .r2r = axis.r2r,
          .backward = problem.backward(),
          .n = axis.n,
          .count = batch.n,
          .in = {axis.in * real, batch.in * real},
          .out = {axis.out * real, batch.out * real},
          .in_place = problem.in_place(),
          .split = problem.split()};
}

Problem LineSpec::line() const {
  return Problem::derive(
      {precision, kind, {{n, in.point / real_bytes(), out.point / real_bytes(), r2r}}, {}, backward});
}

LineSpec LineSpec::part(Kind part_kind, Index part_n, Index part_count, LineSide from, LineSide to) const {
  return {.kernels = kernels,
          .precision = precision,
          .kind = part_kind,
          .n = part_n,
          .count = part_count,
          .in = from,
          .out = to,
          .threads = threads,
          .budget = budget,
          .simd = simd};
}

bool LineSpec::exceeds_budget() const {
  // Buffers and tables of a line's size. The four-step FFT's twiddles are a fraction of it.
  double copies = in_place ? 1 : static_cast<double>(complex_bytes()) / kFineRowBytes;
  if (kind != Kind::c2c) copies = (n % 2 == 0 ? 1.5 : 4) + (kind == Kind::r2r ? 2 : 0);
  // Such a row has a planar core, and is untangled in its output.
  if (kind == Kind::r2c && n % 16 == 0 && !in_place && is_rows()) copies = 1;
  const bool adjacent = count > 1 && has_adjacent_lines();
  if (!is_rows()) copies = kind == Kind::c2c && adjacent ? 2 : copies + 2;
  const Index lines = adjacent ? std::min(count, kCacheLine / complex_bytes()) : 1;
  const auto bytes = static_cast<double>(lines * out_points() * out_element());
  // Convolutions add a few more.
  const auto exceeds = [&](double total) { return total * bytes > static_cast<double>(budget); };
  return exceeds(copies) || (exceeds(copies + 3) && !is_smooth(n, kLargestRadix));
}

const Kernels& LineSpec::kernels_for_complex(Index length) const {
  return widest_within(kernels, &Kernels::lanes, length);
}

const Kernels& LineSpec::kernels_for_reals(Index length) const {
  return widest_within(kernels, &Kernels::real_lanes, length);
}

Candidates unstaged_candidates_for(const LineSpec& spec) {
  assert(spec.n > 0 && spec.count > 0 && !spec.split);
  Candidates candidates;
  if (spec.is_rows() && spec.exceeds_budget()) {
    propose_long_lines(spec, candidates);
    // For a real prime, the others take far more memory.
    if (spec.kind != Kind::c2c && spec.r2r <= R2rKind::dht) propose_real_rader(spec, candidates);
    // Planar rows see to the budget themselves.
    if (!candidates.empty() && is_halved(spec.kind)) propose_planar_reals(spec, candidates);
    keep_promising(candidates);
    if (!candidates.empty()) return candidates;
  }
  propose_matrices(spec, candidates);
  if (spec.kind == Kind::c2c) {
    propose_codelets(spec, candidates);
    propose_column_ffts(spec, candidates);
    const std::size_t others = candidates.size();
    propose_planar_ffts(spec, candidates);
    // Interleaved passes cannot compete on a long row, and they take long to weigh.
    if (candidates.size() == others || spec.n * spec.complex_bytes() <= 2 * first_cache_bytes())
      propose_row_ffts(spec, candidates);
    propose_short_lines(spec, candidates);
    // Well past the cache, the algorithm that needs no second array and no large table is also the quicker.
    const std::size_t before = candidates.size();
    if (spec.is_rows() && spec.n * spec.complex_bytes() >= 8 * kMiB) propose_long_lines(spec, candidates);
    if (candidates.size() == before) propose_four_step(spec, candidates);
    propose_rader(spec, candidates);
    propose_bluestein(spec, candidates);
  } else if (spec.kind == Kind::r2r) {
    propose_real_codelet(spec, candidates);
    propose_r2r(spec, candidates);
    propose_halfcomplex(spec, candidates);
    propose_type1_split(spec, candidates);
  } else {
    propose_real_codelet(spec, candidates);
    propose_short_real_rows(spec, candidates);
    propose_real_rows(spec, candidates);
    propose_planar_reals(spec, candidates);
    propose_real_decimation(spec, candidates);
    propose_real_copies(spec, candidates);
    propose_real_rader(spec, candidates);
  }
  keep_promising(candidates);
  return candidates;
}

Candidates candidates_for(const LineSpec& spec) {
  Candidates candidates = unstaged_candidates_for(spec);
  propose_staged(spec, candidates);
  assert(!candidates.empty());
  keep_promising(candidates);
  return candidates;
}

}  // namespace fftlift::cpu
