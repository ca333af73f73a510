#include <set>

#include <fmt/format.h>

#include "drivers/common/planners.hpp"
#include "rdma_qos/base/text.hpp"
#include "rdma_qos/host/rails.hpp"

namespace rdma_qos {
namespace {

/// An interface's table is this plus its index, which no rename changes.
constexpr std::uint32_t kFirstTable = 4'791'000;

/// The rules and routes of one of our tables.
struct RoutingTable {
  std::vector<SourceRule> rules;
  std::vector<SubnetRoute> routes;
};

struct RailSnapshot {
  Rail rail;
  bool is_up = false;
  RoutingTable table;
  /// As in `kRailSysctls`.
  std::array<std::uint64_t, 3> sysctls{};
};

struct RailSysctl {
  const char* name;
  std::uint64_t value;
  std::uint64_t as_good;
};

constexpr std::array kRailSysctls{RailSysctl{"arp_ignore", 1, 2}, RailSysctl{"arp_announce", 2, 2},
                                  RailSysctl{"rp_filter", 2, 2}};

std::uint32_t table_of(const Rail& rail) {
  return kFirstTable + static_cast<std::uint32_t>(rail.link.index);
}

RoutingTable wanted_for(const Rail& rail) {
  RoutingTable table;
  // A VRF's rule comes before ours, and the kernel refuses its addresses in any other table.
  if (rail.vrf != 0) {
    return table;
  }
  for (const Ipv4Prefix& address : rail.addresses) {
    const SourceRule rule{address.address, table_of(rail)};
    if (!contains(table.rules, rule)) {
      table.rules.push_back(rule);
    }
    if (!contains(table.routes, address.subnet(), &SubnetRoute::subnet)) {
      table.routes.push_back({address.subnet(), address.address, rail.link.index, table_of(rail)});
    }
  }
  return table;
}

Result<RoutingTable> read_table(Kernel& kernel, std::uint32_t number,
                                std::vector<SourceRule> our_rules) {
  std::erase_if(our_rules, [&](const SourceRule& rule) { return rule.table != number; });
  return kernel.routes(number).transform(
      [&](const std::vector<SubnetRoute>& routes) { return RoutingTable{our_rules, routes}; });
}

Result<RailSnapshot> read_rail(Kernel& kernel, const Rail& rail,
                               const std::vector<SourceRule>& our_rules) {
  const Result<LinkState> link = kernel.link(rail.link.index);
  const Result<RoutingTable> table =
      link ? read_table(kernel, table_of(rail), our_rules) : link.error();
  if (!table) {
    return table.error();
  }
  RailSnapshot snapshot{rail, link->is_up, *table};
  for (std::size_t index = 0; index < kRailSysctls.size(); ++index) {
    const Result<std::uint64_t> value =
        kernel.read_number(rail.sysctl_directory() + kRailSysctls[index].name);
    if (!value) {
      return value.error();
    }
    snapshot.sysctls[index] = *value;
  }
  return snapshot;
}

/// A table is found again by its rules, so they come before its routes and go after them.
void add_table_steps(const RoutingTable& from, const RoutingTable& to, std::vector<Step>& steps) {
  const auto change_routes = [&](const RoutingTable& these, const RoutingTable& unless, bool add) {
    for (const SubnetRoute& route : these.routes) {
      if (route.is_ours && !contains(unless.routes, route)) {
        steps.push_back({fmt::format("{} the route {} src {} table {}", add ? "add" : "delete",
                                     to_string(route.subnet), to_string(route.source), route.table),
                         ChangeRoute{route, add},
                         {Setting::kSourceRouting}});
      }
    }
  };
  const auto change_rules = [&](const RoutingTable& these, const RoutingTable& unless, bool add) {
    for (const SourceRule& rule : these.rules) {
      if (!contains(unless.rules, rule)) {
        steps.push_back({fmt::format("{} the rule from {} lookup {}", add ? "add" : "delete",
                                     to_string(rule.source), rule.table),
                         ChangeRule{rule, add},
                         {Setting::kSourceRouting}});
      }
    }
  };
  change_routes(from, to, false);
  change_rules(from, to, false);
  change_rules(to, from, true);
  change_routes(to, from, true);
}

Step sysctl_step(const Rail& rail, const RailSysctl& sysctl, std::uint64_t value) {
  return {fmt::format("set {} of {} to {}", sysctl.name, rail.link.name, value),
          WriteFiles{{{rail.sysctl_directory() + sysctl.name, std::to_string(value)}}},
          {Setting::kSourceRouting}};
}

std::vector<Step> steps_for(const RailSnapshot& snapshot) {
  std::vector<Step> steps;
  for (std::size_t index = 0; index < kRailSysctls.size(); ++index) {
    const RailSysctl& sysctl = kRailSysctls[index];
    if (snapshot.sysctls[index] != sysctl.value && snapshot.sysctls[index] != sysctl.as_good) {
      steps.push_back(sysctl_step(snapshot.rail, sysctl, sysctl.value));
    }
  }
  add_table_steps(snapshot.table, wanted_for(snapshot.rail), steps);
  return steps;
}

std::string describe_rail(const Rail& rail) {
  return fmt::format(
      "{} by {}", join(rail.addresses, " ", [](Ipv4Prefix address) { return to_string(address); }),
      rail.vrf != 0 ? "its VRF" : fmt::format("table {}", table_of(rail)));
}

Result<std::vector<RailSnapshot>> read_rails(Kernel& kernel, const Member& member) {
  const Result<AddressTable> addresses = kernel.addresses();
  const Result<std::vector<SourceRule>> rules =
      addresses ? kernel.source_rules() : addresses.error();
  if (!rules) {
    return rules.error();
  }
  std::vector<RailSnapshot> rails;
  for (const Rail& rail : rails_of(kernel, member, *addresses)) {
    const Result<RailSnapshot> snapshot = read_rail(kernel, rail, *rules);
    if (!snapshot) {
      return snapshot.error();
    }
    rails.push_back(*snapshot);
  }
  return rails;
}

void plan_rails(const Reading<std::vector<RailSnapshot>>& rails, PlanBuilder& plan) {
  if (!rails) {
    plan.compare_with<std::string>(Setting::kSourceRouting, std::string("on"), rails.error());
    return;
  }
  std::vector<std::string> desired;
  std::vector<Step> steps;
  bool is_untouched = true;
  std::optional<Condition> obstacle;
  for (const RailSnapshot& snapshot : *rails) {
    desired.push_back(describe_rail(snapshot.rail));
    for (std::size_t index = 0; index < kRailSysctls.size(); ++index) {
      plan.note(link_knob(snapshot.rail.link.index, kRailSysctls[index].name),
                snapshot.sysctls[index]);
    }
    is_untouched = is_untouched && snapshot.table.rules.empty();
    std::vector<Step> own = steps_for(snapshot);
    if (own.empty()) {
      continue;
    }
    if (contains(snapshot.table.routes, false, &SubnetRoute::is_ours)) {
      obstacle = {
          Status::kFailed,
          fmt::format("routing table {} has someone else's routes", table_of(snapshot.rail)),
          "move them to another table"};
    } else if (!snapshot.is_up) {
      obstacle = {Status::kPending, snapshot.rail.link.name + " is set down, and can have no route",
                  "set it up"};
    } else {
      steps.insert(steps.end(), own.begin(), own.end());
    }
  }
  const std::string text = desired.empty() ? "no shared subnet" : join(desired, ", ");
  const bool is_right = steps.empty() && !obstacle;
  plan.compare_with<std::string>(
      Setting::kSourceRouting, text,
      is_right ? text : std::string(is_untouched ? "none" : "incomplete"));
  if (obstacle && steps.empty()) {
    plan.hold({Setting::kSourceRouting}, *obstacle);
  }
  StepChain(plan).then_each(steps);
}

void plan_original_sysctls(Kernel& kernel, PlanBuilder& plan) {
  std::vector<Link> links = plan.nic().uppers;
  links.push_back(plan.nic().link.value());
  std::optional<std::string> desired;
  Reading<std::string> actual = std::string("as before");
  for (const Link& link : links) {
    for (const RailSysctl& sysctl : kRailSysctls) {
      const std::optional<std::uint64_t> original =
          plan.desired().knob(link_knob(link.index, sysctl.name));
      if (!original) {
        continue;
      }
      desired = "as before";
      const Rail rail{link};
      if (const Result<std::uint64_t> now =
              kernel.read_number(rail.sysctl_directory() + sysctl.name);
          !now) {
        actual = read_error_of(kernel, now.error());
      } else if (*now != *original) {
        actual = actual ? Reading<std::string>("sysctls changed") : actual;
        plan.add_step(sysctl_step(rail, sysctl, *original));
      }
    }
  }
  if (desired) {
    plan.compare_with(Setting::kSourceRouting, *desired, actual);
  }
}

Result<RoutingTable> read_leftover_routing(Kernel& kernel, const std::vector<Member>& members) {
  const Result<std::vector<SourceRule>> rules = kernel.source_rules();
  if (rules && rules->empty()) {
    return RoutingTable{};
  }
  const Result<AddressTable> addresses = rules ? kernel.addresses() : rules.error();
  if (!addresses) {
    return addresses.error();
  }
  std::set<std::uint32_t> tables;
  for (const SourceRule& rule : *rules) {
    tables.insert(rule.table);
  }
  for (const Member& member : members) {
    for (const Rail& rail : member.desired.has(Setting::kSourceRouting)
                                ? rails_of(kernel, member, *addresses)
                                : std::vector<Rail>{}) {
      tables.erase(table_of(rail));
    }
  }
  RoutingTable leftovers;
  for (const std::uint32_t number : tables) {
    const Result<RoutingTable> table = read_table(kernel, number, *rules);
    if (!table) {
      return table.error();
    }
    append(leftovers.rules, table->rules);
    append(leftovers.routes, table->routes);
  }
  return leftovers;
}

}  // namespace

void plan_source_routing(const ReadContext& context, PlanBuilder& plan) {
  if (plan.desired().has(Setting::kSourceRouting)) {
    plan_rails(reading_of(context.kernel, read_rails(context.kernel, plan.member())), plan);
  } else if (!plan.desired().knobs.empty() && plan.nic().link) {
    plan_original_sysctls(context.kernel, plan);
  }
}

void plan_leftover_routing(Kernel& kernel, const std::vector<Member>& members, PlanBuilder& plan) {
  const Result<RoutingTable> leftovers = read_leftover_routing(kernel, members);
  const std::string clean = "nothing left over";
  if (!leftovers) {
    plan.compare_with<std::string>(Setting::kSourceRouting, clean,
                                   read_error_of(kernel, leftovers.error()));
    return;
  }
  // A host that has never had any is spared the row.
  if (leftovers->rules.empty() && !plan.prior().just_written.contains(Setting::kSourceRouting)) {
    return;
  }
  const auto sources =
      transformed(leftovers->rules, [](const SourceRule& rule) { return to_string(rule.source); });
  plan.compare_with<std::string>(Setting::kSourceRouting, clean,
                                 sources.empty() ? clean : "left over for " + join(sources, " "));
  std::vector<Step> steps;
  add_table_steps(*leftovers, {}, steps);
  StepChain(plan).then_each(steps);
}

}  // namespace rdma_qos
