#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "rdma_qos/base/clock.hpp"
#include "rdma_qos/model/json.hpp"
#include "rdma_qos/model/tuning.hpp"

namespace rdma_qos {

/// A profile's `health.ignore` is printed, and so digested, in this order.
enum class HealthCheck {
  kLink,
  kSettings,
  kProfile,
  kGid,
  kSpeed,
  kPcie,
  kPauseStorm,
  kPhysicalErrors,
  kPauseTx,
  kDiscards,
  kLoss,
  kWrongPriority,
  kPauseRx,
  kEcn,
  kDaemon,
};

/// From best to worst. The numbers are those of the metrics.
enum class HealthLevel { kOk, kWarn, kUnknown, kFail };

enum class Fault { kNode, kFabric, kUnknown };

std::string_view name_of(HealthCheck check);
std::string_view name_of(HealthLevel level);
std::string_view name_of(Fault fault);

/// From the first enumerator up to `Last`.
template <auto Last>
std::vector<decltype(Last)> all_up_to() {
  std::vector<decltype(Last)> values;
  for (int value = 0; value <= static_cast<int>(Last); ++value) {
    values.push_back(static_cast<decltype(Last)>(value));
  }
  return values;
}

/// Throws `std::out_of_range` if none has that name.
template <auto Last>
decltype(Last) named(const std::string& name) {
  for (const auto value : all_up_to<Last>()) {
    if (name_of(value) == name) {
      return value;
    }
  }
  throw std::out_of_range(name);
}

/// A group's `health`, as it was written.
struct HealthLimits {
  /// RDMA collapses beyond this share of lost packets.
  static constexpr double kMaxLoss = 1e-5;
  static constexpr unsigned kMaxPausedPercent = 3;

  std::set<HealthCheck> ignore;
  std::optional<double> max_loss;
  std::optional<unsigned> max_paused;
  std::optional<Rate> speed;

  bool operator==(const HealthLimits&) const = default;
};

/// The course of a finding, for the journal entry that ends it.
struct Episode {
  /// Of its cause. The end is 0 for a state, which lasts as long as its finding.
  Time began;
  Time ended;
  /// The reason at its worst, how bad that was, and the port's rates then.
  std::string peak;
  double size = 0;
  std::string rates;
  std::set<std::string> users;

  bool operator==(const Episode&) const = default;
};

Episode joined(Episode earlier, const Episode& later);

struct HealthFinding {
  HealthCheck check = HealthCheck::kLink;
  HealthLevel level = HealthLevel::kOk;
  Fault fault = Fault::kNode;
  std::string reason;
  /// Empty for the host.
  std::string nic;
  /// Only where the fault is with a group as a whole. It is not in the JSON.
  std::string group;
  Episode episode;

  bool operator==(const HealthFinding&) const = default;
};

struct PortHealth {
  std::string name;
  std::string group;
  std::string pci;
  std::string rdma_device;
  /// All that stands for it on a command line, with the names of its VFs that have a finding.
  std::vector<std::string> selectors;
  /// The checks that were made. Any other is neither fine nor a fault.
  std::set<HealthCheck> checked;
  double window_seconds = 0;
  /// In a second, over the window.
  std::map<std::string, double> rates;
  /// For the metrics, and not in the JSON. Empty or 0 if it was not read.
  std::string driver_version;
  std::string firmware_version;
  unsigned mtu = 0;
  Rate speed;

  bool operator==(const PortHealth&) const = default;
};

/// Whether a job should run here.
struct Health {
  /// The worst first.
  std::vector<HealthFinding> findings;
  std::vector<PortHealth> ports;

  void add(const HealthFinding& finding);
  HealthLevel level() const { return findings.empty() ? HealthLevel::kOk : findings.front().level; }
  double window_seconds() const;
  bool operator==(const Health&) const = default;
};

Json health_as_json(const Health& health);
/// Throws unless `health_as_json` could have made it.
Health health_from_json(const Json& document);

}  // namespace rdma_qos
