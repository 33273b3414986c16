// Transforms down the columns of a matrix whose rows are distributed, with the exchange that this needs.
//
// The matrix is never exchanged as a whole, but a strip for each rank at a time (tiling.hpp). A round is:
//
//   1. Every rank copies its tiles into the windows of the ranks that are given their strips (exchange.hpp).
//   2. Each rank transforms the strip in its window, while it is in the cache.
//   3. Every rank copies its tiles back.
//
// Where the output is the matrix's transpose, 2 writes straight to it and 3 is left out. Where the input is, 2 reads
// straight from it and 1 is left out. In place, both must move some tiles out of the way (evictions.hpp). So the copy
// between ranks is all the packing there is, and a strip for each rank is all the scratch memory.
#pragma once

#include <map>
#include <optional>

#include "mpi/evictions.hpp"
#include "mpi/exchange.hpp"
#include "mpi/stage.hpp"
#include "mpi/workspace.hpp"

namespace fftlift::mpi {

class ColumnStage final : public Stage {
 public:
  // Plans the work on a strip of so many columns, and so many elements of each cell. Null if there is none.
  using StripPlanner = FunctionRef<StagePtr(Index columns, Index elements)>;

  // Not collective. The communicator and the workspace must outlive the stage.
  ColumnStage(const Communicator& communicator, Workspace& workspace, const Tiling& tiling, Transposed transposed,
              int copy_threads, StripPlanner plan_strip);

  // What the workspace must reserve before the first run.
  Index part_bytes() const { return exchange_.part_bytes() + (evictions_ ? evictions_->spill_bytes() : 0); }

  void run(void* in, void* out) const override;
  Engine engine() const override;
  double estimated_seconds() const override;
  std::string describe() const override;

 private:
  struct Round;
  struct StripPlan {
    const Stage* stage = nullptr;
    Index uses = 0;
  };

  void run_round(const Round& round) const;
  void wait(const Round& round) const;
  void gather_strips(const Round& round) const;
  void scatter_strips(const Round& round) const;
  void copy_tiles(const Round& round, Direction direction) const;
  void evict_tiles(const Round& round, Direction direction) const;
  void transform_strip(const Round& round) const;

  const Communicator& communicator_;
  Workspace& workspace_;
  const Tiling tiling_;
  const Exchange exchange_;
  const Transposed transposed_;
  const int copy_threads_;
  std::optional<Evictions> evictions_;
  Stages strip_stages_;
  std::map<std::pair<Index, Index>, StripPlan> strip_plans_;  // by columns and elements
};

}  // namespace fftlift::mpi
