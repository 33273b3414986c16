// Cooley-Tukey FFTs on rows that are planar between the first pass and the last: real and imaginary parts lie in
// different vectors (kernels/blocks.hpp). The later passes then need no shuffles, and half the loads and half the table
// of twiddles that those of row_fft.cpp do. The first pass parts the two in the transpose that it needs anyway, so its
// radix must fill whole vectors of reals.
//
// Past the first cache, the time goes with the number of arrays that pass through it, so the work is done in the
// output. If that is not aligned, or the last pass's legs are padded, leg 0 stays in scratch, and the others move down
// into the room that this leaves.
#include <cassert>
#include <cstring>

#include "cpu/lines/complex/planar_rows.hpp"

namespace fftlift::cpu {
namespace {

class PlanarFft final : public PlanarRows {
 public:
  PlanarFft(const LineSpec& spec, const PlanarPlan& plan)
      : PlanarRows(spec, plan),
        block_points_(plan.kernels->real_lanes),
        block_bytes_(block_points_ * spec.complex_bytes()),
        padding_(std::abs(levels_.back().pass.in.leg) - levels_.back().pass.out.leg),
        in_output_(planar_works_in_output(spec)) {}

  void run(const Byte* in, Byte* out, Index count, Byte* scratch) const override {
    const Level& first = levels_.front();
    const Level& last = levels_.back();
    for_each_chunk(in, out, count, [&](const Byte* from, Byte* to, Index lines) {
      assert(!in_output_ || from != to);
      const Index to_aligned = -bytes_between(nullptr, to) & (block_bytes_ / 2 - 1);
      if (in_output_ && (to_aligned != 0 || padding_ != 0)) return run_moved(from, to, to + to_aligned, scratch);
      Byte* work = in_output_ ? to : scratch;
      first.kernel(first.pass, from, work, lines, next_output(from, to, in_output_));
      run_middle(work, last.pass.radix);
      last.kernel(last.pass, work, to, lines, next_input(from));
    });
  }

 private:
  void run_moved(const Byte* in, Byte* out, Byte* second_leg, Byte* scratch) const {
    Level first = levels_.front();
    Level last = levels_.back();
    const int radix = last.pass.radix;
    const Index leg = last.pass.out.leg + padding_;
    const Index gap = bytes_between(scratch + leg, second_leg);
    first.pass.moved_from = leg;
    first.pass.moved_by = gap;
    first.kernel(first.pass, in, scratch, 1, next_output(in, out, true));
    run_middle(scratch, 1);
    run_middle(second_leg, radix - 1);

    // The head of each leg of the output holds the end of a leg of the work, so its results wait in scratch.
    const Index blocks = ceil_div(bytes_between(out, second_leg) + (radix - 2) * padding_, block_bytes_);
    const Index head_bytes = blocks * block_bytes_;
    Byte* const waiting = scratch + leg;
    last.pass.second_leg += gap;
    Pass head = last.pass;
    head.extent = blocks * block_points_;
    head.out.leg = head_bytes;
    head.out_ahead = 0;
    last.kernel(head, scratch, waiting, 1, nullptr);
    last.pass.skipped = head_bytes;
    last.kernel(last.pass, scratch, out, 1, next_input(in));
    for (int k = 0; k < radix; ++k) std::memcpy(out + k * last.pass.out.leg, waiting + k * head_bytes, head_bytes);
  }

  Index block_points_, block_bytes_;
  Index padding_;
  bool in_output_;
};

}  // namespace

void propose_planar_ffts(const LineSpec& spec, Candidates& candidates) {
  if (!spec.split && !spec.is_rows()) return;
  for (const PlanarPlan& plan : planar_plans(spec))
    candidates.push_back({plan.cost, [spec, plan] { return std::make_unique<PlanarFft>(spec, plan); }});
}

}  // namespace fftlift::cpu
