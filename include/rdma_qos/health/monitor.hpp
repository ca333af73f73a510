#pragma once

#include "rdma_qos/health/link_watch.hpp"
#include "rdma_qos/health/pcie.hpp"
#include "rdma_qos/health/window.hpp"
#include "rdma_qos/host/assignment.hpp"
#include "rdma_qos/reconcile/state_directory.hpp"

namespace rdma_qos {

/// What is remembered of a port from one daemon to the next, until a reboot.
struct PortMemory {
  /// Enough of it for the profile to tell whether it is wanted, once it has vanished.
  Nic nic;
  Window window;
  /// When its wire dropped in the last hour, our own bounces apart.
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

  /// For a short sample, which that window would dilute, and which cannot wait for things to pass.
  void start_afresh();

  void note_scan(const Profile& profile, const HostSnapshot& host);
  void note_settings(const Member& member, const NicReport& report);
  /// Reads the link, and its speed if that may have changed.
  void look_at_link(const std::string& id);
  /// The counters have just been read. The loss of a VF that only inherits counts as its port's.
  void note_counters(const std::string& id, const PortCounters& counters);

  /// The ports that are judged by more than their settings: all but VFs that only inherit.
  bool follows(const std::string& id) const { return ports_.contains(id); }
  bool judges(const std::string& id) const { return follows(id) || settings_.contains(id); }
  /// Reads the links whose time to recover is over. Returns when the next one's is.
  Time look_at_due_links();

  /// `more` are findings of the host as a whole.
  Health judge(const std::vector<HealthFinding>& more = {}) const;
  const HealthMemory& memory() const { return memory_; }

 private:
  struct Port {
    Member member;
    LinkWatch link;
    PciePath pcie;
    /// One chip is on cards of many speeds, which this tells apart.
    std::string subsystem;
    DriverInfo driver;
    /// As read, or else as desired.
    FlowControl flow_control;
    std::optional<CounterReading> sample;
    /// What its VFs have lost and carried since that sample.
    Counts of_vfs;
    std::size_t vfs = 0;
  };
  /// One that only inherits its group.
  struct Vf {
    std::string parent_id;
    LossCounters sample;
  };

  void find_lacking(const Profile& profile, const HostSnapshot& host);
  /// Whether the interface of a function that has none here is in another namespace.
  bool is_in_pod(const Nic& nic) const;
  void note_vf_counters(Vf& vf, const PortCounters& counters);
  bool has_hidden_vfs(const Port& port) const;
  std::vector<HealthFinding> judge_port(const Port& port) const;

  Kernel& kernel_;
  const StateDirectory& state_;
  HealthMemory memory_;
  std::map<std::string, Port> ports_;
  std::map<std::string, Vf> vfs_;
  const bool is_guest_ = runs_in_guest(kernel_);
  bool is_observing_ = false;
  bool is_patient_ = true;
  /// By `id`. Of the host and of VFs that only inherit, just those that are not `kOk`.
  std::map<std::string, HealthFinding> settings_;
  /// The ports that should be there and are not, and what is wrong with the groups.
  Health lacking_;
  /// The checks that every group ignores.
  std::set<HealthCheck> ignored_;
};

}  // namespace rdma_qos
