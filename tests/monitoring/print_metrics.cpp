// Prints the metrics of a host that has every series, and something wrong for each panel to show.
#include <cstdio>

#include "rdma_qos/model/plan.hpp"
#include "rdma_qos/output/metrics.hpp"

int main() {  // NOLINT(bugprone-exception-escape): that fails the test, as it should
  using rdma_qos::Status;
  const rdma_qos::CountersByPriority each{1, 1, 1, 1, 1, 1, 1, 1};
  rdma_qos::PortMetrics port{.report = {.name = "eth1", .group = "gpu", .rdma_device = "mlx5_0"},
                             .rdma_priority = rdma_qos::Priority(3),
                             .counters = {.ethernet = {.bytes = {each, each},
                                                       .pauses = {each, each},
                                                       .pause_microseconds = {each, each},
                                                       .discards = each,
                                                       .all_bytes = {1, 1},
                                                       .global_pauses = {1, 1},
                                                       .all_discards = 1,
                                                       .storm_warnings = 1,
                                                       .storm_errors = 1,
                                                       .physical_errors = 1},
                                          .rdma = {{1, 1, 1, 1}, {1, 1}, 1, 1}}};
  port.report.settings.rows.push_back({.condition = {Status::kDrift}});
  const rdma_qos::Metrics metrics{
      .verdict = rdma_qos::Verdict::kWrong,
      .profile_hash = "0123456789abcdef",
      .complete_groups = {{"gpu", true}},
      .ports = {port},
      .health = {.findings = {{.level = rdma_qos::HealthLevel::kWarn, .nic = "eth1"}},
                 .ports = {{.name = "eth1",
                            .group = "gpu",
                            .checked = {rdma_qos::HealthCheck::kLink},
                            .mtu = 9000,
                            .speed = {100'000'000}}}}};
  return std::fputs(rdma_qos::metrics_text(metrics).c_str(), stdout) < 0 ? 1 : 0;
}
