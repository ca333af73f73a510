#include "commands/probe/port_watch.hpp"

#include <linux/netlink.h>

#include <algorithm>
#include <thread>

#include <fmt/format.h>

#include "rdma_qos/base/files.hpp"
#include "rdma_qos/base/text.hpp"
#include "rdma_qos/counters/read.hpp"
#include "rdma_qos/drivers/mlx5/forced_class.hpp"

namespace rdma_qos {

PortWatch::PortWatch(const Assignment& assignment, const ConnectionPath& path,
                     const std::string& devices_directory)
    : port_directory_(fmt::format("{}/{}/ports/{}", devices_directory, path.device, path.port)) {
  const Targets* targets = nullptr;
  for (const Member& member : assignment.members) {
    const std::optional<RdmaPort>& rdma = member.nic.rdma;
    if (rdma && !rdma->is_in_pod() && rdma->device == path.device && rdma->port == path.port) {
      nics_.push_back(member.nic);
      if (!member.group.empty() && (targets == nullptr || !targets->tos)) {
        targets = &member.targets;
      }
    }
  }

  // The override acts beneath the verbs, so the queue pair need not show it.
  const ForcedClass forced = read_forced_class(devices_directory + "/" + path.device, path.port);
  start_ = {.device = path.device,
            .tos = forced.tos.value_or(path.tos),
            .forced = forced.tos.has_value(),
            .priorities = read_priorities(),
            .loss = read_loss_counters(port_directory_)};
  if (targets == nullptr || !targets->tos) {
    start_.unjudged = targets == nullptr ? Unjudged::kNoGroup : Unjudged::kKeep;
    return;
  }
  start_.wanted_dscp = dscp_of(targets->tos->tos);
  if (targets->rdma) {
    start_.wanted_priority = targets->rdma->priority;
  }
  const Result<std::string> gid_type =
      read_file(fmt::format("{}/gid_attrs/types/{}", port_directory_, path.gid_index));
  if (gid_type && trim(*gid_type) == "IB/RoCE v1") {
    start_.unjudged = Unjudged::kRoceV1;
  } else if (!forced.is_known) {
    start_.unjudged = Unjudged::kOverrideUnknown;
  }
}

PriorityCounters PortWatch::read_priorities() const {
  Result<NetlinkSocket> route = NetlinkSocket::open(NETLINK_ROUTE);
  Statistics total;
  for (const Nic& nic : nics_) {
    if (!route || !nic.link) {
      return {};
    }
    const Result<Statistics> statistics = read_by_name(*route, *nic.link, get_statistics);
    if (!statistics) {
      return {};
    }
    for (const auto& [name, value] : *statistics) {
      total[name] += value;
    }
  }
  return priority_counters_in(total);
}

ProbeEnd PortWatch::finish(Time deadline) const {
  std::this_thread::sleep_until(
      std::min(deadline, Clock::now() + counter_delay(nics_.empty() ? Nic{} : nics_.front())));
  ProbeEnd end = start_;
  end.priorities = growth(start_.priorities, read_priorities());
  end.loss = growth(start_.loss, read_loss_counters(port_directory_));
  return end;
}

}  // namespace rdma_qos
