#include "reconcile/decide.hpp"

#include <fmt/format.h>

namespace rdma_qos {

Schedule schedule_steps(const std::vector<Step>& steps, const SettingSet& backing_off,
                        const std::function<std::optional<Wait>(const Step&)>& gate,
                        std::map<Setting, Wait> waits) {
  Schedule schedule{std::vector<bool>(steps.size(), true), std::move(waits)};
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
    return gate ? gate(step) : std::nullopt;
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

}  // namespace rdma_qos
