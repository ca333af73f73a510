#include "rdma_qos/commands/common/command.hpp"
#include "rdma_qos/base/text.hpp"
#include "rdma_qos/output/terminal.hpp"

namespace rdma_qos {
namespace {

/// What a switch's RoCE preset, or its vendor's published design, makes lossless.
struct Preset {
  std::string_view name;
  unsigned first_dscp = 0;
  unsigned last_dscp = 0;
  unsigned priority = 0;
};

constexpr std::array kPresets{Preset{"Cumulus Linux (roce mode lossless)", 24, 31, 3},
                              Preset{"SONiC (default QoS)", 3, 3, 3},
                              Preset{"SONiC (default QoS)", 4, 4, 4},
                              Preset{"Arista EOS (design guides)", 26, 26, 3},
                              Preset{"Cisco NX-OS (design guide)", 24, 24, 3},
                              Preset{"Junos (validated design)", 26, 26, 3}};

std::vector<std::string_view> presets_matching(const Desired& desired) {
  std::vector<std::string_view> names;
  const std::optional<TrafficMarking>& rdma = desired.rdma;
  for (const Preset& preset : kPresets) {
    if (rdma && desired.trust() != Trust::kPcp && rdma->priority.value() == preset.priority &&
        desired.pfc().value_or(PrioritySet::all()).contains(rdma->priority) &&
        rdma->dscp.value() >= preset.first_dscp && rdma->dscp.value() <= preset.last_dscp) {
      names.push_back(preset.name);
    }
  }
  return names;
}

/// The priorities on which senders react to marks.
std::optional<PrioritySet> ecn_priorities(const Desired& desired) {
  const auto ecn = desired.get<PrioritySwitches>(Setting::kEcnRp);
  return ecn ? std::optional(ecn->on) : std::nullopt;
}

std::string presets_in_words(const Desired& desired) {
  constexpr Dscp kPresetCnp{48};
  const std::vector<std::string_view> names = presets_matching(desired);
  if (!desired.rdma || desired.pfc() == PrioritySet()) {
    return "none was compared, since they are for lossless RoCE with a known marking";
  }
  if (names.empty()) {
    return "none matches: under each one that is known here, this RDMA traffic is lossy. Set the "
           "switches up as above, or use rdma: {priority: 3, dscp: 26}";
  }
  return "lossless under " + join(names, ", ") +
         (desired.cnp && desired.cnp->dscp != kPresetCnp ? "; but CNPs are expected on DSCP 48"
                                                         : "");
}

std::string fabric_sheet(const Group& group) {
  const Desired desired = desired_of(group);
  std::string sheet = wrap(
      fmt::format("Group {} ({}): each switch port on the path needs", group.name,
                  join(group.nics, ", ", [](const Selector& each) { return to_string(each); })),
      "", "  ");
  const auto add = [&](std::string_view title, const auto& value, auto in_words) {
    sheet += wrap(value ? std::string(in_words(*value)) : "not set by this profile",
                  fmt::format("  {:9}", title), std::string(11, ' '));
  };
  const auto marking = [&](TrafficMarking traffic) {
    return fmt::format("DSCP {} to priority {}", traffic.dscp.value(), traffic.priority.value());
  };
  add("Trust", desired.trust(), [](Trust trust) {
    return trust == Trust::kPcp ? "the VLAN tag's priority (PCP)" : "DSCP, and no rewriting of it";
  });
  add("RDMA", desired.rdma, marking);
  add("CNP", desired.cnp, [&](TrafficMarking cnp) {
    return marking(cnp) + (desired.rdma && desired.rdma->priority == cnp.priority
                               ? ", in RDMA's queue"
                               : ", in a strict-priority queue");
  });
  if (const Value map = value_in(group.settings, Setting::kDscpMap); is_known(map)) {
    add("Also", std::optional(map),
        [](const Value& rules) { return "DSCP to priority " + to_string(rules); });
  }
  add("PFC", desired.pfc(), [](PrioritySet pfc) {
    return pfc.empty()
               ? "off"
               : "on, both ways, for priority " + to_string(pfc) + " only; global pause off";
  });
  add("ECN", ecn_priorities(desired), [&](PrioritySet ecn) {
    const PrioritySet used = desired.rdma ? ecn & PrioritySet{desired.rdma->priority} : ecn;
    return used.empty()
               ? "not used"
               : "mark in the queue of priority " + to_string(used) + ", before it pauses or drops";
  });
  add("MTU", desired.get<std::uint64_t>(Setting::kMtu),
      [](std::uint64_t mtu) { return fmt::format("{}, so frames of {} bytes", mtu, mtu + 22); });
  add("Presets", std::optional(presets_in_words(desired)), std::identity());
  return sheet;
}

Json fabric_as_json(const Group& group) {
  const Desired desired = desired_of(group);
  const auto marking = [](const std::optional<TrafficMarking>& traffic) {
    return traffic ? Json{{"dscp", traffic->dscp.value()}, {"priority", traffic->priority.value()}}
                   : Json();
  };
  return {{"name", group.name},
          {"trust", json_of(desired.value(Setting::kTrust))},
          {"rdma", marking(desired.rdma)},
          {"cnp", marking(desired.cnp)},
          {"dscp_map", json_of(desired.value(Setting::kDscpMap))},
          {"pfc", json_or_null(desired.pfc())},
          {"ecn", json_or_null(ecn_priorities(desired))},
          {"mtu", json_of(desired.value(Setting::kMtu))},
          {"presets", presets_matching(desired)}};
}

}  // namespace

ExitCode fabric_command(const Options& options, const Profile& profile) {
  if (profile.groups.empty()) {
    return fail(ExitCode::kWrong, "the profile has no groups; rdma-qosd --list suggests some");
  }
  fmt::print("{}", options.json
                       ? json_with_meta({{"schema", 1},
                                         {"groups", transformed(profile.groups, fabric_as_json)}},
                                        options)
                       : join(profile.groups, "\n", fabric_sheet));
  return ExitCode::kOk;
}

}  // namespace rdma_qos
