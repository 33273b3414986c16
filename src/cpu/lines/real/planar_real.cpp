// r2c and c2r on planar rows, with no untangling.
//
// The first pass is a real butterfly of size R, whose bins R - k are the conjugates of its bins k. Bin k of those
// butterflies leads only to the bins of the row that are k modulo R, so the later passes keep just the classes 1 to
// R / 2. They are the passes of a complex row of half the size, with other twiddles. The last one stores each bin that
// is past the middle as its mirror image, which fills in the classes from R / 2 to R - 1.
//
// That leaves class 0. It is the spectrum of the folded row, the sum of the row's R parts, which is a far shorter r2c.
//
// A c2r takes the same steps backward, and so decimates in frequency.
#include "cpu/lines/complex/planar_rows.hpp"
#include "cpu/lines/costs.hpp"

namespace fftlift::cpu {
namespace {

// Where the folded rows and their spectra are as far apart as the rows' work.
LineSpec folded_spec(const LineSpec& spec, const Radices& radices, Index line) {
  const LineSide reals{spec.real_bytes(), line};
  const LineSide bins{spec.complex_bytes(), line};
  const bool forward = spec.kind == Kind::r2c;
  LineSpec folded = spec.part(spec.kind, spec.n / radices[0], lines_at_once(spec, radices), forward ? reals : bins,
                              forward ? bins : reals);
  folded.threads = 1;
  return folded;
}

Index folded_bytes(const LineSpec& spec, const Radices& radices) {
  return round_up((spec.n / radices[0] + 2) * spec.real_bytes(), kCacheLine);
}

template <bool Forward>
class PlanarReal final : public PlanarRows {
 public:
  PlanarReal(const LineSpec& spec, const PlanarPlan& plan)
      : PlanarRows(spec, plan, 2 * folded_bytes(spec, plan.radices)) {
    Pass& reals = levels_.front().pass;
    Pass& bins = levels_.back().pass;
    const Index line = reals.out.repeat;
    folded_ = adopt(candidates_for(folded_spec(spec, plan.radices, line))[0].build());
    bins.folded = line - folded_bytes(spec, plan.radices);
    reals.folded = bins.folded - folded_bytes(spec, plan.radices);
    bins.leaf = reals.radix / 2;
    bins.extent /= bins.leaf;
    if (!Forward) {
      std::swap(reals.in, reals.out);
      std::swap(bins.in, bins.out);
    }
    if (stores_in_runs(spec, reals.radix)) {
      copy_ = plan.kernels->copy_reals;
      runs_at_ = reserve(reals.radix * kRunPitch);
    }
  }

  void run(const Byte* in, Byte* out, Index count, Byte* scratch) const override {
    const Level& first = Forward ? levels_.front() : levels_.back();
    const Level& last = Forward ? levels_.back() : levels_.front();
    for_each_chunk(in, out, count, [&](const Byte* from, Byte* to, Index lines) {
      first.kernel(first.pass, from, scratch, lines, next_output(from, to));
      folded_->run(scratch + first.pass.folded, scratch + last.pass.folded, lines, child_scratch(scratch));
      run_middle<!Forward>(scratch, levels_.back().pass.radix);
      if (!Forward && copy_) return store_in_runs(scratch, to);
      last.kernel(last.pass, scratch, to, lines, next_input(from));
    });
  }

 private:
  // The first run is lengthened to end on a cache line of the output, and the last so that no vector is left short.
  static constexpr Index kRunBytes = 8 * kCacheLine, kRunPitch = kRunBytes + 2 * kCacheLine;

  void store_in_runs(Byte* scratch, Byte* out) const {
    const Level& reals = levels_.front();
    const Index real = reals.pass.out.lane;
    const Index leg = reals.pass.out.leg;
    Pass pass = reals.pass;
    pass.out.leg = kRunPitch;
    // A pass that does not prefetch its output does not prefetch leaves either.
    if (pass.leaves_ahead == 0) pass.out_ahead = 0;
    Index run = kRunBytes + (-bytes_between(nullptr, out) & (kCacheLine - 1));
    for (Index at = 0; at < leg; at += run, run = kRunBytes) {
      if (leg - at < run + kCacheLine) run = leg - at;
      pass.extent = run / real;
      reals.kernel(pass, scratch, scratch + runs_at_, 1, nullptr);
      copy_({pass.radix, pass.extent, kRunPitch, real, leg, real}, scratch + runs_at_, out + at);
      pass.positions += pass.extent;
      pass.folded += run;
    }
  }

  BlockKernel copy_ = nullptr;  // set if the reals are stored in runs
  Index runs_at_ = 0;
  std::unique_ptr<Lines> folded_;
};

}  // namespace

void propose_planar_reals(const LineSpec& spec, Candidates& candidates) {
  // Untangling lets a far r2c work in its output, and so fetch one array fewer.
  if (!spec.is_rows() || (spec.kind == Kind::r2c && !spec.in_place && is_far_row(spec))) return;
  std::array<double, kLargestUnrolledRadix + 1> folded_costs{};
  for (const PlanarPlan& plan : planar_plans(spec)) {
    double& folded = folded_costs[plan.radices[0]];
    if (folded == 0) {
      const LineSpec inner = folded_spec(spec, plan.radices, spec.n * spec.complex_bytes());
      folded = candidates_for(inner)[0].cost + costs.cpu.planar_folded_point * static_cast<double>(inner.n);
    }
    candidates.push_back({plan.cost + folded, [spec, plan]() -> std::unique_ptr<Lines> {
                            if (spec.kind == Kind::r2c) return std::make_unique<PlanarReal<true>>(spec, plan);
                            return std::make_unique<PlanarReal<false>>(spec, plan);
                          }});
  }
}

}  // namespace fftlift::cpu
