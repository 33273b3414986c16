// Each kind of transform in terms of cuFFT, which takes up to three axes at a time. Each r2r axis is a gather, a DFT
// and a finish, and those two maps repack as they go.
#include <algorithm>
#include <cassert>
#include <numeric>

#include "gpu/lower/program_builder.hpp"
#include "gpu/lower/validation.hpp"

namespace fftlift::gpu {
namespace {

// cuFFT has no plan of size 1, and for odd sizes it packs two real rows into one complex one, which would carry a NaN
// or a large value's rounding from one batch entry into another.
bool has_real_plan(const Problem& problem, Index n) { return n % 2 == 0 || (n > 1 && problem.loops().empty()); }

DimList take_group(DimList& axes) {
  const auto first = axes.end() - std::min<Index>(kMostFftRank, std::ssize(axes));
  DimList group(first, axes.end());
  axes.erase(first, axes.end());
  return group;
}

void lower_c2c(ProgramBuilder& builder, DimList axes, bool backward) {
  std::erase_if(axes, [&](std::size_t d) { return builder.size(d) == 1; });
  while (!axes.empty()) builder.fft(Kind::c2c, take_group(axes), 0, backward);
}

// The halved axis is the last of `axes`, and is transformed first by r2c and last by c2r.
void lower_r2c(ProgramBuilder& builder, const Problem& problem, DimList axes) {
  const std::size_t halved = axes.back();
  const Index n = builder.size(halved);
  if (has_real_plan(problem, n)) {
    builder.fft(Kind::r2c, take_group(axes), n, false);
    return lower_c2c(builder, axes, false);
  }
  builder.map(MapOp::widen, builder.dense_in_output_order(axes, true));
  lower_c2c(builder, axes, false);
  builder.size(halved) = n / 2 + 1;
}

void lower_c2r(ProgramBuilder& builder, const Problem& problem, DimList axes) {
  const std::size_t halved = axes.back();
  const Index n = problem.axes().back().n;
  if (has_real_plan(problem, n)) {
    // A pass that is needed anyway also serves as the copy that keeps the caller's input.
    if (builder.is_in_callers_input() && axes.size() > 1 && builder.has_dense_columns(axes[0])) {
      lower_c2c(builder, {axes[0]}, true);
      axes.erase(axes.begin());
    }
    const DimList group = take_group(axes);
    lower_c2c(builder, axes, true);
    return builder.fft(Kind::c2r, group, n, true);
  }
  axes.pop_back();
  lower_c2c(builder, axes, true);
  builder.size(halved) = n;
  builder.map(MapOp::complete_spectrum, builder.dense_in_output_order({halved}, true), halved);
  lower_c2c(builder, {halved}, true);
  builder.map(MapOp::copy_real, builder.output());
}

void lower_r2r(ProgramBuilder& builder, const Problem& problem, const DimList& axes) {
  for (std::size_t i = axes.size(); i-- > 0;) {
    const std::size_t d = axes[i];
    const R2rRecipe recipe{problem.axes()[i].r2r, problem.axes()[i].n};
    builder.size(d) = recipe.core_size();
    builder.map(MapOp::r2r_gather, builder.dense_in_data_order({d}, recipe.core_is_complex()), d, recipe);
    recipe.core_is_complex() ? lower_c2c(builder, {d}, false) : lower_r2c(builder, problem, {d});
    builder.size(d) = recipe.n;
    builder.map(MapOp::r2r_finish, i == 0 ? builder.output() : builder.dense_in_output_order({}, false), d, recipe);
  }
}

Side spectrum_of(const Problem& problem) { return problem.complex_in() ? input_side(problem) : output_side(problem); }

// FFTW's usual layout for real data in place: each real row starts where its spectrum does, and is padded to that
// length. The padding belongs to the transform, so it can cross the link with the rows, which keeps a dense array
// whole.
bool has_padded_rows(const Problem& problem) {
  if (!is_halved(problem.kind()) || !problem.in_place() || problem.split()) return false;
  const Dim& halved = problem.axes().back();
  const auto shared = [&](const Dim& dim) { return &dim == &halved || dim.in == dim.out; };
  const Side spectrum = spectrum_of(problem);
  return (problem.complex_in() ? halved.out : halved.in) == 1 && spectrum.extents.back().stride == 2 &&
         std::ranges::all_of(problem.loops(), shared) && std::ranges::all_of(problem.axes(), shared) &&
         spectrum.is_disjoint();
}

// That layout is cuFFT's too, so if one of its plans does it all, nothing is repacked.
std::optional<ProgramBuilder> lower_padded(const Problem& problem, Residence residence, const DimList& axes) {
  if (!has_padded_rows(problem) || axes.size() > kMostFftRank) return std::nullopt;
  const Index n = problem.axes().back().n;
  ProgramBuilder builder(problem, residence, spectrum_of(problem), spectrum_of(problem));
  if (!has_real_plan(problem, n) || !builder.has_dense_rows(axes)) return std::nullopt;
  builder.padded_fft(problem.kind(), axes, n);
  return builder;
}

ProgramBuilder lower_any(const Problem& problem, Residence residence, const DimList& axes) {
  Side in = input_side(problem);
  Side out = output_side(problem);
  const Index padding = !residence.any() && has_padded_rows(problem) ? 2 - problem.axes().back().n % 2 : 0;
  if (padding > 0) (problem.complex_in() ? out : in).extents.back().n += padding;
  ProgramBuilder builder(problem, residence, in, out);
  if (padding > 0 && problem.kind() == Kind::r2c) builder.size(axes.back()) -= padding;
  switch (problem.kind()) {
    case Kind::c2c: lower_c2c(builder, axes, problem.backward()); break;
    case Kind::r2c: lower_r2c(builder, problem, axes); break;
    case Kind::c2r: lower_c2r(builder, problem, axes); break;
    case Kind::r2r: lower_r2r(builder, problem, axes); break;
  }
  builder.deliver();
  if (padding > 0 && problem.kind() == Kind::c2r) builder.clear_padding(axes.back(), padding);
  return builder;
}

}  // namespace

Program lower(const Problem& problem, Residence residence) {
  DimList axes(problem.axes().size());
  std::iota(axes.begin(), axes.end(), problem.loops().size());
  auto padded = lower_padded(problem, residence, axes);
  ProgramBuilder builder = padded ? std::move(*padded) : lower_any(problem, residence, axes);
  // FFTW gives exact zeros for the imaginary parts at frequencies 0 and n/2, and programs test for them.
  if (problem.kind() == Kind::r2c && axes.size() == 1) builder.make_hermitian(axes, problem.axes()[0].n);
  Program program = std::move(builder).finish();
  assert(!find_flaw(program));
  return program;
}

}  // namespace fftlift::gpu
