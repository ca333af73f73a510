#pragma once

#include "rdma_qos/health/window.hpp"
#include "rdma_qos/host/assignment.hpp"
#include "rdma_qos/reconcile/state_directory.hpp"

namespace rdma_qos {

/// What is remembered of a port from one daemon to the next, until a reboot.
struct PortMemory {
  /// Enough of it for the profile to tell whether it is wanted, once it has vanished.
  Nic nic;
  Window window;
  /// When it lost its carrier in the last hour, our own bounces apart.
  std::vector<Time> drops;
  /// The last outcome of each check of its counters.
  std::map<HealthCheck, HealthFinding> traffic;
};

/// By `id`.
using HealthMemory = std::map<std::string, PortMemory>;

/// Makes every health check, from the readings that it is given. It keeps no timer and writes
/// nothing, so that the daemon and the commands can all use it.
class HealthMonitor {
 public:
  /// It goes on from the window that a daemon has left.
  HealthMonitor(Kernel& kernel, const StateDirectory& state);

  /// So that a short sample is not diluted by that window.
  void forget_counters();

  void note_scan(const Profile& profile, const HostSnapshot& host);
  void note_settings(const Member& member, const NicReport& report);
  /// Reads the link, and its speed if that may have changed.
  void look_at_link(const std::string& id);
  /// The counters have just been read.
  void note_counters(const std::string& id, const PortCounters& counters);

  /// The ports that are judged by more than their settings: all but VFs that only inherit.
  bool follows(const std::string& id) const { return ports_.contains(id); }
  bool judges(const std::string& id) const { return follows(id) || settings_.contains(id); }
  /// Reads the links that we have bounced and that are due. Returns when the next one is.
  Time look_at_bounced_links();

  /// `more` are findings of the host as a whole.
  Health judge(const std::vector<HealthFinding>& more = {}) const;
  const HealthMemory& memory() const { return memory_; }

 private:
  struct Port {
    Member member;
    std::optional<LinkState> link;
    std::string moved_gid;
    Rate speed;
    std::optional<std::uint64_t> pcie_lanes;
    /// As read, or else as desired.
    PrioritySet pfc;
    std::optional<CounterReading> sample;
    /// While a bounce of ours is under way, when to look again.
    Time next_look = kNever;
    std::optional<Interruption> finished_bounce;
    /// A tally that begins before this may hold the loss from a bounce of ours.
    Time calm_from;

    bool is_bouncing() const { return next_look != kNever; }
  };

  void find_lacking(const Profile& profile, const HostSnapshot& host);
  std::vector<HealthFinding> judge_port(const Port& port) const;
  std::optional<HealthFinding> judge_link(const Port& port) const;
  std::vector<const Port*> peers_of(const Port& port) const;

  Kernel& kernel_;
  const StateDirectory& state_;
  HealthMemory memory_;
  std::map<std::string, Port> ports_;
  /// By `id`. Of the host and of VFs that only inherit, just those that are not `kOk`.
  std::map<std::string, HealthFinding> settings_;
  /// The ports that should be there and are not, and what is wrong with the groups.
  Health lacking_;
  /// The checks that every group ignores.
  std::set<HealthCheck> ignored_;
};

}  // namespace rdma_qos
