#include "drivers/common/source_routing.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "rdma_qos/base/files.hpp"
#include "rdma_qos/base/text.hpp"
#include "rdma_qos/kernel/routes.hpp"

namespace rdma_qos {
namespace {

/// An interface's table is this plus its index, which no rename changes.
constexpr std::uint32_t kFirstTable = 4'791'000;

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
  for (const Ipv4Prefix& address : rail.addresses) {
    const SourceRule rule{address.address, table_of(rail)};
    if (std::ranges::count(table.rules, rule) == 0) {
      table.rules.push_back(rule);
    }
    if (std::ranges::count(table.routes, address.subnet(), &SubnetRoute::subnet) == 0) {
      table.routes.push_back({address.subnet(), address.address, rail.link.index, table_of(rail)});
    }
  }
  return table;
}

Result<RoutingTable> read_table(std::uint32_t number, std::vector<SourceRule> our_rules) {
  const Result<std::vector<SubnetRoute>> routes = list_routes(number);
  if (!routes) {
    return routes.error();
  }
  std::erase_if(our_rules, [&](const SourceRule& rule) { return rule.table != number; });
  return RoutingTable{our_rules, *routes};
}

Result<RailSnapshot> read_rail(NetlinkSocket& route, const Rail& rail,
                               const std::vector<SourceRule>& our_rules) {
  const Result<LinkState> link = get_link(route, rail.link.index);
  const Result<RoutingTable> table = link ? read_table(table_of(rail), our_rules) : link.error();
  if (!table) {
    return table.error();
  }
  RailSnapshot snapshot{rail, link->is_up, *table};
  for (std::size_t index = 0; index < kRailSysctls.size(); ++index) {
    const Result<std::uint64_t> value =
        read_number(rail.sysctl_directory() + kRailSysctls[index].name);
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
      if (route.is_ours && std::ranges::count(unless.routes, route) == 0) {
        steps.push_back({fmt::format("{} the route {} src {} table {}", add ? "add" : "delete",
                                     to_string(route.subnet), to_string(route.source), route.table),
                         ChangeRoute{route, add},
                         {Setting::kSourceRouting}});
      }
    }
  };
  const auto change_rules = [&](const RoutingTable& these, const RoutingTable& unless, bool add) {
    for (const SourceRule& rule : these.rules) {
      if (std::ranges::count(unless.rules, rule) == 0) {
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
  std::vector<std::string> addresses;
  addresses.reserve(rail.addresses.size());
  for (const Ipv4Prefix& address : rail.addresses) {
    addresses.push_back(to_string(address));
  }
  return fmt::format("{} by table {}", join(addresses, " "), table_of(rail));
}

}  // namespace

Reading<std::vector<RailSnapshot>> read_source_routing(const ReadContext& context,
                                                       const Member& member) {
  if (!context.targets.source_routing) {
    return ReadError{};
  }
  const Result<AddressTable> addresses = list_addresses(context.kernel.route);
  const Result<std::vector<SourceRule>> rules = addresses ? list_our_rules() : addresses.error();
  if (!rules) {
    return read_error_of(rules.error());
  }
  std::vector<RailSnapshot> rails;
  for (const Rail& rail : rails_of(member, *addresses)) {
    const Result<RailSnapshot> snapshot = read_rail(context.kernel.route, rail, *rules);
    if (!snapshot) {
      return read_error_of(snapshot.error());
    }
    rails.push_back(*snapshot);
  }
  return rails;
}

void plan_source_routing(const Reading<std::vector<RailSnapshot>>& rails, PlanBuilder& plan) {
  if (!plan.targets().source_routing) {
    return;
  }
  if (!rails) {
    plan.compare<std::string>(Setting::kSourceRouting, "on", rails.error());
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
    if (std::ranges::count(snapshot.table.routes, false, &SubnetRoute::is_ours) != 0) {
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
  plan.compare<std::string>(Setting::kSourceRouting, text,
                            is_right ? text : std::string(is_untouched ? "none" : "incomplete"));
  if (obstacle && steps.empty()) {
    plan.hold({Setting::kSourceRouting}, *obstacle);
  }
  StepChain chain(plan);
  for (const Step& step : steps) {
    chain.then(step);
  }
}

void plan_original_sysctls(PlanBuilder& plan) {
  const Originals& originals = plan.targets().originals;
  if (originals.empty() || !plan.nic().link) {
    return;
  }
  std::vector<Link> links = plan.nic().uppers;
  links.push_back(*plan.nic().link);
  std::optional<std::string> desired;
  Reading<std::string> actual = std::string("as before");
  for (const Link& link : links) {
    for (const RailSysctl& sysctl : kRailSysctls) {
      const std::optional<std::uint64_t> original =
          originals.number(link_knob(link.index, sysctl.name));
      if (!original) {
        continue;
      }
      desired = "as before";
      const Rail rail{link};
      if (const Result<std::uint64_t> now = read_number(rail.sysctl_directory() + sysctl.name);
          !now) {
        actual = read_error_of(now.error());
      } else if (*now != *original) {
        actual = actual ? Reading<std::string>("sysctls changed") : actual;
        plan.add_step(sysctl_step(rail, sysctl, *original));
      }
    }
  }
  if (desired) {
    plan.compare(Setting::kSourceRouting, desired, actual);
  }
}

Reading<RoutingTable> read_leftover_routing(Kernel& kernel, const std::vector<Member>& members) {
  const Result<std::vector<SourceRule>> rules = list_our_rules();
  if (rules && rules->empty()) {
    return RoutingTable{};
  }
  const Result<AddressTable> addresses = rules ? list_addresses(kernel.route) : rules.error();
  if (!addresses) {
    return read_error_of(addresses.error());
  }
  std::set<std::uint32_t> tables;
  for (const SourceRule& rule : *rules) {
    tables.insert(rule.table);
  }
  for (const Member& member : members) {
    for (const Rail& rail :
         member.targets.source_routing ? rails_of(member, *addresses) : std::vector<Rail>{}) {
      tables.erase(table_of(rail));
    }
  }
  RoutingTable leftovers;
  for (const std::uint32_t number : tables) {
    const Result<RoutingTable> table = read_table(number, *rules);
    if (!table) {
      return read_error_of(table.error());
    }
    leftovers.rules.insert(leftovers.rules.end(), table->rules.begin(), table->rules.end());
    leftovers.routes.insert(leftovers.routes.end(), table->routes.begin(), table->routes.end());
  }
  return leftovers;
}

void plan_leftover_routing(const Reading<RoutingTable>& leftovers, PlanBuilder& plan) {
  // A host that has never had any is spared the row.
  if (!leftovers ||
      (leftovers->rules.empty() && !plan.prior().just_written.contains(Setting::kSourceRouting))) {
    return;
  }
  std::vector<std::string> sources;
  for (const SourceRule& rule : leftovers->rules) {
    sources.push_back(to_string(rule.source));
  }
  const std::string clean = "nothing left over";
  plan.compare<std::string>(Setting::kSourceRouting, clean,
                            sources.empty() ? clean : "left over for " + join(sources, " "));
  std::vector<Step> steps;
  add_table_steps(*leftovers, {}, steps);
  StepChain chain(plan);
  for (const Step& step : steps) {
    chain.then(step);
  }
}

}  // namespace rdma_qos
