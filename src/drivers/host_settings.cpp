#include "rdma_qos/drivers/host_settings.hpp"

#include "rdma_qos/drivers/plan_builder.hpp"
#include "rdma_qos/kernel/files.hpp"

namespace rdma_qos {

const Member& host_member() {
  static const Member host{.nic = {.id = "host"}};
  return host;
}

Plan plan_host(const Profile& profile) {
  constexpr const char* kTcpEcn = "/proc/sys/net/ipv4/tcp_ecn";
  PlanBuilder plan(host_member(), {});
  if (profile.tcp_ecn.value_or(false) &&
      plan.compare<std::uint64_t>(Setting::kTcpEcn, 1, reading_of(read_number(kTcpEcn)))) {
    plan.add_write(Setting::kTcpEcn, kTcpEcn, "1");
  }
  return plan.take();
}

}  // namespace rdma_qos
