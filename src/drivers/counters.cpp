#include "rdma_qos/drivers/counters.hpp"

#include <fmt/core.h>

#include <initializer_list>

#include "rdma_qos/drivers/bnxt.hpp"
#include "rdma_qos/kernel/files.hpp"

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
  return {.packets_sent = pick({"tx_prio{}_packets", "tx_packets_pri{}"}),
          .packets_received = pick({"rx_prio{}_packets", "rx_packets_pri{}"}),
          .pauses_sent =
              pick({"tx_prio{}_pause", "tx_pfc_ena_frames_pri{}", "tx_priority_{}_xoff.nic"}),
          .pauses_received =
              pick({"rx_prio{}_pause", "rx_pfc_ena_frames_pri{}", "rx_priority_{}_xoff.nic"})};
}

Duration counter_delay(const Nic& nic) {
  // bnxt fetches its port's statistics once a second. sysfs keeps RDMA counters for 10 ms.
  return std::chrono::milliseconds(&driver_for(nic) == &bnxt_driver() ? 1200 : 20);
}

}  // namespace rdma_qos
