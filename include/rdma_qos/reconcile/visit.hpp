#pragma once

#include <functional>
#include <memory>

#include "rdma_qos/drivers/common/plan_builder.hpp"
#include "rdma_qos/model/report.hpp"
#include "rdma_qos/reconcile/state_directory.hpp"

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

/// A port as its VFs, and the rest of its RoCE LAG, need to know it.
struct PortView {
  /// The path of new connections as it is, as the profile wants it, and as it was at rest.
  SettingValues path;
  SettingValues target;
  SettingValues at_rest;
  std::optional<Tos> protected_class;
  /// Empty unless its move is held.
  std::string held_by;
  /// A hold or a failure of its own keeps it from the target.
  bool is_blocked = false;

  bool operator==(const PortView&) const = default;
};

/// One of a member's `other_ports`.
struct OtherPort {
  const Member* member = nullptr;
  PortView view;
};

struct VisitOptions {
  bool write = false;
  Depth depth = Depth::kManaged;
  /// When someone asked for this pass by hand. Writes from before then cause no backoff.
  Time asked_at = Time::min();
  /// Runs what `when_down` and `when_idle` would hold.
  bool now = false;
  /// Reads a device even while another process is writing to it.
  bool ignore_writer = false;
  /// The daemon keeps the history even while it observes, and cautions only of steps that it runs.
  bool is_daemon = false;
  /// The profile was in force before this boot, so a device without a history has lost it.
  bool is_from_before_boot = false;
  /// As in `Revisit`.
  std::set<Scope> reset_scopes;
  /// Called before each write.
  std::function<void(const NicReport&, const Notice&)> announce;
  Pause pause = no_pause;
  /// Those that are known, and with `must_read` the others too.
  std::function<std::vector<OtherPort>(bool must_read)> other_ports;
};

inline constexpr const char* kLockedReason = "another rdma-qosd process is changing it";

struct VisitResult {
  NicReport report;
  Revisit revisit;
  /// The device's names changed, so the host has to be scanned again.
  bool stale = false;
  /// A read failed in a way that may pass by itself.
  bool worth_rereading = false;
  /// Of a port that was read.
  std::optional<PortView> view;
  /// Of this visit alone: settings put right again, and those whose write was refused or lost.
  unsigned repairs = 0;
  unsigned failed_writes = 0;

  /// Another process is writing to it, so it was not read.
  bool is_locked() const { return revisit.awaits(Awaited::Kind::kLock); }
};

/// What a visit works on. All of it has to outlive the visit.
struct VisitContext {
  Kernel& kernel;
  StateDirectory& state;
  const HostSnapshot& host;
  const Member& member;
};

/// One look at one device: observe, decide, act and learn, until no step can run. A fault, even an
/// exception, shows in this device's report and goes no further.
class Visit {
 public:
  Visit(const VisitContext& context, VisitOptions options);
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;
  ~Visit();

  /// Stops after the write that bounces a lossy port, and returns true if there was one. The link
  /// then trains for seconds, in which other ports can begin theirs.
  bool run_to_first_bounce();
  VisitResult finish();

 private:
  class Rounds;

  void contain(const std::function<void()>& work);

  VisitContext context_;
  VisitOptions options_;
  VisitResult result_;
  /// Null for a device that is not to be read, and after a fault.
  std::unique_ptr<Rounds> rounds_;
};

/// The names of a member, with nothing read.
NicReport report_on(const Member& member, NicReport report = {});

/// Whether what a visit has left a device waiting for may have come.
bool may_have_come(const Awaited& awaited, const VisitContext& context);

}  // namespace rdma_qos
