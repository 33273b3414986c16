// The four-step FFT, for rows past the cache and rows that threads share. problem/decomposition.hpp has the algebra.
//
// The line is a matrix. A strip of its columns is transformed into a buffer, then twiddled and stored transposed. The
// rows have so become columns, which are transformed where they lie, and that leaves the spectrum in order. Memory is
// crossed only twice, and the strips are independent. Each twiddle is the product of a coarse and a fine one, so the
// tables are far smaller than the line.
#include <cmath>

#include "base/text.hpp"
#include "cpu/caches.hpp"
#include "cpu/lines/costs.hpp"
#include "cpu/lines/strips.hpp"
#include "cpu/row_twiddles.hpp"
#include "cpu/team.hpp"
#include "problem/decomposition.hpp"

namespace fftlift::cpu {
namespace {

struct FourStepShape {
  Index rows, columns;  // of the input
  Index strip;          // columns at a time
  SharedStrips second_strips;
  Candidate first, second;
};

class FourStepFft final : public Lines {
 public:
  FourStepFft(const LineSpec& spec, const FourStepShape& shape)
      : Lines(formatted("four-step {}x{}", shape.rows, shape.columns)),
        spec_(spec),
        rows_(shape.rows),
        columns_(shape.columns),
        strip_(shape.strip),
        second_strips_(shape.second_strips),
        band_(kFineRowBytes / spec.complex_bytes()),
        twiddle_and_transpose_(spec.kernels_for_complex(std::min(rows_, strip_)).twiddle_and_transpose),
        first_(adopt(shape.first.build())),
        second_(adopt(shape.second.build())),
        strip_bytes_(round_up(rows_ * strip_ * spec.complex_bytes(), kCacheLine)),
        team_(make_team(spec.threads, std::max(strip_bytes_ + first_->scratch_bytes(), second_->scratch_bytes()))),
        middle_at_(reserve(spec.in_place ? spec.n * spec.complex_bytes() : 0)),
        fine_(keep(twiddle_matrix(spec, rows_, band_, 1))),
        coarse_(keep(twiddle_matrix(spec, ceil_div(columns_, band_), rows_, band_))) {}

  void run(const Byte* in, Byte* out, Index count, Byte* scratch) const override {
    for (; count > 0; --count, in += spec_.in.line, out += spec_.out.line) {
      Byte* middle = spec_.in_place ? scratch + middle_at_ : out;
      team_.run(ceil_div(columns_, strip_), child_scratch(scratch), [&](Index begin, Index end, Byte* own) {
        for (Index i = begin; i < end; ++i)
          transform_strip(in, middle, i * strip_, std::min(strip_, columns_ - i * strip_), own);
      });
      transform_columns(middle, out, child_scratch(scratch));
    }
  }

 private:
  void transform_columns(const Byte* middle, Byte* out, Byte* scratch) const {
    if (team_.threads() == 1) return second_->run(middle, out, rows_, scratch);
    team_.run(second_strips_.count(), scratch, [&](Index begin, Index end, Byte* own) {
      for (Index i = begin; i < end; ++i) {
        const auto [first, width] = second_strips_.at(i, out);
        second_->run(middle + first * spec_.complex_bytes(), out + first * spec_.complex_bytes(), width, own);
      }
    });
  }

  void transform_strip(const Byte* in, Byte* middle, Index first_column, Index width, Byte* strip) const {
    const Index element = spec_.complex_bytes();
    first_->run(in + first_column * element, strip, width, strip + strip_bytes_);
    for (Index done = 0; done < width; done += band_) {
      const Index column = first_column + done;
      const Block block{rows_, std::min(band_, width - done), strip_ * element, element, element, rows_ * element};
      twiddle_and_transpose_(block, strip + done * element, fine_, coarse_ + column / band_ * rows_ * element,
                             middle + column * rows_ * element);
    }
  }

  LineSpec spec_;
  Index rows_, columns_, strip_;
  SharedStrips second_strips_;
  Index band_;  // columns that share a coarse twiddle
  decltype(Kernels::twiddle_and_transpose) twiddle_and_transpose_;
  std::unique_ptr<Lines> first_, second_;
  Index strip_bytes_;
  Team team_;
  Index middle_at_;
  const Byte* fine_;
  const Byte* coarse_;
};

// As wide as fits an eighth of the cache, and leaves every thread some strips.
Index strip_for(const LineSpec& spec, Index points, Index columns) {
  const Index bytes = std::min(second_cache_bytes() / 8 / points,
                               columns * spec.complex_bytes() / (spec.threads == 1 ? 1 : 2 * spec.threads));
  return std::min(columns, std::clamp(round_down(bytes, kFineRowBytes), kFineRowBytes, kKiB) / spec.complex_bytes());
}

void propose_shape(const LineSpec& spec, Index rows, Candidates& candidates) {
  const Index element = spec.complex_bytes();
  const Index columns = spec.n / rows;
  const Index strip = strip_for(spec, rows, columns);
  const FourStep halves = four_step(spec.line(), rows, 2, 2 * rows);
  LineSpec first = LineSpec::of(spec.kernels, halves.columns, halves.columns.loops()[0]);
  LineSpec second = LineSpec::of(spec.kernels, halves.rows, halves.rows.loops()[0]);
  first.count = strip;
  first.out = {strip * element, element};
  const SharedStrips second_strips(second, 1, spec.threads);
  if (spec.threads > 1) second.count = second_strips.usual_width();
  second.in_memory = 2 * spec.n * element > all_caches_bytes(spec.threads);
  const Index twiddle_bytes = spec.n * element / kFineRowBytes * element;
  for (LineSpec* part : {&first, &second}) {
    part->out_of_cache = spec.out_of_cache || 2 * spec.n * element > second_cache_bytes();
    part->budget = budget_for_each(spec.threads, spec.budget - std::min(twiddle_bytes, spec.budget / 2));
    part->in_team = spec.in_team || spec.threads > 1;
    part->simd = spec.simd;
  }
  second.in_place = !spec.in_place;
  const FourStepShape shape{rows, columns, strip, second_strips, candidates_for(first)[0], candidates_for(second)[0]};
  const double twiddles = stream_cost(spec, spec.kernels_for_complex(std::min(rows, strip)), 2 * rows * strip,
                                      costs.cpu.four_step_twiddle) /
                          static_cast<double>(strip);
  const double trip = stream_cost(spec, *spec.kernels[0], 2 * spec.n, 0);
  const auto half = [&](double each, Index lines, Index width) {
    const double work = static_cast<double>(lines) * each + trip;
    if (spec.threads == 1) return work;
    return loop_cost({work, spec.n * element, spec.threads, ceil_div(lines, width), true, lines * element});
  };
  candidates.push_back({half(shape.first.cost + page_walk_cost(first) + twiddles, columns, strip) +
                            half(shape.second.cost + page_walk_cost(second), rows, second.count),
                        [spec, shape] { return std::make_unique<FourStepFft>(spec, shape); }});
}

}  // namespace

void propose_four_step(const LineSpec& spec, Candidates& candidates) {
  if (!spec.is_rows()) return;
  const bool long_enough = spec.threads > 1 || 4 * spec.n * spec.complex_bytes() > second_cache_bytes();
  const bool smooth = is_smooth(spec.n, kLargestRadix);
  if (smooth && !long_enough) return;
  std::vector<Index> sizes = divisors(spec.n);
  std::erase_if(sizes, [&](Index rows) { return rows == 1 || rows == spec.n; });
  const double ideal = std::log(static_cast<double>(spec.n)) / 2 - 0.1;
  std::ranges::stable_sort(sizes, {},
                           [&](Index rows) { return std::abs(std::log(static_cast<double>(rows)) - ideal); });
  sizes.resize(std::min<std::size_t>(sizes.size(), smooth ? 4 : 2));
  for (const Index rows : sizes) propose_shape(spec, rows, candidates);
}

}  // namespace fftlift::cpu
