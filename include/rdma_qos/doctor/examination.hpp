#pragma once

#include "rdma_qos/core/finding.hpp"
#include "rdma_qos/core/report.hpp"
#include "rdma_qos/host/assignment.hpp"
#include "rdma_qos/kernel/netlink_socket.hpp"

namespace rdma_qos {

/// What every check starts from. Checks only read.
struct Examination {
  const Profile& profile;
  const Topology& topology;
  const Assignment& assignment;
  /// What --query would print.
  const Report& report;
  NetlinkSocket& route;
};

FindingList check_multi_rail(const Examination& host);
FindingList check_smc(const Examination& host);
FindingList check_loss(const Examination& host);
/// Listens to each port's LLDP frames, for at most `patience`.
FindingList check_switch(const Examination& host, Duration patience);

}  // namespace rdma_qos
