#include "profile/keys.hpp"
#include "profile/readers.hpp"
#include "rdma_qos/base/text.hpp"

namespace rdma_qos::profile_detail {

namespace {

/// A key whose value is a list, which is empty when the key is absent.
template <typename T, typename Read, typename Name>
Key<Group> list_key(std::string name, T Group::* member, Read read, Name name_of_item) {
  const auto show = [=](const Group& group) {
    return Json(transformed(group.*member, name_of_item));
  };
  return {std::move(name), [=](const Field& field, Group& group) { group.*member = read(field); },
          [=](const Group& group) { return (group.*member).empty() ? Json() : show(group); }, show};
}

/// `rdma`, `cnp` or `ecn`. `resolve` gives its effective value, as JSON and in words.
template <typename T, typename Read, typename Show, typename Resolve>
Key<Group> compound_key(std::string name, Keepable<T> Group::* member, Read read, Show show,
                        Resolve resolve) {
  return {std::move(name),
          [=](const Field& field, Group& group) {
            group.*member = folded(field.text) == "keep" ? Keepable<T>{.keep = true}
                                                         : Keepable<T>{.value = read(field)};
          },
          [=](const Group& group) {
            const Keepable<T>& key = group.*member;
            return key.value ? show(*key.value) : key.keep ? Json("keep") : Json();
          },
          [=](const Group& group) { return resolve(desired_of(group)).first; },
          [=](const Group& group) { return resolve(desired_of(group)).second; }};
}

using Resolved = std::pair<Json, std::string>;

Json show_marking(const Marking& marking) {
  Json map{{"priority", json_or_null(marking.priority)},
           {"dscp", json_or_null(marking.dscp)},
           {"tos", json_or_null(marking.tos)}};
  for (const char* key : {"priority", "dscp", "tos"}) {
    if (map[key].is_null()) {
      map.erase(key);
    }
  }
  return map;
}

Resolved resolve_marking(const std::optional<TrafficMarking>& marking) {
  if (!marking) {
    return {"keep", "keep"};
  }
  return {show_marking({marking->priority, marking->dscp}),
          fmt::format("priority {}, DSCP {}", marking->priority.value(), marking->dscp.value())};
}

Resolved resolve_rdma(const Desired& desired) {
  auto [map, words] = resolve_marking(desired.rdma);
  if (const std::optional<Tos> tos = desired.tos()) {
    map.update({{"tos", tos->value()}, {"tos_exact", desired.exact_tos}});
    words += fmt::format(", ToS {}{}", tos->value(), desired.exact_tos ? "" : " with any ECN bits");
  }
  return {map, words};
}

Resolved resolve_ecn(const Desired& desired) {
  const auto ecn = desired.get<PrioritySwitches>(Setting::kEcnRp);
  if (!ecn) {
    return {"keep", "keep"};
  }
  const Json map{{"on", json_of(ecn->on)}, {"off", json_of(ecn->off)}};
  if (ecn->on.empty() || ecn->on == PrioritySet::all()) {
    return {map, ecn->on.empty() ? "off for all priorities" : "on for all priorities"};
  }
  return {map, fmt::format("on for {}, the others {}", to_string(ecn->on),
                           ecn->off.empty() ? "untouched" : "off")};
}

Value read_value(const Field& field, const SettingInfo& info) {
  const auto known = [](const auto& value) { return value ? Value(*value) : Value(); };
  switch (info.kind) {
    case ValueKind::kNumber:
      return known(read_in_range(field, info.range));
    case ValueKind::kSwitch:
    case ValueKind::kForcedTos:
      return known(read_switch(field, "true, false or keep"));
    case ValueKind::kPriority:
      return known(read_priority(field));
    case ValueKind::kDscp:
      return known(read_dscp(field));
    case ValueKind::kTos:
      return known(read_tos(field));
    case ValueKind::kTrust:
      return read_keyword(field, {"dscp", "pcp"}, "dscp, pcp or keep") == "pcp" ? Trust::kPcp
                                                                                : Trust::kDscp;
    case ValueKind::kRoceMode:
      return known(read_roce_mode(field));
    case ValueKind::kDcbxMode:
      read_keyword(field, {"host", "keep"}, "host or keep");
      return DcbxMode{DcbxMode::kHost | DcbxMode::kIeee};
    case ValueKind::kPause:
      return read_switch(field, "on, off or keep") == true ? GlobalPause{true, true}
                                                           : GlobalPause{};
    case ValueKind::kStormTimeout:
      return known(read_storm_timeout(field));
    case ValueKind::kPriorities:
    case ValueKind::kPrioritySwitches:
      return known(read_priorities(field, "a list of priorities from 0 to 7, off or keep"));
    case ValueKind::kDscpMap:
      return known(read_dscp_map(field));
    case ValueKind::kClasses:
      return known(read_traffic_classes(field));
    case ValueKind::kBuffers:
      return known(read_buffers(field));
    case ValueKind::kDcqcn:
      return known(read_dcqcn(field));
  }
  return {};
}

/// As a profile spells it, which for most kinds is as a report does.
Json show_value(const Value& value, ValueKind kind) {
  if (!is_known(value)) {
    return "keep";
  }
  if (const auto* const rules = std::get_if<DscpRules>(&value)) {
    Json map = json_of(DscpRules{rules->pairs});
    if (rules->others) {
      map["default"] = rules->others->value();
    }
    return map;
  }
  if (kind == ValueKind::kForcedTos) {
    return value != Value(false);
  }
  return kind == ValueKind::kPause ? Json(to_string(value)) : json_of(value);
}

Key<Group> setting_key(const SettingInfo& info) {
  return {
      std::string(info.key),
      [&info](const Field& field, Group& group) {
        group.settings[info.id] = folded(field.text) == "keep" ? kKeep : read_value(field, info);
      },
      [&info](const Group& group) {
        return group.settings.contains(info.id) ? show_value(group.settings.at(info.id), info.kind)
                                                : Json();
      },
      [&info](const Group& group) -> Json {
        const Desired desired = desired_of(group);
        if (info.kind == ValueKind::kSwitch) {
          return desired.has(info.id);
        }
        const bool is_derived =
            info.id == Setting::kTrafficClasses && !group.settings.contains(info.id);
        return is_derived ? "as the driver needs" : show_value(desired.value(info.id), info.kind);
      }};
}

std::vector<Key<Group>> make_group_keys() {
  const auto read_port_count = [](const Field& field) {
    return static_cast<unsigned>(read_integer(field, 0, 4096, "a number of ports"));
  };
  const auto read_moment = [](const Field& field) {
    const std::optional<std::string> word =
        read_keyword(field, {"now", "when_down", "when_idle"}, "now, when_down or when_idle");
    return word == "now"         ? DisruptiveChanges::kNow
           : word == "when_down" ? DisruptiveChanges::kWhenDown
                                 : DisruptiveChanges::kWhenIdle;
  };
  const auto read_vfs = [](const Field& field) {
    return read_keyword(field, {"inherit", "keep"}, "inherit or keep") == "inherit";
  };
  const auto selector_text = [](const Selector& selector) { return to_string(selector); };
  std::vector<Key<Group>> keys{
      list_key("nics", &Group::nics, read_selectors, selector_text),
      list_key("exclude", &Group::exclude, read_selectors, selector_text),
      key_with_default("expect_nics", &Group::expect_nics, read_port_count, "at least one"),
      list_key("optional", &Group::optional, read_setting_names,
               [](Setting setting) { return name_of(setting); }),
      key_with_default("disruptive_changes", &Group::disruptive_changes, read_moment, "when_idle",
                       [](DisruptiveChanges when) {
                         return name_among<DisruptiveChanges::kWhenIdle>(when, "now", "when_down",
                                                                         "when_idle");
                       }),
      compound_key(
          "rdma", &Group::rdma,
          [](const Field& field) {
            // Validation says what to write in place of no value.
            return field.node.IsNull() ? Marking{}
                                       : read_marking(field, {"priority", "dscp", "tos"},
                                                      "{priority: 3, dscp: 26}");
          },
          show_marking, resolve_rdma),
      compound_key(
          "cnp", &Group::cnp,
          [](const Field& field) {
            return read_marking(field, {"priority", "dscp"}, "{priority: 6, dscp: 48}");
          },
          show_marking, [](const Desired& desired) { return resolve_marking(desired.cnp); })};
  for (const SettingInfo& info : setting_table()) {
    if (info.key == info.name && info.scope != Scope::kHost) {
      keys.push_back(setting_key(info));
    }
  }
  keys.push_back(compound_key("ecn", &Group::ecn, read_ecn, json_of, resolve_ecn));
  keys.push_back(key_with_default("vfs", &Group::vfs_inherit, read_vfs, "inherit",
                                  [](bool inherit) { return inherit ? "inherit" : "keep"; }));
  keys.push_back(health_key());
  return keys;
}

}  // namespace

const std::vector<Key<Group>>& group_keys() {
  static const std::vector<Key<Group>> kKeys = make_group_keys();
  return kKeys;
}

}  // namespace rdma_qos::profile_detail
