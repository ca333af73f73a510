// The half of the engine that keeps its table of devices true to the host.
#include <cerrno>

#include "rdma_qos/counters/read.hpp"
#include "rdma_qos/drivers/common/driver.hpp"
#include "rdma_qos/host/selection.hpp"
#include "rdma_qos/reconcile/engine.hpp"
#include "rdma_qos/reconcile/locks.hpp"
#include "reconcile/restoration.hpp"

namespace rdma_qos {
namespace {

using namespace std::chrono_literals;

constexpr Duration kUdevPoll = 200ms;
constexpr Duration kFastestRescan = 250ms;
constexpr Duration kSlowestRescan = 4s;

bool has_new_part(const Nic& before, const Nic& after) {
  return (after.link && (!before.link || before.link->index != after.link->index)) ||
         (after.rdma && (!before.rdma || before.rdma->generation != after.rdma->generation));
}

/// Returns the selected members with their VFs, and drops the absences and problems of the rest.
std::vector<const Member*> narrow(HostSnapshot& host, const std::vector<Selector>& selectors,
                                  bool restoring) {
  Assignment& assignment = host.assignment;
  std::set<std::string> ids;
  std::vector<NicReport> absent;
  std::vector<GroupProblem> problems;
  for (const Selector& selector : selectors) {
    const std::set<std::string> matched = ids_matching(selector, host.topology, assignment);
    ids.insert(matched.begin(), matched.end());
    const std::size_t lacking = absent.size() + problems.size();
    const auto is_its_group = [&](const auto& part) { return part.group == to_string(selector); };
    std::ranges::copy_if(assignment.absent, std::back_inserter(absent), is_its_group);
    std::ranges::copy_if(assignment.problems, std::back_inserter(problems), is_its_group);
    if (has_member_among(assignment, matched) || absent.size() + problems.size() > lacking ||
        (restoring && !matched.empty())) {
      continue;
    }
    const auto named = std::ranges::find(assignment.absent, selector.text, &NicReport::name);
    absent.push_back(named != assignment.absent.end()
                         ? *named
                         : NicReport{.name = to_string(selector),
                                     .condition = {Status::kMissing, "there is no such RoCE port",
                                                   "rdma-qosd --list shows this host's ports"}});
  }
  std::vector<const Member*> members =
      transformed(assignment.members, [](const Member& member) { return &member; });
  if (selectors.empty()) {
    members.push_back(&assignment.host);
    return members;
  }
  std::erase_if(members, [&](const Member* member) {
    return !ids.contains(member->nic.id) && !ids.contains(member->nic.parent_id);
  });
  assignment.absent = absent;
  assignment.problems = problems;
  return members;
}

}  // namespace

void Engine::set_profile(Profile profile) {
  profile_ = std::move(profile);
  is_from_before_boot_ = !options_.restore && state_.was_in_force_before_boot(profile_);
}

unsigned Engine::start_pass(Trigger trigger, Duration delay) {
  next_pass_ = std::max(next_pass_.value_or(trigger), trigger);
  scan_at_ = kernel_.now() + delay;
  next_check_ = kNever;
  return pass_ + 1;
}

void Engine::take_news() {
  if (kernel_.now() >= next_check_) {
    start_pass(Trigger::kPeriodicCheck);
  }
  const KernelEvents events = options_.is_daemon ? kernel_.take_events() : KernelEvents{};
  if (events.overrun) {
    log_message(Severity::kInfo, "kernel events were lost; reading everything again");
    start_pass(Trigger::kLinkEvent);
  }
  for (const std::string& path : events.named_rdma_devices) {
    udev_.rdma_device_named(path);
  }
  if (host_ && needs_scan(events, *host_)) {
    // Each new port raises several events, and a scan for each would slow udev down.
    last_device_event_ = kernel_.now();
    scan_at_ =
        std::min(scan_at_, last_device_event_ + (udev_.is_holding() ? kUdevPoll : Duration()));
  }
  if (scan_at_ <= kernel_.now()) {
    scan();
  }
  for (auto& [id, device] : devices_) {
    device.mark_if_concerned(events, kernel_.now());
  }
}

void Engine::scan() {
  if (options_.until_in_sync) {
    kernel_.forget_devices();
  }
  if (VisitLock(state_.path(), kHostId, false).is_alone()) {
    kernel_.release_configfs();
  }
  Result<HostSnapshot> scanned = scan_host(kernel_, profile_);
  const bool is_whole = scanned && scanned->topology.unreadable.empty();
  rescan_delay_ =
      is_whole ? Duration() : std::clamp(rescan_delay_ * 2, kFastestRescan, kSlowestRescan);
  scan_at_ = options_.until_in_sync ? kernel_.now() + kFastestRescan
             : is_whole             ? kNever
                                    : kernel_.now() + rescan_delay_;
  if (!scanned) {
    note_failed_scan(scanned.error());
    return;
  }
  scan_error_.clear();
  log_message(Severity::kDebug, "listed the devices");
  const auto host = std::make_shared<HostSnapshot>(std::move(*scanned));
  if (options_.restore) {
    host->assignment = assign_originals(*host, state_, kernel_);
  }
  if (options_.is_daemon || is_writing()) {
    udev_.hold_back(host->topology, host->assignment);
    // No event says that udev has finished with an interface, but one comes shortly before.
    const Duration poll = std::clamp<Duration>(kernel_.now() - last_device_event_, kUdevPoll, 1s);
    scan_at_ = udev_.is_holding() ? kernel_.now() + poll : scan_at_;
  }
  const std::optional<Trigger> trigger = next_pass_;
  next_pass_.reset();
  adopt(narrow(*host, options_.only, options_.restore),
        std::max(trigger.value_or(Trigger::kDeviceAdded), Trigger::kDeviceAdded));
  const std::shared_ptr<const HostSnapshot> before = host_;
  host_ = host;
  host_is_enforced_ = is_writing();
  if (trigger) {
    ++pass_;
    // A reload is the operator's way to say "try again now".
    const auto afresh = trigger == Trigger::kReload
                            ? std::set{Scope::kPort, Scope::kRdmaDevice, Scope::kHost}
                            : std::set<Scope>{};
    const Time now = kernel_.now();
    for (auto& [id, device] : devices_) {
      device.mark(*trigger, now, afresh);
    }
  }
  if (options_.is_daemon) {
    next_check_ = trigger ? kernel_.now() + profile_.check_interval.value_or(kDefaultCheckInterval)
                          : next_check_;
    kernel_.listen_to(events_wanted_by(*host_));
    options_.on_scan(before.get(), trigger);
  }
}

void Engine::note_failed_scan(const Error& error) {
  // A rename fails a scan for a moment.
  if (error.code != EAGAIN || rescan_delay_ == kSlowestRescan) {
    scan_error_ = error.message;
  }
  if (options_.is_daemon && next_check_ == kNever) {
    for (auto& [id, device] : devices_) {
      device.mark(Trigger::kPeriodicCheck, kernel_.now());
    }
    next_check_ = kernel_.now() + profile_.check_interval.value_or(kDefaultCheckInterval);
  }
}

void Engine::adopt(const std::vector<const Member*>& members, Trigger arrival) {
  const Time now = kernel_.now();
  Devices before;
  before.swap(devices_);
  for (const Member* const member : members) {
    auto known = before.extract(member->nic.id);
    Device& device =
        known ? devices_.insert(std::move(known)).position->second : devices_[member->nic.id];
    const Member* const earlier = device.member;
    device.member = member;
    if (earlier != nullptr && *earlier == *member) {
      continue;
    }
    device.view.reset();
    // Its driver may still be making its files.
    const bool is_new = earlier == nullptr || has_new_part(earlier->nic, member->nic);
    device.appeared = is_new ? now : device.appeared;
    device.rereads = 0;
    device.mark(is_new || earlier->is_being_named() ? arrival : Trigger::kLinkEvent, now);
    if (earlier != nullptr && !has_same_counters(earlier->nic, member->nic)) {
      device.counters = {};
    }
    if (earlier != nullptr && !earlier->is_in_group() && member->is_in_group()) {
      device.report.reset();
    }
  }
}

unsigned Engine::settled_pass() const {
  unsigned pass = pass_;
  for (const auto& [id, device] : devices_) {
    pass = std::min(pass, device.settled_in);
  }
  return pass;
}

bool Engine::is_idle() const {
  return (!next_pass_ || !scan_error_.empty()) && open_visits_.empty() &&
         std::ranges::none_of(devices_,
                              [](const auto& entry) { return entry.second.revisit.is_asked_for; });
}

Report Engine::report() const {
  Report report{.observing = !options_.restore && profile_.mode == Mode::kObserve,
                .restoring = options_.restore};
  for (const auto& [id, device] : devices_) {
    if (device.report && device.member->is_host()) {
      report.host = device.report->settings;
    } else if (device.is_locked()) {
      report.nics.push_back(
          report_on(*device.member, {.condition = {Status::kPending, kLockedReason}}));
    } else if (device.report) {
      report.nics.push_back(*device.report);
    }
  }
  if (host_) {
    append(report.nics, host_->assignment.absent);
    report.groups = host_->assignment.problems;
  }
  return report;
}

}  // namespace rdma_qos
