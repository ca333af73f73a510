#pragma once

#include <list>

#include "rdma_qos/host/udev_wait.hpp"
#include "rdma_qos/reconcile/device.hpp"

namespace rdma_qos {

class Engine;

struct EngineOptions {
  bool write = false;
  Depth depth = Depth::kManaged;
  /// Aims at what each device had before the first change, and forgets that once it is back.
  bool restore = false;
  /// Selectors as in a profile; empty for the whole host.
  std::vector<Selector> only;
  /// As in `VisitOptions`.
  bool now = false;
  /// No firmware is read after this; what is left is `unreadable`.
  Time deadline = kNever;
  /// Keeps reading what is not right yet.
  bool until_in_sync = false;
  /// What ends that.
  std::function<bool(const Engine&, const Report&)> is_over = [](const Engine& /*engine*/,
                                                                 const Report& report) {
    return verdict_of(report) == Verdict::kInSync;
  };
  /// Follows events, makes a pass at each `check_interval`, reads counters, and logs problems too.
  bool is_daemon = false;
  std::string run_directory = kRunDirectory;
  /// Where the audit trail goes.
  void (*log)(const LogEntry&) = [](const LogEntry& /*entry*/) {};
  /// After a scan, with the snapshot before it, if any, and the pass that it starts, if any.
  std::function<void(const HostSnapshot*, std::optional<Trigger>)> on_scan;
  /// `has_counters` says that the device's were read in this visit.
  std::function<void(const Device&, const VisitResult&, bool has_counters)> on_visit;
  /// While a slow device keeps `step` from returning.
  std::function<void()> on_pause;
};

/// One table of devices and one scheduler, for the daemon and the commands alike. It waits for
/// nothing itself, and knows the machine only through `Kernel`.
class Engine {
 public:
  Engine(Kernel& kernel, Profile profile, EngineOptions options);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;

  /// It takes effect with the next pass.
  void set_profile(Profile profile);
  /// Has every device scanned for and visited. Returns the number of that pass.
  unsigned start_pass(Trigger trigger, Duration delay = {});

  /// Takes the news, and visits a device that is due. Returns when the next step is due, unless an
  /// event comes first.
  Time step();

  /// The last pass after which every device has been applied, held or failed; 0 before the first.
  unsigned settled_pass() const;
  /// No visit that was asked for is outstanding. Retries do not count.
  bool is_idle() const;
  /// udev has a port in hand, so the profile may soon mean more devices, or others.
  bool awaits_udev() const { return udev_.is_holding(); }
  /// Why the devices cannot be listed; empty if they can.
  const std::string& scan_error() const { return scan_error_; }
  Report report() const;

  const Profile& profile() const { return profile_; }
  const Devices& devices() const { return devices_; }
  /// Null until a scan has succeeded.
  const HostSnapshot* host() const { return host_.get(); }
  StateDirectory& state() { return state_; }

 private:
  /// A visit keeps the snapshot that it began with, whatever is scanned meanwhile.
  struct OpenVisit {
    std::shared_ptr<const HostSnapshot> host;
    const Member* member = nullptr;
    Revisit asked;
    unsigned pass = 0;
    bool writes = false;
    Time running_since;
    /// It has bounced its link, and lets other ports bounce theirs before it goes on.
    bool is_parked = false;
    bool was_cut_short = false;
    std::optional<Visit> visit;
  };
  using Filter = std::function<bool(const Device&)>;

  bool is_writing() const;
  void take_news();
  void scan();
  void note_failed_scan(const Error& error);
  /// Marks the members that differ from the last scan, and lets go of those that have left.
  void adopt(const std::vector<const Member*>& members, Trigger arrival);

  /// Begins or finishes one visit. False if there is none to make.
  bool work(const Filter& may_begin);
  Device* next_due(const Filter& may_begin);
  void begin_visit(Device& device);
  void finish_visit(OpenVisit& open);
  void note_visit(Device& device, const OpenVisit& open, VisitResult& result);
  void mark_dependents(const Device& port, const VisitResult& result, Trigger trigger);
  std::vector<OtherPort> other_ports_of(const OpenVisit& open, bool must_read);
  /// Before each call that may ask the firmware: lets others go ahead of a slow device.
  Result<> pause(OpenVisit& open);

  Kernel& kernel_;
  Profile profile_;
  const EngineOptions options_;
  StateDirectory state_{options_.run_directory};
  UdevWait udev_{kernel_, options_.is_daemon};
  const Time began_ = kernel_.now();
  bool is_from_before_boot_ = false;

  std::shared_ptr<const HostSnapshot> host_;
  /// The snapshot may be older than the profile, and its values were then only to be observed.
  bool host_is_enforced_ = false;
  Devices devices_;
  std::list<OpenVisit> open_visits_;

  unsigned pass_ = 0;
  std::optional<Trigger> next_pass_;
  Time scan_at_ = kNever;
  Time last_device_event_ = began_;
  Time next_check_ = kNever;
  Duration rescan_delay_{};
  std::string scan_error_;
};

/// What the commands do: steps until every device is settled, or with `until_in_sync` is right.
Result<Report> run_pass(Kernel& kernel, const Profile& profile, EngineOptions options);

}  // namespace rdma_qos
