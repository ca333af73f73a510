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

LogEntry finding_entry(const HealthFinding& finding, const Health& now, bool has_ended) {
  const auto found = std::ranges::find(now.ports, finding.nic, &PortHealth::name);
  const PortHealth port = found != now.ports.end() ? *found : PortHealth{};
  std::vector<std::string> all_rates;
  std::vector<std::string> moving;
  for (const auto& [name, rate] : port.rates) {
    all_rates.push_back(fmt::format("{}={}", name, rate));
    if (rate > 0) {
      moving.push_back(fmt::format("{}={:.3g}", name, rate));
    }
  }
  const std::string window = fmt::format("{}", port.window_seconds);
  return {has_ended                             ? Severity::kNotice
          : finding.level == HealthLevel::kFail ? Severity::kError
                                                : Severity::kWarning,
          fmt::format("health: {} {}{}", has_ended ? "over:" : in_capitals(finding.level),
                      describe(finding),
                      moving.empty()
                          ? ""
                          : fmt::format("; a second, over {} s: {}", window, join(moving, " "))),
          has_ended ? message_id::kFindingEnded : message_id::kFindingBegan,
          {{"INTERFACE", finding.nic},
           {"RDMA_DEVICE", port.rdma_device},
           {"PCI_ADDRESS", port.pci},
           {"QOS_GROUP", port.group},
           {"HEALTH_CHECK", std::string(name_of(finding.check))},
           {"HEALTH_LEVEL", std::string(name_of(has_ended ? HealthLevel::kOk : finding.level))},
           {"HEALTH_FAULT", std::string(name_of(finding.fault))},
           {"WINDOW_SECONDS", window},
           {"RATES", join(all_rates, " ")}}};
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

std::vector<LogEntry> health_entries(const Health& before, const Health& after) {
  const auto has = [](const Health& health, const HealthFinding& finding, bool at_same_level) {
    return std::ranges::any_of(health.findings, [&](const HealthFinding& other) {
      // The host's findings have no NIC, so they are compared by their reasons.
      return other.check == finding.check && other.nic == finding.nic &&
             (!finding.nic.empty() || other.reason == finding.reason) &&
             (!at_same_level || other.level == finding.level);
    });
  };
  std::vector<LogEntry> entries;
  for (const HealthFinding& finding : before.findings) {
    if (!has(after, finding, false)) {
      entries.push_back(finding_entry(finding, after, true));
    }
  }
  for (const HealthFinding& finding : after.findings) {
    if (!has(before, finding, true)) {
      entries.push_back(finding_entry(finding, after, false));
    }
  }
  return entries;
}

}  // namespace rdma_qos
