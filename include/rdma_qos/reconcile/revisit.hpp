#pragma once

#include <set>
#include <string>
#include <vector>

#include "rdma_qos/model/report.hpp"

namespace rdma_qos {

/// Something that ends a wait and raises no event. To poll it costs no firmware command.
struct Awaited {
  enum class Kind {
    /// `subject` is a path that has to appear.
    kPath,
    /// The same for one that only a new device may still get.
    kUnlikelyPath,
    /// The function with the id `subject` has to become idle.
    kIdle,
    /// The links of the device's bond have to differ from `subject`.
    kBond,
    /// Another process has to finish writing.
    kLock,
  };

  Kind kind = Kind::kPath;
  std::string subject;

  bool operator==(const Awaited&) const = default;
};

/// When a device is looked at again.
struct Revisit {
  Time at = kNever;
  /// What may end the wait sooner.
  std::vector<Awaited> awaited;
  /// The wait ends by itself within half a minute, so a command or a reload stays for it.
  bool is_brief = false;

  /// An event or a pass asks for it, where otherwise it is only a retry.
  bool is_asked_for = false;
  Trigger trigger = Trigger::kPeriodicCheck;
  /// Settings in these scopes were reset by something that is no rival, and start afresh.
  std::set<Scope> reset_scopes;

  bool awaits(Awaited::Kind kind) const { return contains(awaited, kind, &Awaited::kind); }
};

}  // namespace rdma_qos
