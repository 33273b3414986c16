// Real transforms of one butterfly, in any layout.
#include "base/text.hpp"
#include "cpu/lines/costs.hpp"

namespace fftlift::cpu {
namespace {

bool is_forward(const LineSpec& spec) {
  return spec.kind == Kind::r2r ? spec.r2r == R2rKind::r2hc : spec.kind == Kind::r2c;
}

// Null if there is none.
RealWholeKernel kernel_of(const LineSpec& spec, const Kernels& kernels) {
  if (spec.n >= std::ssize(*kernels.real_butterflies)) return nullptr;
  const RealButterflies& butterflies = (*kernels.real_butterflies)[spec.n];
  return is_forward(spec) ? butterflies.forward : butterflies.backward;
}

class RealWholeFft final : public Lines {
 public:
  explicit RealWholeFft(const LineSpec& spec) : Lines(formatted("real whole {}", spec.n)) {
    const bool forward = is_forward(spec);
    whole_ = {(forward ? spec.in : spec.out).point, (forward ? spec.out : spec.in).point, spec.in.line, spec.out.line,
              spec.kind == Kind::r2r};
    for (const Kernels* kernels : spec.kernels) {
      const RealWholeKernel kernel = kernel_of(spec, *kernels);
      if (kernels->lanes == 1) single_ = kernel;
      if (kernels->lanes > 1 && kernel && spec.is_columns()) wide_.push_back({kernels->real_lanes, kernel});
    }
  }

  void run(const Byte* in, Byte* out, Index count, Byte* /*scratch*/) const override {
    wide_.empty() ? single_(whole_, in, out, count) : run_columns(in, out, count);
  }

 private:
  struct Wide {
    Index lanes;
    RealWholeKernel kernel;
  };

  [[gnu::noinline]] void run_columns(const Byte* in, Byte* out, Index count) const {
    for (const auto& [lanes, kernel] : wide_) {
      const Index lines = count & -lanes;
      if (lines == 0) continue;
      kernel(whole_, in, out, lines);
      in += lines * whole_.in_step;
      out += lines * whole_.out_step;
      count -= lines;
    }
    if (count > 0) single_(whole_, in, out, count);
  }

  RealWhole whole_{};
  std::vector<Wide> wide_;
  RealWholeKernel single_ = nullptr;
};

}  // namespace

void offer_real_whole(const LineSpec& spec, Offers& offers) {
  if (spec.kind == Kind::r2r && spec.r2r != R2rKind::r2hc && spec.r2r != R2rKind::hc2r) return;
  if (!kernel_of(spec, *spec.kernels.back())) return;
  const auto n = static_cast<double>(spec.n);
  double each = (is_forward(spec) ? 0.55 : 0.6) *
                butterfly_cost(spec, scalar_kernels(spec.precision), {static_cast<int>(spec.n)});
  Index sweeps = 0;
  Index left = spec.count;
  if (spec.is_columns()) {
    for (const Kernels* wide : spec.kernels) {
      if (wide->lanes == 1 || !kernel_of(spec, *wide)) break;
      sweeps += left / wide->real_lanes;
      left %= wide->real_lanes;
    }
  } else {
    each += n * (element_cost(spec, spec.in.point) + element_cost(spec, spec.out.point) - 2);
  }
  const double cost =
      (sweeps > 0 ? 13 : 4) + static_cast<double>(sweeps) * (0.65 * each + n) + static_cast<double>(left) * each;
  offers.push_back({cost / static_cast<double>(spec.count), [spec] { return std::make_unique<RealWholeFft>(spec); }});
}

}  // namespace fftlift::cpu
