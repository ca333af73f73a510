#include "rdma_qos/drivers/common/host_settings.hpp"

#include "drivers/common/source_routing.hpp"
#include "rdma_qos/base/files.hpp"

namespace rdma_qos {

const Member& host_member() {
  static const Member host{.nic = {.id = "host"}};
  return host;
}

Plan plan_host(Kernel& kernel, const HostTargets& targets, const std::vector<Member>& members,
               const PriorState& prior) {
  constexpr const char* kTcpEcn = "/proc/sys/net/ipv4/tcp_ecn";
  PlanBuilder plan(host_member(), prior);
  plan_leftover_routing(read_leftover_routing(kernel, members), plan);
  if (targets.tcp_ecn &&
      plan.compare(Setting::kTcpEcn, targets.tcp_ecn, reading_of(read_number(kTcpEcn)))) {
    plan.add_write(Setting::kTcpEcn, kTcpEcn, std::to_string(*targets.tcp_ecn));
  }
  return plan.take();
}

}  // namespace rdma_qos
