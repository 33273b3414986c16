#include "cpu/cpu_engine.hpp"

#include "costs/costs.hpp"
#include "cpu/scratch.hpp"
#include "cpu/steps/long/long_lines.hpp"
#include "cpu/steps/plain_lines.hpp"

namespace fftlift::cpu {
namespace {

constexpr Index kMostStackBytes = 16 * kKiB;

// Knowing the type of the root saves a tiny transform one virtual call.
template <class Root>
class StepTransform : public Transform {
 public:
  explicit StepTransform(StepPtr root) : root_(static_cast<Root*>(root.release())) {}

  std::string describe() const final { return root_->description(); }
  Index held_bytes() const override { return root_->held_bytes(); }

 protected:
  const Root& root() const { return *root_; }

 private:
  std::unique_ptr<Root> root_;
};

template <class Root, Index Bytes>
class OnStack final : public StepTransform<Root> {
 public:
  using StepTransform<Root>::StepTransform;

  void run_on(void* in, void* out, void* in_imag, void* out_imag) const override {
    const Arrays arrays{in, out, in_imag, out_imag};
    if constexpr (Bytes == 0) {
      this->root().run(arrays, nullptr);
    } else {
      alignas(kCacheLine) Byte scratch[Bytes];
      this->root().run(arrays, scratch);
    }
  }
};

class OnHeap final : public StepTransform<Step> {
 public:
  explicit OnHeap(StepPtr step) : StepTransform(std::move(step)), pool_(root().scratch_bytes()) {}

  Index held_bytes() const override { return root().held_bytes() + pool_.held_bytes(); }

  void run_on(void* in, void* out, void* in_imag, void* out_imag) const override {
    HostBuffer scratch = pool_.take();
    root().run({in, out, in_imag, out_imag}, ScratchPool::scratch_in(scratch));
    pool_.give_back(std::move(scratch));
  }

 private:
  mutable ScratchPool pool_;
};

template <class Root>
std::unique_ptr<Transform> on_stack(StepPtr root) {
  const Index bytes = root->scratch_bytes();
  if (bytes == 0) return std::make_unique<OnStack<Root, 0>>(std::move(root));
  if (bytes <= 2 * kKiB) return std::make_unique<OnStack<Root, 2 * kKiB>>(std::move(root));
  return std::make_unique<OnStack<Root, kMostStackBytes>>(std::move(root));
}

std::unique_ptr<Transform> with_scratch(StepPtr root) {
  if (root->scratch_bytes() > kMostStackBytes) return std::make_unique<OnHeap>(std::move(root));
  return dynamic_cast<PlainLines*>(root.get()) ? on_stack<PlainLines>(std::move(root))
                                               : on_stack<Step>(std::move(root));
}

StepPlan plan_problem(const Problem& problem, int threads, SimdLimit simd, std::optional<Index> budget = {},
                      Twiddles twiddles = {}) {
  const StepContext context{.simd = simd,
                            .threads = std::max(threads, 1),
                            .top_level = true,
                            .budget = budget.value_or(budget_for(data_bytes(problem)))};
  return twiddles.order > 0 ? plan_twiddled_columns(problem, twiddles, context) : plan_step(problem, context);
}

}  // namespace

int variant_count(const Problem& problem, int threads) { return variant_count(problem, threads, options().simd); }

int variant_count(const Problem& problem, int threads, SimdLimit simd) {
  return plan_problem(problem, threads, simd).variants;
}

double estimated_seconds(const Problem& problem, int threads, Twiddles twiddles) {
  return costs.cpu.seconds_per_cycle * plan_problem(problem, threads, options().simd, {}, twiddles).cost;
}

std::unique_ptr<Transform> make_transform(const Problem& problem, int threads, int variant) {
  return make_transform(problem, threads, variant, options().simd);
}

std::unique_ptr<Transform> make_transform(const Problem& problem, int threads, int variant, SimdLimit simd,
                                          std::optional<Index> budget) {
  const StepPlan plan = plan_problem(problem, threads, simd, budget);
  return with_scratch(plan.build(variant > 0 && variant < plan.variants ? variant : 0));
}

std::unique_ptr<Transform> make_twiddled_transform(const Problem& problem, Twiddles twiddles, int threads) {
  return with_scratch(plan_problem(problem, threads, options().simd, {}, twiddles).build(0));
}

std::string_view vector_set() { return vector_set_name(options().simd); }

}  // namespace fftlift::cpu
