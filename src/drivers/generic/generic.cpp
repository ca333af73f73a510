#include "rdma_qos/drivers/generic/generic.hpp"

#include "rdma_qos/drivers/common/app_table.hpp"
#include "rdma_qos/drivers/common/classes.hpp"
#include "rdma_qos/drivers/common/flow_control.hpp"

namespace rdma_qos {
namespace {

std::optional<Step> compare_plain_buffers(const PortSnapshot& port, PlanBuilder& plan) {
  const std::optional<std::vector<Buffer>>& desired = plan.targets().buffers;
  const Reading<BufferLayout> layout = port.part(&DcbState::buffers);
  if (!plan.compare(Setting::kBuffers, desired,
                    layout ? Reading<std::vector<Buffer>>(buffers_in(*layout)) : layout.error(),
                    [&](const std::vector<Buffer>& /*shown*/) {
                      return with_buffers(*layout, *desired) == *layout;
                    })) {
    return std::nullopt;
  }
  return Step{.description = "set buffers to " + to_string(Value(*desired)),
              .action = SetBuffers{with_buffers(*layout, *desired)},
              .serves = {Setting::kBuffers}};
}

/// Nothing is known of what a write does to such a port, or of whether a read asks the hardware.
void plan_standard_dcb(const ReadContext& context, const std::optional<ReadError>& no_dscp,
                       PlanBuilder& plan) {
  PortSnapshot port = read_port(context);
  port.absent_part = unsupported("the driver does not report this");
  const auto add = [](StepChain& chain, std::optional<Step> step) {
    if (step) {
      step->may_interrupt = true;
    }
    chain.then(std::move(step));
  };
  StepChain(plan).then(compare_dcbx(port, plan));
  const FlowControlSteps flow = compare_flow_control(port, plan);
  const ClassSteps classes =
      compare_classes(port, layout_of(context.targets.traffic_classes), "", plan);
  const TableChange table = compare_dscp_entries(no_dscp ? *no_dscp : port.dcb, plan);
  StepChain(plan).then(flow.pause_off);
  StepChain port_chain(plan);
  for (const std::optional<Step>& step :
       {classes.ets, classes.rates, compare_plain_buffers(port, plan), flow.pfc, flow.pause_on}) {
    add(port_chain, step);
  }
  StepChain table_chain(plan);
  add(table_chain, delete_stale_step(table));
  add(table_chain, add_lacking_step(table));

  plan_storm_timeout(port, std::nullopt, plan);
  plan.compare<std::uint64_t>(Setting::kCableLength, context.targets.cable_length,
                              unsupported("only mlx5 takes a cable length"));
  plan_absent_congestion_control(
      unsupported("there is no standard interface to congestion control"), plan);
  for (const Setting setting : dcb_settings()) {
    plan.mark_from_driver(setting);
  }
}

void plan_generic_port(const ReadContext& context, PlanBuilder& plan) {
  plan_standard_dcb(context, std::nullopt, plan);
}

void plan_mlx4_port(const ReadContext& context, PlanBuilder& plan) {
  ReadError gap = unsupported("mlx4 stores DSCP entries but never uses them: it always trusts PCP",
                              "set trust: pcp, and run RoCE over a VLAN");
  gap.excused = context.targets.trust == Trust::kPcp;
  plan_standard_dcb(context, gap, plan);
}

void plan_ionic_port(const ReadContext& /*context*/, PlanBuilder& plan) {
  plan_absent_port(
      unsupported("AMD Pollara takes its QoS only from nicctl, and ignores the driver's",
                  "set it with nicctl, and list trust, dscp_map and pfc under optional"),
      plan);
}

}  // namespace

const Driver& generic_driver() {
  static const Driver driver{.plan_port = plan_generic_port};
  return driver;
}

const Driver& mlx4_driver() {
  static const Driver driver{.kernel_names = {"mlx4_core"},
                             .vf_device_ids = {0x1002, 0x1004},
                             .plan_port = plan_mlx4_port};
  return driver;
}

const Driver& ionic_driver() {
  static const Driver driver{
      .kernel_names = {"ionic"}, .vf_device_ids = {0x1003}, .plan_port = plan_ionic_port};
  return driver;
}

}  // namespace rdma_qos
