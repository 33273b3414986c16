// r2c and c2r on rows of even length, by a complex FFT of half the size.
//
// Read as complex numbers, a row has its even points in the real parts and its odd points in the imaginary parts. The
// FFT of that mixes the spectra of the two, and bins k and n/2 - k together are enough to part them and to combine them
// into the row's own spectrum. That is untangling. A c2r tangles first, and then runs the FFT backward.
#include "cpu/lines/chunk.hpp"
#include "cpu/lines/complex/codelet_fft.hpp"
#include "cpu/lines/costs.hpp"
#include "cpu/lines/prefetching.hpp"
#include "cpu/lines/real/untangling.hpp"
#include "cpu/team.hpp"

namespace fftlift::cpu {
namespace {

// A long r2c is untangled in the output. A short one goes through a buffer, whose vectors are aligned.
bool uses_buffer(const LineSpec& spec) {
  return spec.kind == Kind::c2r || spec.in_place || spec.n * spec.real_bytes() <= kChunkBytes;
}

Chunk chunk_of(const LineSpec& spec) {
  return {false, std::clamp<Index>(kChunkBytes / 2 / (spec.n * spec.real_bytes()), 1, spec.count)};
}

LineSpec core_of(const LineSpec& spec) {
  const Chunk chunk = chunk_of(spec);
  const bool forward = spec.kind == Kind::r2c;
  const LineSide signal{spec.complex_bytes(), (forward ? spec.in : spec.out).line};
  const LineSide spectrum = uses_buffer(spec) ? chunk.side(spec.n / 2, spec.complex_bytes()) : spec.out;
  LineSpec core =
      spec.part(Kind::c2c, spec.n / 2, chunk.lines, forward ? signal : spectrum, forward ? spectrum : signal);
  core.backward = !forward;
  core.out_of_cache = spec.out_of_cache;
  if (!forward && !spec.in_place) core.repeats = spec.repeats * spec.count / chunk.lines;
  return core;
}

const Kernels& kernels_of(const LineSpec& spec) { return spec.kernels_for_complex(spec.n / 4); }

template <Kind TheKind>
class RealRows final : public Lines {
 public:
  RealRows(const LineSpec& spec, const Candidate& core)
      : Lines(kForward ? "r2c" : "c2r"),
        spec_(spec),
        chunk_(chunk_of(spec)),
        buffered_(uses_buffer(spec)),
        kernel_(kForward ? kernels_of(spec).rows.untangle : kernels_of(spec).rows.tangle),
        core_(adopt(core.build())),
        team_(spec.threads, 0) {
    const LineSpec inner = core_of(spec);
    if (buffered_) reserve(chunk_.bytes(inner.n, spec.complex_bytes()));
    batch_ = {inner.n,         (kForward ? inner.out : spec.in).line, (kForward ? spec.out : inner.in).line, 0,
              inner.n / 2 + 1, keep(untangling_table(spec))};
    if (spec.count > 1 && (spec.out_of_cache || (kForward && buffered_ && has_cold_output(spec))))
      batch_.ahead = chunk_.lines * (kForward ? spec.out : spec.in).line;
  }

  void run(const Byte* in, Byte* out, Index count, Byte* scratch) const override {
    chunk_.for_each(spec_, in, out, count, [&](const Byte* from, Byte* to, Index lines) {
      if constexpr (kForward) {
        Byte* spectrum = buffered_ ? scratch : to;
        core_->run(from, spectrum, lines, child_scratch(scratch));
        run_in_ranges(team_, kernel_, batch_, spectrum, to, lines);
      } else {
        run_in_ranges(team_, kernel_, batch_, from, scratch, lines);
        core_->run(scratch, to, lines, child_scratch(scratch));
      }
    });
  }

 private:
  static constexpr bool kForward = TheKind == Kind::r2c;

  LineSpec spec_;
  Chunk chunk_;
  bool buffered_;
  LineKernel kernel_;
  LineBatch batch_{};
  std::unique_ptr<Lines> core_;
  Team team_;
};

// Where the core is a codelet, one kernel may do both steps in registers.
class RealRowCodelet final : public Lines {
 public:
  RealRowCodelet(const LineSpec& spec, const Kernels& kernels, PassKernel kernel)
      : Lines(spec.kind == Kind::r2c ? "fused r2c" : "fused c2r"), kernel_(kernel) {
    LineSpec core = core_of(spec);
    core.in.line = spec.in.line;
    core.out.line = spec.out.line;
    core.in_place = spec.in_place;
    core.count = spec.count;
    core_ = adopt(std::make_unique<CodeletFft>(core, kernels));
    pass_ = core_->pass();
    pass_.roots = keep(spread_untangling_table(spec, kernels.lanes));
  }

  void run(const Byte* in, Byte* out, Index count, Byte* /*scratch*/) const override { kernel_(pass_, in, out, count); }

 private:
  Pass pass_;
  PassKernel kernel_;
  std::unique_ptr<CodeletFft> core_;
};

void propose_fused_codelets(const LineSpec& spec, Candidates& candidates) {
  if (spec.n / 2 > kMostCodeletPoints) return;
  for (const Kernels* kernels : spec.kernels) {
    const Codelets& codelets = (*kernels->codelets)[spec.n / 2];
    const PassKernel kernel = spec.kind == Kind::r2c ? codelets.r2c : codelets.c2r;
    if (!kernel) continue;
    const double untangling = costs.cpu.untangle_in_registers * static_cast<double>(spec.n) / kernels->real_lanes;
    candidates.push_back({codelet_cost(core_of(spec), *kernels) + untangling,
                          [=] { return std::make_unique<RealRowCodelet>(spec, *kernels, kernel); }});
  }
}

}  // namespace

void propose_real_rows(const LineSpec& spec, Candidates& candidates) {
  if (!spec.is_rows() || spec.n % 2 == 1 || spec.n == 2) return;
  propose_fused_codelets(spec, candidates);
  const double untangling =
      costs.cpu.untangle_row +
      shared_cost(spec, costs.cpu.untangle * stream_cost(spec, kernels_of(spec), spec.n, costs.cpu.untangle_vector),
                  spec.n) +
      costs.cpu.real_chunk / static_cast<double>(chunk_of(spec).lines);
  for (const Candidate& core : candidates_for(core_of(spec))) {
    candidates.push_back({core.cost + untangling, [spec, core]() -> std::unique_ptr<Lines> {
                            if (spec.kind == Kind::r2c) return std::make_unique<RealRows<Kind::r2c>>(spec, core);
                            return std::make_unique<RealRows<Kind::c2r>>(spec, core);
                          }});
  }
}

}  // namespace fftlift::cpu
