// Kernels that only move data: strided copies, transposes, and the change between split and interleaved arrays.
#pragma once

#include "cpu/kernels/complexes.hpp"

namespace fftlift::cpu::FFTLIFT_BUILD {

// Makes the columns the direction in which the output is denser.
FFTLIFT_INLINE Block oriented(const Block& b) {
  const bool turn = b.columns == 1 || (b.rows > 1 && magnitude(b.out_row) < magnitude(b.out_column));
  return turn ? Block{b.columns, b.rows, b.in_column, b.in_row, b.out_column, b.out_row} : b;
}

// Calls body(in offset, out offset) for each element, along the longer side if the other is short.
template <class Body>
FFTLIFT_INLINE void for_each_element(Block b, const Body& body) {
  constexpr Index band = 64;
  if (b.columns < 4 && b.rows > b.columns) b = {b.columns, b.rows, b.in_column, b.in_row, b.out_column, b.out_row};
  for (Index begin = 0; begin < b.columns; begin += band) {
    const Index end = begin + band < b.columns ? begin + band : b.columns;
    for (Index row = 0; row < b.rows; ++row) {
      _Pragma("GCC unroll 4") for (Index column = begin; column < end; ++column) {
        body(row * b.in_row + column * b.in_column, row * b.out_row + column * b.out_column);
      }
    }
  }
}

// Calls body(row, column) for the corners of squares that cover a block, a band of columns at a time.
template <Index Side, class Body>
FFTLIFT_INLINE void for_each_square(Index rows, Index columns, const Body& body) {
  constexpr Index band = 32;
  for (Index begin = 0; begin < columns; begin += band) {
    const Index end = begin + band < columns ? begin + band : columns;
    for (Index row = 0; row < rows; row += Side) {
      for (Index column = begin; column < end; column += Side) {
        body(row + Side > rows ? rows - Side : row, column + Side > columns ? columns - Side : column);
      }
    }
  }
}

// Elements are `Width` reals.
template <int Width>
FFTLIFT_KERNEL void copy(const Block& block, const Byte* in, Byte* out) {
  constexpr Index bytes = Width * kRealBytes;
  constexpr Index side = Reals::kLanes / Width;
  const Block b = oriented(block);
  const Index row_bytes = b.columns * bytes;
  if (b.in_column == bytes && b.out_column == bytes && row_bytes > 2 * kKiB) {
    for (Index row = 0; row < b.rows; ++row) std::memcpy(out + row * b.out_row, in + row * b.in_row, row_bytes);
    return;
  }
  if constexpr (side > 1) {
    if (b.out_column == bytes && b.columns >= side && b.in_column == bytes) {
      for (Index row = 0; row < b.rows; ++row, in += b.in_row, out += b.out_row) {
        cover<Reals, OneReal>(0, b.columns * Width,
                              [&]<class V>(V, Index i) { V::load(in + i * kRealBytes).store(out + i * kRealBytes); });
      }
      return;
    }
    if (b.out_column == bytes && b.columns >= side && b.in_row == bytes && b.rows >= side) {
      return for_each_square<side>(b.rows, b.columns, [&](Index row, Index column) {
        Reals square[side];
        const Byte* from = in + row * bytes + column * b.in_column;
        FFTLIFT_UNROLL
        for (int i = 0; i < side; ++i) square[i] = Reals::load(from + i * b.in_column);
        transpose<Width>(square);
        Byte* to = out + row * b.out_row + column * bytes;
        FFTLIFT_UNROLL
        for (int i = 0; i < side; ++i) square[i].store(to + i * b.out_row);
      });
    }
    // Stores full vectors, so that store forwarding can serve the vector loads of the next kernel.
    if (b.out_column == bytes && b.columns >= side && (b.rows == 1 || magnitude(b.in_column) < magnitude(b.in_row))) {
      for (Index row = 0; row < b.rows; ++row, in += b.in_row, out += b.out_row) {
        for (Index next = 0; next < b.columns; next += side) {
          const Index column = next + side > b.columns ? b.columns - side : next;
          const Byte* from = in + column * b.in_column;
          Reals::of_pieces<Width>([&](int i) {
            return i == 0 ? from : from = opaque(from + b.in_column);
          }).store(out + column * bytes);
        }
      }
      return;
    }
  }
  for_each_element(b, [&](Index from, Index to) { std::memcpy(out + to, in + from, bytes); });
}

// Only whole cache lines are streamed: part of one would cost more than reading it.
FFTLIFT_KERNEL void stream_complex(const Block& block, const Byte* in, Byte* out) {
  const Block b = block;
  const Index bytes = b.columns * kComplexBytes;
  for (Index row = 0; row < b.rows; ++row, in += b.in_row, out += b.out_row) {
    Index at = 0;
#if FFTLIFT_VECTORS
    const auto head = static_cast<Index>(-reinterpret_cast<std::uintptr_t>(out) % kCacheLine);
    if (head > 0 && head < bytes) std::memcpy(out, in, at = head);
    for (const Index end = head < bytes ? bytes - (bytes - head) % kCacheLine : 0; at < end; at += kVectorBytes)
      hn::Stream(Reals::load(in + at).vector(), Reals::Tag(), reinterpret_cast<Real*>(out + at));
#endif
    if (at < bytes) std::memcpy(out + at, in + at, bytes - at);
  }
}

template <Index InBytes, Index OutBytes, class Move>
FFTLIFT_INLINE void convert_row(Index columns, Index from, Index to, const Move& move) {
  cover<Reals, OneReal>(0, columns, [&](auto lanes, Index i) { move(lanes, from + i * InBytes, to + i * OutBytes); });
}

// Not inlined, so that a call for one short row does not save and restore the registers that this needs.
template <Index InBytes, Index OutBytes, class Move>
[[gnu::noinline, gnu::flatten]] void convert_block(const Block& block, Move move) {
  const Block b = oriented(block);
  if (b.in_column != InBytes || b.out_column != OutBytes) {
    return for_each_element(b, [&](Index from, Index to) { move(OneReal{}, from, to); });
  }
  for (Index row = 0; row < b.rows; ++row)
    convert_row<InBytes, OutBytes>(b.columns, row * b.in_row, row * b.out_row, move);
}

// Calls move(V{}, in offset, out offset) over a block whose elements have these sizes.
template <Index InBytes, Index OutBytes, class Move>
FFTLIFT_INLINE void convert(const Block& b, const Move& move) {
  const bool one_dense_row = b.rows == 1 && b.in_column == InBytes && b.out_column == OutBytes;
  one_dense_row ? convert_row<InBytes, OutBytes>(b.columns, 0, 0, move) : convert_block<InBytes, OutBytes>(b, move);
}

FFTLIFT_KERNEL void interleave(const Block& block, const Byte* real, const Byte* imag, Byte* out) {
  convert<kRealBytes, kComplexBytes>(block, [=]<class V>(V, Index from, Index to) {
    if constexpr (sizeof(Real) > sizeof(double)) {
      // The x87's own loads and stores are many times slower.
      if (imag) {
        std::memcpy(out + to, real + from, kRealBytes);
        std::memcpy(out + to + kRealBytes, imag + from, kRealBytes);
        return;
      }
    }
    store_parts<V>({V::load(real + from), imag ? V::load(imag + from) : V{}}, out + to);
  });
}

FFTLIFT_KERNEL void deinterleave(const Block& block, const Byte* in, Byte* real, Byte* imag) {
  convert<kComplexBytes, kRealBytes>(block, [=]<class V>(V, Index from, Index to) {
    const Pair<V> z = load_parts<V>(in + from);
    z.re.store(real + to);
    if (imag) z.im.store(imag + to);
  });
}

FFTLIFT_KERNEL void permute(const Byte* in, const std::uint32_t* sources, Byte* out, Index n) {
  _Pragma("GCC unroll 4") for (Index i = 0; i < n; ++i) {
    std::memcpy(out + i * kComplexBytes, in + sources[i] * kComplexBytes, kComplexBytes);
  }
}

}  // namespace fftlift::cpu::FFTLIFT_BUILD
