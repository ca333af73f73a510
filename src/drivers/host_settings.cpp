#include "rdma_qos/drivers/host_settings.hpp"

#include "rdma_qos/drivers/source_routing.hpp"
#include "rdma_qos/kernel/files.hpp"

namespace rdma_qos {

const Member& host_member() {
  static const Member host{.nic = {.id = "host"}};
  return host;
}

Plan plan_host(Kernel& kernel, const HostTargets& targets, const std::vector<Member>& members,
               const Recollection& recollection) {
  constexpr const char* kTcpEcn = "/proc/sys/net/ipv4/tcp_ecn";
  PlanBuilder plan(host_member(), recollection);
  plan_leftover_routing(read_leftover_routing(kernel, members), plan);
  if (targets.tcp_ecn &&
      plan.compare(Setting::kTcpEcn, targets.tcp_ecn, reading_of(read_number(kTcpEcn)))) {
    plan.add_write(Setting::kTcpEcn, kTcpEcn, std::to_string(*targets.tcp_ecn));
  }
  return plan.take();
}

}  // namespace rdma_qos
