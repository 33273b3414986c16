// The handle of every plan but an MPI one: a Plan, and the arrays that the planner was given.
#pragma once

#include <memory>

#include "barrier.hpp"
#include "handle.hpp"
#include "planner/plan.hpp"

namespace fftlift::compat {

class SerialHandle final : public Handle {
 public:
  SerialHandle(std::unique_ptr<Plan> plan, const Arrays& arrays, Rigor rigor)
      : plan_(std::move(plan)), arrays_(arrays), split_(plan_->problem().split()), rigor_(rigor) {}

  void execute() noexcept override { split_ ? execute_apart() : execute_on(arrays_.in, arrays_.out); }

  void execute_on(void* in, void* out) noexcept override {
    stop_on_failure([&] { plan_->execute(in, out); });
  }

  void execute_on_split(const Arrays& arrays) noexcept override {
    stop_on_failure([&] { plan_->execute_split(arrays); });
  }

  Engine engine() const noexcept override {
    return stop_on_failure([&] { return plan_->engine(); });
  }

  Costs costs() const noexcept override {
    return stop_on_failure([&] {
      const double estimate = plan_->estimated_seconds();
      return Costs{plan_->problem().nominal_flops(), estimate,
                   rigor_ == Rigor::estimate ? estimate : plan_->measured_seconds()};
    });
  }

  std::string describe() const noexcept override {
    return stop_on_failure([&] { return plan_->describe(); });
  }

 private:
  // Out of line, so that other plans do not pay for its registers.
  [[gnu::noinline]] void execute_apart() noexcept {
    stop_on_failure([&] { plan_->execute_apart(plan_->problem().in_place(), arrays_); });
  }

  const std::unique_ptr<Plan> plan_;
  const Arrays arrays_;
  const bool split_;
  const Rigor rigor_;
};

}  // namespace fftlift::compat
