#include <algorithm>
#include <span>

#include <fmt/format.h>

#include "drivers/common/planners.hpp"

namespace rdma_qos {
namespace {

struct MtuSnapshot {
  /// The port, and then the bonds and VLANs above it that the group names.
  std::vector<LinkState> stack;
  std::vector<LinkState> bond_peers;
};

Reading<MtuSnapshot> read_mtu(const ReadContext& context, const Member& member) {
  if (!context.wants(Setting::kMtu) || !context.nic.link) {
    return pending("its network interface is not here");
  }
  std::vector<int> indices{context.nic.link->index};
  if (context.desired.has(Setting::kMtu)) {
    append(indices, transformed(member.named_uppers, &Link::index));
  }
  const std::size_t stack_size = indices.size();
  append(indices, member.mtu_peers);
  MtuSnapshot snapshot;
  for (const int index : indices) {
    const Result<LinkState> link = context.kernel.link(index);
    if (!link) {
      return read_error_of(context.kernel, link.error());
    }
    (snapshot.stack.size() < stack_size ? snapshot.stack : snapshot.bond_peers).push_back(*link);
  }
  return snapshot;
}

}  // namespace

void plan_mtu(const ReadContext& context, PlanBuilder& plan) {
  const Reading<MtuSnapshot> snapshot = read_mtu(context, plan.member());
  const auto mtu = plan.desired().get<std::uint64_t>(Setting::kMtu);
  if (!snapshot || !mtu) {
    plan.compare(Setting::kMtu, snapshot.transform([](const MtuSnapshot& read) {
      return std::uint64_t{read.stack.front().mtu};
    }));
    return;
  }
  const LinkState& port = snapshot->stack.front();
  plan.note(std::string(name_of(Setting::kMtu)), port.mtu);
  for (const LinkState& upper : std::span(snapshot->stack).subspan(1)) {
    plan.note(link_knob(upper.link.index, "mtu"), upper.mtu);
  }
  const auto wanted_for = [&](const LinkState& link) {
    return static_cast<unsigned>(
        plan.desired().knob(link_knob(link.link.index, "mtu")).value_or(*mtu));
  };
  const auto is_wrong = [&](const LinkState& link) { return link.mtu != wanted_for(link); };
  const std::string& conflict = plan.member().mtu_conflict;
  std::vector<LinkState> wrong = snapshot->stack;
  // A bond hands its MTU to all members at once, so it is left to the last of them to be done.
  const bool peer_is_wrong = std::ranges::any_of(snapshot->bond_peers, is_wrong);
  if (peer_is_wrong && conflict.empty()) {
    wrong.resize(1);
  }
  std::erase_if(wrong, std::not_fn(is_wrong));
  if (!plan.compare_with<std::uint64_t>(
          Setting::kMtu, std::uint64_t{wrong.empty() ? *mtu : wanted_for(wrong.front())},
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
      const bool is_own = link.link.index == port.link.index;
      chain.then(
          Step{.description = fmt::format("set the mtu{} to {}",
                                          is_own ? "" : " of " + link.link.name, wanted_for(link)),
               .action = SetMtu{link.link.index, wanted_for(link)},
               .serves = {Setting::kMtu},
               .may_interrupt = is_own});
    }
  }
}

}  // namespace rdma_qos
