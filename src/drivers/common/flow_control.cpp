#include "rdma_qos/drivers/common/flow_control.hpp"

#include <fmt/format.h>

namespace rdma_qos {
namespace {

Reading<Value> pause_value(const Reading<GlobalPause>& pause) {
  if (!pause) {
    return pause.error();
  }
  if (pause->rx != pause->tx) {
    return Value(std::string(pause->rx ? "rx" : "tx"));
  }
  return Value(pause->rx);
}

}  // namespace

FlowControlSteps compare_flow_control(const PortSnapshot& port, PlanBuilder& plan) {
  const Targets& targets = plan.targets();
  FlowControlSteps steps;
  std::optional<Value> pause;
  if (targets.global_pause) {
    pause = targets.originals.empty() ? Value(*targets.global_pause)
                                      : targets.originals.value(Setting::kGlobalPause);
  }
  if (plan.compare(Setting::kGlobalPause, pause, pause_value(port.pause))) {
    const bool on = *targets.global_pause;
    const bool rx = on && pause != Value(std::string("tx"));
    const bool tx = on && pause != Value(std::string("rx"));
    (on ? steps.pause_on : steps.pause_off) =
        Step{.description = fmt::format("turn global pause {}", to_string(*pause)),
             .action = SetGlobalPause{{rx, tx, port.pause->autonegotiated}},
             .serves = {Setting::kGlobalPause},
             .may_interrupt = true};
  }
  const Reading<Pfc> pfc = port.part(&DcbState::pfc);
  if (plan.compare(Setting::kPfc, targets.pfc,
                   pfc ? Reading<PrioritySet>(pfc->enabled) : pfc.error())) {
    Pfc changed = *pfc;
    changed.enabled = *targets.pfc;
    steps.pfc = Step{.description = fmt::format("set pfc to {}", to_string(changed.enabled)),
                     .action = SetPfc{changed},
                     .serves = {Setting::kPfc},
                     .may_interrupt = true};
  }
  return steps;
}

void plan_storm_timeout(const PortSnapshot& port, const std::optional<StormLimits>& limits,
                        PlanBuilder& plan) {
  using Kind = StormTimeout::Kind;
  const std::optional<StormTimeout>& desired = plan.targets().pfc_storm_timeout;
  const auto accepts = [&](StormTimeout actual) {
    return actual == *desired || (limits && desired->kind == Kind::kAuto &&
                                  actual == StormTimeout{Kind::kAfter, limits->automatic});
  };
  if (!plan.compare(Setting::kPfcStormTimeout, desired, port.storm_timeout, accepts)) {
    return;
  }
  if (limits && desired->kind == Kind::kAfter &&
      (desired->duration < limits->least || desired->duration > limits->most)) {
    plan.refuse(Setting::kPfcStormTimeout,
                fmt::format("this driver takes {}ms to {}ms, auto or off", limits->least.count(),
                            limits->most.count()),
                "change the profile");
    return;
  }
  plan.add_step({.description = "set pfc_storm_timeout to " + to_string(*desired),
                 .action = SetStormTimeout{*desired},
                 .serves = {Setting::kPfcStormTimeout}});
}

}  // namespace rdma_qos
