#include "reconcile/trouble.hpp"

#include <fmt/format.h>

#include "rdma_qos/reconcile/other_owners.hpp"
#include "reconcile/backoff.hpp"

namespace rdma_qos {
namespace {

Condition with_suspects(Condition condition, const std::vector<Condition>& known_to_driver) {
  const Condition other_owners = find_other_owners(known_to_driver);
  if (other_owners.reason.empty()) {
    return condition;
  }
  return {condition.status, fmt::format("{}; suspect {}", condition.reason, other_owners.reason),
          other_owners.remedy};
}

}  // namespace

std::optional<Condition> failure_in(const SettingHistory& history,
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
