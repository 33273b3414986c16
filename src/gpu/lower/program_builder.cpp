#include "gpu/lower/program_builder.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>

namespace fftlift::gpu {
namespace {

using Layout = ProgramBuilder::Layout;

Layout layout_of(const Side& side, const std::optional<TransferLayout>& transfer, Buffer own_array) {
  const bool complex = side.width * side.planes == 2;
  if (transfer) {
    const Index imag = transfer->first_element() + (side.planes == 2 ? transfer->plane_bytes() / side.scalar_bytes : 1);
    return {{Buffer::first_scratch, transfer->first_element(), imag}, transfer->strides(), complex};
  }
  Layout layout{{own_array, 0, side.planes == 2 ? Operand::kOwnPointer : 1}, {}, complex};
  for (const Extent& extent : side.extents) layout.strides.push_back(extent.stride);
  return layout;
}

void append_dim(Map& map, MapDim dim) {
  map.dims[map.rank++] = dim;
  map.points *= dim.n;
}

// The source's fastest dim goes next to the target's, so that the kernel's tiles cover both.
void pair_up_fastest_dims(Map& map) {
  if (map.rank < 3 || map.dims[map.rank - 1].n < kMapTile) return;
  MapDim* const last = map.dims + map.rank - 1;
  MapDim* const fastest = std::ranges::min_element(
      map.dims, last, {}, [](const MapDim& dim) { return std::pair(dim.n < kMapTile, std::abs(dim.source)); });
  if (fastest->n < kMapTile) return;
  const auto place = static_cast<int>(fastest - map.dims);
  if (map.line == place || map.line == map.rank - 2) map.line = place + map.rank - 2 - map.line;
  std::swap(*fastest, last[-1]);
}

}  // namespace

ProgramBuilder::ProgramBuilder(const Problem& problem, Residence residence, const Side& in, const Side& out)
    : problem_(problem), residence_(residence) {
  for (const Extent& extent : in.extents) sizes_.push_back(extent.n);
  if (!residence.input) program_.scratch_bytes = program_.upload.emplace(in).bytes();
  if (!residence.output) program_.download.emplace(out);
  data_ = layout_of(in, program_.upload, Buffer::input);
  output_ = layout_of(out, program_.download, Buffer::output);
}

// All dims, outermost first as in `layout`, but with `inner` innermost, and its last one last if `halved`.
DimList ProgramBuilder::order_by(const Layout& layout, const DimList& inner, bool halved) const {
  DimList order(sizes_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t d) {
    return std::pair(std::ranges::count(inner, d) + (halved && d == inner.back() ? 1 : 0),
                     -std::abs(layout.strides[d]));
  });
  return order;
}

// In the scratch buffer that the data is not in.
Layout ProgramBuilder::dense(const DimList& order, bool complex) const {
  const Buffer free = data_.at.buffer == Buffer::first_scratch ? Buffer::second_scratch : Buffer::first_scratch;
  Layout layout{{free}, std::vector<Index>(sizes_.size()), complex};
  Index stride = complex ? 2 : 1;
  for (auto d = order.rbegin(); d != order.rend(); stride *= sizes_[*d++]) layout.strides[*d] = stride;
  return layout;
}

Layout ProgramBuilder::dense_in_data_order(const DimList& inner, bool complex) const {
  return dense(order_by(data_, inner), complex);
}

Layout ProgramBuilder::dense_in_output_order(const DimList& inner, bool complex) const {
  return dense(order_by(output_, inner), complex);
}

Layout ProgramBuilder::output() const {
  Layout layout = output_;
  if (!residence_.output) layout.at.buffer = dense({}, false).at.buffer;
  return layout;
}

bool ProgramBuilder::lie_alike(const Layout& a, const Layout& b) const {
  for (std::size_t d = 0; d < sizes_.size(); ++d) {
    if (sizes_[d] > 1 && a.strides[d] != b.strides[d]) return false;
  }
  return a.at.real == b.at.real && (!a.complex || a.at.imag == b.at.imag);
}

bool ProgramBuilder::suits_cufft(const DimList& order) const {
  return lie_alike(data_, dense(order, data_.complex)) && (residence_.aligned || is_scratch(data_.at.buffer));
}

bool ProgramBuilder::has_dense_rows(const DimList& group) const { return suits_cufft(order_by(data_, group, true)); }

bool ProgramBuilder::has_dense_columns(std::size_t d) const {
  const DimList order = order_by(data_);
  return order[0] == d && suits_cufft(order);
}

// Threads follow the target's order, so that their writes coalesce.
void ProgramBuilder::map(MapOp op, Layout target, std::optional<std::size_t> line, R2rRecipe recipe) {
  Map map{.op = op, .precision = problem_.precision(), .recipe = recipe};
  for (const std::size_t d : order_by(target)) {
    const MapDim dim{sizes_[d], data_.strides[d], target.strides[d]};
    if (d == line) map.line = map.rank;
    if (d != line && dim.n == 1) continue;
    MapDim* outer = d != line && map.rank > 0 && map.line != map.rank - 1 ? &map.dims[map.rank - 1] : nullptr;
    if (outer && outer->source == dim.n * dim.source && outer->target == dim.n * dim.target) {
      *outer = {outer->n * dim.n, dim.source, dim.target};
      map.points *= dim.n;
    } else {
      append_dim(map, dim);
    }
  }
  pair_up_fastest_dims(map);
  add_operation(map, std::move(target));
}

void ProgramBuilder::copy_to(Layout target) {
  map(data_.complex ? MapOp::copy_complex : MapOp::copy_real, std::move(target));
}

void ProgramBuilder::make_hermitian(const DimList& group, Index real_n) {
  Map map{.op = MapOp::make_hermitian, .precision = problem_.precision()};
  for (const std::size_t d : order_by(data_)) {
    const Index stride = data_.strides[d];
    if (d == group.back()) {
      if (real_n % 2 == 0) append_dim(map, {2, 0, real_n / 2 * stride});
    } else if (sizes_[d] > 1) {
      if (std::ranges::count(group, d) > 0) map.mirrored |= std::uint64_t{1} << map.rank;
      append_dim(map, {sizes_[d], 0, stride});
    }
  }
  add_operation(map, data_);
}

FftShape ProgramBuilder::fft_shape(Kind kind, const DimList& order, std::size_t rank, Index real_n) const {
  FftShape shape{.precision = problem_.precision(), .kind = kind};
  for (std::size_t i = 0; i < order.size(); ++i) {
    if (i + rank < order.size()) {
      shape.batch *= sizes_[order[i]];
    } else {
      shape.n[shape.rank++] = sizes_[order[i]];
    }
  }
  if (kind != Kind::c2c) shape.n[rank - 1] = real_n;
  return shape;
}

void ProgramBuilder::fft(Kind kind, const DimList& group, Index real_n, bool backward) {
  DimList order = order_by(data_, group, kind != Kind::c2c);
  const bool as_columns = kind == Kind::c2c && group.size() == 1 && !suits_cufft(order) && has_dense_columns(group[0]);
  // cuFFT's c2r destroys its input, which must therefore be ours.
  if ((!as_columns && !suits_cufft(order)) || (kind == Kind::c2r && is_in_callers_input())) {
    order = order_by(output_, group, kind != Kind::c2c);
    copy_to(dense(order, data_.complex));
  }
  if (kind == Kind::c2r) make_hermitian(group, real_n);
  FftShape shape = fft_shape(kind, order, group.size(), real_n);
  shape.batch_innermost = as_columns;
  if (kind != Kind::c2c) sizes_[group.back()] = kind == Kind::r2c ? real_n / 2 + 1 : real_n;
  Layout target = dense(as_columns ? order_by(data_) : order, kind != Kind::c2r);
  if (kind == Kind::c2c && is_scratch(data_.at.buffer)) target.at.buffer = data_.at.buffer;
  add_operation(Fft{shape, backward}, std::move(target));
}

void ProgramBuilder::padded_fft(Kind kind, const DimList& group, Index real_n) {
  if (kind == Kind::c2r) make_hermitian(group, real_n);
  FftShape shape = fft_shape(kind, order_by(data_, group, true), group.size(), real_n);
  shape.padded = true;
  add_operation(Fft{shape, kind == Kind::c2r}, data_);
}

void ProgramBuilder::deliver() {
  const bool lies_right = lie_alike(data_, output_);
  if (!residence_.output) {
    if (!lies_right || is_in_callers_input()) copy_to(output());
    return;
  }
  if (data_.at.buffer == Buffer::output) return;
  // The last operation can write the output itself, but only a c2c transform may also be reading that array.
  if (lies_right && residence_.aligned && !program_.operations.empty() && sizes_ == sizes_written_ &&
      (!problem_.in_place() || is_scratch(program_.operations.back().source.buffer) || problem_.kind() == Kind::c2c)) {
    data_.at = program_.operations.back().target = output_.at;
    return;
  }
  if (problem_.in_place() && is_in_callers_input()) copy_to(dense_in_output_order({}, data_.complex));
  copy_to(output());
}

void ProgramBuilder::clear_padding(std::size_t d, Index scalars) {
  Map map{.op = MapOp::clear, .precision = problem_.precision()};
  for (const std::size_t outer : order_by(data_)) {
    if (outer != d && sizes_[outer] > 1) append_dim(map, {sizes_[outer], 0, data_.strides[outer]});
  }
  append_dim(map, {scalars, 0, 1});
  const Operand padding{data_.at.buffer, data_.at.real + sizes_[d]};
  program_.operations.push_back({map, padding, padding});
}

void ProgramBuilder::add_operation(const std::variant<Fft, Map>& work, Layout target) {
  program_.operations.push_back({work, data_.at, target.at});
  data_ = std::move(target);
  sizes_written_ = sizes_;
  Index bytes = (data_.complex ? 2 : 1) * scalar_bytes(problem_.precision());
  for (const Index n : sizes_) bytes *= n;
  if (is_scratch(data_.at.buffer)) program_.scratch_bytes = std::max(program_.scratch_bytes, bytes);
}

Program ProgramBuilder::finish() && {
  constexpr Index alignment = 512;
  program_.result = data_.at.buffer;
  program_.scratch_bytes = round_up(program_.scratch_bytes, alignment);
  program_.scratch_buffers = program_.upload ? 1 : 0;
  for (const Operation& operation : program_.operations) {
    if (!is_scratch(operation.target.buffer)) continue;
    program_.scratch_buffers = std::max(program_.scratch_buffers, static_cast<int>(operation.target.buffer) + 1);
  }
  return std::move(program_);
}

}  // namespace fftlift::gpu
