#include "cpu/lines/lines.hpp"

#include <algorithm>

#include "cpu/lines/costs.hpp"

namespace fftlift::cpu {
namespace {

const Kernels& widest_within(KernelSet set, int Kernels::*lanes, Index length) {
  const auto found = std::ranges::find_if(set, [&](const Kernels* kernels) { return kernels->*lanes <= length; });
  return found == set.end() ? *set.back() : **found;
}

}  // namespace

LineSpec LineSpec::part(Kind part_kind, Index part_n, Index part_count, LineSide from, LineSide to) const {
  return {.kernels = kernels,
          .precision = precision,
          .kind = part_kind,
          .n = part_n,
          .count = part_count,
          .in = from,
          .out = to,
          .threads = threads};
}

const Kernels& LineSpec::kernels_for_complex(Index length) const {
  return widest_within(kernels, &Kernels::lanes, length);
}

const Kernels& LineSpec::kernels_for_reals(Index length) const {
  return widest_within(kernels, &Kernels::real_lanes, length);
}

Offers unstaged_offers_for(const LineSpec& spec) {
  Offers offers;
  offer_matrices(spec, offers);
  if (spec.kind == Kind::c2c) {
    offer_whole_ffts(spec, offers);
    offer_column_ffts(spec, offers);
    offer_row_ffts(spec, offers);
    offer_short_lines(spec, offers);
    offer_four_step(spec, offers);
    offer_rader(spec, offers);
    offer_bluestein(spec, offers);
  } else if (spec.kind == Kind::r2r) {
    offer_real_whole(spec, offers);
    offer_r2r(spec, offers);
    offer_halfcomplex(spec, offers);
    offer_type1_split(spec, offers);
  } else {
    offer_real_whole(spec, offers);
    offer_real_rows(spec, offers);
    offer_real_decimation(spec, offers);
    offer_real_copies(spec, offers);
    offer_real_rader(spec, offers);
  }
  keep_promising(offers);
  return offers;
}

Offers offers_for(const LineSpec& spec) {
  Offers offers = unstaged_offers_for(spec);
  offer_staged(spec, offers);
  keep_promising(offers);
  return offers;
}

}  // namespace fftlift::cpu
