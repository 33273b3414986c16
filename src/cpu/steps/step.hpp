// Steps run whole problems. Each problem is reduced to simpler ones, and in the end to loops around Lines or copies.
//
// Planning and building are apart. Planning gives a StepPlan, which knows its cost and holds no tables, so that many
// can be compared and an estimate is cheap. Only the plan that is chosen builds its Step.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "cpu/lines/lines.hpp"
#include "problem/decomposition.hpp"
#include "problem/side.hpp"

namespace fftlift::cpu {

class Step : public Node {
 public:
  virtual void run(const Arrays& arrays, Byte* scratch) const = 0;

 protected:
  using Node::Node;
};
using StepPtr = std::unique_ptr<Step>;

struct StepPlan {
  double cost;  // of variant 0 from start to end, in the cycles of costs/cpu.inc
  // Each choice within the step takes its candidate of rank `variant`, or its best if it has fewer.
  std::function<StepPtr(int variant)> build;
  int variants = 1;  // the most candidates that any such choice has
};

// Whether small transforms of several axes are copied so that their batch fills the vectors.
enum class BatchInLanes { undecided, no, yes };

// What a step is told by the steps around it.
struct StepContext {
  SimdLimit simd = SimdLimit::avx512;
  int threads = 1;
  bool top_level = false;     // the step is the whole transform, so it is free to use fewer threads
  bool out_of_cache = false;  // the arrays are not expected to be in the core's own caches
  bool exchanged = false;     // threads hand the arrays to each other between steps
  bool in_team = false;       // other threads run the same step beside this one
  bool packed = false;        // a step around this one has already packed the arrays, to leave out their gaps
  BatchInLanes batch_in_lanes = BatchInLanes::undecided;
  Index budget = kNoBudget;  // for the scratch of all its threads

  // For the steps that each of this many threads runs alone.
  StepContext for_each_of(int team) const;

  // For steps that follow each other: keeps the threads only if they gain despite handing the arrays around.
  void exchange_if_it_pays(const Problem& problem);
};

StepPlan plan_step(const Problem& problem, const StepContext& context);

// Special ways to do some problems, which compete by cost with the reduction. Each has one variant.
using StepCandidates = std::vector<StepPlan>;

void propose_small(const Problem& problem, const StepContext& context, StepCandidates& candidates);
void propose_split_lines(const Problem& problem, const StepContext& context, StepCandidates& candidates);
void propose_without_gaps(const Problem& problem, const StepContext& context, StepCandidates& candidates);
void propose_planes(const Problem& problem, const StepContext& context, StepCandidates& candidates);

// The reductions, one a file. Some may decline.
std::optional<StepPlan> plan_slices(const Problem& problem, const StepContext& context, bool buffered);
StepPlan plan_buffered(const Problem& problem, const StepContext& context);
StepPlan plan_packed(const Problem& problem, const StepContext& context);  // buffered on both sides
std::optional<StepPlan> plan_sparse_columns(const Problem& problem, const StepContext& context);
std::optional<StepPlan> plan_split_columns(const Problem& problem, const StepContext& context);
StepPlan plan_axes(const Problem& problem, const StepContext& context);
std::optional<StepPlan> plan_c2r_in_output(const Problem& problem, const StepContext& context);
StepPlan plan_line_loop(const Problem& problem, const StepContext& context);
std::optional<StepPlan> plan_long_lines(const Problem& problem, const StepContext& context);
std::optional<StepPlan> plan_lean_c2r(const Problem& problem, const StepContext& context);

// One loop, `piece` entries at a time, whether or not that is faster. The work reaches this many `bytes`. Threads share
// the slices, or else work within each. The caller knows that the slices are independent.
using Planner = std::function<StepPlan(const Problem& slice, const StepContext& context)>;
StepPlan plan_each_slice(const Problem& problem, std::size_t index, Index piece, Index bytes,
                         const StepContext& context, const Planner& plan_slice);

// A problem of one axis, with `batch` as its lines, for one thread.
LineSpec line_spec(const Problem& problem, const Dim& batch, const StepContext& context);

// Whether every line of an in-place problem can be written where it was read.
bool lines_stay_put(const Problem& problem);

// Copies elements out of place.
enum class Element { real, complex, split_to_complex, complex_to_split };
StepPlan plan_copy(Precision precision, Element given, const Dims& dims, const StepContext& context);

// The bytes of the data, and of the gaps that share its cache lines.
Index fetched_bytes(const Problem& problem);

// Lays `side` out as a buffer whose dimensions are in the same order in memory as those of `model`, except that the
// innermost loop may come first. Returns the buffer's size in bytes.
Index pack_like(ProblemSpec& spec, Stride side, Stride model, bool batch_in_lanes = false);

inline Byte* bytes_of(void* array) { return static_cast<Byte*>(array); }

inline void* offset(void* pointer, Index bytes) { return pointer ? static_cast<Byte*>(pointer) + bytes : nullptr; }

}  // namespace fftlift::cpu
