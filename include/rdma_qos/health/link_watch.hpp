#pragma once

#include "rdma_qos/host/assignment.hpp"
#include "rdma_qos/model/counters.hpp"
#include "rdma_qos/reconcile/history.hpp"

namespace rdma_qos {

/// Follows one port's link: whether RDMA can use it, and how often its wire has dropped.
class LinkWatch {
 public:
  /// `drops` has the times of the last hour's, the newest first. A watch that is not `is_patient`
  /// has no time to see whether something passes by itself.
  struct Context {
    Kernel& kernel;
    const Member& member;
    std::vector<Time>& drops;
    /// The ports of its group.
    std::vector<const Nic*> group;
    bool has_vfs = false;
    bool is_patient = true;
  };

  /// Reads the link, and its speed if that may have changed.
  void look(const Context& port, const History& saved);
  /// `growth` is that of the driver's count of drops since the last call; empty if it has none.
  /// Returns whether it has added to `drops`.
  bool note_wire_drops(Counter growth, std::vector<Time>& drops, Time now);

  /// Empty if it has no interface here.
  const std::optional<LinkState>& state() const { return state_; }
  Rate speed() const { return speed_; }
  /// When something that it waits to see will have had its time.
  Time next_look() const { return next_look_; }
  /// Whether counts from `since` on may hold the loss from a bounce of ours.
  bool is_disturbed(Time since) const { return is_bouncing_ || since < calm_from_; }
  /// Of the checks `link` and `gid`, those that could be made.
  const std::vector<HealthFinding>& outcomes() const { return outcomes_; }

 private:
  void follow_bounce(const History& saved, const LinkState& link, Time now);
  void count_drops(const LinkState& before, const LinkState& link, const Context& port);
  /// What has only just begun is often over in a moment, so it is neither fine nor a fault yet.
  void note_once_it_lasts(HealthFinding finding, const Context& port);
  HealthFinding judge_wire(const LinkState& link, const Context& port);
  /// Empty if the table cannot be read.
  std::optional<HealthFinding> judge_gids(const Context& port, const History& saved);

  std::optional<LinkState> state_;
  Rate speed_;
  Time next_look_ = kNever;
  bool is_bouncing_ = false;
  bool had_address_ = false;
  std::optional<Interruption> finished_bounce_;
  Time calm_from_;
  /// When it lost the carrier, unless that was our doing or an administrator's.
  std::optional<Time> down_since_;
  /// Losses of the carrier that the driver's counter has yet to confirm. Empty if it has none.
  std::optional<std::uint64_t> unconfirmed_;
  std::map<HealthCheck, Time> troubled_since_;
  std::vector<HealthFinding> outcomes_;
};

}  // namespace rdma_qos
