#include "rdma_qos/health/link_watch.hpp"

#include "health/checks.hpp"
#include "rdma_qos/host/rails.hpp"
#include "rdma_qos/kernel/sysfs.hpp"
#include "rdma_qos/reconcile/bounce.hpp"

namespace rdma_qos {
namespace {

using namespace std::chrono_literals;

/// Network managers take links down and up while the host boots.
constexpr Time kEndOfBoot{5min};
constexpr Duration kFlapMemory = 1h;
constexpr std::size_t kDropsOfAFlap = 3;
constexpr Duration kLossAfterBounce = 5s;
/// A driver takes the carrier away for less while it changes its rings, channels or MTU.
constexpr Duration kShortestDrop = 3s;
/// For an address to arrive or LACP to agree, and for a driver to make its RDMA device.
constexpr Duration kUntilWarning = 5s;
constexpr Duration kUntilFailure = 30s;

HealthFinding warning_of(HealthCheck check, std::string reason) {
  return {check, HealthLevel::kWarn, Fault::kNode, std::move(reason)};
}

void add_drops(std::vector<Time>& drops, std::uint64_t count, Time now) {
  drops.insert(drops.begin(), std::min<std::size_t>(count, kDropsOfAFlap), now);
  drops.resize(std::min(drops.size(), kDropsOfAFlap));
}

/// What keeps RDMA from a port that has a carrier.
HealthFinding judge_path(const Member& member, Kernel& kernel) {
  const Nic& nic = member.nic;
  if (!nic.rdma && member.desired.tos()) {
    return fails_if(true, HealthCheck::kLink, "it has no RDMA device");
  }
  for (const Link& upper : member.named_uppers) {
    if (const Result<LinkState> state = kernel.link(upper.index); state && !state->is_up) {
      return fails_if(true, HealthCheck::kLink, upper.name + " is set down");
    }
  }
  if (nic.bond != 0) {
    const std::string bond = std::ranges::find(nic.uppers, nic.bond, &Link::index)->name;
    // Both are empty in the other modes.
    const auto own = kernel.read_number(nic.link_path() + "/bonding_slave/ad_aggregator_id");
    const auto active = kernel.read_number("/sys/class/net/" + bond + "/bonding/ad_aggregator");
    if (own && active && *own != *active) {
      return {HealthCheck::kLink, HealthLevel::kWarn, Fault::kUnknown,
              "it is outside the active LACP aggregator of " + bond};
    }
  }
  return {HealthCheck::kLink};
}

}  // namespace

void LinkWatch::look(const Context& port, const History& saved) {
  const Nic& nic = port.member.nic;
  const Result<LinkState> link = nic.link ? port.kernel.link(nic.link->index) : Error{};
  const std::optional<LinkState> before = state_;
  const Time now = port.kernel.now();
  state_ = link ? std::optional(*link) : std::nullopt;
  next_look_ = kNever;
  is_bouncing_ = false;
  outcomes_.clear();
  // A VF is set down while it waits for a pod.
  if (!link || (nic.is_vf() && !link->is_up)) {
    speed_ = {};
    return;
  }
  if (saved.interruption && saved.interruption != finished_bounce_ &&
      saved.link_index == link->link.index) {
    follow_bounce(saved, *link, now);
  } else if (before) {
    count_drops(*before, *link, port);
  }
  std::erase_if(port.drops, [&](Time drop) { return now - drop > kFlapMemory; });
  if (!link->has_carrier) {
    speed_ = {};
    troubled_since_.clear();
  } else if (speed_ == Rate{} || !before || before->carrier_changes != link->carrier_changes) {
    speed_ = port.kernel.link_speed(link->link).value_or({});
  }
  const HealthFinding wire = judge_wire(*link, port);
  if (wire.level != HealthLevel::kOk || !link->has_carrier) {
    outcomes_.push_back(wire);
  } else {
    note_once_it_lasts(judge_path(port.member, port.kernel), port);
  }
  if (const std::optional<HealthFinding> gids =
          link->has_carrier ? judge_gids(port, saved) : std::nullopt) {
    note_once_it_lasts(*gids, port);
  }
}

std::optional<HealthFinding> LinkWatch::judge_gids(const Context& port, const History& saved) {
  const Nic& nic = port.member.nic;
  const std::optional<GidIndices> gids = routable_gids_of(nic, port.kernel);
  if (!gids || port.member.desired.roce_mode() == RoceMode::kV1) {
    return std::nullopt;
  }
  if (const std::string moved = moved_gid(saved.gids, *gids); !moved.empty()) {
    return warning_of(HealthCheck::kGid,
                      moved + ": once nothing uses the address, remove it and add it again");
  }
  if (!gids->empty()) {
    had_address_ = true;
    return HealthFinding{HealthCheck::kGid};
  }
  const Result<AddressTable> addresses = port.kernel.addresses();
  if (!addresses) {
    return std::nullopt;
  }
  if (has_address(nic, *addresses)) {
    // A bond's GIDs are only on the members that it uses.
    return fails_if(
        nic.bond == 0 && routable_gids_of(nic, port.kernel, kWholeGidTable) == GidIndices{},
        HealthCheck::kGid, "its address has no RoCE v2 GID");
  }
  // A flat fabric can do with link-local GIDs, and with SR-IOV the addresses may all be in pods.
  const bool needs_address = had_address_ || std::ranges::any_of(port.group, [&](const Nic* other) {
                               return has_address(*other, *addresses);
                             });
  return needs_address && !nic.is_vf() && !port.has_vfs
             ? warning_of(HealthCheck::kGid, "it has no address")
             : HealthFinding{HealthCheck::kGid};
}

void LinkWatch::follow_bounce(const History& saved, const LinkState& link, Time now) {
  const Interruption& bounce = saved.interruption.value();
  calm_from_ = std::min(now, bounce.time + Interruption::kTimeToRecover) + kLossAfterBounce;
  down_since_.reset();
  is_bouncing_ = !bounce.is_over(link, now);
  if (is_bouncing_) {
    const Time dropped = bounce.time + Interruption::kTimeToDrop;
    next_look_ = now < dropped ? dropped : bounce.time + Interruption::kTimeToRecover;
  } else {
    finished_bounce_ = bounce;
  }
}

void LinkWatch::count_drops(const LinkState& before, const LinkState& link, const Context& port) {
  const Time now = port.kernel.now();
  const bool counts = now >= kEndOfBoot && before.is_up && link.is_up;
  if (counts && unconfirmed_ && link.carrier_changes > before.carrier_changes) {
    // The kernel counts both losses and returns of the carrier, so half are losses.
    *unconfirmed_ +=
        (link.carrier_changes - before.carrier_changes + (before.has_carrier ? 1 : 0)) / 2;
  }
  if (down_since_ && (link.has_carrier || !link.is_up)) {
    add_drops(port.drops, counts && !unconfirmed_ && now - *down_since_ >= kShortestDrop ? 1 : 0,
              now);
    down_since_.reset();
  } else if (before.has_carrier && !link.has_carrier && link.is_up) {
    down_since_ = now;
  }
}

bool LinkWatch::note_wire_drops(Counter growth, std::vector<Time>& drops, Time now) {
  // The counter has our bounces and an administrator's too.
  const std::uint64_t confirmed = std::min(growth.value_or(0), unconfirmed_.value_or(0));
  add_drops(drops, confirmed, now);
  unconfirmed_ = growth ? Counter(0) : std::nullopt;
  return confirmed > 0;
}

void LinkWatch::note_once_it_lasts(HealthFinding finding, const Context& port) {
  const Time now = port.kernel.now();
  if (finding.level == HealthLevel::kOk) {
    troubled_since_.erase(finding.check);
  } else if (port.is_patient) {
    const Time since = troubled_since_.try_emplace(finding.check, now).first->second;
    if (now < since + kUntilWarning) {
      next_look_ = std::min(next_look_, since + kUntilWarning);
      return;
    }
    if (finding.level == HealthLevel::kFail && now < since + kUntilFailure) {
      next_look_ = std::min(next_look_, since + kUntilFailure);
      finding.level = HealthLevel::kWarn;
    }
  }
  outcomes_.push_back(finding);
}

HealthFinding LinkWatch::judge_wire(const LinkState& link, const Context& port) {
  if (!link.is_up) {
    return fails_if(true, HealthCheck::kLink, "it is set down");
  }
  if (down_since_ && port.kernel.now() < *down_since_ + kShortestDrop) {
    next_look_ = *down_since_ + kShortestDrop;
    return warning_of(HealthCheck::kLink, "no carrier");
  }
  if (!link.has_carrier) {
    return fails_if(!is_bouncing_, HealthCheck::kLink, "no carrier");
  }
  return fails_if(port.drops.size() >= kDropsOfAFlap, HealthCheck::kLink,
                  fmt::format("flapping: {} link drops within an hour", kDropsOfAFlap));
}

}  // namespace rdma_qos
