#include "rdma_qos/output/health.hpp"

#include <cctype>

#include "rdma_qos/base/text.hpp"

namespace rdma_qos {
namespace {

std::string in_capitals(HealthLevel level) {
  return std::string(name_among<HealthLevel::kFail>(level, "OK", "WARN", "UNKNOWN", "FAIL"));
}

std::string all_is_well(const Health& health) {
  if (health.ports.empty()) {
    return "no RoCE port";
  }
  return count_of(health.ports.size(), "port") +
         (health.window_seconds() > 0
              ? fmt::format(", no finding in the last {} s", health.window_seconds())
              : ", counters not judged yet");
}

LogEntry finding_entry(const HealthFinding& finding, const Health& health) {
  const auto found = std::ranges::find(health.ports, finding.nic, &PortHealth::name);
  const PortHealth port = found != health.ports.end() ? *found : PortHealth{};
  return {finding.level == HealthLevel::kFail ? Severity::kError : Severity::kWarning,
          fmt::format("health: {} {}", in_capitals(finding.level), describe(finding)),
          message_id::kFindingBegan,
          {{"INTERFACE", finding.nic},
           {"RDMA_DEVICE", port.rdma_device},
           {"PCI_ADDRESS", port.pci},
           {"QOS_GROUP", port.group},
           {"HEALTH_CHECK", std::string(name_of(finding.check))},
           {"HEALTH_FAULT", std::string(name_of(finding.fault))},
           {"WINDOW_SECONDS", fmt::format("{}", port.window_seconds)},
           {"RATES", finding.episode.rates},
           {"HEALTH_LEVEL", std::string(name_of(finding.level))}}};
}

LogEntry ending_entry(const HealthFinding& finding, const Health& health, Time now) {
  using WallClock = std::chrono::system_clock;
  const auto in_utc = [&, wall = WallClock::now()](Time time) {
    return utc_time(wall - std::chrono::duration_cast<WallClock::duration>(now - time));
  };
  const Episode& episode = finding.episode;
  const std::string began = in_utc(episode.began);
  const std::string ended = in_utc(episode.ended != Time() ? episode.ended : now);
  const std::string users = join(episode.users, "; ");
  LogEntry entry = finding_entry(finding, health);
  entry.severity = Severity::kNotice;
  entry.id = message_id::kFindingEnded;
  entry.message = fmt::format("health: ended: {}{}{}{}; from {} to {}{}{}", finding.nic,
                              finding.nic.empty() ? "" : ": ", episode.peak,
                              episode.size > 0 ? " at its worst" : "", began, ended,
                              users.empty() ? "" : ", used by ", users);
  entry.fields.back().second = name_of(HealthLevel::kOk);
  append(entry.fields, {{"HEALTH_BEGAN", began},
                        {"HEALTH_ENDED", ended},
                        {"HEALTH_PEAK", episode.peak},
                        {"RDMA_USERS", users}});
  return entry;
}

}  // namespace

std::string describe(const HealthFinding& finding) {
  return finding.nic.empty() ? finding.reason : finding.nic + ": " + finding.reason;
}

std::string health_line(const Health& health) {
  constexpr std::size_t kLongest = 79;
  const std::size_t count = health.findings.size();
  const std::string more = count > 1 ? fmt::format(", and {} more", count - 1) : "";
  std::string line = in_capitals(health.level()) + " " +
                     (count == 0 ? all_is_well(health) : describe(health.findings.front()));
  line.resize(std::min(line.size(), kLongest - more.size()));
  std::ranges::replace_if(
      line,
      [](char byte) {
        return std::isalnum(static_cast<unsigned char>(byte)) == 0 &&
               !contains(std::string_view(" .,:%/+-"), byte);
      },
      '_');
  return line + more + "\n";
}

const HealthFinding* same_finding_in(const Health& health, const HealthFinding& finding) {
  const auto same = std::ranges::find_if(health.findings, [&](const HealthFinding& other) {
    // The host's findings have no NIC, so they are compared by their reasons.
    return other.check == finding.check && other.nic == finding.nic &&
           (!finding.nic.empty() || other.reason == finding.reason);
  });
  return same != health.findings.end() ? &*same : nullptr;
}

std::string rates_of(const Health& health, const std::string& nic) {
  const auto port = std::ranges::find(health.ports, nic, &PortHealth::name);
  return port == health.ports.end() ? "" : join(port->rates, " ", [](const auto& rate) {
    return fmt::format("{}={}", rate.first, rate.second);
  });
}

std::vector<LogEntry> health_entries(const Health& before, const Health& after, Time now) {
  std::vector<LogEntry> entries;
  for (const HealthFinding& finding : before.findings) {
    if (same_finding_in(after, finding) == nullptr) {
      entries.push_back(ending_entry(finding, before, now));
    }
  }
  for (const HealthFinding& finding : after.findings) {
    if (const HealthFinding* const earlier = same_finding_in(before, finding);
        earlier == nullptr || earlier->level != finding.level) {
      entries.push_back(finding_entry(finding, after));
    }
  }
  return entries;
}

}  // namespace rdma_qos
