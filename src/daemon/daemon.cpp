#include "daemon/daemon.hpp"

#include <systemd/sd-daemon.h>

#include <filesystem>

#include "rdma_qos/base/text.hpp"
#include "rdma_qos/output/report.hpp"
#include "rdma_qos/profile/print.hpp"

namespace rdma_qos {
namespace {

using namespace std::chrono_literals;

/// The network managers wait at most so long for ports that are there, and for no others.
constexpr Duration kReadyTimeout = 30s;
constexpr Duration kAfterFailure = 5s;

/// An error that lasts is logged once.
void log_if_new(std::string& last, const std::string& error, Severity severity,
                std::string_view preface = "") {
  if (error != last && !error.empty()) {
    log_message(severity, fmt::format("{}{}", preface, error));
  }
  last = error;
}

/// By group and name.
std::map<std::string, NicReport> lacking_in(const Assignment& assignment) {
  std::map<std::string, NicReport> lacking;
  for (const NicReport& nic : assignment.absent) {
    lacking[nic.group + "/" + nic.name] = nic;
  }
  for (const auto& [group, condition] : assignment.problems) {
    lacking[group + "/"] = {.group = group, .condition = condition};
  }
  return lacking;
}

void log_those_leaving(const HostSnapshot& before, const HostSnapshot& after) {
  std::set<std::string> left;
  for (const Nic& nic : after.topology.nics) {
    left.insert(nic.id);
  }
  for (const Member& member : after.assignment.members) {
    left.erase(member.is_in_group() ? member.nic.id : "");
  }
  std::size_t vfs = 0;
  for (const Member& member : before.assignment.members) {
    const bool has_left = member.is_in_group() && left.contains(member.nic.id);
    vfs += has_left && member.nic.is_vf() ? 1 : 0;
    if (has_left && !member.nic.is_vf()) {
      LogEntry entry = notice_entry(
          report_on(member), Trigger::kReload,
          {"it left management with this profile; its settings stay, but are no longer repaired"});
      entry.id = message_id::kUnmanaged;
      log_entry(entry);
    }
  }
  if (vfs > 0) {
    log_entry({Severity::kWarning, count_of(vfs, "VF") + " left management with this profile",
               message_id::kUnmanaged});
  }
}

/// What the profile names and a scan does not find is logged once for as long as that lasts.
void log_what_is_lacking(const HostSnapshot* before, const HostSnapshot& after, Trigger trigger) {
  const auto known =
      before != nullptr ? lacking_in(before->assignment) : std::map<std::string, NicReport>();
  for (const auto& [key, report] : lacking_in(after.assignment)) {
    if (!known.contains(key) || known.at(key).condition != report.condition) {
      std::ranges::for_each(AuditTrail().entries_for(report, trigger), log_entry);
    }
  }
}

}  // namespace

Daemon::Daemon(Kernel& kernel, ProfileSource source, Profile profile, std::string run_directory)
    : kernel_(kernel),
      source_(std::move(source)),
      engine_(kernel, std::move(profile), engine_options(std::move(run_directory))),
      status_{std::filesystem::absolute(source_.path())},
      ready_by_(kernel.now() + kReadyTimeout) {
  note_profile(Trigger::kStart);
}

void Daemon::stop() {
  sd_notify(0, "STOPPING=1");
  engine_.state().flush();
  withdraw_daemon_status(engine_.state().path());
}

EngineOptions Daemon::engine_options(std::string run_directory) {
  return {.write = true,
          .is_daemon = true,
          .run_directory = std::move(run_directory),
          .log = log_entry,
          .on_scan = [this](const HostSnapshot* before,
                            std::optional<Trigger> pass) { note_scan(before, pass); },
          .on_visit =
              [this](const Device& device, const VisitResult& visit, bool has_counters) {
                health_.note_visit(device, visit, has_counters);
                metrics_.note_visit(device, visit);
                has_news_ = true;
              },
          .on_pause =
              [this] {
                sd_notify(0, "WATCHDOG=1");
                publish();
              }};
}

void Daemon::contain(const std::function<void()>& work) {
  try {
    work();
  } catch (const std::exception& error) {
    log_if_new(own_error_, error.what(), Severity::kError,
               "an internal error, which please report: ");
    engine_.start_pass(Trigger::kPeriodicCheck, kAfterFailure);
  }
}

void Daemon::note_profile(Trigger trigger) {
  awaited_pass_ = engine_.start_pass(trigger);
  metrics_.note_profile(source_.digest(), awaited_pass_);
  status_.profile_digest = source_.digest();
  status_.profile_yaml = profile_as_short_yaml(engine_.profile());
  rdma_qos::publish(status_, engine_.state().path());
}

void Daemon::reload() {
  reload_began_ = kernel_.now();
  has_news_ = true;
  // Before the first READY=1, systemd is still waiting for the start.
  if (phase_ == Phase::kReady) {
    phase_ = Phase::kReloading;
    const auto microseconds = reload_began_.time_since_epoch() / 1us;
    sd_notify(0, fmt::format("RELOADING=1\nMONOTONIC_USEC={}", microseconds).c_str());
  }
  contain([&] {
    if (std::optional<Profile> profile = source_.reload(engine_.profile())) {
      engine_.set_profile(std::move(*profile));
      note_profile(Trigger::kReload);
    } else {
      awaited_pass_ = phase_ == Phase::kStarting ? awaited_pass_ : 0;
    }
  });
}

void Daemon::note_scan(const HostSnapshot* before, std::optional<Trigger> pass) {
  const HostSnapshot& host = *engine_.host();
  if (before != nullptr && pass == Trigger::kReload) {
    log_those_leaving(*before, host);
  }
  log_what_is_lacking(before, host, pass.value_or(Trigger::kLinkEvent));
  health_.note_scan();
  metrics_.note_news();
  has_news_ = true;
  save_at_ = pass ? kernel_.now() : save_at_;
}

Time Daemon::turn() {
  Time next = kernel_.now() + kAfterFailure;
  contain([&] {
    const Time next_step = engine_.step();
    save_state();
    publish();
    next = next_step;
  });
  return std::min({next, save_at_, health_due_, ready_by_ > kernel_.now() ? ready_by_ : kNever});
}

void Daemon::save_state() {
  StateDirectory& state = engine_.state();
  if (kernel_.now() >= save_at_) {
    const bool is_saved = state.flush();
    const bool has_last_good = source_.flush();
    save_at_ = rdma_qos::publish(status_, state.path()) && is_saved && has_last_good
                   ? kNever
                   : kernel_.now() + kAfterFailure;
  }
  const std::string error = state.error();
  if (error.empty() && !state_error_.empty()) {
    log_message(Severity::kInfo, "state is saved again, with the values for --restore");
  } else if (!error.empty() && state_error_.empty()) {
    log_message(Severity::kWarning, error);
    save_at_ = std::min(save_at_, kernel_.now() + kAfterFailure);
  }
  state_error_ = error;
}

void Daemon::publish() {
  has_news_ = has_news_ || scan_error_ != engine_.scan_error();
  log_if_new(scan_error_, engine_.scan_error(), Severity::kError,
             "the devices cannot be listed, so only those known already are repaired: ");
  std::vector<HealthFinding> own;
  if (source_.was_rejected()) {
    own.push_back({HealthCheck::kProfile, HealthLevel::kWarn, Fault::kNode,
                   "the edited profile was rejected"});
  }
  if (!scan_error_.empty()) {
    own.push_back({HealthCheck::kDaemon, HealthLevel::kUnknown, Fault::kUnknown,
                   "the daemon cannot list the devices"});
  }
  health_due_ = health_.publish(own);
  metrics_.publish(source_.was_rejected());
  announce();
}

void Daemon::announce() {
  const bool is_late = phase_ == Phase::kStarting && kernel_.now() >= ready_by_;
  const bool is_due = is_ready() ? has_news_ && (engine_.is_idle() || !scan_error_.empty())
                                 : is_late || engine_.settled_pass() >= awaited_pass_;
  if (!is_due) {
    return;
  }
  has_news_ = false;
  const std::string line =
      summary(engine_.report()) + (scan_error_.empty() ? "" : "; the devices cannot be listed") +
      (source_.was_rejected()
           ? "; the edited profile was rejected, and the last good one is in force"
           : "");
  if (line != status_line_) {
    status_line_ = line;
    sd_notify(0, ("STATUS=" + printable(line)).c_str());
  }
  if (!is_ready() && has_finished()) {
    phase_ = Phase::kReady;
    ready_by_ = kNever;
    sd_notify(0, "READY=1");
    status_.reloaded = reload_began_;
    rdma_qos::publish(status_, engine_.state().path());
  }
}

bool Daemon::has_finished() {
  if (phase_ == Phase::kReloading) {
    return true;
  }
  if (kernel_.now() < ready_by_ && engine_.awaits_udev()) {
    return false;
  }
  // systemd drops a reload that is asked for during the start, so the start ends only with a file
  // that has not changed.
  if (!source_.was_edited_since()) {
    return true;
  }
  reload();
  // So that the next turn comes at once.
  save_at_ = kernel_.now();
  return source_.was_rejected();
}

}  // namespace rdma_qos
