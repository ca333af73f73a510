#include <fmt/format.h>

#include "profile/keys.hpp"
#include "profile/read_dcqcn.hpp"
#include "profile/read_layouts.hpp"
#include "profile/read_map.hpp"
#include "profile/read_quantities.hpp"
#include "profile/read_scalars.hpp"
#include "profile/read_selectors.hpp"
#include "profile/show_tuning.hpp"
#include "rdma_qos/profile/read_qos.hpp"
#include "rdma_qos/profile/targets.hpp"

namespace rdma_qos::profile_detail {
namespace {

Value keep() {
  return keyword_value("keep");
}

/// A key whose value is a collection, which is empty when the key is absent.
template <typename T, typename Read, typename Show>
Key<Group> list_key(std::string name, T Group::*member, Read read, Show show) {
  return {
      std::move(name),
      [=](const Field& field, Group& group) { group.*member = read(field); },
      [=](const Group& group) {
        return (group.*member).empty() ? std::nullopt : std::optional(show(group.*member));
      },
      [=](const Group& group) { return show(group.*member); },
  };
}

/// A key that may say `keep`. `effective` shows its part of the Targets.
template <typename T, typename Read, typename Show>
Key<Group> keepable_key(std::string name, Keepable<T> Group::*member, Read read, Show show,
                        const std::function<Value(const Targets&)>& effective) {
  return {
      std::move(name),
      [=](const Field& field, Group& group) {
        group.*member = folded(field.node.text) == "keep" ? Keepable<T>{.keep = true}
                                                          : Keepable<T>{.value = read(field)};
      },
      [=](const Group& group) -> std::optional<Value> {
        const Keepable<T>& key = group.*member;
        if (key.value) {
          return show(*key.value);
        }
        return key.keep ? std::optional(keep()) : std::nullopt;
      },
      [=](const Group& group) { return effective(targets_of(group)); },
  };
}

/// For a key whose target is shown just as the key is.
template <typename T, typename Read, typename Show>
Key<Group> keepable_key(std::string name, Keepable<T> Group::*member, Read read, Show show,
                        std::optional<T> Targets::*target) {
  return keepable_key(std::move(name), member, read, show, [=](const Targets& targets) {
    const std::optional<T>& value = targets.*target;
    return value ? show(*value) : keep();
  });
}

Value show_selectors(const std::vector<Selector>& selectors) {
  Value list = list_value({});
  for (const Selector& selector : selectors) {
    list.children.push_back(text_value(to_string(selector)));
  }
  return list;
}

Value show_setting_names(const SettingSet& settings) {
  Value list = list_value({});
  for (const Setting setting : settings) {
    list.children.push_back(keyword_value(std::string(name_of(setting))));
  }
  return list;
}

std::optional<Marking> read_marking(const Field& field, const std::vector<std::string>& names) {
  if (!expect_map(field, "a map such as {priority: 5}, or keep")) {
    return std::nullopt;
  }
  Marking marking;
  for (const KnownEntry& entry : known_entries(field, names)) {
    if (names[entry.index] == "priority") {
      marking.priority = read_priority(entry.value);
    } else if (names[entry.index] == "dscp") {
      marking.dscp = read_dscp(entry.value);
    } else {
      marking.tos = read_tos(entry.value);
    }
  }
  return marking;
}

std::optional<Marking> read_rdma(const Field& field) {
  return read_marking(field, {"priority", "dscp", "tos"});
}

std::optional<Marking> read_cnp(const Field& field) {
  return read_marking(field, {"priority", "dscp"});
}

Value show_marking(const Marking& marking) {
  Value map;
  if (marking.priority) {
    map.add("priority", number_value(marking.priority->value()));
  }
  if (marking.dscp) {
    map.add("dscp", number_value(marking.dscp->value()));
  }
  if (marking.tos) {
    map.add("tos", number_value(marking.tos->value()));
  }
  return map;
}

Value effective_rdma(const Targets& targets) {
  if (!targets.rdma || !targets.tos) {
    return keep();
  }
  const auto [priority, dscp] = *targets.rdma;
  const auto [tos, exact] = *targets.tos;
  Value map = show_marking({priority, dscp, tos});
  map.add("tos_exact", boolean_value(exact));
  map.in_words = fmt::format("priority {}, DSCP {}, ToS {}{}", priority.value(), dscp.value(),
                             tos.value(), exact ? "" : " with any ECN bits");
  return map;
}

Value effective_cnp(const Targets& targets) {
  if (!targets.cnp) {
    return keep();
  }
  const auto [priority, dscp] = *targets.cnp;
  Value map = show_marking({.priority = priority, .dscp = dscp});
  map.in_words = fmt::format("priority {}, DSCP {}", priority.value(), dscp.value());
  return map;
}

Value show_dscp_map(const DscpRules& rules) {
  Value map;
  for (const auto& [dscp, priority] : rules.pairs) {
    map.add(std::to_string(dscp.value()), number_value(priority.value()));
  }
  if (rules.others) {
    map.add("default", number_value(rules.others->value()));
  }
  return map;
}

Value effective_ecn(const Targets& targets) {
  if (!targets.ecn) {
    return keep();
  }
  const auto [on, off] = *targets.ecn;
  Value map;
  map.add("on", show_priorities(on));
  map.add("off", show_priorities(off));
  if (on.empty() || on == PrioritySet::all()) {
    map.in_words = on.empty() ? "off for all priorities" : "on for all priorities";
  } else {
    map.in_words =
        fmt::format("on for {}, the others {}", to_string(on), off.empty() ? "untouched" : "off");
  }
  return map;
}

template <typename Enum>
Value show_keyword(Enum value) {
  return keyword_value(to_string(value));
}

std::optional<bool> read_true_or_false(const Field& field) {
  return read_switch(field, "true, false or keep");
}

std::optional<bool> read_on_or_off(const Field& field) {
  return read_switch(field, "on, off or keep");
}

Value show_on_or_off(bool on) {
  return keyword_value(on ? "on" : "off");
}

std::optional<unsigned> read_port_count(const Field& field) {
  return read_integer(field, 0, 4096, "a number of ports");
}

std::optional<DisruptiveChanges> read_disruptive_changes(const Field& field) {
  const auto word = read_keyword(field, {"now", "when_down"}, "now or when_down");
  return word == "now" ? DisruptiveChanges::kNow : DisruptiveChanges::kWhenDown;
}

Value show_disruptive_changes(DisruptiveChanges when) {
  return keyword_value(when == DisruptiveChanges::kNow ? "now" : "when_down");
}

/// A key that takes one keyword, or `keep`.
Key<Group> keyword_key(std::string name, Keepable<Enabled> Group::*member,
                       const std::string& keyword, bool Targets::*target) {
  const auto read = [=](const Field& field) {
    read_keyword(field, {keyword, "keep"}, keyword + " or keep");
    return Enabled{};
  };
  return keepable_key(
      std::move(name), member, read, [=](Enabled /*enabled*/) { return keyword_value(keyword); },
      [=](const Targets& targets) { return targets.*target ? keyword_value(keyword) : keep(); });
}

}  // namespace

const std::vector<Key<Group>>& group_keys() {
  static const std::vector<Key<Group>> kKeys{
      list_key("nics", &Group::nics, read_selectors, show_selectors),
      list_key("exclude", &Group::exclude, read_selectors, show_selectors),
      key_with_default("expect_nics", &Group::expect_nics, read_port_count, number_value,
                       keyword_value("at least one")),
      list_key("optional", &Group::optional, read_setting_names, show_setting_names),
      key_with_default("disruptive_changes", &Group::disruptive_changes, read_disruptive_changes,
                       show_disruptive_changes, show_disruptive_changes(DisruptiveChanges::kNow)),
      keepable_key("rdma", &Group::rdma, read_rdma, show_marking, effective_rdma),
      keepable_key("cnp", &Group::cnp, read_cnp, show_marking, effective_cnp),
      keepable_key("trust", &Group::trust, read_trust, show_keyword<Trust>, &Targets::trust),
      keepable_key("dscp_map", &Group::dscp_map, read_dscp_map, show_dscp_map, &Targets::dscp_map),
      keepable_key("pfc", &Group::pfc, read_pfc, show_priorities, &Targets::pfc),
      keepable_key("ecn", &Group::ecn, read_ecn, show_priorities, effective_ecn),
      keepable_key("force_tos", &Group::force_tos, read_true_or_false, boolean_value,
                   &Targets::force_tos),
      keepable_key("roce_mode", &Group::roce_mode, read_roce_mode, show_keyword<RoceMode>,
                   &Targets::roce_mode),
      keepable_key("global_pause", &Group::global_pause, read_on_or_off, show_on_or_off,
                   &Targets::global_pause),
      keyword_key("vfs", &Group::vfs, "inherit", &Targets::vfs_inherit),
      keyword_key("dcbx", &Group::dcbx, "host", &Targets::host_dcbx),
      keepable_key("cable_length", &Group::cable_length, read_cable_length, number_value,
                   &Targets::cable_length),
      keepable_key("traffic_classes", &Group::traffic_classes, read_traffic_classes,
                   show_traffic_classes, effective_traffic_classes),
      keepable_key("buffers", &Group::buffers, read_buffers, show_buffers, &Targets::buffers),
      keepable_key("dcqcn", &Group::dcqcn, read_dcqcn, show_dcqcn, effective_dcqcn),
      keepable_key("pfc_storm_timeout", &Group::pfc_storm_timeout, read_storm_timeout,
                   show_storm_timeout, &Targets::pfc_storm_timeout),
      keepable_key("mtu", &Group::mtu, read_mtu, number_value, &Targets::mtu),
      keepable_key("source_routing", &Group::source_routing, read_true_or_false, boolean_value,
                   [](const Targets& targets) { return boolean_value(targets.source_routing); }),
  };
  return kKeys;
}

}  // namespace rdma_qos::profile_detail
