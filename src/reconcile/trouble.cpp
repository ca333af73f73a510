#include "rdma_qos/reconcile/trouble.hpp"

#include <fmt/core.h>

#include "rdma_qos/reconcile/backoff.hpp"
#include "rdma_qos/reconcile/rivals.hpp"

namespace rdma_qos {
namespace {

Condition with_suspects(Condition condition, const std::vector<Condition>& known_to_driver) {
  const Condition rivals = suspect_rivals(known_to_driver);
  if (rivals.reason.empty()) {
    return condition;
  }
  return {condition.status, fmt::format("{}; suspect {}", condition.reason, rivals.reason),
          rivals.remedy};
}

}  // namespace

std::optional<Condition> trouble_in(const SettingHistory& history,
                                    const std::vector<Condition>& known_to_driver, Time now) {
  if (history.refusals > 0) {
    // Another program cannot make a driver refuse, but a firmware agent can.
    const Condition refused{Status::kFailed, history.failure, "see the kernel log"};
    return known_to_driver.empty() ? refused : with_suspects(refused, known_to_driver);
  }
  if (!history.failure.empty()) {
    return with_suspects({Status::kFailed, history.failure,
                          "see the kernel log, and check the firmware's own configuration"},
                         known_to_driver);
  }
  if (is_contested(history) && now < next_write(history)) {
    return with_suspects(
        {Status::kContested, "something else keeps changing it back",
         "find the script, udev rule or agent that sets it, or say keep in the profile"},
        known_to_driver);
  }
  return std::nullopt;
}

}  // namespace rdma_qos
