// The half of the engine that says which device is visited next.
#include "rdma_qos/reconcile/engine.hpp"

#include <cerrno>

#include "rdma_qos/counters/read.hpp"

namespace rdma_qos {
namespace {

using namespace std::chrono_literals;

/// How long a visit runs before a device with an event may go ahead, and before any other may. The
/// second is long, because a pause also delays the end of a move.
constexpr Duration kPatienceOfEvent = 500ms;
constexpr Duration kPatienceOfPass = 20s;
/// After so long a pause, the slow device makes its next call.
constexpr Duration kLongestPause = 1s;
constexpr std::ptrdiff_t kMostPaused = 4;
/// A reader prefers a device that is not being written to.
constexpr Duration kPatienceWithWriter = 5s;
constexpr Duration kFirstRereadDelay = 100ms;
/// After so many, a device that still cannot be read counts as settled.
constexpr unsigned kMostRereads = 3;

bool is_event(Trigger trigger) {
  return trigger > Trigger::kPeriodicCheck && trigger < Trigger::kReload;
}

/// Whether a visit to `other` could act on what a visit to `member` is in the middle of.
bool depends_on(const Member& other, const Member& member) {
  const std::string& id = member.nic.id;
  return other.nic.id == id || contains(other.bond_peers, id) || contains(other.other_ports, id);
}

/// First a class that has to follow its port, then ports that may bounce, then other events.
std::pair<int, Time> turn_of(const Device& device) {
  const Revisit& revisit = device.revisit;
  return {revisit.at == Time()                         ? 0
          : device.is_arriving()                       ? 1
          : revisit.trigger != Trigger::kPeriodicCheck ? 2
                                                       : 3,
          revisit.at};
}

}  // namespace

Engine::Engine(Kernel& kernel, Profile profile, EngineOptions options)
    : kernel_(kernel), options_(std::move(options)) {
  set_profile(std::move(profile));
}

bool Engine::is_writing() const {
  return options_.write && (options_.restore || profile_.mode != Mode::kObserve);
}

Time Engine::step() {
  // Only an exception leaves a visit here.
  open_visits_.clear();
  do {
    take_news();
    work([](const Device& /*device*/) { return true; });
  } while (contains(open_visits_, true, &OpenVisit::is_parked));
  Time next = std::min(next_check_, scan_at_);
  for (const auto& [id, device] : devices_) {
    next = std::min({next, device.revisit.at, device.next_poll});
  }
  return next;
}

bool Engine::work(const Filter& may_begin) {
  const auto parked = std::ranges::find(open_visits_, true, &OpenVisit::is_parked);
  Device* const device = next_due([&](const Device& due) {
    return may_begin(due) && (parked == open_visits_.end() || due.is_arriving());
  });
  if (device != nullptr) {
    begin_visit(*device);
  } else if (parked != open_visits_.end()) {
    finish_visit(*parked);
  } else {
    return false;
  }
  return true;
}

Device* Engine::next_due(const Filter& may_begin) {
  const Time now = kernel_.now();
  Device* first = nullptr;
  for (auto& [id, device] : devices_) {
    const Member& member = *device.member;
    device.poll({kernel_, state_, *host_, member});
    if (device.revisit.at <= now && (first == nullptr || turn_of(device) < turn_of(*first)) &&
        may_begin(device) && std::ranges::none_of(open_visits_, [&](const OpenVisit& open) {
          return depends_on(member, *open.member);
        })) {
      first = &device;
    }
  }
  return first;
}

void Engine::begin_visit(Device& device) {
  const Time now = kernel_.now();
  const bool is_arriving = device.is_arriving();
  OpenVisit& open = open_visits_.emplace_back();
  open.host = host_;
  open.member = device.member;
  open.asked = device.revisit;
  open.asked.trigger = options_.is_daemon ? open.asked.trigger
                       : options_.restore ? Trigger::kRestore
                                          : Trigger::kOnce;
  open.pass = pass_;
  open.running_since = now;
  open.writes = is_writing() && host_is_enforced_;
  const VisitOptions options{
      .write = open.writes,
      .depth = options_.depth,
      .asked_at = open.writes && !options_.is_daemon ? began_ : Time::min(),
      .now = options_.now,
      .ignore_writer = device.is_locked() && now - device.waiting_since >= kPatienceWithWriter,
      .is_daemon = options_.is_daemon,
      .is_from_before_boot = is_from_before_boot_,
      .reset_scopes = open.asked.reset_scopes,
      .announce =
          [this, &open](const NicReport& nic, const Notice& notice) {
            options_.log(notice_entry(nic, open.asked.trigger, notice));
          },
      .pause = [this, &open] { return pause(open); },
      .other_ports = [this, &open](bool must_read) { return other_ports_of(open, must_read); }};
  device.revisit = {.awaited = open.asked.awaited, .trigger = open.asked.trigger};
  device.next_poll = kNever;
  // From here on the table can change, whenever the visit pauses.
  Visit& visit =
      open.visit.emplace(VisitContext{kernel_, state_, *open.host, *open.member}, options);
  open.is_parked = is_arriving && visit.run_to_first_bounce();
  if (!open.is_parked) {
    finish_visit(open);
  }
}

void Engine::finish_visit(OpenVisit& open) {
  open.running_since = open.is_parked ? kernel_.now() : open.running_since;
  open.is_parked = false;
  VisitResult result = open.visit.value().finish();
  const Member& member = *open.member;
  const std::string id = member.nic.id;
  log_message(Severity::kDebug, fmt::format("visited {} ({}): {}", id, name_of(open.asked.trigger),
                                            name_of(result.report.status())));
  std::optional<PortCounters> counters;
  if (options_.is_daemon && devices_.contains(id) && devices_.at(id).counted_in < open.pass &&
      result.report.condition.status == Status::kOk && !member.is_host()) {
    counters =
        read_counters_of(member, open.host->assignment, kernel_, [&] { return pause(open); });
  }
  if (member.desired.is_original && open.writes && result.report.status() == Status::kOk) {
    const Result<> forgotten = state_.forget_originals(id);
    result.report.warning = forgotten ? result.report.warning : forgotten.error().message;
  }
  // What was written to a device that has left is logged all the same.
  Device gone{.member = &member};
  Device& device = devices_.contains(id) ? devices_.at(id) : gone;
  if (counters) {
    device.counters = *counters;
    device.counted_in = open.pass;
  }
  note_visit(device, open, result);
  open_visits_.remove_if([&](const OpenVisit& each) { return &each == &open; });
  if (options_.on_visit && &device != &gone) {
    options_.on_visit(device, result, counters.has_value());
  }
}

void Engine::note_visit(Device& device, const OpenVisit& open, VisitResult& result) {
  const Time now = kernel_.now();
  const Trigger trigger = open.asked.trigger;
  const bool is_unread = result.stale || result.worth_rereading;
  device.rereads = is_unread || (options_.until_in_sync && result.report.status() > Status::kOk)
                       ? device.rereads + 1
                       : 0;
  Revisit& next = result.revisit;
  if (result.is_locked()) {
    if (!device.is_locked()) {
      log_message(Severity::kInfo,
                  fmt::format("{}: waiting, because {}", open.member->nic.name(), kLockedReason));
      device.revisit.awaited.clear();
    }
    next.at = open.writes ? kNever : now + kPatienceWithWriter;
  } else if (!open.writes) {
    // A reader has no write to make when a hold or a backoff ends.
    std::erase_if(next.awaited, [](const Awaited& awaited) {
      return awaited.kind > Awaited::Kind::kUnlikelyPath;
    });
    next = {.awaited = next.awaited};
  }
  device.plan_revisit(
      next,
      std::min<Duration>(kFirstRereadDelay * (1U << std::min(device.rereads, 11U)) / 2,
                         options_.until_in_sync ? 2s : 60s),
      now);
  if (result.stale || result.is_locked()) {
    device.revisit.reset_scopes.insert(open.asked.reset_scopes.begin(),
                                       open.asked.reset_scopes.end());
  }
  scan_at_ = result.stale ? now : scan_at_;
  if (!next.is_brief && !open.member->is_being_named() &&
      (!is_unread || device.rereads > kMostRereads)) {
    device.settled_in = open.pass;
  }
  // An earlier read that was whole says more than one that the deadline cut short.
  if (result.is_locked() || (open.was_cut_short && device.report && !open.asked.is_asked_for)) {
    return;
  }
  mark_dependents(device, result, trigger);
  device.view = *device.member == *open.member ? result.view : std::nullopt;

  NicReport report = result.report;
  std::vector<Change>& changes = report.settings.changes;
  if (options_.is_daemon) {
    std::ranges::for_each(device.audit.entries_for(report, trigger), options_.log);
  } else {
    for (const Change& change : changes) {
      options_.log(change_entry(report, trigger, change));
    }
    const std::vector<Change> earlier = device.report.value_or(NicReport{}).settings.changes;
    changes.insert(changes.begin(), earlier.begin(), earlier.end());
  }
  if (options_.is_daemon && open.member->nic.is_vf()) {
    report.settings = {.held_by = report.settings.held_by};
    std::ranges::copy_if(result.report.settings.rows, std::back_inserter(report.settings.rows),
                         [](const Row& row) { return row.counts && row.status() != Status::kOk; });
  }
  device.report = std::move(report);
}

void Engine::mark_dependents(const Device& port, const VisitResult& result, Trigger trigger) {
  if (!result.view || result.view == port.view) {
    return;
  }
  const bool was_changed = !result.report.settings.changes.empty();
  for (auto& [id, device] : devices_) {
    const bool is_waiting = device.report && device.report->status() == Status::kPending;
    if ((was_changed || is_waiting) && contains(device.member->other_ports, port.member->nic.id)) {
      device.mark(trigger, Time());
      device.revisit.at = Time();
      device.settled_in = 0;
    }
  }
}

std::vector<OtherPort> Engine::other_ports_of(const OpenVisit& open, bool must_read) {
  const std::vector<Member>& members = open.host->assignment.members;
  std::vector<OtherPort> ports;
  for (const std::string& id : open.member->other_ports) {
    const auto member =
        std::ranges::find(members, id, [](const Member& each) { return each.nic.id; });
    if (member == members.end() || !member->is_managed()) {
      continue;
    }
    const auto device = devices_.find(id);
    std::optional<PortView> view = device != devices_.end() ? device->second.view : std::nullopt;
    if (!view && must_read) {
      view = Visit({kernel_, state_, *open.host, *member},
                   {.asked_at = options_.is_daemon ? Time::min() : began_,
                    .now = options_.now,
                    .ignore_writer = true,
                    .is_from_before_boot = is_from_before_boot_})
                 .finish()
                 .view;
    }
    if (view && device != devices_.end()) {
      device->second.view = view;
    } else if (view) {
      // Nobody is going to move a port that was not asked for.
      view->is_blocked = true;
    }
    if (view) {
      ports.push_back({&*member, *view});
    }
  }
  return ports;
}

Result<> Engine::pause(OpenVisit& open) {
  const Time paused = kernel_.now();
  if (paused >= options_.deadline) {
    open.was_cut_short = true;
    return Error{ETIME, "it was not read in the time allowed"};
  }
  const Duration lasted = paused - open.running_since;
  if (lasted < kPatienceOfEvent) {
    return {};
  }
  const auto may_go_ahead = [&](const Device& device) {
    return (is_event(device.revisit.trigger) || lasted >= kPatienceOfPass) &&
           std::ranges::count(open_visits_, false, &OpenVisit::is_parked) < kMostPaused;
  };
  do {
    take_news();
  } while (work(may_go_ahead) && kernel_.now() - paused < kLongestPause);
  if (options_.on_pause) {
    options_.on_pause();
  }
  return {};
}

}  // namespace rdma_qos
