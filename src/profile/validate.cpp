#include <algorithm>

#include <fmt/format.h>

#include "profile/keys.hpp"
#include "profile/yaml.hpp"
#include "rdma_qos/model/plan.hpp"

namespace rdma_qos::profile_detail {
namespace {

using KeyNames = std::initializer_list<const char*>;

/// What a rule sees of one group.
struct Subject {
  const LocatedGroup& located;
  const Group& group;
  Desired desired;
  Diagnostics& diagnostics;

  bool has(const char* key) const { return located.keys.contains(key); }

  bool all_sound(KeyNames keys) const {
    return std::ranges::none_of(keys,
                                [&](const char* key) { return located.broken.contains(key); });
  }

  /// Of the first of `keys` that is written, or else of the group.
  Position position_of(KeyNames keys) const {
    for (const char* key : keys) {
      if (has(key)) {
        return located.keys.at(key);
      }
    }
    return located.position;
  }

  // `keys` are all those that the finding rests on, the one to point at first.
  void error(KeyNames keys, std::string_view message) const {
    if (all_sound(keys)) {
      diagnostics.error(position_of(keys), about_group(message));
    }
  }
  void warning(KeyNames keys, std::string_view message) const {
    if (all_sound(keys)) {
      diagnostics.warning(position_of(keys), about_group(message));
    }
  }

  std::string about_group(std::string_view message) const {
    return fmt::format("group {}: {}", in_quotes(group.name), message);
  }
};

void check_nics(const Subject& subject) {
  if (subject.group.nics.empty()) {
    subject.error({"nics"}, fmt::format("nics is {}; list the group's NICs, or write nics: all",
                                        subject.has("nics") ? "empty" : "missing"));
  }
}

void check_rdma(const Subject& subject) {
  if (!subject.desired.rdma && !subject.group.rdma.keep) {
    subject.error({"rdma"},
                  fmt::format("rdma is {}; give the class that the switches keep lossless, such as "
                              "\"rdma: {{priority: 3, dscp: 26}}\". On a host that is tuned "
                              "already, rdma-qosd --capture prints its class",
                              subject.has("rdma") ? "empty" : "missing"));
  }
}

void check_tos(const Subject& subject) {
  const Marking rdma = subject.group.rdma.value.value_or(Marking{});
  if (rdma.tos && rdma.dscp && dscp_of(*rdma.tos) != *rdma.dscp) {
    subject.error({"rdma"},
                  fmt::format("rdma.tos {} carries DSCP {}, but rdma.dscp is {}, whose ToS is {} "
                              "to {}; give only one of them",
                              rdma.tos->value(), dscp_of(*rdma.tos).value(), rdma.dscp->value(),
                              tos_of(*rdma.dscp).value(), tos_of(*rdma.dscp).value() + 3));
  }
  const std::optional<Dscp> meant = rdma.tos ? Dscp::from(rdma.tos->value()) : std::nullopt;
  if (meant && !rdma.dscp && dscp_of(*rdma.tos) != *meant &&
      rdma.priority.value_or(default_priority(*meant)) == default_priority(*meant)) {
    subject.warning(
        {"rdma"}, fmt::format("rdma.tos {0} is DSCP {1}; did you mean dscp: {0}, whose ToS is "
                              "{2}? If not, add dscp: {1}",
                              meant->value(), dscp_of(*rdma.tos).value(), tos_of(*meant).value()));
  }
}

void check_kept_rdma(const Subject& subject) {
  if (!subject.group.rdma.keep) {
    return;
  }
  for (const char* key : {"pfc", "ecn"}) {
    if (!subject.has(key)) {
      subject.error({"rdma"}, fmt::format("rdma: keep leaves {0} without a default; write {0} with "
                                          "a list of priorities, off or keep",
                                          key));
    }
  }
  if (value_in(subject.group.settings, Setting::kForceTos) == Value(true)) {
    subject.error({"force_tos"}, "force_tos: true needs a ToS to force, and rdma: keep gives none");
  }
}

void check_trust(const Subject& subject) {
  const std::optional<Trust> trust = subject.desired.trust();
  if (is_known(value_in(subject.group.settings, Setting::kDscpMap)) && trust != Trust::kDscp) {
    subject.error({"dscp_map", "trust"}, fmt::format("dscp_map needs trust: dscp, but trust is {}",
                                                     trust ? to_string(*trust) : "keep"));
  }
  if (trust == Trust::kPcp) {
    subject.warning({"trust"},
                    "with trust: pcp the priority comes from the VLAN tag, not from the DSCP");
  }
}

void check_pfc(const Subject& subject) {
  const Desired& desired = subject.desired;
  const PrioritySet pfc = desired.pfc().value_or(PrioritySet());
  if (pfc.empty()) {
    return;
  }
  if (desired.get<GlobalPause>(Setting::kGlobalPause).value_or(GlobalPause{}).is_on()) {
    subject.error({"global_pause", "pfc"},
                  fmt::format("global_pause: on cannot go with PFC, which is on{}; write pfc: off "
                              "or global_pause: off",
                              subject.has("pfc") ? "" : " by default"));
  }
  if (desired.rdma && !pfc.contains(desired.rdma->priority)) {
    subject.warning({"pfc", "rdma"},
                    fmt::format("the RDMA priority {} is not in pfc ({}), so RDMA is not lossless",
                                desired.rdma->priority.value(), to_string(pfc)));
  }
}

void check_vlan_priority(const Subject& subject) {
  const Desired& desired = subject.desired;
  if (!desired.has(Setting::kVlanPriority)) {
    return;
  }
  if (!desired.rdma) {
    subject.error({"vlan_priority", "rdma"},
                  "vlan_priority: true needs a priority, and rdma: keep gives none");
  } else if (socket_priority_of(desired.tos().value()) == 0) {
    subject.warning({"vlan_priority", "rdma"},
                    fmt::format("ToS {} shares its entry in a VLAN's egress map with all ordinary "
                                "traffic, which then goes to priority {} too; DSCP {} would not",
                                desired.tos().value().value(), desired.rdma->priority.value(),
                                desired.rdma->dscp.value() + 2));
  }
}

void check_cable_length(const Subject& subject) {
  if (subject.desired.has(Setting::kCableLength) && !subject.desired.has(Setting::kBuffers)) {
    subject.warning(
        {"cable_length", "buffers"},
        "cable_length has no effect while the firmware sizes the buffers; give buffers too");
  }
}

/// Such as "priority 6 for cnp (cnp.dscp is by default 48)".
std::string describe(std::string_view key, const Keepable<Marking>& written,
                     TrafficMarking marking) {
  const Marking given = written.value.value_or(Marking{});
  std::string text = fmt::format("priority {} for {}", marking.priority.value(), key);
  if (given == Marking{}) {
    text += fmt::format(" ({} is by default priority {}, DSCP {})", key, marking.priority.value(),
                        marking.dscp.value());
  } else if (!given.priority) {
    text += fmt::format(" ({}.priority is by default DSCP / 8)", key);
  } else if (!given.dscp && !given.tos) {
    text += fmt::format(" ({}.dscp is by default priority x 8)", key);
  }
  return text;
}

std::string two_priorities(Dscp dscp, std::string_view first, std::string_view second) {
  return fmt::format("DSCP {} is on two priorities: {} and {}", dscp.value(), first, second);
}

void check_rdma_against_cnp(const Subject& subject) {
  if (!subject.desired.rdma || !subject.desired.cnp) {
    return;
  }
  const TrafficMarking rdma = *subject.desired.rdma;
  const TrafficMarking cnp = *subject.desired.cnp;
  if (rdma.priority == cnp.priority) {
    subject.warning({"cnp", "rdma"},
                    fmt::format("RDMA and CNP share priority {}, so congestion notices wait behind "
                                "the data; give cnp a priority of its own",
                                rdma.priority.value()));
  } else if (rdma.dscp == cnp.dscp) {
    subject.error({"cnp", "rdma"},
                  two_priorities(rdma.dscp, describe("rdma", subject.group.rdma, rdma),
                                 describe("cnp", subject.group.cnp, cnp)));
  }
}

void check_against_dscp_map(const Subject& subject, const char* key,
                            const Keepable<Marking>& written,
                            std::optional<TrafficMarking> marking) {
  const auto rules = value_as<DscpRules>(value_in(subject.group.settings, Setting::kDscpMap));
  if (!marking || !rules) {
    return;
  }
  const auto pair = rules->pairs.find(marking->dscp);
  if (pair != rules->pairs.end() && pair->second != marking->priority) {
    subject.error(
        {"dscp_map", key},
        two_priorities(marking->dscp, fmt::format("priority {} in dscp_map", pair->second.value()),
                       describe(key, written, *marking)));
  }
}

/// The group that first named each exact item.
using Claims = std::map<std::string_view, const LocatedGroup*>;

void check_claims(const Subject& subject, Claims& claims) {
  for (const Selector& selector : subject.group.nics) {
    if (!selector.is_exact()) {
      continue;
    }
    const LocatedGroup* owner = claims.emplace(selector.text, &subject.located).first->second;
    if (owner != &subject.located) {
      const std::string other_file =
          owner->diagnostics == &subject.diagnostics ? "" : " of " + owner->diagnostics->file();
      subject.error({"nics"},
                    fmt::format("{} is also in group {} on line {}{}; a NIC can be in only "
                                "one group",
                                in_quotes(selector.text), in_quotes(owner->group.name),
                                owner->position.line, other_file));
    }
  }
}

}  // namespace

void validate(const std::vector<LocatedGroup>& groups) {
  Claims claims;
  for (const LocatedGroup& located : groups) {
    const Subject subject{located, located.group, desired_of(located.group), *located.diagnostics};
    check_nics(subject);
    check_claims(subject, claims);
    check_rdma(subject);
    check_tos(subject);
    check_kept_rdma(subject);
    check_trust(subject);
    check_pfc(subject);
    check_cable_length(subject);
    check_vlan_priority(subject);
    check_rdma_against_cnp(subject);
    check_against_dscp_map(subject, "rdma", subject.group.rdma, subject.desired.rdma);
    check_against_dscp_map(subject, "cnp", subject.group.cnp, subject.desired.cnp);
  }
}

}  // namespace rdma_qos::profile_detail
