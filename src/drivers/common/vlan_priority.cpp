#include "drivers/common/planners.hpp"
#include "rdma_qos/drivers/common/driver.hpp"

namespace rdma_qos {
namespace {

struct EgressEntry {
  Link vlan;
  unsigned socket_priority = 0;
  Priority wanted;
  Priority actual;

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

std::optional<Priority> wanted_entry(const Desired& desired, const Link& vlan, unsigned key) {
  if (const std::optional<std::uint64_t> original = desired.knob(egress_knob(vlan, key))) {
    return Priority::from(*original);
  }
  return desired.rdma && key == socket_priority_of(*desired.tos())
             ? std::optional(desired.rdma->priority)
             : std::nullopt;
}

Reading<std::vector<EgressEntry>> read_entries(const ReadContext& context, const Member& member) {
  std::vector<EgressEntry> entries;
  for (const Link& vlan : vlans_of(member)) {
    Result<LinkState> state = context.kernel.link(vlan.index);
    if (!state) {
      return read_error_of(context.kernel, state.error());
    }
    for (const unsigned key : {0U, 2U, 4U, 6U}) {
      if (const std::optional<Priority> wanted = wanted_entry(context.desired, vlan, key)) {
        entries.push_back({vlan, key, *wanted, state->egress_map[key]});
      }
    }
  }
  return entries;
}

bool is_decided_by_vlans(const ReadContext& context) {
  const Desired& desired = context.desired;
  return desired.trust() == Trust::kPcp && desired.rdma && desired.rdma->priority != Priority(0) &&
         context.nic.link && !driver_for(context.nic).tags_by_itself;
}

}  // namespace

void plan_vlan_priority(const ReadContext& context, PlanBuilder& plan) {
  constexpr Setting kSetting = Setting::kVlanPriority;
  const Desired& desired = plan.desired();
  const bool is_managed = desired.has(kSetting);
  if (!is_managed && !is_decided_by_vlans(context)) {
    return;
  }
  const Value wanted = desired.rdma ? Value(desired.rdma->priority) : Value();
  const Reading<std::vector<EgressEntry>> entries = read_entries(context, plan.member());
  if (!entries || entries->empty()) {
    // The VLANs may be yet to come, or in pods, so only the doctor calls this an error.
    const ReadError none =
        is_decided_by_vlans(context)
            ? unsupported(kUntaggedReason, "run RoCE over a VLAN, or set trust: dscp")
            : unsupported("it has no VLAN");
    plan.compare_with<Value>(kSetting, wanted, entries ? excused(none) : entries.error());
    return;
  }
  const auto wrong = std::ranges::find_if(*entries, &EgressEntry::is_wrong);
  const EgressEntry& shown = wrong != entries->end() ? *wrong : entries->front();
  plan.compare_with<Priority>(kSetting, shown.wanted, shown.actual);
  plan.row(kSetting)->target = shown.vlan.name;
  if (!is_managed) {
    plan.hold({kSetting},
              {Status::kFailed,
               fmt::format("the egress map of {} tags RDMA traffic with priority {}",
                           shown.vlan.name, shown.actual.value()),
               "set vlan_priority: true; if that VLAN carries no RDMA, name the others in nics"});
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
