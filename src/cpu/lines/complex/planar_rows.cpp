#include "cpu/lines/complex/planar_rows.hpp"

#include <bit>

#include "base/text.hpp"
#include "cpu/caches.hpp"
#include "cpu/lines/costs.hpp"
#include "cpu/lines/prefetching.hpp"
#include "cpu/roots.hpp"

namespace fftlift::cpu {
namespace {

constexpr Index kLeavesAhead = 16;

RowKernel planar_kernel_for(const LineSpec& spec, const Kernels& kernels, const Radices& radices, int level) {
  if (radices[level] > kLargestUnrolledRadix) return nullptr;
  const PlanarKernels& all = (*kernels.planar)[radices[level]];
  const auto choose = [&](RowKernel first, RowKernel middle, RowKernel last) {
    return level == 0 ? first : (level + 1 < radices.size ? middle : last);
  };
  if (spec.kind == Kind::r2c) return choose(all.from_reals, all.combine, all.to_bins);
  if (spec.kind == Kind::c2r) return choose(all.to_reals, all.divide, all.from_bins);
  return spec.split ? choose(all.from_split, all.combine, all.to_split)
                    : choose(all.from_points, all.combine, all.to_points);
}

// In the work, which holds half of the spectrum of a real row.
Index points_of(const LineSpec& spec, Index size) { return spec.kind == Kind::c2c ? size : size / 2; }

// Between the legs of the last pass. If they were a multiple of a page apart, they would compete for the same places in
// the cache, and so would the leaves that the first pass stores in turn.
Index padding_for(const LineSpec& spec, Index leg_bytes) {
  const Index least = planar_works_in_output(spec) ? 4 * first_cache_bytes() : first_cache_bytes();
  const bool crowded = points_of(spec, spec.n) * spec.complex_bytes() >= least && leg_bytes % (2 * kKiB) == 0;
  return crowded ? 2 * kCacheLine : 0;
}

// The bin that a point of the work stands for. A real row's leaves hold only the bins from 1 to half their size.
Index bin_of(const LineSpec& spec, const PlanarPlan& plan, Index point) {
  return spec.kind == Kind::c2c ? point : 1 + point + round_down(point, plan.radices[0] / 2);
}

// The twiddles of a pass's first points, in the order of its blocks. value(leg, bin) gives each.
template <class T, class Value>
void fill_blocks(const LineSpec& spec, const PlanarPlan& plan, int radix, Index points, T* block, const Value& value) {
  const int lanes = plan.kernels->real_lanes;
  for (Index point = 0; point < points; point += lanes) {
    const Index bin = bin_of(spec, plan, point);
    for (int leg = 1; leg < radix; ++leg, block += 2 * Index{lanes}) {
      for (int lane = 0; lane < lanes; ++lane) {
        const Pair<T> w = value(leg, bin + (spec.split ? lane : zipped_point(lane, lanes, sizeof(T))));
        block[lane] = w.re;
        block[lanes + lane] = w.im;
      }
    }
  }
}

// Whether the pass that follows those of total size m multiplies its twiddles out as it goes. A whole table is as large
// as the transforms that it makes, and in a far row takes longer to fetch.
bool factors_twiddles(const LineSpec& spec, int radix, Index m) {
  const auto bytes = static_cast<double>(points_of(spec, radix * m) * spec.complex_bytes());
  // The fine roots must lie within an eighth of a turn.
  return is_far_row(spec) && m >= 16 * kTwiddleRun && 4 * bytes >= costs.cpu.far_row_bytes;
}

bool reverses_legs(const LineSpec& spec) { return spec.kind == Kind::c2c && spec.backward; }

// For the pass that follows those of total size m.
Table whole_twiddles(const LineSpec& spec, const PlanarPlan& plan, int radix, Index m) {
  return complex_table(spec.precision, points_of(spec, m) * (radix - 1), [&]<class T>(Pair<T>* table) {
    const Roots<T> root(radix * m);
    fill_blocks(spec, plan, radix, points_of(spec, m), &table->re,
                [&](int leg, Index k) { return twiddle(root, reverses_legs(spec), radix, leg, k); });
  });
}

Table fine_twiddles(const LineSpec& spec, const PlanarPlan& plan, int radix, Index m) {
  return complex_table(spec.precision, kTwiddleRun * (radix - 1), [&]<class T>(Pair<T>* table) {
    const auto root_less_one = [&](Index e) { return conjugate(small_rotation<T>(e, radix * m)); };
    fill_blocks(spec, plan, radix, kTwiddleRun, &table->re,
                [&](int leg, Index k) { return twiddle(root_less_one, reverses_legs(spec), radix, leg, k); });
  });
}

Table coarse_twiddles(const LineSpec& spec, int radix, Index m) {
  const Index runs = ceil_div(points_of(spec, m), kTwiddleRun);
  const Index run_bins = spec.kind == Kind::c2c ? kTwiddleRun : 2 * kTwiddleRun;
  return complex_table(spec.precision, runs * (radix - 1), [&]<class T>(Pair<T>* next) {
    const Roots<T> root(radix * m);
    for (Index run = 0; run < runs; ++run) {
      for (int leg = 1; leg < radix; ++leg) *next++ = twiddle(root, reverses_legs(spec), radix, leg, run * run_bins);
    }
  });
}

bool can_run_planar(const LineSpec& spec, const Kernels& kernels, const Radices& radices) {
  for (int level = 0; level < radices.size; ++level) {
    if (!planar_kernel_for(spec, kernels, radices, level)) return false;
  }
  const bool interleaved = spec.kind == Kind::c2c && !spec.split;
  return radices.size > 1 && spec.n / radices[0] >= (interleaved ? kernels.lanes : kernels.real_lanes);
}

// For each vector of a pass, in the first cache.
double arithmetic_cost(const LineSpec& spec, const Kernels& kernels, int radix, bool first, bool last) {
  double operations = costs.cpu.planar_butterfly * operations_in(radix) / radix;
  if (first) {
    operations *= spec.kind != Kind::c2c ? costs.cpu.planar_real_first : (spec.split ? 1 : costs.cpu.planar_first);
    operations += costs.cpu.planar_shuffle * std::countr_zero<unsigned>(kernels.real_lanes);
  } else {
    operations += 2.0 * (radix - 1) / radix + (last && !spec.split ? costs.cpu.planar_shuffle : 0);
  }
  const int held = first && !spec.split ? radix : 2 * radix;
  return costs.cpu.planar_operation * operations + costs.cpu.planar_vector +
         costs.cpu.planar_spill * std::max(0, held + 2 - kernels.registers) / held;
}

// What the other caches add to that.
double memory_cost(const LineSpec& spec, const Kernels& kernels, const Radices& radices, int level) {
  const int radix = radices[level];
  const bool outer = level == 0 || level + 1 == radices.size;
  const Index bytes = points_of(spec, outer ? spec.n : radices.product(level + 1)) * spec.complex_bytes();
  if (2 * bytes <= first_cache_bytes()) return 0;
  const Index arrays = outer ? 3 : 2;  // the twiddles count as one
  double each_line = arrays * bytes <= second_cache_bytes() ? costs.cpu.planar_second_line : costs.cpu.planar_far_line;
  double each_conflict = costs.cpu.planar_conflict;
  if (level == 0) {
    // Each leaf is somewhere else.
    const auto leaf_bytes = static_cast<double>(points_of(spec, radix) * spec.complex_bytes());
    each_line *= 1 + costs.cpu.planar_leaf * kCacheLine / leaf_bytes;
    const bool stores = spec.kind == Kind::c2r && !stores_in_runs(spec, radix);
    each_conflict = stores ? costs.cpu.planar_store_conflict : costs.cpu.planar_load_conflict;
  }
  // A split array has a stream for each part of each leg.
  const Index streams = outer && spec.split ? 2 * radix : radix;
  if (outer && spec.split && level > 0) each_conflict = costs.cpu.planar_store_conflict;
  if (outer && spec.kind != Kind::c2c) each_line *= costs.cpu.planar_real_line;
  return each_line * static_cast<double>(kernels.lanes * spec.complex_bytes()) / kCacheLine +
         each_conflict * static_cast<double>(set_overflow(streams, bytes / streams));
}

double planar_passes_cost(const LineSpec& spec, const Kernels& kernels, const Radices& radices) {
  const Index at_once = spec.kind == Kind::c2c && !spec.split ? kernels.lanes : kernels.real_lanes;
  double cost = radices.size * costs.cpu.planar_pass / static_cast<double>(lines_at_once(spec, radices));
  for (int level = 0; level < radices.size; ++level) {
    const Index size = level == 0 ? round_up(spec.n / radices[0], at_once) * radices[0] : spec.n;
    const Index sweeps = level == 0 ? 1 : spec.n / radices.product(level + 1);
    const double each = arithmetic_cost(spec, kernels, radices[level], level == 0, level + 1 == radices.size) +
                        memory_cost(spec, kernels, radices, level);
    cost += costs.cpu.planar_sweep * static_cast<double>(sweeps) +
            each * static_cast<double>(points_of(spec, size)) / kernels.lanes;
  }
  return cost;
}

// Work in the output leaves scratch and tables of under half a line. Otherwise they are a little over one.
bool fits_planar_passes(const LineSpec& spec) {
  // They run on one thread, and the estimate makes too little of the trips that so long a row takes past its cache.
  if (spec.threads > 2 && line_bytes(spec) > 2 * second_cache_bytes()) return false;
  const Index bytes = planar_works_in_output(spec) ? line_bytes(spec) / 2 : line_bytes(spec) / 4 * 5;
  if (bytes <= spec.budget && line_bytes(spec) <= shared_cache_bytes()) return true;
  return fits_row_passes(spec) && (spec.kind == Kind::c2c || !spec.exceeds_budget());
}

}  // namespace

PlanarRows::PlanarRows(const LineSpec& spec, const PlanarPlan& plan, Index extra_bytes)
    : RowPasses(
          formatted("planar {}{} in {} lanes", spec.kind == Kind::c2c ? "" : (spec.kind == Kind::r2c ? "r2c " : "c2r "),
                    plan.radices.text(), plan.kernels->real_lanes),
          spec, plan.radices) {
  const Radices& radices = plan.radices;
  const LineSide source = spec.kind == Kind::c2r ? spec.out : spec.in;
  const LineSide target = spec.kind == Kind::c2r ? spec.in : spec.out;
  const Index leaves = spec.n / radices[0];
  levels_.push_back({make_pass(radices[0], {leaves * source.point, source.point, source.line}, {}, leaves),
                     planar_kernel_for(spec, *plan.kernels, radices, 0)});
  Index leg = points_of(spec, radices[0]) * spec.complex_bytes();
  for (int level = 1; level < radices.size; ++level) {
    const int radix = radices[level];
    const Index m = radices.product(level);
    const bool last = level + 1 == radices.size;
    Index block = radix * leg;
    if (level + 2 == radices.size) block += padding_for(spec, block);
    if (last) block += extra_bytes;
    const PassSide work{leg, spec.complex_bytes(), block};
    Pass pass =
        make_pass(radix, work, last ? PassSide{m * target.point, target.point, target.line} : work, points_of(spec, m));
    if (factors_twiddles(spec, radix, m)) {
      pass.twiddles = keep(fine_twiddles(spec, plan, radix, m));
      pass.coarse = keep(coarse_twiddles(spec, radix, m));
      pass.in_ahead = leg_lead(radix);
    } else {
      pass.twiddles = keep(whole_twiddles(spec, plan, radix, m));
    }
    levels_.push_back({pass, planar_kernel_for(spec, *plan.kernels, radices, level)});
    leg = block;
  }
  levels_[0].pass.out.repeat = leg;
  Pass& first = levels_.front().pass;
  Pass& last = levels_.back().pass;
  if (is_far_row(spec)) {
    first.in_ahead = 2 * leg_lead(first.radix);
    first.leaves_ahead = kLeavesAhead;
    last.out_ahead = leg_lead(last.radix);
  }
  Pass& stores = spec.kind == Kind::c2r ? first : last;
  stores.out_ahead = output_lead(spec, stores.radix);
  // In the output, scratch holds one leg, and the heads of all.
  const Index work_leg = std::abs(last.in.leg);
  const Index head = last.radix * (work_leg - last.out.leg) + 2 * kCacheLine;
  reserve(planar_works_in_output(spec) ? work_leg + last.radix * head : chunk_ * leg);
  keep_positions();
}

bool planar_works_in_output(const LineSpec& spec) {
  return spec.kind == Kind::c2c && !spec.split && !spec.in_place && spec.n * spec.complex_bytes() > kChunkBytes;
}

bool stores_in_runs(const LineSpec& spec, int radix) {
  const Index bytes = line_bytes(spec);
  return spec.kind == Kind::c2r && bytes > first_cache_bytes() && has_set_conflicts(radix, bytes / radix);
}

std::vector<PlanarPlan> planar_plans(const LineSpec& spec) {
  std::vector<PlanarPlan> plans;
  if (!fits_planar_passes(spec) || spec.n % 8 != 0) return plans;
  for (const Kernels* kernels : spec.kernels) {
    if (!kernels->planar || !plans.empty()) break;
    Shortlist shortlist;
    for (int first = 8; first <= kLargestUnrolledRadix && spec.n % first == 0; first *= 2) {
      if (!planar_kernel_for(spec, *kernels, {{first}, 2}, 0)) continue;
      const auto has_radix = [&](Index r) { return r <= kLargestUnrolledRadix && (*kernels->planar)[r].combine; };
      for_each_radices(spec.n / first, has_radix, 1, [&](const Radices& rest) {
        Radices radices{{first}, rest.size + 1};
        std::copy_n(rest.values.begin(), rest.size, radices.values.begin() + 1);
        if (can_run_planar(spec, *kernels, radices))
          shortlist.add(planar_passes_cost(spec, *kernels, radices), radices);
      });
    }
    for (const Shortlist::Entry& entry : shortlist.entries()) plans.push_back({kernels, entry.radices, entry.cost});
  }
  return plans;
}

}  // namespace fftlift::cpu
