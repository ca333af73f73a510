#include "reconcile/rival.hpp"

#include "rdma_qos/reconcile/other_owners.hpp"
#include "reconcile/learn.hpp"

namespace rdma_qos {

Condition rival_of(const Plan& plan, const History& history, const Policy& policy, Kernel& kernel) {
  // The link trains, and then lldpad takes 15 s more.
  constexpr Duration kTimeToUndo = 2 * Interruption::kTimeToRecover;
  if (plan.is_in_doubt()) {
    return history.rival;
  }
  const bool has_rival = history.rival.status == Status::kContested;
  const auto follows_bounce = [&](const SettingHistory& writes) {
    // The rival's own write may have taken the carrier before our repair could.
    const Time bounce = writes.strikes > 0
                            ? writes.last_write
                            : history.interruption.value_or(Interruption{Time::min()}).time;
    return writes.was_right && bounce > kernel.now() - kTimeToUndo;
  };
  SettingSet undone;
  for (const Step& step : plan.steps) {
    for (const Setting setting : step.may_interrupt ? step.serves : SettingSet{}) {
      if (has_rival || follows_bounce(history_of(setting, plan, history, policy))) {
        undone.insert(setting);
      }
    }
  }
  for (const Owner& owner :
       undone.empty() ? std::vector<Owner>() : owners_of(undone, kernel, policy.member)) {
    if (owner.follows_link) {
      return {Status::kContested,
              fmt::format("{} undoes it after each link-up, so the link is not bounced again",
                          owner.name),
              owner.remedy};
    }
  }
  return {};
}

}  // namespace rdma_qos
