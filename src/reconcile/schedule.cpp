#include "reconcile/schedule.hpp"

#include <fmt/format.h>

namespace rdma_qos {

namespace {

constexpr Duration kLongestWait = std::chrono::seconds(30);
/// The carrier drops some time after the write returns, and not after every write that may drop it.
constexpr Duration kTimeToDrop = std::chrono::seconds(2);

}  // namespace

Schedule schedule_steps(const std::vector<Step>& steps, const SettingSet& backing_off,
                        const std::optional<Wait>& unsafe) {
  Schedule schedule{std::vector<bool>(steps.size(), true)};
  const auto obstacle_to = [&](const Step& step) -> std::optional<Wait> {
    SettingSet involved = step.serves;
    for (const std::size_t need : step.needs) {
      involved.insert(steps[need].serves.begin(), steps[need].serves.end());
    }
    for (const Setting setting : involved) {
      if (backing_off.contains(setting)) {
        return Wait{{Status::kPending, fmt::format("it waits for {}", name_of(setting)), ""}};
      }
      if (const auto wait = schedule.waits.find(setting); wait != schedule.waits.end()) {
        return wait->second;
      }
    }
    return step.may_interrupt ? unsafe : std::nullopt;
  };
  for (bool changed = true; changed;) {
    changed = false;
    for (std::size_t index = 0; index < steps.size(); ++index) {
      if (const std::optional<Wait> wait =
              schedule.runnable[index] ? obstacle_to(steps[index]) : std::nullopt) {
        schedule.runnable[index] = false;
        changed = true;
        for (const Setting setting : steps[index].serves) {
          schedule.waits.emplace(setting, *wait);
        }
      }
    }
  }
  return schedule;
}

bool has_recovered(const Interruption& interruption, const LinkState& link, Time now) {
  const Duration elapsed = now - interruption.time;
  const bool drop_is_past =
      link.carrier_changes > interruption.carrier_changes_before || elapsed >= kTimeToDrop;
  return elapsed >= kLongestWait || !link.is_up ||
         (drop_is_past && link.has_carrier && link.usable_by_bond);
}

std::optional<Wait> reason_to_wait(const Member& member, const SavedState& memory, Kernel& kernel,
                                   const StateDirectory& state) {
  const bool waits_for_down =
      member.disruptive_changes == DisruptiveChanges::kWhenDown && memory.configured;
  if (!member.nic.link || (!waits_for_down && member.bond_peers.empty())) {
    return std::nullopt;
  }
  if (const Result<LinkState> link = kernel.link(member.nic.link->index);
      link && !link->has_carrier) {
    return std::nullopt;
  }
  if (waits_for_down) {
    return Wait{{Status::kPending,
                 "the change may interrupt traffic, and disruptive_changes is when_down",
                 "take the link down when it suits you, and it is applied"}};
  }
  for (const std::string& id : member.bond_peers) {
    const SavedState peer = state.load(id);
    if (!peer.interruption) {
      continue;
    }
    const Result<LinkState> link = kernel.link(peer.link_index);
    if (link && !has_recovered(*peer.interruption, *link, kernel.now())) {
      return Wait{
          {Status::kPending,
           fmt::format("it waits until {}, in the same bond, has its link again", link->link.name),
           ""},
          true};
    }
  }
  return std::nullopt;
}

}  // namespace rdma_qos
