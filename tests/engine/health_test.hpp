#pragma once

#include "engine_test.hpp"
#include "rdma_qos/health/files.hpp"
#include "rdma_qos/output/health.hpp"

namespace rdma_qos {

using PerSecondByName = std::map<std::string, std::uint64_t>;

/// 100 Gbit/s each way, with ordinary pauses, marks and TCP. Names with "hw:" are RDMA's.
inline const PerSecondByName kBusy{{"rx_prio5_bytes", 10'000'000'000},
                                   {"tx_prio5_bytes", 10'000'000'000},
                                   {"rx_vport_rdma_unicast_bytes", 10'000'000'000},
                                   {"tx_vport_rdma_unicast_bytes", 10'000'000'000},
                                   {"rx_prio0_bytes", 2'000'000'000},
                                   {"tx_prio0_bytes", 2'000'000'000},
                                   {"rx_prio0_discards", 500},
                                   {"rx_prio5_discards", 0},
                                   {"rx_prio5_pause", 70},
                                   {"rx_prio5_pause_duration", 20'000},
                                   {"tx_prio5_pause_duration", 20'000},
                                   {"rx_packets_phy", 3'000'000},
                                   {"rx_crc_errors_phy", 0},
                                   {"tx_pause_storm_warning_events", 0},
                                   {"tx_pause_storm_error_events", 0},
                                   {"hw:rx_write_requests", 100'000},
                                   {"hw:rx_pkts", 3'000'000},
                                   {"hw:tx_pkts", 3'000'000},
                                   {"hw:out_of_sequence", 3},
                                   {"hw:packet_seq_err", 3},
                                   {"hw:np_ecn_marked_roce_packets", 9000},
                                   {"hw:rp_cnp_handled", 9000}};

class HealthOfHost : public EngineTest {
 protected:
  static std::string profile(const std::string& keys = "") {
    return "groups: {gpu: {nics: all, " + with_rdma(keys) + "}}";
  }

  void start_busy(const std::string& keys = "") {
    count({}, 0);
    start(profile(keys));
    run_traffic(90);
  }

  void count(PerSecondByName changes, std::uint64_t seconds) {
    changes.insert(traffic_.begin(), traffic_.end());
    for (const auto& [name, rate] : changes) {
      if (name.starts_with("hw:")) {
        std::string& file =
            kernel_.files[eth1_.function.path + "/infiniband/rdma_eth1/ports/1/hw_counters/" +
                          name.substr(3)];
        file = std::to_string(parse_unsigned(file).value_or(0) + rate * seconds);
      } else {
        eth1_.statistics[name] += rate * seconds;
      }
    }
  }

  /// eth1 is busy, but for `changes`.
  void run_traffic(int seconds, const PerSecondByName& changes = {}) {
    for (int second = 0; second < seconds; ++second) {
      count(changes, 1);
      run_for(1s);
    }
  }

  Health health() const { return load_health_status(folder_.path("run")).value().health; }
  std::string line() const { return std::string(trim(health_line(health()))); }

  /// As in "loss warn fabric".
  std::string findings() const {
    return join(health().findings, "; ", [](const HealthFinding& each) {
      return fmt::format("{} {} {}", name_of(each.check), name_of(each.level), name_of(each.fault));
    });
  }

  PerSecondByName traffic_ = kBusy;
  FakePort& eth1_ = kernel_.plug("eth1");
  FakePort& eth2_ = kernel_.plug("eth2");
};

}  // namespace rdma_qos
