#include "rdma_qos/drivers/common/driver.hpp"
#include "rdma_qos/drivers/common/port.hpp"

namespace rdma_qos {

/// For every kernel driver that has no folder of its own.
Driver generic_driver() {
  // Soft-RoCE counts NAKs and timeouts as one.
  const CounterNames soft_roce{.packets_received = "rcvd_pkts",
                               .packets_sent = "sent_pkts",
                               .out_of_sequence = "out_of_seq_request",
                               .sequence_naks = "completer_retry_err"};
  return {.counters = {soft_roce}, .plan_port = [](const ReadContext& context, PlanBuilder& plan) {
            plan_standard_dcb(context, plan);
          }};
}

}  // namespace rdma_qos
