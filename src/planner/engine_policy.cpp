#include "planner/engine_policy.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "costs/costs.hpp"

namespace fftlift {
namespace {

// The share of its cost that CUDA's start must have earned before it begins in the background. A run that ends just
// then waits for part of it, so this is what bounds the loss of the unluckiest run.
constexpr double kEarlyStart = 0.55;
// With no core to hide them on, start-up costs must be earned this many times over.
constexpr double kInForeground = 1.5;

// A problem leaves the GPU once it has lost this much there, and then rests on the CPU so many times as long.
constexpr double kMostLossSeconds = 20e-3;
constexpr double kRestOverLoss = 25;
constexpr int kMostRestDoublings = 4;
// Fewer slow calls than this are a hiccup.
constexpr double kLeastSlowCalls = 6;

// A team's thread keeps an engine for this long, since each change of engine finds the caches cold.
constexpr double kTurnSeconds = 4e-3;
constexpr double kMostCallsInTurn = 8;

std::uint32_t bits_at(const void* element) {
  std::uint32_t bits = 0;
  std::memcpy(&bits, element, sizeof bits);
  return bits;
}

}  // namespace

EnginePolicy::Call EnginePolicy::call_of(const Workload& workload, const Conditions& conditions, ThreadTeam team,
                                         int cores) {
  const double timed = conditions.follows_clock ? timed_cpu_seconds(workload) : 0;
  return {.workload = workload,
          .forecast = forecast(workload, timed > 0 ? timed : workload.cpu_seconds, conditions),
          .team = team,
          .ranks = conditions.traits.sharing_ranks,
          .has_spare_core = cores > 1,
          .follows_clock = conditions.follows_clock};
}

EnginePolicy::Advice EnginePolicy::advise(const Call& call) {
  Account& account = account_of(call.workload);
  ++account.calls;
  if (call.forecast.gpu_calls == 0) return {Reason::cpu_is_faster};
  if (account.rest_left > 0) {
    account.rest_left -= call.forecast.cpu_seconds;
    return {account.rest_reason};
  }
  if (account.moved_at == 0 || !traits_) {
    if (const Advice advice = weigh_start_up(call, account); !advice.on_gpu()) return advice;
  }
  if (account.moved_at == 0) {
    account.moved_at = account.calls;
    // A team's threads take their turns at different times.
    account.turn = static_cast<double>(call.team.member) / call.team.size;
  }
  if (account.calls_left_in_turn-- == 0) {
    account.calls_left_in_turn =
        static_cast<int>(std::clamp(kTurnSeconds / call.forecast.cpu_seconds, 1.0, kMostCallsInTurn)) - 1;
    account.turn += call.forecast.gpu_calls;
    account.has_gpu_turn = account.turn >= 1;
    if (account.has_gpu_turn) account.turn -= 1;
  }
  if (!account.has_gpu_turn && call.forecast.gpu_calls < 1) return {Reason::cpu_turn};
  return {Reason::repaid, false, account.moved_at};
}

EnginePolicy::Advice EnginePolicy::weigh_start_up(const Call& call, Account& account) {
  const double planning = costs.gpu.new_size;
  const double start = costs.gpu.start + costs.gpu.start_for_each_rank * (call.ranks - 1);
  Size& size = sizes_.insert(call.workload.size_key, {});
  size.credit += call.forecast.saving();
  ++size.calls;
  // Sizes that come once each would never repay their own planning, however many there are.
  const bool promising = size.credit >= planning / (size.calls > 1 ? 8 : 2);
  if (promising) start_credit_ += std::exchange(size.counts_towards_start, true) ? call.forecast.saving() : size.credit;

  const double margin = call.has_spare_core ? 1 : kInForeground;
  if (size.credit >= margin * planning && (traits_ || start_credit_ >= margin * (start + planning)))
    return {Reason::repaid};
  const bool due = call.has_spare_core && promising && (traits_ || start_credit_ >= kEarlyStart * start);
  if (due) obstacle_ = nullptr;
  return {obstacle_ && !traits_ ? Reason::refused : Reason::not_repaid, due && !std::exchange(account.prepared, true)};
}

void EnginePolicy::note_refused(const Call& call, const char* obstacle, bool crowded) {
  obstacle_ = obstacle;
  start_credit_ = costs.gpu.start * (crowded ? 1 - (1 << std::min(refusals_++, kMostRestDoublings)) : kEarlyStart / 2);
  // It was another rank that was refused, and this one has no start left to earn.
  if (traits_) sizes_.insert(call.workload.size_key, {}).credit = start_credit_;
  Account& account = account_of(call.workload);
  account.prepared = false;
  account.moved_at = 0;
}

void EnginePolicy::note_cpu_time(const Call& call, double seconds) {
  Account& account = account_of(call.workload);
  // The first call builds tables and touches new pages, and any call may be interrupted.
  if (++account.timed_calls == 1) return;
  constexpr double weight = 0.25;
  double& mean = account.timed_cpu;
  mean = mean == 0 ? seconds : mean + weight * (std::min(seconds, 2 * mean) - mean);
}

void EnginePolicy::note_gpu_time(const Call& call, double seconds, double expected) {
  Account& account = account_of(call.workload);
  const double estimated_cpu = call.forecast.cpu_seconds;
  const double timed_cpu = account.timed_cpu > 0 ? account.timed_cpu : estimated_cpu;
  const double most_loss = std::max(kMostLossSeconds, kLeastSlowCalls * estimated_cpu);
  // An estimated plan heeds the clock only where the GPU is clearly slower than the CPU, and than it should be alone.
  const double tolerated = call.follows_clock ? timed_cpu : std::max(1.25 * timed_cpu, 2 * expected);
  account.estimated_loss = std::max(0.0, account.estimated_loss + expected - estimated_cpu);
  account.timed_loss = std::max(0.0, account.timed_loss + std::min(seconds - tolerated, most_loss / kLeastSlowCalls));
  if (std::max(account.estimated_loss, account.timed_loss) <= most_loss) return;

  account.rest_reason = account.timed_loss > most_loss ? Reason::slow_gpu : Reason::slow_route;
  account.rest_left = kRestOverLoss * most_loss * (1 << std::min(account.rests++, kMostRestDoublings));
  account.estimated_loss /= 2;
  account.timed_loss /= 2;
}

bool EnginePolicy::was_rewritten(const void* element) const {
  const auto* const sample = std::ranges::find(samples_, element, &Sample::element);
  return sample != samples_.end() && sample->bits != bits_at(element);
}

void EnginePolicy::note_element(const void* element) {
  std::shift_right(samples_.begin(), samples_.end(), 1);
  samples_[0] = {element, bits_at(element)};
}

}  // namespace fftlift
