#include "daemon/health_keeper.hpp"

#include "rdma_qos/output/health.hpp"
#include "reconcile/usage.hpp"

namespace rdma_qos {

HealthKeeper::HealthKeeper(Kernel& kernel, Engine& engine) : kernel_(kernel), engine_(engine) {
  // The last daemon's findings are not logged twice, but its verdict is not this one's.
  if (const std::optional<HealthStatus> last = load_health_status(engine.state().path())) {
    health_ = last->health;
    for (HealthFinding& finding : health_.findings) {
      // An earlier release kept no episodes.
      finding.episode = finding.episode.peak.empty() ? Episode{kernel.now(), {}, finding.reason}
                                                     : finding.episode;
    }
    rdma_qos::publish(HealthStatus{health_}, engine.state().path());
  }
}

void HealthKeeper::note_scan() {
  monitor_.note_scan(engine_.profile(), *engine_.host());
  has_news_ = true;
}

void HealthKeeper::note_visit(const Device& device, const VisitResult& visit, bool has_counters) {
  const std::string& id = device.member->nic.id;
  const bool was_judged = monitor_.judges(id);
  monitor_.note_settings(*device.member, visit.report);
  if (monitor_.follows(id)) {
    monitor_.look_at_link(id);
  }
  if (has_counters) {
    monitor_.note_counters(id, device.counters);
  }
  // A VF that was right and still is changes no verdict, and there can be hundreds.
  has_news_ = has_news_ || was_judged || monitor_.judges(id) || id == kHostId;
}

std::optional<Time> HealthKeeper::oldest_visit() const {
  Time oldest = kernel_.now();
  for (const auto& [id, device] : engine_.devices()) {
    if (id != kHostId && !monitor_.follows(id)) {
      continue;
    }
    if (!device.visited && !has_verdict_) {
      return std::nullopt;
    }
    // A device that another process keeps locked has not been read since.
    oldest = std::min(oldest,
                      device.is_locked() ? device.waiting_since : device.visited.value_or(oldest));
  }
  return engine_.devices().empty() ? std::nullopt : std::optional(oldest);
}

Episode HealthKeeper::episode_of(const HealthFinding& finding, const std::string& rates) const {
  constexpr std::size_t kMostUsers = 8;
  Episode latest = finding.episode;
  latest.rates = rates;
  if (latest.ended == Time()) {
    latest.began = kernel_.now();
    latest.peak = finding.reason;
  }
  const HealthFinding* const earlier = same_finding_in(health_, finding);
  const bool is_known = earlier != nullptr;
  // Whoever comes after the cause has ended is no victim of it.
  if (!is_known ||
      (latest.ended > earlier->episode.ended && earlier->episode.users.size() < kMostUsers)) {
    const Topology& topology = engine_.host()->topology;
    const auto nic = std::ranges::find(topology.nics, finding.nic, &Nic::name);
    if (const Holder users =
            nic != topology.nics.end() ? holder_of_wire(*nic, topology, kernel_) : Holder{}) {
      latest.users = {users.description};
    }
  }
  return is_known ? joined(earlier->episode, latest) : latest;
}

Time HealthKeeper::publish(const std::vector<HealthFinding>& own) {
  constexpr Duration kTimeForAPass = std::chrono::seconds(10);
  const Time now = kernel_.now();
  has_news_ = has_news_ || own_ != own || next_look_ <= now;
  own_ = own;
  next_look_ = monitor_.look_at_due_links();
  has_verdict_ = has_verdict_ || oldest_visit().has_value();
  bool is_urgent = false;
  // Ports that have just appeared get their names and start their bounces first.
  if (has_verdict_ && has_news_ && std::ranges::none_of(engine_.devices(), [&](const auto& entry) {
        const Device& port = entry.second;
        return port.is_arriving() && now - port.appeared < std::chrono::seconds(2) &&
               (!port.report || port.member->is_being_named());
      })) {
    has_news_ = false;
    Health health = monitor_.judge(own);
    for (HealthFinding& finding : health.findings) {
      finding.episode = episode_of(finding, rates_of(health, finding.nic));
    }
    const std::vector<LogEntry> entries = health_entries(health_, health, now);
    health_ = std::move(health);
    std::ranges::for_each(entries, log_entry);
    is_urgent = !entries.empty() || fresh_until_ - now < kTimeForAPass;
    is_unsaved_ = true;
  }
  if (is_unsaved_ && (is_urgent || engine_.is_idle())) {
    fresh_until_ = oldest_visit().value_or(now) +
                   2 * engine_.profile().check_interval.value_or(kDefaultCheckInterval) +
                   kTimeForAPass;
    rdma_qos::publish({health_, fresh_until_}, engine_.state().path());
    save_health_memory(monitor_.memory(), engine_.state().path());
    is_unsaved_ = false;
  }
  return next_look_;
}

}  // namespace rdma_qos
