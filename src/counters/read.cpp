#include "rdma_qos/counters/read.hpp"

#include <initializer_list>

#include <fmt/format.h>
#include "rdma_qos/base/files.hpp"

#include "rdma_qos/drivers/bnxt/bnxt.hpp"

namespace rdma_qos {
namespace {

/// Names for one thing. A driver may offer several, so only the first that exists is taken.
using CounterNames = std::initializer_list<const char*>;

Counter first_counter_in(const std::string& directory, CounterNames names) {
  for (const char* name : names) {
    if (const Result<std::uint64_t> number = read_number(directory + name)) {
      return *number;
    }
  }
  return std::nullopt;
}

CountersByPriority statistics_by_priority(const Statistics& statistics, CounterNames patterns) {
  CountersByPriority counters;
  for (std::size_t priority = 0; priority < counters.size(); ++priority) {
    for (const char* pattern : patterns) {
      const auto found = statistics.find(fmt::format(fmt::runtime(pattern), priority));
      if (found != statistics.end()) {
        counters[priority] = found->second;
        break;
      }
    }
  }
  return counters;
}

Counter first_statistic(const Statistics& statistics, CounterNames names) {
  for (const char* name : names) {
    if (const auto found = statistics.find(name); found != statistics.end()) {
      return found->second;
    }
  }
  return std::nullopt;
}

// The names go in the order mlx5, bnxt, ice.
BothWays<CountersByPriority> pauses_in(const Statistics& statistics) {
  return {statistics_by_priority(statistics, {"rx_prio{}_pause", "rx_pfc_ena_frames_pri{}",
                                              "rx_priority_{}_xoff.nic"}),
          statistics_by_priority(statistics, {"tx_prio{}_pause", "tx_pfc_ena_frames_pri{}",
                                              "tx_priority_{}_xoff.nic"})};
}

}  // namespace

// The names go in the order mlx5, bnxt_re, irdma, rxe. irdma counts no loss on the E810.
LossCounters read_loss_counters(const std::string& port_directory) {
  const auto counter = [&](CounterNames names) {
    return first_counter_in(port_directory + "/hw_counters/", names);
  };
  const auto packets = [&](CounterNames names, const char* standard_name) {
    const Counter own = counter(names);
    return own ? own : first_counter_in(port_directory + "/counters/", {standard_name});
  };
  LossCounters loss{
      .packets_received = packets({"rx_pkts", "RxUDP", "rcvd_pkts"}, "port_rcv_packets"),
      .out_of_sequence = counter(
          {"out_of_sequence", "oos_drop_count", "Rcvd Out of order packets", "out_of_seq_request"}),
      .packets_sent = packets({"tx_pkts", "TxUDP", "sent_pkts"}, "port_xmit_packets")};
  // A sender goes back after a NAK, an implied NAK or a timeout. rxe counts them as one.
  for (const Counter cause : {counter({"packet_seq_err", "seq_err_naks_rcvd", "Nak Sequence Error",
                                       "completer_retry_err"}),
                              counter({"implied_nak_seq_err", "Nak Sequence Error Implied"}),
                              counter({"local_ack_timeout_err", "to_retransmits", "RTO"})}) {
    loss.retransmissions = total_of(loss.retransmissions, cause);
  }
  return loss;
}

// The names go in the order mlx5, bnxt, ice. ice counts no packets by priority.
PriorityCounters priority_counters_in(const Statistics& statistics) {
  const auto pick = [&](CounterNames patterns) {
    return statistics_by_priority(statistics, patterns);
  };
  const BothWays<CountersByPriority> pauses = pauses_in(statistics);
  return {.packets_sent = pick({"tx_prio{}_packets", "tx_packets_pri{}"}),
          .packets_received = pick({"rx_prio{}_packets", "rx_packets_pri{}"}),
          .pauses_sent = pauses.sent,
          .pauses_received = pauses.received};
}

EthernetCounters ethernet_counters_in(const Statistics& statistics) {
  const auto pick = [&](CounterNames patterns) {
    return statistics_by_priority(statistics, patterns);
  };
  // mlx5 splits the port's count by priority, and bnxt by queue. ice has only the whole.
  const auto whole = [&](CounterNames parts, const char* name) {
    const Counter total = total_of(pick(parts));
    return total ? total : first_statistic(statistics, {name});
  };
  return {.bytes = {pick({"rx_prio{}_bytes", "rx_bytes_pri{}"}),
                    pick({"tx_prio{}_bytes", "tx_bytes_pri{}"})},
          .pauses = pauses_in(statistics),
          .pause_microseconds = {pick({"rx_prio{}_pause_duration", "pfc_pri{}_rx_duration_us"}),
                                 pick({"tx_prio{}_pause_duration", "pfc_pri{}_tx_duration_us"})},
          .discards = pick({"rx_prio{}_discards", "rx_prio{}_buf_discard"}),
          .all_bytes = {whole({"rx_prio{}_bytes", "rx_bytes_cos{}"}, "rx_bytes.nic"),
                        whole({"tx_prio{}_bytes", "tx_bytes_cos{}"}, "tx_bytes.nic")},
          .global_pauses = {first_statistic(statistics, {"rx_global_pause", "rx_pause_frames",
                                                         "link_xoff_rx.nic"}),
                            first_statistic(statistics, {"tx_global_pause", "tx_pause_frames",
                                                         "link_xoff_tx.nic"})},
          .all_discards =
              whole({"rx_prio{}_discards", "rx_prio{}_buf_discard", "rx_discard_packets_cos{}"},
                    "rx_dropped.nic")};
}

// mlx5's names, which Broadcom's own driver shares, and then irdma's.
RdmaCounters read_rdma_counters(const std::string& port_directory) {
  const auto counter = [&](CounterNames names) {
    return first_counter_in(port_directory + "/hw_counters/", names);
  };
  return {.loss = read_loss_counters(port_directory),
          .cnps = {counter({"rp_cnp_handled", "cnpHandled"}), counter({"np_cnp_sent", "cnpSent"})},
          .ecn_marks = counter({"np_ecn_marked_roce_packets", "RxECNMrkd"})};
}

PortCounters read_port_counters(NetlinkSocket& route, const Nic& nic) {
  PortCounters counters;
  if (nic.rdma && !nic.rdma->is_in_pod()) {
    counters.rdma =
        read_rdma_counters(fmt::format("{}/ports/{}", nic.rdma->sysfs_path(), nic.rdma->port));
  }
  // Last, so that the time at which this returns is that of the byte counts.
  if (nic.link) {
    if (const Result<Statistics> statistics = read_by_name(route, *nic.link, get_statistics)) {
      counters.ethernet = ethernet_counters_in(*statistics);
    }
  }
  return counters;
}

bool has_same_counters(const Nic& before, const Nic& after) {
  const auto identity = [](const Nic& nic) {
    return std::pair(nic.link ? nic.link->index : 0, nic.rdma ? nic.rdma->generation : 0);
  };
  return identity(before) == identity(after);
}

Duration counter_delay(const Nic& nic) {
  // bnxt fetches its port's statistics once a second. sysfs keeps RDMA counters for 10 ms.
  return std::chrono::milliseconds(&driver_for(nic) == &bnxt_driver() ? 1200 : 20);
}

}  // namespace rdma_qos
