#include "rdma_qos/model/health.hpp"

#include <tuple>

#include "rdma_qos/base/text.hpp"

namespace rdma_qos {
namespace {

std::string text_at(const Json& object, const char* key) {
  return object.at(key).is_null() ? "" : object.at(key).get<std::string>();
}

/// Among findings of one level, causes are named before their symptoms.
std::ptrdiff_t rank_of(HealthCheck check) {
  using enum HealthCheck;
  constexpr std::array kOrder{kLink,    kSettings,       kProfile,    kGid,           kSpeed,
                              kPcie,    kPhysicalErrors, kPauseStorm, kWrongPriority, kEcn,
                              kPauseTx, kDiscards,       kLoss,       kPauseRx};
  return std::ranges::find(kOrder, check) - kOrder.begin();
}

/// Only the daemon's own file has one.
Episode episode_in(const Json& finding) {
  if (!finding.contains("episode")) {
    return {};
  }
  const Json& saved = finding.at("episode");
  const auto time_at = [&](const char* key) {
    return Time(
        std::chrono::nanoseconds(std::max(saved.at(key).get<std::int64_t>(), std::int64_t{0})));
  };
  return {time_at("began_ns"), time_at("ended_ns"), saved.at("peak"),
          saved.at("size"),    saved.at("rates"),   saved.at("users").get<std::set<std::string>>()};
}

Json port_health_as_json(const PortHealth& port) {
  Json checked = Json::array();
  Json not_available = Json::array();
  for (const HealthCheck check : all_up_to<HealthCheck::kEcn>()) {
    if (check != HealthCheck::kProfile) {
      (port.checked.contains(check) ? checked : not_available).push_back(name_of(check));
    }
  }
  return {{"name", port.name},
          {"group", text_or_null(port.group)},
          {"pci", text_or_null(port.pci)},
          {"rdma_device", text_or_null(port.rdma_device)},
          {"selectors", port.selectors},
          {"checked", checked},
          {"not_available", not_available},
          {"window_seconds", port.window_seconds},
          {"rates", port.rates}};
}

}  // namespace

std::string_view name_of(HealthCheck check) {
  return name_among<HealthCheck::kDaemon>(check, "link", "settings", "profile", "gid", "speed",
                                          "pcie", "pause_storm", "physical_errors", "pause_tx",
                                          "discards", "loss", "wrong_priority", "pause_rx", "ecn",
                                          "daemon");
}

std::string_view name_of(HealthLevel level) {
  return name_among<HealthLevel::kFail>(level, "ok", "warn", "unknown", "fail");
}

std::string_view name_of(Fault fault) {
  return name_among<Fault::kUnknown>(fault, "node", "fabric", "unknown");
}

Episode joined(Episode earlier, const Episode& later) {
  earlier.ended = std::max(earlier.ended, later.ended);
  earlier.users.insert(later.users.begin(), later.users.end());
  if (later.size > earlier.size) {
    std::tie(earlier.peak, earlier.size, earlier.rates) =
        std::tie(later.peak, later.size, later.rates);
  }
  return earlier;
}

void Health::add(const HealthFinding& finding) {
  const auto goes_before = [](const HealthFinding& one, const HealthFinding& other) {
    return std::pair(other.level, rank_of(one.check)) < std::pair(one.level, rank_of(other.check));
  };
  findings.insert(std::ranges::upper_bound(findings, finding, goes_before), finding);
}

double Health::window_seconds() const {
  return ports.empty() ? 0 : std::ranges::max(transformed(ports, &PortHealth::window_seconds));
}

Json health_as_json(const Health& health) {
  const auto finding_as_json = [](const HealthFinding& finding) {
    return Json{{"check", name_of(finding.check)},
                {"nic", text_or_null(finding.nic)},
                {"level", name_of(finding.level)},
                {"fault", name_of(finding.fault)},
                {"reason", finding.reason}};
  };
  return {{"schema", 1},
          {"verdict", name_of(health.level())},
          {"window_seconds", static_cast<std::uint64_t>(health.window_seconds())},
          {"findings", transformed(health.findings, finding_as_json)},
          {"ports", transformed(health.ports, port_health_as_json)}};
}

Health health_from_json(const Json& document) {
  Health health;
  for (const Json& finding : document.at("findings")) {
    health.add({named<HealthCheck::kDaemon>(finding.at("check")),
                named<HealthLevel::kFail>(finding.at("level")),
                named<Fault::kUnknown>(finding.at("fault")), finding.at("reason"),
                text_at(finding, "nic"), "", episode_in(finding)});
  }
  for (const Json& port : document.at("ports")) {
    PortHealth& read = health.ports.emplace_back(
        PortHealth{.name = port.at("name"),
                   .group = text_at(port, "group"),
                   .pci = text_at(port, "pci"),
                   .rdma_device = text_at(port, "rdma_device"),
                   .selectors = port.at("selectors").get<std::vector<std::string>>(),
                   .window_seconds = port.at("window_seconds"),
                   .rates = port.at("rates").get<std::map<std::string, double>>()});
    for (const Json& check : port.at("checked")) {
      read.checked.insert(named<HealthCheck::kDaemon>(check));
    }
  }
  return health;
}

}  // namespace rdma_qos
