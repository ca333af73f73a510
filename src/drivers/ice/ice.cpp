#include "drivers/ice/ice.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "rdma_qos/drivers/common/classes.hpp"
#include "rdma_qos/drivers/common/driver.hpp"

namespace rdma_qos {
namespace {

/// In DSCP mode priority n is TC n, whatever is written, so a class becomes its priorities' TCs.
/// Returns why it cannot, if so.
std::string spread_over_priorities(ClassLayout& layout, std::size_t class_count) {
  layout.tables = {};
  layout.count = class_count;
  for (std::size_t index = 0; index < layout.desired.size(); ++index) {
    const TrafficClass& entry = layout.desired[index];
    std::vector<Priority> priorities = entry.priorities.members();
    std::erase_if(priorities, [&](Priority priority) { return priority.value() >= class_count; });
    if (entry.share.value_or(0) != 0 &&
        (priorities.empty() || (index > 0 && priorities.size() > 1))) {
      return "when it trusts DSCP, ice has one class for each priority, so a share needs exactly "
             "one priority";
    }
    for (const Priority priority : priorities) {
      layout.tables.class_of_priority[priority.value()] =
          static_cast<std::uint8_t>(priority.value());
      layout.tables.algorithm[priority.value()] = entry.share ? Ets::kShared : Ets::kStrict;
      layout.tables.share[priority.value()] =
          static_cast<std::uint8_t>(priority == priorities.front() ? entry.share.value_or(0) : 0);
    }
  }
  return {};
}

std::optional<Step> compare_ice_classes(const PortSnapshot& port, bool trusts_dscp,
                                        std::size_t class_count, PlanBuilder& plan) {
  std::optional<ClassLayout> layout = layout_of(plan.desired().classes());
  std::string problem;
  if (layout && layout->has_rates()) {
    problem = "ice has no max_rate, and would ignore it";
  } else if (layout && contains(layout->desired, true, &TrafficClass::vendor_scheduled)) {
    problem = "ice has no scheduler of its own: a class needs a share, or strict";
  } else if (layout && trusts_dscp) {
    problem = spread_over_priorities(*layout, class_count);
  } else if (layout && std::ranges::any_of(layout->desired, [](const TrafficClass& entry) {
               return entry.priorities.empty();
             })) {
    problem = "ice needs a priority in every class, and would else fall back to one class";
  }
  std::optional<Step> step = compare_classes(port, layout, problem, plan).ets;
  if (step) {
    Ets& ets = std::get<SetEts>(step->action).value;
    // The driver keeps these two equal, and takes a difference for a change that needs a reset.
    ets.recommended = ets.own;
    // A willing port would give up these classes for the switch's.
    ets.willing = false;
  }
  return step;
}

std::string problem_with(const TableChange& table, const Desired& desired,
                         std::size_t class_count) {
  if (desired.dscp_map() && desired.dscp_map()->others) {
    return "ice cannot have a default in dscp_map: each of the 64 entries would reset the port";
  }
  const bool too_high = std::ranges::any_of(
      table.wanted, [&](const AppEntry& entry) { return entry.priority >= class_count; });
  return too_high ? fmt::format("this port maps DSCPs to priorities 0 to {} only", class_count - 1)
                  : "";
}

/// The kernel's ice has it for the E810-C and the E810-XXV alone. Intel's own is left to say so.
bool lacks_dscp_mode(const ReadContext& context) {
  return !contains(std::array{0, 0x1591, 0x1592, 0x1593, 0x1599, 0x159a, 0x159b},
                   int{context.nic.function.pci_device_id}) &&
         !context.kernel.exists(kIrdmaConfigfs);
}

/// Each entry costs a reset, and with eight classes a DSCP starts at DSCP / 8. irdma has no use for
/// the CNP's pair, so that is added only if the profile asks for it or it needs another priority.
std::optional<Dscp> needless_entry(const PortSnapshot& port, const Desired& desired,
                                   std::size_t class_count) {
  const std::optional<TrafficMarking>& cnp = desired.cnp;
  const bool is_needless = cnp && !desired.cnp_is_spelled_out && class_count == Priority::kCount &&
                           cnp->priority == default_priority(cnp->dscp) && cnp != desired.rdma &&
                           !listed_dscps(port.dcb).value_or({})[cnp->dscp.value()];
  return is_needless ? std::optional(cnp->dscp) : std::nullopt;
}

void plan_ice_dcb(const ReadContext& context, const PortSnapshot& port, PlanBuilder& plan) {
  const Desired& desired = plan.desired();
  const Reading<Pfc> pfc = port.part(&DcbState::pfc);
  // ets_cap would be the obvious source, but a PFC write can zero it.
  const std::size_t class_count = pfc && pfc->capability != 0
                                      ? std::min<std::size_t>(pfc->capability, Priority::kCount)
                                      : Priority::kCount;
  const Reading<Trust> trust = implied_trust(port.dcb);
  const bool asks_in_vain =
      desired.trust() == Trust::kDscp && trust && *trust == Trust::kPcp && lacks_dscp_mode(context);
  const bool trusts_dscp =
      !asks_in_vain && desired.trust().value_or(trust.value_or(Trust::kPcp)) == Trust::kDscp;

  const std::optional<Step> dcbx = compare_dcbx(port, plan);
  TableChange table = compare_dscp_entries(
      asks_in_vain ? unsupported("this card has no DSCP mode", "set trust: pcp") : port.dcb, plan,
      {}, needless_entry(port, desired, class_count));
  const std::optional<Step> classes = compare_ice_classes(port, trusts_dscp, class_count, plan);
  const FlowControlSteps flow = compare_flow_control(port, plan);
  plan.mark_from_driver(Setting::kPfc);
  plan.mark_from_driver(Setting::kTrafficClasses);
  StepChain(plan).then(flow.pause_off);

  if (const std::string problem = problem_with(table, desired, class_count); !problem.empty()) {
    plan.hold(std::exchange(table.serves, {}), {Status::kFailed, problem, "change the profile"});
  }
  if (const Reading<DcbxMode> mode = port.part(&DcbState::dcbx);
      mode && mode->has_firmware_agent()) {
    plan.hold(dcb_settings(),
              {Status::kFailed, "the firmware's LLDP agent owns DCB, so the driver takes no write",
               fmt::format("ethtool --set-priv-flags {} fw-lldp-agent off", plan.nic().name())});
    return;
  }
  if (!context.kernel.link(context.nic.link.value().index).value_or({}).is_up) {
    plan.hold(dcb_settings(),
              {Status::kPending, "the port is set down, and a DCB write would make ice set it up",
               "set it up"});
    return;
  }

  // The first entry overwrites the classes, so they come after the table. PFC goes before it on a
  // port that has some, unless the table ends empty, which resets PFC.
  const bool pfc_goes_first = pfc && !pfc->enabled.empty() && !table.wanted.empty();
  StepChain chain(plan);
  chain.then(dcbx);
  const auto with_reset = [&](std::optional<Step> step) {
    if (step) {
      step->may_interrupt = step->needs_link_up = true;
      // Whether it refuses depends on the kernel and on the card, so the write is still tried.
      if (plan.nic().bond != 0) {
        step->hint = "newer kernels take no DCB change while an ice port is in a bond";
      }
    }
    chain.then(std::move(step));
  };
  with_reset(pfc_goes_first ? flow.pfc : std::nullopt);
  for (const Step& step : ice_table_steps(table)) {
    with_reset(step);
  }
  with_reset(classes);
  with_reset(pfc_goes_first ? std::nullopt : flow.pfc);
  chain.then(flow.pause_on);
}

void plan_ice_port(const ReadContext& context, PlanBuilder& plan) {
  const PortSnapshot port = read_port(context);
  plan_ice_dcb(context, port, plan);
  plan_storm_timeout(port, std::nullopt, plan);
  plan.lack({Setting::kCableLength, Setting::kBuffers},
            unsupported("ice has no such setting, and would ignore it"));
  plan_irdma_congestion(context, plan);
}

PriorityRule irdma_priority_rule(Kernel& kernel) {
  const bool is_early = !kernel.exists(kIrdmaConfigfs) &&
                        has_drivers_before(kernel.read_file(kReleaseFile).value_or(""), 6, 5);
  return is_early ? PriorityRule::kSocketPriority : PriorityRule::kThenEgressMap;
}

}  // namespace

/// Intel E810, with irdma.
Driver ice_driver() {
  // ice counts no packets by priority, and irdma no loss on the E810.
  const CounterNames counters{.pauses = "{way}_priority_{n}_xoff.nic",
                              .global_pauses = "link_xoff_{way}.nic",
                              .all_bytes = "{way}_bytes.nic",
                              .all_discards = "rx_dropped.nic",
                              .frames_received = "rx_unicast.nic",
                              .crc_errors = "rx_crc_errors.nic",
                              .packets_received = "RxUDP",
                              .packets_sent = "TxUDP",
                              .out_of_sequence = "Rcvd Out of order packets",
                              .sequence_naks = "Nak Sequence Error",
                              .implied_naks = "Nak Sequence Error Implied",
                              .timeouts = "RTO",
                              .cnps_handled = "cnpHandled",
                              .cnps_sent = "cnpSent",
                              .ecn_marks = "RxECNMrkd"};
  return {.kernel_names = {"ice", "iavf"},
          .rdma_stem = "irdma",
          .vf_device_ids = {0x1889},
          .dcqcn = {.key = "irdma",
                    .modules = {"ice"},
                    .parameters = {{"roce_dctcp_enable", "roce_dctcp_enable", 0, 1},
                                   {"roce_timely_enable", "roce_timely_enable", 0, 1}},
                    .reserved_files = {{"roce_dcqcn_enable", "ecn"}}},
          .counters = {counters},
          .priority_rule = irdma_priority_rule,
          .plan_port = plan_ice_port};
}

}  // namespace rdma_qos
