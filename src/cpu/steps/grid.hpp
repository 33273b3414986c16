// Nested loops, counted through as one, so that threads can share them.
#pragma once

#include <algorithm>

#include "problem/problem.hpp"

namespace fftlift::cpu {

class Grid {
 public:
  // The innermost loop goes `piece` entries at a time. Strides count scalars of this precision.
  Grid(Precision precision, Dims outer, Dim inner, Index piece)
      : outer_(std::move(outer)), inner_(inner), piece_(piece), pieces_(ceil_div(inner.n, piece)), units_(pieces_) {
    const auto to_bytes = [&](Dim& dim) {
      dim.in *= scalar_bytes(precision);
      dim.out *= scalar_bytes(precision);
    };
    to_bytes(inner_);
    for (Dim& dim : outer_) {
      to_bytes(dim);
      units_ *= dim.n;
    }
  }

  Index units() const { return units_; }

  // Calls body(input bytes, output bytes, entries, loop) for the pieces in a range. Where a piece is the whole inner
  // loop, `loop` is a run of them; otherwise it has one entry.
  template <class Body>
  void for_each_run(Index begin, Index end, const Body& body) const {
    const Dim last = outer_.empty() ? Dim{} : outer_.back();
    while (begin < end) {
      const Index row = begin == 0 ? 0 : begin / pieces_;
      Index in = 0;
      Index out = 0;
      Index rest = row;
      for (auto dim = outer_.rbegin(); rest > 0; rest /= dim++->n) {
        in += rest % dim->n * dim->in;
        out += rest % dim->n * dim->out;
      }
      if (pieces_ == 1) {
        const Index rows = std::min(end - begin, last.n - (row == 0 ? 0 : row % last.n));
        body(in, out, inner_.n, Dim{rows, last.in, last.out});
        begin += rows;
        continue;
      }
      for (Index entry = (begin - row * pieces_) * piece_; entry < inner_.n && begin < end; entry += piece_, ++begin) {
        body(in + entry * inner_.in, out + entry * inner_.out, std::min(piece_, inner_.n - entry), Dim{});
      }
    }
  }

  // Calls body(input bytes, output bytes, entries) for each piece in a range.
  template <class Body>
  void for_each(Index begin, Index end, const Body& body) const {
    for_each_run(begin, end, [&](Index in, Index out, Index entries, const Dim& loop) {
      for (Index i = 0; i < loop.n; ++i) body(in + i * loop.in, out + i * loop.out, entries);
    });
  }

 private:
  Dims outer_;
  Dim inner_;
  Index piece_, pieces_, units_;
};

// The size of pieces, a multiple of `grain`, that gives each thread several when the loop runs `repeats` times.
inline Index piece_for_threads(Index n, Index repeats, int threads, Index grain) {
  const Index pieces = threads == 1 ? 1 : ceil_div(8 * Index{threads}, repeats);
  return std::min(n, round_up(ceil_div(n, pieces), grain));
}

}  // namespace fftlift::cpu
