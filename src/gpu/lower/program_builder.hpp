// Writes a Program an operation at a time, keeping track of where the data is and how it lies.
#pragma once

#include <optional>
#include <vector>

#include "gpu/lower/program.hpp"

namespace fftlift::gpu {

// Positions in Side::extents.
using DimList = std::vector<std::size_t>;

class ProgramBuilder {
 public:
  struct Layout {
    Operand at;
    std::vector<Index> strides;
    bool complex;
  };

  ProgramBuilder(const Problem& problem, Residence residence, const Side& in, const Side& out);

  // Set a size before the map that changes it, or to drop the end of a dim.
  Index& size(std::size_t d) { return sizes_[d]; }

  bool is_in_callers_input() const { return data_.at.buffer == Buffer::input; }

  // Whether cuFFT can take the data as it lies: these dims as rows, the last one halved, or this dim as columns.
  bool has_dense_rows(const DimList& group) const;
  bool has_dense_columns(std::size_t d) const;

  // Targets for a map. The dense ones have `inner` innermost, and the other dims in the order named.
  Layout dense_in_data_order(const DimList& inner, bool complex) const;
  Layout dense_in_output_order(const DimList& inner, bool complex) const;
  Layout output() const;

  void map(MapOp op, Layout target, std::optional<std::size_t> line = {}, R2rRecipe recipe = {});
  void make_hermitian(const DimList& group, Index real_n);

  // Repacks first if need be. The last of a real transform's group is its halved dim.
  void fft(Kind kind, const DimList& group, Index real_n, bool backward);

  // In place on dense rows, whose real side is padded to the length of the complex.
  void padded_fft(Kind kind, const DimList& group, Index real_n);

  // Leaves the data in the layout of the output.
  void deliver();

  // Zeroes the scalars after each real row along `d`, which would otherwise cross the link with whatever was there.
  void clear_padding(std::size_t d, Index scalars);

  Program finish() &&;

 private:
  DimList order_by(const Layout& layout, const DimList& inner = {}, bool halved = false) const;
  Layout dense(const DimList& order, bool complex) const;
  bool lie_alike(const Layout& a, const Layout& b) const;
  bool suits_cufft(const DimList& order) const;
  FftShape fft_shape(Kind kind, const DimList& order, std::size_t rank, Index real_n) const;
  void copy_to(Layout target);
  void add_operation(const std::variant<Fft, Map>& work, Layout target);

  const Problem& problem_;
  Residence residence_;
  Program program_;
  std::vector<Index> sizes_;
  std::vector<Index> sizes_written_;  // by the last operation
  Layout data_, output_;
};

}  // namespace fftlift::gpu
