#include "rdma_qos/base/text.hpp"
#include "rdma_qos/drivers/common/driver.hpp"
#include "rdma_qos/drivers/common/port.hpp"

namespace rdma_qos {
namespace {

void plan_ionic_port(const ReadContext& /*context*/, PlanBuilder& plan) {
  const Desired& desired = plan.desired();
  std::vector<std::string> keys;
  for (const Setting setting : settings_in({Scope::kPort, Scope::kCongestionControl})) {
    const std::string key(info_of(setting).key);
    const bool is_done_here = setting == Setting::kSourceRouting || plan.row(setting) != nullptr;
    if (desired.has(setting) && desired.required.contains(setting) && !is_done_here &&
        !contains(keys, key)) {
      keys.push_back(key);
    }
  }
  lack_port(
      unsupported("AMD Pollara takes its QoS only from nicctl, and ignores the driver's",
                  keys.empty() ? "set it with nicctl"
                               : "set it with nicctl, and add to optional: " + join(keys, ", ")),
      plan);
}

}  // namespace

/// AMD Pensando, and so Pollara.
Driver ionic_driver() {
  const CounterNames counters{.packets = "frames_{way}_pri_{n}",
                              .pause_microseconds = "{way}_pripause_{n}_1us_count",
                              .all_discards = "frames_rx_dropped",
                              .frames_received = "frames_rx_all",
                              .crc_errors = "frames_rx_bad_fcs",
                              .packets_received = "rx_rdma_ucast_pkts",
                              .packets_sent = "tx_rdma_ucast_pkts",
                              // So spelt.
                              .out_of_sequence = "resp_rx_outouf_seq",
                              .sequence_naks = "req_rx_pkt_seq_err",
                              .implied_naks = "req_rx_impl_nak_seq_err",
                              .timeouts = "tx_rdma_ack_timeout",
                              .cnps_handled = "rx_rdma_cnp_pkts",
                              .cnps_sent = "tx_rdma_cnp_pkts",
                              .ecn_marks = "rx_rdma_ecn_pkts"};
  return {.kernel_names = {"ionic"},
          .rdma_stem = "ionic",
          .vf_device_ids = {0x1003},
          .counters = {counters},
          .plan_port = plan_ionic_port};
}

}  // namespace rdma_qos
