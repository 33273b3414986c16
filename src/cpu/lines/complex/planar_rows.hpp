// What planar FFTs on complex and on real rows share: the layout of their work, their twiddles and their cost.
#pragma once

#include "cpu/lines/complex/row_passes.hpp"

namespace fftlift::cpu {

struct PlanarPlan {
  const Kernels* kernels;
  Radices radices;
  double cost;
};

class PlanarRows : public RowPasses {
 protected:
  // Makes the passes of a c2c or an r2c, and reserves their work, with this much room after that of each line.
  PlanarRows(const LineSpec& spec, const PlanarPlan& plan, Index extra_bytes = 0);
};

// Whether the passes may work in the output, and so keep one array fewer in the cache.
bool planar_works_in_output(const LineSpec& spec);

// Whether the pass that makes a c2r's reals has more legs than can share the cache. It then stores a run of each in a
// buffer, from which they are copied one after the other.
bool stores_in_runs(const LineSpec& spec, int radix);

// The cheapest few in the widest vectors that have any.
std::vector<PlanarPlan> planar_plans(const LineSpec& spec);

}  // namespace fftlift::cpu
