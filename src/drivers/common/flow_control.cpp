#include <fmt/format.h>

#include "rdma_qos/drivers/common/port.hpp"

namespace rdma_qos {

FlowControlSteps compare_flow_control(const PortSnapshot& port, PlanBuilder& plan) {
  FlowControlSteps steps;
  if (plan.compare(Setting::kGlobalPause, port.pause.transform([](GlobalPause pause) {
        return GlobalPause{pause.rx, pause.tx};
      }))) {
    GlobalPause pause = plan.desired().get<GlobalPause>(Setting::kGlobalPause).value();
    pause.autonegotiated = port.pause->autonegotiated;
    (pause.is_on() ? steps.pause_on : steps.pause_off) =
        Step{.description = "turn global pause " + to_string(pause),
             .action = SetGlobalPause{pause},
             .serves = {Setting::kGlobalPause},
             .may_interrupt = true};
  }
  const Reading<Pfc> pfc = port.part(&DcbState::pfc);
  if (plan.compare(Setting::kPfc, pfc.transform(&Pfc::enabled))) {
    Pfc changed = *pfc;
    changed.enabled = plan.desired().pfc().value();
    steps.pfc = Step{.description = "set pfc to " + to_string(changed.enabled),
                     .action = SetPfc{changed},
                     .serves = {Setting::kPfc},
                     .may_interrupt = true};
  }
  return steps;
}

void plan_storm_timeout(const PortSnapshot& port, const std::optional<StormLimits>& limits,
                        PlanBuilder& plan) {
  using Kind = StormTimeout::Kind;
  const auto desired =
      plan.desired().get<StormTimeout>(Setting::kPfcStormTimeout).value_or(StormTimeout{});
  const auto accepts = [&] {
    const StormTimeout actual = *port.storm_timeout;
    return actual == desired || (limits && desired.kind == Kind::kAuto &&
                                 actual == StormTimeout{Kind::kAfter, limits->automatic});
  };
  if (!plan.compare(Setting::kPfcStormTimeout, port.storm_timeout, accepts)) {
    return;
  }
  if (limits && desired.kind == Kind::kAfter &&
      (desired.duration < limits->least || desired.duration > limits->most)) {
    plan.refuse(Setting::kPfcStormTimeout,
                fmt::format("this driver takes {}ms to {}ms, auto or off", limits->least.count(),
                            limits->most.count()),
                "change the profile");
    return;
  }
  plan.add_step({.description = "set pfc_storm_timeout to " + to_string(desired),
                 .action = SetStormTimeout{desired},
                 .serves = {Setting::kPfcStormTimeout}});
}

}  // namespace rdma_qos
