#include "rdma_qos/drivers/common/app_table.hpp"
#include "rdma_qos/drivers/common/classes.hpp"

namespace rdma_qos {
namespace {

std::optional<Step> compare_plain_buffers(const PortSnapshot& port, PlanBuilder& plan) {
  const auto desired = plan.desired().get<std::vector<Buffer>>(Setting::kBuffers);
  const Reading<BufferLayout> layout = port.part(&DcbState::buffers);
  if (!plan.compare(Setting::kBuffers,
                    layout.transform([](const BufferLayout& read) { return buffers_in(read); }),
                    [&] { return with_buffers(*layout, *desired) == *layout; })) {
    return std::nullopt;
  }
  return Step{"set buffers to " + to_string(Value(desired.value())),
              SetBuffers{with_buffers(*layout, desired.value())},
              {Setting::kBuffers}};
}

/// Nothing is known of what a write does to such a port.
void add_interrupting(std::vector<std::optional<Step>> steps, PlanBuilder& plan) {
  for (std::optional<Step>& step : steps) {
    if (step) {
      step->may_interrupt = true;
    }
  }
  StepChain(plan).then_each(steps);
}

}  // namespace

void plan_standard_dcb(const ReadContext& context, PlanBuilder& plan, const DcbQuirks& quirks) {
  PortSnapshot port = read_port(context);
  port.absent_part = unsupported("the driver does not report this");
  StepChain(plan).then(compare_dcbx(port, plan));
  FlowControlSteps flow = compare_flow_control(port, plan);
  const std::optional<ClassLayout> layout = layout_of(plan.desired().classes());
  const bool starves =
      quirks.refuses_zero_share && layout && contains(layout->desired, 0U, &TrafficClass::share);
  const ClassSteps classes = compare_classes(
      port, layout, starves ? "this driver takes shares from 1 to 100, not 0" : "", plan);
  const TableChange table = compare_dscp_entries(quirks.no_dscp ? *quirks.no_dscp : port.dcb, plan);
  std::optional<Step> pfc_off;
  if (const Pfc pfc = port.part(&DcbState::pfc).value_or({});
      quirks.pfc_must_follow_classes && classes.ets && !flow.pfc && !pfc.enabled.empty()) {
    Pfc none = pfc;
    none.enabled = {};
    pfc_off = Step{"clear pfc for the new classes", SetPfc{none}, {Setting::kTrafficClasses}};
    flow.pfc = Step{"set pfc again", SetPfc{pfc}, {Setting::kTrafficClasses}};
  }
  StepChain(plan).then(flow.pause_off);
  add_interrupting({classes.ets, classes.rates, compare_plain_buffers(port, plan), pfc_off,
                    flow.pfc, flow.pause_on},
                   plan);
  add_interrupting({delete_stale_step(table), add_lacking_step(table)}, plan);
  plan_storm_timeout(port, std::nullopt, plan);
  plan.lack(settings_in({Scope::kCongestionControl}),
            unsupported("there is no standard interface to congestion control"));
  // Nor is it known whether a read asks the hardware.
  for (const Setting setting : dcb_settings()) {
    plan.mark_from_driver(setting);
  }
}

void plan_pcp_only_dcb(const ReadContext& context, const std::string& reason, PlanBuilder& plan) {
  ReadError no_dscp = unsupported(reason, "set trust: pcp, and run RoCE over a VLAN");
  no_dscp.excused = plan.desired().trust() == Trust::kPcp;
  plan_standard_dcb(context, plan, {no_dscp});
}

}  // namespace rdma_qos
