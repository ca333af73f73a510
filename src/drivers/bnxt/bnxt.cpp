#include "drivers/bnxt/bnxt.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "rdma_qos/drivers/common/app_table.hpp"
#include "rdma_qos/drivers/common/classes.hpp"
#include "rdma_qos/drivers/common/driver.hpp"

namespace rdma_qos {
namespace {

constexpr const char* kRoceEntryKnob = "bnxt.udp_4791_priority";
constexpr std::uint8_t kRoceClass = 1;
constexpr std::uint8_t kCnpClass = 2;

/// The driver echoes the last write, and zeros when there has been none since a firmware reset.
bool was_written(const Ets& ets) {
  return ets.own != Ets::Tables{};
}

/// The priorities that the firmware expects in TC 1 and in TC 2.
std::pair<PrioritySet, PrioritySet> roce_and_cnp_priorities(const Desired& desired) {
  const PrioritySet roce = desired.rdma ? PrioritySet{desired.rdma->priority} : PrioritySet();
  return {roce, (desired.cnp ? PrioritySet{desired.cnp->priority} : PrioritySet()) - roce};
}

bool puts(const Ets::Tables& tables, PrioritySet priorities, std::size_t traffic_class) {
  return (priorities - priorities_at(tables.class_of_priority, traffic_class)).empty();
}

/// With no classes in the profile, a layout that will do is kept, and else at least its shares.
std::optional<TrafficClasses> needed_classes(const Desired& desired, const Reading<Ets>& ets) {
  const auto [rdma, cnp] = roce_and_cnp_priorities(desired);
  const PrioritySet roce = (rdma | desired.pfc().value_or(PrioritySet())) - cnp;
  if (roce.empty() || desired.kept.contains(Setting::kTrafficClasses) ||
      (!desired.pfc() && !desired.trust())) {
    return std::nullopt;
  }
  TrafficClasses present = ets ? classes_in(ets->own) : TrafficClasses{};
  if (ets && puts(ets->own, roce, kRoceClass) && puts(ets->own, cnp, kCnpClass)) {
    return present;
  }
  TrafficClasses classes{{PrioritySet::all() - roce - cnp, 50}, {roce, 50}};
  if (!cnp.empty()) {
    classes.push_back({cnp});
  }
  for (std::size_t index = 0; present.size() == classes.size() && index < classes.size(); ++index) {
    classes[index].share = present[index].share;
  }
  return classes;
}

std::optional<TrafficClasses> wanted_classes(const Desired& desired, const Reading<Ets>& ets) {
  if (!desired.classes()) {
    return needed_classes(desired, ets);
  }
  if (!desired.is_original || layout_of(desired.classes()).value().tables != Ets::Tables{}) {
    return desired.classes();
  }
  // The zeros that were read before the first write stand for the firmware's own single class.
  return ets && !was_written(*ets) ? std::nullopt
                                   : std::optional(TrafficClasses{{PrioritySet::all(), 100}});
}

std::string problem_with(const ClassLayout& layout, const Desired& desired) {
  const auto [roce, cnp] = roce_and_cnp_priorities(desired);
  if (!puts(layout.tables, roce, kRoceClass) || !puts(layout.tables, cnp, kCnpClass)) {
    return "Broadcom's firmware needs the RDMA priority in TC 1 and the CNP priority in TC 2";
  }
  if (layout.has_rates()) {
    return "bnxt has no max_rate, and would ignore it";
  }
  const bool starves = std::ranges::any_of(
      layout.desired, [](const TrafficClass& entry) { return entry.share == 0U; });
  return starves && desired.classes() && !desired.is_original
             ? "bnxt takes shares from 1 to 100, not 0"
             : "";
}

/// Returns whether the table can be written.
bool check_dscp_rules(PlanBuilder& plan) {
  const Desired& desired = plan.desired();
  const std::optional<DscpRules> rules = desired.dscp_map();
  if (!rules) {
    return true;
  }
  const auto is_second_roce_dscp = [&](const auto& pair) {
    return desired.rdma && pair.second == desired.rdma->priority &&
           pair.first != desired.rdma->dscp && desired.get<Dscp>(Setting::kCnpDscp) != pair.first;
  };
  const bool has_second = std::ranges::any_of(rules->pairs, is_second_roce_dscp);
  if (has_second || rules->others) {
    plan.hold({Setting::kTrust, Setting::kDscpMap},
              {Status::kFailed,
               has_second ? "Broadcom's firmware takes only one DSCP for the RDMA priority"
                          : "bnxt cannot have a default in dscp_map: only single DSCPs are mapped",
               "change the profile"});
    return false;
  }
  return true;
}

/// The firmware learns the RoCE and CNP DSCPs from the last entry written for their classes.
void put_in_order(TableChange& table, const Desired& desired) {
  const auto rank = [&](const AppEntry& entry) {
    const auto is = [&](const std::optional<TrafficMarking>& marking) {
      return marking && entry == AppEntry::for_dscp(marking->dscp, marking->priority);
    };
    return entry.selector != AppEntry::Selector::kDscp ? 0
           : is(desired.rdma)                          ? 1
           : is(desired.cnp)                           ? 3
                                                       : 2;
  };
  std::ranges::stable_sort(table.wanted, {}, rank);
}

/// The entry for RoCE's UDP port, if it is managed.
std::vector<AppEntry> roce_port_entry(const PortSnapshot& port, PlanBuilder& plan) {
  const Desired& desired = plan.desired();
  const std::optional<std::uint64_t> priority =
      desired.rdma ? desired.rdma->priority.value() : desired.knob(kRoceEntryKnob);
  if (!priority) {
    return {};
  }
  if (port.dcb) {
    const auto listed = std::ranges::find_if(port.dcb->apps, [](const AppEntry& entry) {
      return entry.selector == AppEntry::Selector::kUdpPort && entry.protocol == kRoceUdpPort;
    });
    plan.note(kRoceEntryKnob, listed == port.dcb->apps.end() ? kUnlisted : listed->priority);
  }
  return {{AppEntry::Selector::kUdpPort, kRoceUdpPort, static_cast<std::uint8_t>(*priority)}};
}

TableChange compare_bnxt_table(const PortSnapshot& port, bool classes_change, PlanBuilder& plan) {
  const Desired& desired = plan.desired();
  TableChange table = compare_dscp_entries(port.dcb, plan, roce_port_entry(port, plan));
  if (!check_dscp_rules(plan)) {
    return {};
  }
  put_in_order(table, desired);
  if (classes_change && !table.wanted.empty()) {
    table.serves.insert(Setting::kTrafficClasses);
    table.from_scratch = true;
  }
  return table;
}

/// The CNP entry has to be the last one written, also when it is right already.
void chain_table(const TableChange& table, const Desired& desired,
                 const std::vector<std::optional<Step>>& between, StepChain& chain) {
  TableChange deleting = table;
  TableChange adding = table;
  if (desired.cnp && !table.from_scratch) {
    const AppEntry cnp = AppEntry::for_dscp(desired.cnp->dscp, desired.cnp->priority);
    if (std::count(table.wanted.begin(), table.wanted.end(), cnp) != 0) {
      std::erase(deleting.wanted, cnp);
      std::erase(adding.listed, cnp);
    }
  }
  std::optional<Step> deletion = delete_stale_step(deleting);
  const std::optional<Step> addition = add_lacking_step(adding);
  if (deletion) {
    deletion->makes_table_valid = !addition;
  }
  chain.then_each(between);
  chain.then(deletion);
  chain.then(addition);
}

/// Returns the PFC step, if the firmware can take it.
std::optional<Step> check_pfc(std::optional<Step> step, const Pfc& pfc, const Ets::Tables& tables,
                              PlanBuilder& plan) {
  if (!step) {
    return step;
  }
  std::set<std::uint8_t> lossless;
  for (const Priority priority : std::get<SetPfc>(step->action).value.enabled.members()) {
    lossless.insert(tables.class_of_priority[priority.value()]);
  }
  if (tables == Ets::Tables{}) {
    plan.refuse(Setting::kPfc, "bnxt takes no PFC until it has traffic classes",
                "leave traffic_classes out of the profile, or correct it");
  } else if (lossless.size() > pfc.capability) {
    plan.refuse(Setting::kPfc,
                fmt::format("PFC would be on in {} traffic classes, and this port allows {}",
                            lossless.size(), pfc.capability),
                "change the profile");
  } else {
    return step;
  }
  return std::nullopt;
}

/// Returns the entries that are listed after its steps.
std::vector<AppEntry> plan_bnxt_dcb(const PortSnapshot& port, StepChain& chain, PlanBuilder& plan) {
  const Desired& desired = plan.desired();
  const Reading<Ets> ets = port.part(&DcbState::ets);
  const Reading<Pfc> pfc = port.part(&DcbState::pfc);
  const std::optional<Step> dcbx = compare_dcbx(port, plan);
  FlowControlSteps flow = compare_flow_control(port, plan);
  const std::optional<ClassLayout> layout = layout_of(wanted_classes(desired, ets));
  std::optional<Step> classes =
      compare_classes(port, layout, layout ? problem_with(*layout, desired) : "", plan).ets;
  // A firmware reset makes the driver drop its copy of ETS and PFC, but not the kernel's table.
  if (ets && !was_written(*ets) && !port.dcb->apps.empty() &&
      (classes || plan.has_changed(Setting::kPfc))) {
    plan.mark_for_rewrite();
  }
  const TableChange table = compare_bnxt_table(port, classes.has_value(), plan);
  plan.mark_from_driver(Setting::kPfc);
  plan.mark_from_driver(Setting::kTrafficClasses);
  StepChain(plan).then(flow.pause_off);
  std::vector<AppEntry> listed = port.dcb.value_or({}).apps;
  // The kernel lists the newest first.
  std::ranges::reverse(listed);

  const Reading<DcbxMode> mode = port.part(&DcbState::dcbx);
  if (mode && !mode->host_owns() && (mode->has_firmware_agent() || !dcbx)) {
    plan.hold(dcb_settings(),
              {Status::kFailed, "the firmware's LLDP agent owns DCB, so the driver takes no write",
               "turn off LLDP and DCBX in the adapter's NVRAM with Broadcom's niccli, and reboot"});
    return listed;
  }
  if (ets && pfc) {
    if (classes) {
      classes->may_interrupt = true;
    }
    // Only a PFC write moves a class onto the lossless queue.
    if (classes && !flow.pfc && !pfc->enabled.empty()) {
      flow.pfc = Step{.description = "set pfc again for the new classes",
                      .action = SetPfc{*pfc},
                      .serves = {Setting::kTrafficClasses},
                      .may_interrupt = true};
    }
    flow.pfc = check_pfc(flow.pfc, *pfc, classes ? layout.value().tables : ets->own, plan);
  }
  chain_table(table, desired, {dcbx, classes, flow.pfc, flow.pause_on}, chain);
  return table.serves.empty() ? listed : table.wanted;
}

void warn_of_implied_cnp(PlanBuilder& plan) {
  const Desired& desired = plan.desired();
  if (desired.cnp && !desired.cnp_is_spelled_out &&
      *desired.cnp != TrafficMarking{Priority(7), Dscp(48)}) {
    plan.warn(
        fmt::format("by default this group puts CNPs at DSCP {} on priority {}. Broadcom's cards "
                    "and recipes have cnp: {{priority: 7, dscp: 48}}; give the group both values, "
                    "as the switches have them",
                    desired.cnp->dscp.value(), desired.cnp->priority.value()));
  }
}

void plan_bnxt_port(const ReadContext& context, PlanBuilder& plan) {
  PortSnapshot port = read_port(context);
  // A change of congestion control has to put the table back, whoever made it.
  if (!port.dcb && !context.wants(Setting::kTrust)) {
    port.dcb = reading_of(context.kernel,
                          context.ask([&] { return context.kernel.dcb(*context.nic.link); }));
  }
  StepChain chain(plan);
  const std::vector<AppEntry> table = plan_bnxt_dcb(port, chain, plan);
  warn_of_implied_cnp(plan);
  plan_storm_timeout(port, std::nullopt, plan);
  plan.lack({Setting::kCableLength, Setting::kBuffers},
            unsupported("bnxt has no such setting, and would ignore it"));
  plan_bnxt_congestion(context, table, chain, plan);
  for (const std::string directory : {"/etc", "/usr/lib", "/lib"}) {
    if (const std::string rule = directory + "/udev/rules.d/90-bnxt_re.rules";
        context.kernel.exists(rule)) {
      plan.add_other_owner("Broadcom's udev rule " + rule,
                           "remove the bnxt_re_conf package, or mask that rule");
      break;
    }
  }
}

FindingList check_bnxt_re(const std::vector<Adapter>& adapters) {
  constexpr std::uint16_t kPciVendorBroadcom = 0x14e4;
  const bool is_early = !path_exists(kBnxtConfigfs) &&
                        has_drivers_before(read_file(kReleaseFile).value_or(""), 6, 13);
  FindingList findings;
  for (const auto& [device, port] : adapters) {
    if (is_early && device.vendor == kPciVendorBroadcom) {
      findings.push_back(
          {Finding::Level::kWarning, "driver_class", port,
           "this kernel's bnxt_re gives the firmware the whole ToS byte, where later ones give it "
           "the DSCP",
           "RDMA packets may leave with another DSCP than the profile's",
           "use Broadcom's driver or Linux 6.13 or later, or check the DSCP at the switch"});
    }
  }
  return findings;
}

}  // namespace

/// Broadcom NetXtreme, with bnxt_re from Broadcom or from the kernel.
Driver bnxt_driver() {
  const CounterNames counters{.packets = "{way}_packets_pri{n}",
                              .bytes = "{way}_bytes_pri{n}",
                              .pauses = "{way}_pfc_ena_frames_pri{n}",
                              .pause_microseconds = "pfc_pri{n}_{way}_duration_us",
                              .global_pauses = "{way}_pause_frames",
                              .all_bytes = "{way}_bytes_cos{n}",
                              .all_discards = "rx_discard_packets_cos{n}",
                              .frames_received = "rx_total_frames",
                              .crc_errors = "rx_fcs_err_frames",
                              .uncorrected_errors = "rx_fec_uncorrectable_blocks",
                              .wire_drops = "link_down_events",
                              .packets_received = "rx_pkts",
                              .packets_sent = "tx_pkts",
                              .bytes_received = "rx_bytes",
                              .bytes_sent = "tx_bytes",
                              .out_of_sequence = "oos_drop_count",
                              .sequence_naks = "seq_err_naks_rcvd",
                              .timeouts = "to_retransmits",
                              .cnps_handled = "rx_cnp_pkts",
                              .cnps_sent = "tx_cnp_pkts",
                              .ecn_marks = "rx_ecn_marked_pkts"};
  return {.kernel_names = {"bnxt_en"},
          .rdma_stem = "bnxt_re",
          .vf_device_ids = {0x1606, 0x1607, 0x1608, 0x1609, 0x16bd, 0x16c1, 0x16c2, 0x16c3,
                            0x16c4, 0x16c5, 0x16cb, 0x16d3, 0x16dc, 0x16e1, 0x16e5, 0x16e6,
                            0x1806, 0x1807, 0x1808, 0x1809, 0x1819, 0x181b, 0xd800},
          .dcqcn = bnxt_dcqcn_table(),
          .counters = {counters, {.cnps_sent = "np_cnp_pkts"}},
          // The driver fetches its port's statistics once a second.
          .counter_delay = std::chrono::milliseconds(1200),
          .priority_rule = [](Kernel& /*kernel*/) { return PriorityRule::kOwnTag; },
          .factory_values = {{Setting::kCnpPriority, Priority(7)}},
          .plan_port = plan_bnxt_port,
          .check = check_bnxt_re};
}

}  // namespace rdma_qos
