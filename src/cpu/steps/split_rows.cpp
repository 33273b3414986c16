// Rows of split arrays that fit the first cache, for which a copy on each side would add half to the time.
#include "cpu/caches.hpp"
#include "cpu/lines/row_fft.hpp"
#include "cpu/lines/whole_fft.hpp"
#include "cpu/steps/step.hpp"

namespace fftlift::cpu {
namespace {

class SplitWhole final : public Step {
 public:
  SplitWhole(const LineSpec& spec, const Kernels& kernels)
      : Step("split"),
        whole_(adopt(std::make_unique<WholeFft>(spec, kernels))),
        pass_(whole_->pass()),
        kernel_((*kernels.wholes)[spec.n].split),
        count_(spec.count) {}

  void run(const Arrays& arrays, Byte* /*scratch*/) const override { kernel_(pass_, arrays, count_); }

 private:
  std::unique_ptr<WholeFft> whole_;
  Pass pass_;
  SplitKernel kernel_;
  Index count_;
};

class SplitRows final : public Step {
 public:
  SplitRows(const LineSpec& spec, const Offer& offer)
      : Step("split"), rows_(adopt(offer.build())), count_(spec.count) {}

  void run(const Arrays& arrays, Byte* scratch) const override {
    static_cast<const RowFft&>(*rows_).run_split(arrays, count_, scratch);
  }

 private:
  std::unique_ptr<Lines> rows_;
  Index count_;
};

}  // namespace

StepPtr plan_split_rows(const Problem& problem, const Setting& setting) {
  if (!problem.split() || problem.kind() != Kind::c2c || problem.axes().size() != 1 || problem.loops().size() > 1)
    return nullptr;
  const Dim& axis = problem.axes()[0];
  const Dim batch = problem.loops().empty() ? Dim{} : problem.loops()[0];
  const Index real = scalar_bytes(problem.precision());
  if (2 * axis.n * real > kFirstCacheBytes || axis.in != 1 || axis.out != 1 ||
      (problem.in_place() && batch.in != batch.out))
    return nullptr;
  const LineSpec spec{.kernels = kernels_for(problem.precision(), setting.simd),
                      .precision = problem.precision(),
                      .n = axis.n,
                      .count = batch.n,
                      .in = {real, batch.in * real},
                      .out = {real, batch.out * real},
                      .split = true};
  for (const Kernels* kernels : spec.kernels) {
    if (axis.n > kMostWholePoints || !(*kernels->wholes)[axis.n].split) continue;
    if (setting.survey) return plan_nothing(1.2 * whole_cost(spec, *kernels) * static_cast<double>(batch.n));
    return std::make_unique<SplitWhole>(spec, *kernels);
  }
  // The widest vectors copy a middling row for less than it costs to pass over it in halves of vectors.
  const bool widest = spec.kernels[0]->real_lanes * real == kCacheLine;
  if (widest && axis.n > 64 && 2 * axis.n * real <= kFirstCacheBytes / 4) return nullptr;
  Offers offers;
  offer_row_ffts(spec, offers);
  if (offers.empty()) return nullptr;
  const Offer& best = *std::ranges::min_element(offers, {}, &Offer::cost);
  if (setting.survey) return plan_nothing(best.cost * static_cast<double>(batch.n));
  return std::make_unique<SplitRows>(spec, best);
}

}  // namespace fftlift::cpu
