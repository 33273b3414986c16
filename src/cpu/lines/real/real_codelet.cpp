#include "cpu/lines/real/real_codelet.hpp"

#include "base/text.hpp"
#include "cpu/lines/costs.hpp"

namespace fftlift::cpu {
namespace {

bool is_forward(const LineSpec& spec) {
  return spec.kind == Kind::r2r ? spec.r2r == R2rKind::r2hc : spec.kind == Kind::r2c;
}

double unpacked_cost(const LineSpec& spec) {
  return (is_forward(spec) ? costs.cpu.real_codelet_forward : costs.cpu.real_codelet_backward) *
         butterfly_cost(spec, scalar_kernels(spec.precision), {static_cast<int>(spec.n)});
}

RealCodelet in_direction(const LineSpec& spec, const RealCodelets& codelets) {
  return is_forward(spec) ? codelets.forward : codelets.backward;
}

class RealCodeletFft final : public Lines {
 public:
  explicit RealCodeletFft(const LineSpec& spec)
      : Lines(formatted("real codelet {}", spec.n)),
        layout_(real_layout_of(spec)),
        imag_(layout_.halfcomplex ? spec.n * layout_.bin : spec.real_bytes()) {
    for (const Kernels* kernels : spec.kernels) {
      const RealCodelet kernel = real_codelet(spec, *kernels);
      if (kernels->lanes == 1) single_ = kernel;
      if (kernels->lanes > 1 && kernel && spec.is_columns()) wide_.push_back({kernels->real_lanes, kernel});
    }
    // The lines that vectors leave over must round as the others do.
    if (!wide_.empty()) single_ = in_direction(spec, (*spec.kernels.back()->real_butterflies)[spec.n].unpacked);
  }

  void run(const Byte* in, Byte* out, Index count, Byte* /*scratch*/) const override {
    wide_.empty() ? single_(layout_, in, out, count, imag_) : run_columns(in, out, count);
  }

 private:
  struct Wide {
    Index lanes;
    RealCodelet kernel;
  };

  [[gnu::noinline]] void run_columns(const Byte* in, Byte* out, Index count) const {
    for (const auto& [lanes, kernel] : wide_) {
      const Index lines = count & -lanes;
      if (lines == 0) continue;
      kernel(layout_, in, out, lines, imag_);
      in += lines * layout_.in_stride;
      out += lines * layout_.out_stride;
      count -= lines;
    }
    if (count > 0) single_(layout_, in, out, count, imag_);
  }

  RealLayout layout_;
  Index imag_;
  std::vector<Wide> wide_;
  RealCodelet single_ = nullptr;
};

}  // namespace

RealLayout real_layout_of(const LineSpec& spec) {
  const bool forward = is_forward(spec);
  const bool halfcomplex = spec.kind == Kind::r2r;
  const Index bin = (forward ? spec.out : spec.in).point;
  return {
      (forward ? spec.in : spec.out).point, bin, halfcomplex ? -bin : bin, spec.in.line, spec.out.line, halfcomplex};
}

RealCodelet real_codelet(const LineSpec& spec, const Kernels& kernels) {
  if (spec.n >= std::ssize(*kernels.real_butterflies)) return nullptr;
  const RealButterflies& butterflies = (*kernels.real_butterflies)[spec.n];
  return in_direction(spec, butterflies.packed.forward ? butterflies.packed : butterflies.unpacked);
}

double real_codelet_cost(const LineSpec& spec) {
  const Kernels& single = *spec.kernels.back();
  if (!(*single.real_butterflies)[spec.n].packed.forward) return unpacked_cost(spec);
  return butterfly_cost(spec, single, {static_cast<int>(spec.n / 2)}) +
         costs.cpu.real_codelet_untangle * static_cast<double>(spec.n);
}

void propose_real_codelet(const LineSpec& spec, Candidates& candidates) {
  if (spec.kind == Kind::r2r && spec.r2r != R2rKind::r2hc && spec.r2r != R2rKind::hc2r) return;
  if (!real_codelet(spec, *spec.kernels.back())) return;
  const auto n = static_cast<double>(spec.n);
  double each = real_codelet_cost(spec);
  Index sweeps = 0;
  Index left = spec.count;
  if (spec.is_columns()) {
    for (const Kernels* wide : spec.kernels) {
      if (wide->lanes == 1 || !real_codelet(spec, *wide)) break;
      sweeps += left / wide->real_lanes;
      left %= wide->real_lanes;
    }
  } else {
    each += n * stride_penalties(spec);
  }
  const double cost = (sweeps > 0 ? costs.cpu.real_codelet_vector_call : costs.cpu.real_codelet_call) +
                      static_cast<double>(sweeps) * (sweeps > 0 ? costs.cpu.real_codelet_vector * unpacked_cost(spec) +
                                                                      costs.cpu.real_codelet_vector_point * n
                                                                : 0) +
                      static_cast<double>(left) * each;
  candidates.push_back(
      {cost / static_cast<double>(spec.count), [spec] { return std::make_unique<RealCodeletFft>(spec); }});
}

}  // namespace fftlift::cpu
