#pragma once

#include "rdma_qos/host/assignment.hpp"
#include "rdma_qos/kernel/netlink_socket.hpp"
#include "rdma_qos/model/finding.hpp"

namespace rdma_qos {

/// What every check starts from. Checks only read.
struct CheckContext {
  const Profile& profile;
  const Topology& topology;
  const Assignment& assignment;
  /// What --query would print.
  const Report& report;
  NetlinkSocket& route;
};

FindingList check_multi_rail(const CheckContext& host);
FindingList check_smc(const CheckContext& host);
FindingList check_loss(const CheckContext& host);
/// Listens to each port's LLDP frames, for at most `timeout`.
FindingList check_switch(const CheckContext& host, Duration timeout);

}  // namespace rdma_qos
