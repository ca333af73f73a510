#include "reconcile/disruption.hpp"

#include "reconcile/move.hpp"

namespace rdma_qos {
namespace {

std::string run_now(const Member& member) {
  return fmt::format("rdma-qosd {} --now applies it at once",
                     member.desired.is_original ? "--restore" : "--once");
}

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

const Holder& Disruption::wire_holder() {
  if (!wire_holder_) {
    wire_holder_ = holder_of_wire(member_.nic, context_.topology, context_.kernel);
  }
  return *wire_holder_;
}

std::optional<Wait> Disruption::reason_to_wait(const Step& step, bool is_repair, History& saved) {
  const DisruptiveChanges policy =
      options_.now ? DisruptiveChanges::kNow : member_.disruptive_changes;
  const bool is_down = member_.nic.link && !may_have_carrier(member_.nic, context_.kernel);
  const bool is_careful = policy == DisruptiveChanges::kWhenDown
                              ? !is_down
                              : policy == DisruptiveChanges::kWhenIdle && !is_repair;
  const std::optional<Wait> held =
      is_careful ? wait_for_operator(step, saved.configured) : std::nullopt;
  if (held || !step.may_interrupt || is_down) {
    return held;
  }
  // A host that boots with one cable pulled must still become lossless.
  return wait_for_bond(saved, is_careful && saved.configured);
}

std::optional<Wait> Disruption::wait_for_operator(const Step& step, bool is_configured) {
  const bool is_when_down = member_.disruptive_changes == DisruptiveChanges::kWhenDown;
  // The override concerns only the connections of its own RDMA device.
  const bool is_of_port = !step.serves.contains(Setting::kForceTos);
  const bool waits_for_carrier = is_when_down && is_configured && is_of_port;
  const Holder holder =
      waits_for_carrier ? Holder{member_.nic.id, "its carrier"}
      : is_of_port      ? wire_holder()
                        : holder_of_function(member_.nic.id, context_.topology, context_.kernel);
  if (!holder) {
    return std::nullopt;
  }
  Wait wait{{Status::kPending,
             fmt::format("the change would disturb traffic, so {} holds it for {}",
                         is_when_down ? "when_down" : "when_idle", holder.description),
             fmt::format("{} when {}; {}",
                         member_.desired.is_original ? "repeat this" : "the daemon applies it",
                         waits_for_carrier ? "you take the link down" : "the port is idle",
                         run_now(member_)),
             Cause::kHeld}};
  wait.held_by = holder.description;
  if (!waits_for_carrier) {
    wait.may_be_over = [&kernel = context_.kernel, &topology = context_.topology, holder] {
      return !holder_of_function(holder.function, topology, kernel);
    };
  }
  return wait;
}

std::optional<Wait> Disruption::wait_for_bond(History& saved, bool spares_bond) {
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
    wait.condition.remedy = fmt::format("repair that link; {}", run_now(member_));
    wait.condition.cause = Cause::kHeld;
    wait.held_by = "its bond, which has no other link";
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
  if ((!loses_class && dropped.empty()) || takes_class_along || !wire_holder()) {
    return "";
  }
  const bool is_priority = !dropped.empty();
  const std::string safe_way =
      member_.desired.is_original
          ? "restore"
          : fmt::format("list both {}, move rdma, and drop the old one",
                        is_priority ? "priorities in pfc" : "DSCPs in dscp_map");
  return fmt::format(
      "the change {} connections on {}, which is then no longer lossless: the port is in use by "
      "{}. A "
      "connection keeps its class. The safe way is to {} when its connections have ended",
      loses_class ? "leaves" : "may leave older",
      is_priority ? "priority " + to_string(dropped)
                  : fmt::format("DSCP {}", dscp_of(*tos).value()),
      wire_holder().description, safe_way);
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
