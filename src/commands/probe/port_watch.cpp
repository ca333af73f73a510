#include "commands/probe/port_watch.hpp"

#include <algorithm>
#include <thread>

#include <fmt/format.h>

#include "rdma_qos/base/files.hpp"
#include "rdma_qos/base/text.hpp"
#include "rdma_qos/counters/read.hpp"
#include "rdma_qos/drivers/common/driver.hpp"

namespace rdma_qos {

PortWatch::PortWatch(Kernel& kernel, const Assignment& assignment, const ConnectionPath& path,
                     const std::string& devices_directory)
    : kernel_(kernel),
      port_directory_(fmt::format("{}/{}/ports/{}", devices_directory, path.device, path.port)) {
  const Desired* desired = nullptr;
  for (const Member& member : assignment.members) {
    const std::optional<RdmaPort>& rdma = member.nic.rdma;
    if (rdma && !rdma->is_in_pod() && rdma->device == path.device && rdma->port == path.port) {
      nics_.push_back(member.nic);
      if (!member.group.empty() && (desired == nullptr || !desired->tos())) {
        desired = &member.desired;
      }
    }
  }

  // The override acts beneath the verbs, so the queue pair need not show it.
  ForcedClass forced;
  for (const Driver& driver : all_drivers()) {
    if (driver.read_forced_class != nullptr && forced.is_known && !forced.tos) {
      forced = driver.read_forced_class(devices_directory + "/" + path.device, path.port);
    }
  }
  start_ = {.device = path.device,
            .tos = forced.tos.value_or(path.tos),
            .forced = forced.tos.has_value()};
  first_reading_ = read_counters();
  if (desired == nullptr || !desired->tos()) {
    start_.unjudged = desired == nullptr ? Unjudged::kNoGroup : Unjudged::kRdmaKept;
    return;
  }
  start_.wanted_dscp = dscp_of(desired->tos().value());
  if (desired->rdma) {
    start_.wanted_priority = desired->rdma->priority;
    if (desired->trust() == Trust::kPcp &&
        driver_for(nics_.front()).priority_rule(kernel_) == PriorityRule::kFromRdmaCm &&
        path.service_level != desired->rdma->priority.value()) {
      wrong_priority_ = fmt::format(
          "with trust: pcp this host sends on priority {}, not {}; see vlan_priority in rdma-qosd "
          "--query",
          path.service_level, desired->rdma->priority.value());
    }
  }
  const std::string gid_type =
      fmt::format("{}/gid_attrs/types/{}", port_directory_, path.gid_index);
  if (trim(read_file(gid_type).value_or("")) == "IB/RoCE v1") {
    start_.unjudged = Unjudged::kRoceV1;
  } else if (!forced.is_known) {
    start_.unjudged = Unjudged::kOverrideUnknown;
  }
}

PortCounters PortWatch::read_counters() const {
  const RdmaCounters rdma{.loss = read_loss_counters(kernel_, port_directory_)};
  Statistics total;
  for (const Nic& nic : nics_) {
    const Statistics statistics = nic.link ? read_statistics(kernel_, *nic.link) : Statistics();
    if (statistics.empty()) {
      return {.rdma = rdma};
    }
    for (const auto& [name, value] : statistics) {
      total[name] += value;
    }
  }
  return {ethernet_counters_in(total), rdma};
}

ProbeEnd PortWatch::finish(Time deadline) const {
  std::this_thread::sleep_until(std::min(
      deadline, Clock::now() + driver_for(nics_.empty() ? Nic{} : nics_.front()).counter_delay));
  ProbeEnd end = start_;
  const PortCounters grown = growth(first_reading_, read_counters()).counters;
  end.priorities = grown.ethernet;
  end.loss = grown.rdma.loss;
  return end;
}

}  // namespace rdma_qos
