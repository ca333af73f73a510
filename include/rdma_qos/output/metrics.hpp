#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rdma_qos/model/counters.hpp"
#include "rdma_qos/model/health.hpp"
#include "rdma_qos/model/report.hpp"

namespace rdma_qos {

/// Since the daemon started.
struct WriteTally {
  std::uint64_t changes = 0;
  std::uint64_t repairs = 0;
  std::uint64_t failures = 0;
};

/// A port, or with no name the host. VFs are only counted, so that they add no series.
struct PortMetrics {
  NicReport report;
  std::optional<Priority> rdma_priority;
  unsigned rdma_port = 1;
  PortCounters counters;
  /// These include its VFs.
  WriteTally writes;
  unsigned contested_settings = 0;
  unsigned vfs = 0;
  unsigned vfs_in_sync = 0;
  unsigned vfs_held = 0;
};

struct Metrics {
  Verdict verdict = Verdict::kUnknown;
  std::string profile_hash;
  bool observing = false;
  bool profile_was_rejected = false;
  std::chrono::milliseconds check_interval{};
  std::chrono::system_clock::time_point last_pass;
  /// Whether each group has the number of ports that it should.
  std::map<std::string, bool> complete_groups;
  PortMetrics host;
  std::vector<PortMetrics> ports;
  Health health;
};

/// Every text starts so.
inline constexpr std::string_view kMetricsSignature = "# HELP rdma_qos_";

/// For Prometheus. What was not read has no series.
std::string metrics_text(const Metrics& metrics);

}  // namespace rdma_qos
