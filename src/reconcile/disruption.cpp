#include "reconcile/disruption.hpp"

#include "reconcile/move.hpp"

namespace rdma_qos {
namespace {

constexpr const char* kRunNow = "rdma-qosd --once --now applies it at once";

/// A link that cannot be read may be in use.
bool may_have_carrier(const Nic& nic, Kernel& kernel) {
  return nic.link && kernel.link(nic.link->index).transform(&LinkState::has_carrier).value_or(true);
}

/// The other members of a port's bond, by name.
struct BondPeers {
  /// One that we have just interrupted.
  std::string recovering;
  /// One without a link, if none has a link.
  std::string dead;
};

BondPeers look_at(const std::vector<Nic>& peers, Kernel& kernel, const StateDirectory& state) {
  BondPeers found;
  bool has_live_peer = false;
  for (const Nic& peer : peers) {
    const LinkState link = kernel.link(peer.link->index).value_or({});
    const std::optional<Interruption> interruption =
        state.load(peer.id, kernel.now()).value_or({}).interruption;
    if (interruption && !interruption->is_over(link, kernel.now())) {
      found.recovering = peer.name();
    }
    has_live_peer = has_live_peer || link.is_live();
  }
  found.dead = has_live_peer || peers.empty() ? "" : peers.front().name();
  return found;
}

}  // namespace

const Connections& Disruption::connections() {
  if (!connections_) {
    connections_ = connections_of(member_.nic, context_.topology, context_.kernel);
  }
  return *connections_;
}

std::optional<Wait> Disruption::reason_to_wait(SavedState& saved) {
  const bool is_careful = member_.disruptive_changes != DisruptiveChanges::kNow && !options_.now;
  if ((!is_careful && member_.nic.bond == 0) || !may_have_carrier(member_.nic, context_.kernel)) {
    return std::nullopt;
  }
  const std::optional<Wait> held = is_careful ? wait_for_operator(saved.configured) : std::nullopt;
  // A host that boots with one cable pulled must still become lossless.
  return held ? held : wait_for_bond(saved, is_careful && saved.configured);
}

std::optional<Wait> Disruption::wait_for_operator(bool is_configured) {
  const bool is_when_down = member_.disruptive_changes == DisruptiveChanges::kWhenDown;
  Wait wait{{Status::kPending,
             fmt::format("the change may interrupt traffic, and disruptive_changes is {}",
                         is_when_down ? "when_down" : "when_idle"),
             fmt::format(
                 "{}, and it is applied; {}",
                 is_when_down ? "take the link down when it suits you" : "let the connections end",
                 kRunNow)}};
  if (is_when_down && is_configured) {
    return wait;
  }
  if (!connections().may_exist()) {
    return std::nullopt;
  }
  wait.condition.reason +=
      "; it is held by " +
      (options_.names_connections ? describe(connections()) : "RDMA connections");
  wait.may_be_over = [&kernel = context_.kernel, held_by = connections()] {
    return may_have_ended(held_by, kernel);
  };
  return wait;
}

std::optional<Wait> Disruption::wait_for_bond(SavedState& saved, bool spares_bond) {
  const Nic& nic = member_.nic;
  Kernel& kernel = context_.kernel;
  std::vector<Nic> peers;
  std::ranges::copy_if(context_.topology.nics, std::back_inserter(peers), [&](const Nic& other) {
    return nic.bond != 0 && other.bond == nic.bond && other.id != nic.id;
  });
  const BondPeers found = look_at(peers, kernel, context_.state);
  if (found.recovering.empty() && found.dead.empty()) {
    saved.bond_wait_began.reset();
    return std::nullopt;
  }
  const bool is_held = spares_bond && found.recovering.empty();
  const Time until =
      is_held ? kNever
              : saved.bond_wait_began.value_or(kernel.now()) + Interruption::kTimeToRecover;
  saved.bond_wait_began =
      is_held ? std::nullopt : std::optional(until - Interruption::kTimeToRecover);
  Wait wait{
      {Status::kPending, fmt::format("it waits until {}, in the same bond, has its link again",
                                     found.recovering.empty() ? found.dead : found.recovering)},
      [=, &kernel, &state = context_.state] {
        const BondPeers now = look_at(peers, kernel, state);
        return !may_have_carrier(nic, kernel) ||
               (now.recovering.empty() && (now.dead.empty() || kernel.now() >= until));
      },
      !is_held};
  if (is_held) {
    wait.condition.reason += ", because the whole bond would go down";
    wait.condition.remedy = fmt::format("repair that link; {}", kRunNow);
  } else if (found.recovering.empty()) {
    falling_bond_ = std::ranges::find(nic.uppers, nic.bond, &Link::index)->name;
    wait.condition.reason += ", or for 30 s; then the whole bond goes down";
  }
  return found.recovering.empty() && kernel.now() >= until ? std::nullopt : std::optional(wait);
}

std::string Disruption::stranded_connections(const SettingValues& path,
                                             const SettingValues& target) {
  using enum Losslessness;
  const std::optional<Tos> tos = class_of(path);
  const PrioritySet dropped = pfc_of(path) - pfc_of(target);
  const std::optional<Priority> priority = priority_of_class(path);
  const bool loses_class = losslessness_of(path, path, member_) == kLossless &&
                           losslessness_of(with_class(target, *tos), path, member_) != kLossless;
  // Connections follow a DSCP that is given another priority.
  const bool takes_class_along = !loses_class && priority && dropped.contains(*priority);
  if ((!loses_class && dropped.empty()) || takes_class_along || !connections().may_exist()) {
    return "";
  }
  const bool is_priority = !dropped.empty();
  const std::string safe_way =
      member_.desired.is_original
          ? "restore"
          : fmt::format("list both {}, move rdma, and drop the old one",
                        is_priority ? "priorities in pfc" : "DSCPs in dscp_map");
  return fmt::format(
      "the change {} connections on {}, which is then no longer lossless: the port has {}. A "
      "connection keeps its class. The safe way is to {} when its connections have ended",
      loses_class ? "leaves" : "may leave older",
      is_priority ? "priority " + to_string(dropped)
                  : fmt::format("DSCP {}", dscp_of(*tos).value()),
      describe(connections()), safe_way);
}

std::vector<std::string> Disruption::cautions(const Plan& plan, const SettingValues& target) {
  std::vector<std::string> cautions{
      std::ranges::any_of(plan.steps, changes_path) ? stranded_connections(path_of(plan), target)
                                                    : "",
      falling_bond_.empty()
          ? ""
          : fmt::format("it is the last live member of {}, so the whole bond goes down",
                        falling_bond_)};
  std::erase(cautions, "");
  return cautions;
}

}  // namespace rdma_qos
