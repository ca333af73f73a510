#include "drivers/common/planners.hpp"
#include "rdma_qos/drivers/common/driver.hpp"

namespace rdma_qos {
namespace {

struct EgressEntry {
  Link vlan;
  unsigned socket_priority = 0;
  Priority wanted;
  Priority actual;
  /// The interface beneath the VLAN, if its mqprio decides in place of the map.
  std::string mqprio;

  bool is_wrong() const { return actual != wanted; }
};

std::string egress_knob(const Link& vlan, unsigned socket_priority) {
  return link_knob(vlan.index, fmt::format("egress{}", socket_priority));
}

/// Those that the group names, or else all on the port.
std::vector<Link> vlans_of(const Member& member) {
  const bool names_one =
      contains(member.named_uppers, "vlan", &Link::kind) && !member.desired.is_original;
  std::vector<Link> vlans = names_one ? member.named_uppers : member.nic.uppers;
  std::erase_if(vlans, [](const Link& link) { return link.kind != "vlan"; });
  return vlans;
}

/// What RDMA traffic looks up in an egress map, and with some drivers its priority without a VLAN.
unsigned key_of(const Desired& desired, PriorityRule rule) {
  return rule == PriorityRule::kThenEgressMap && desired.trust() != Trust::kPcp
             ? desired.rdma.value().priority.value()
             : socket_priority_of(desired.tos().value());
}

std::optional<Priority> wanted_entry(const Desired& desired, PriorityRule rule, const Link& vlan,
                                     unsigned key) {
  if (const std::optional<std::uint64_t> original = desired.knob(egress_knob(vlan, key))) {
    return Priority::from(*original);
  }
  return desired.rdma && key == key_of(desired, rule) ? std::optional(desired.rdma->priority)
                                                      : std::nullopt;
}

Result<> apply_mqprio(Kernel& kernel, EgressEntry& entry) {
  const LinkState lower = kernel.link(entry.vlan.lower).value_or({});
  if (!lower.has_mqprio) {
    return {};
  }
  const auto classes = kernel.mqprio_classes(entry.vlan.lower);
  if (!classes) {
    return classes.error();
  }
  entry.actual = Priority((*classes)[entry.socket_priority] % Priority::kCount);
  entry.mqprio = lower.link.name;
  return {};
}

Result<std::vector<EgressEntry>> read_entries(Kernel& kernel, const Member& member,
                                              PriorityRule rule) {
  std::vector<EgressEntry> entries;
  for (const Link& vlan : vlans_of(member)) {
    Result<LinkState> state = kernel.link(vlan.index);
    if (!state) {
      return state.error();
    }
    for (unsigned key = 0; key < Priority::kCount; ++key) {
      if (const std::optional<Priority> wanted = wanted_entry(member.desired, rule, vlan, key)) {
        entries.push_back({vlan, key, *wanted, state->egress_map[key]});
        const bool asks_mqprio = rule == PriorityRule::kFromRdmaCm && !member.desired.is_original;
        if (const Result<> read = asks_mqprio ? apply_mqprio(kernel, entries.back()) : Result<>();
            !read) {
          return read.error();
        }
      }
    }
  }
  return entries;
}

bool needs_check(const ReadContext& context, PriorityRule rule) {
  const Desired& desired = context.desired;
  const bool is_under_pcp =
      desired.trust() == Trust::kPcp && desired.rdma && desired.rdma->priority != Priority(0);
  return context.nic.link && desired.rdma && rule != PriorityRule::kOwnTag &&
         (rule != PriorityRule::kFromRdmaCm || is_under_pcp);
}

/// For a driver that takes the priority from the ToS, with no egress map in the way.
void judge_own_priority(PriorityRule rule, PlanBuilder& plan) {
  const Desired& desired = plan.desired();
  const Priority wanted = desired.rdma.value().priority;
  const Priority actual(key_of(desired, rule));
  if (actual == wanted && !desired.has(Setting::kVlanPriority)) {
    return;
  }
  plan.compare_with<Priority>(Setting::kVlanPriority, wanted, actual);
  plan.hold(
      {Setting::kVlanPriority},
      {Status::kFailed,
       fmt::format("this RDMA driver picks the priority by itself, and gives ToS {} priority {}",
                   desired.tos().value().value(), actual.value()),
       fmt::format("{}, or on the switches too use rdma: {{priority: 2, dscp: 18}}",
                   rule == PriorityRule::kSocketPriority
                       ? "use the vendor's driver or a newer kernel"
                       : "run RoCE over a VLAN with vlan_priority: true")});
}

Condition fault_of(const EgressEntry& entry) {
  if (!entry.mqprio.empty()) {
    return {Status::kFailed,
            fmt::format("the mqprio of {} gives RDMA traffic priority {}", entry.mqprio,
                        entry.actual.value()),
            fmt::format("map socket priority {} to class {} there, or remove it",
                        entry.socket_priority, entry.wanted.value())};
  }
  return {Status::kFailed,
          fmt::format("the egress map of {} tags RDMA traffic with priority {}", entry.vlan.name,
                      entry.actual.value()),
          "set vlan_priority: true; if that VLAN carries no RDMA, name the others in nics"};
}

}  // namespace

void plan_vlan_priority(const ReadContext& context, PlanBuilder& plan) {
  constexpr Setting kSetting = Setting::kVlanPriority;
  const Desired& desired = plan.desired();
  const bool is_managed = desired.has(kSetting);
  const PriorityRule rule = driver_for(context.nic).priority_rule(context.kernel);
  const bool is_checked = needs_check(context, rule);
  if (!is_managed && !is_checked) {
    return;
  }
  const Reading<std::vector<EgressEntry>> entries =
      reading_of(context.kernel, read_entries(context.kernel, plan.member(), rule));
  if (is_checked && (rule == PriorityRule::kSocketPriority ||
                     (rule == PriorityRule::kThenEgressMap && entries && entries->empty()))) {
    judge_own_priority(rule, plan);
    return;
  }
  if (!entries || entries->empty()) {
    // The VLANs may be yet to come, or in pods, so only the doctor calls this an error.
    const ReadError none =
        is_checked ? ReadError{{Status::kUnsupported,
                                "it has no VLAN, so its frames leave untagged, on priority 0",
                                "run RoCE over a VLAN, or set trust: dscp", Cause::kUntagged}}
                   : unsupported("it has no VLAN");
    plan.compare_with<Value>(kSetting, desired.rdma ? Value(desired.rdma->priority) : Value(),
                             entries ? excused(none) : entries.error());
    return;
  }
  const auto wrong = std::ranges::find_if(*entries, &EgressEntry::is_wrong);
  const EgressEntry& shown = wrong != entries->end() ? *wrong : entries->front();
  plan.compare_with<Priority>(kSetting, shown.wanted, shown.actual);
  plan.row(kSetting)->target = shown.vlan.name;
  if (!is_managed || !shown.mqprio.empty()) {
    plan.hold({kSetting}, fault_of(shown));
    return;
  }
  plan.note(std::string(name_of(kSetting)), 1);
  for (const EgressEntry& entry : *entries) {
    plan.note(egress_knob(entry.vlan, entry.socket_priority), entry.actual.value());
    if (entry.is_wrong()) {
      plan.add_step({fmt::format("map socket priority {} to priority {} on {}",
                                 entry.socket_priority, entry.wanted.value(), entry.vlan.name),
                     SetVlanPriority{entry.vlan.index, entry.socket_priority, entry.wanted},
                     {kSetting}});
    }
  }
}

}  // namespace rdma_qos
