#include "drivers/common/mtu.hpp"

#include <algorithm>
#include <span>

#include <fmt/format.h>

namespace rdma_qos {

Reading<MtuSnapshot> read_mtu(const ReadContext& context, const Member& member) {
  if (!context.wants(context.targets.mtu) || !context.nic.link) {
    return pending("its network interface is not here");
  }
  std::vector<int> indices{context.nic.link->index};
  for (const Link& upper : context.targets.mtu ? member.named_uppers : std::vector<Link>{}) {
    indices.push_back(upper.index);
  }
  const std::size_t stack_size = indices.size();
  indices.insert(indices.end(), member.mtu_peers.begin(), member.mtu_peers.end());
  MtuSnapshot snapshot;
  for (const int index : indices) {
    const Result<LinkState> link = get_link(context.kernel.route, index);
    if (!link) {
      return read_error_of(link.error());
    }
    (snapshot.stack.size() < stack_size ? snapshot.stack : snapshot.bond_peers).push_back(*link);
  }
  return snapshot;
}

void plan_mtu(const Reading<MtuSnapshot>& snapshot, PlanBuilder& plan) {
  const std::optional<unsigned>& mtu = plan.targets().mtu;
  if (!snapshot || !mtu) {
    plan.compare<std::uint64_t>(
        Setting::kMtu, mtu,
        snapshot ? Reading<std::uint64_t>(snapshot->stack.front().mtu) : snapshot.error());
    return;
  }
  const LinkState& port = snapshot->stack.front();
  plan.note(std::string(name_of(Setting::kMtu)), port.mtu);
  for (const LinkState& upper : std::span(snapshot->stack).subspan(1)) {
    plan.note(link_knob(upper.link.index, "mtu"), upper.mtu);
  }
  const auto wanted_for = [&](const LinkState& link) {
    return static_cast<unsigned>(
        plan.targets().originals.number(link_knob(link.link.index, "mtu")).value_or(*mtu));
  };
  const auto is_wrong = [&](const LinkState& link) { return link.mtu != wanted_for(link); };
  const std::string& conflict = plan.member().mtu_conflict;
  std::vector<LinkState> wrong = snapshot->stack;
  // A bond hands its MTU to all members at once, so it is left to the last of them to be done.
  const bool peer_is_wrong =
      std::any_of(snapshot->bond_peers.begin(), snapshot->bond_peers.end(), is_wrong);
  if (peer_is_wrong && conflict.empty()) {
    wrong.resize(1);
  }
  std::erase_if(wrong, std::not_fn(is_wrong));
  if (!plan.compare<std::uint64_t>(Setting::kMtu, wrong.empty() ? *mtu : wanted_for(wrong.front()),
                                   std::uint64_t{wrong.empty() ? *mtu : wrong.front().mtu})) {
    return;
  }
  plan.row(Setting::kMtu)->target = wrong.front().link.name;
  if (port.max_mtu != 0 && *mtu > port.max_mtu) {
    plan.refuse(Setting::kMtu, fmt::format("this port takes an MTU of at most {}", port.max_mtu),
                "change the profile");
  } else if (peer_is_wrong && !conflict.empty()) {
    plan.refuse(
        Setting::kMtu,
        fmt::format("its bond also has {}, for which the profile does not want this MTU", conflict),
        "put the members of a bond in one group");
  } else {
    StepChain chain(plan);
    for (const LinkState& link : wrong) {
      chain.then(Step{
          .description = fmt::format("set the mtu of {} to {}", link.link.name, wanted_for(link)),
          .action = SetMtu{link.link.index, wanted_for(link)},
          .serves = {Setting::kMtu},
          .may_interrupt = link.link.index == port.link.index});
    }
  }
}

}  // namespace rdma_qos
