#pragma once

#include "reconcile/usage.hpp"

namespace rdma_qos {

// Everything here is a pure function of its arguments.

/// The values that a plan was made for.
enum class Aim { kProfile, kWayBack };

struct Policy {
  const Member& member;
  DisruptiveChanges disruptive_changes = DisruptiveChanges::kWhenIdle;
  Aim aim = Aim::kProfile;
  /// As in `VisitOptions`.
  Time asked_at = Time::min();
  /// What has been written since is not written again in this visit.
  Time visit_began = kNever;
};

/// Why a step does not run now.
struct Wait {
  enum class Kind { kBackoff, kOtherPort, kRestOfMove, kHold, kBond, kRival };

  Kind kind = Kind::kBackoff;
  Condition condition;
  std::string held_by;
  Revisit revisit;
};

struct Decision {
  /// For each step, whether it may run now.
  std::vector<bool> runnable;
  /// Why a setting's steps may not.
  std::map<Setting, Wait> waits;
  SettingSet backing_off;
  /// Who holds a step that changes the path; empty if none is held.
  std::string move_held_by;
  /// As in `PortView`.
  bool is_blocked = false;
  /// What is blocked is a change of the profile, so the port has to stay on its old class.
  bool keeps_old_class = false;
  /// The class waits only for another member of the LAG, which moves next.
  bool peer_follows = false;

  bool runs_any() const { return contains(runnable, true); }
  void stop(std::size_t index, const Step& step, const Wait& wait);
};

Decision decide(const Plan& plan, const History& history, const Policy& policy, const Usage& usage,
                Time now);

/// The only judge of whether a step may disturb traffic. `decide` asks it, and it is asked again
/// just before the write.
std::optional<Wait> gate(const Step& step, const Plan& plan, const History& history,
                         const Policy& policy, const Usage& usage, Time now);

/// Whether the gate's answer for a step depends on who uses the port.
bool minds_users(const Step& step, const Plan& plan, const History& history, const Policy& policy,
                 const Usage& usage);

}  // namespace rdma_qos
