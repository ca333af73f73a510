#include "commands/probe/port_watch.hpp"

#include <algorithm>
#include <thread>

#include <fmt/format.h>

#include "rdma_qos/base/files.hpp"
#include "rdma_qos/base/text.hpp"
#include "rdma_qos/counters/read.hpp"
#include "rdma_qos/drivers/common/driver.hpp"

namespace rdma_qos {
namespace {

Wanted wanted_of(const Member& member) {
  const Desired& desired = member.desired;
  Wanted wanted{.max_loss = member.health.max_loss.value_or(HealthLimits::kMaxLoss)};
  if (const std::optional<Tos> tos = desired.tos()) {
    wanted.dscp = dscp_of(*tos);
  }
  if (desired.cnp) {
    wanted.cnp_dscp = desired.cnp->dscp;
  }
  if (desired.rdma) {
    const Priority priority = desired.rdma->priority;
    wanted.priority = priority;
    wanted.ecn = !desired.get<PrioritySwitches>(Setting::kEcnRp)
                      .value_or(PrioritySwitches{})
                      .off.contains(priority);
    wanted.pfc = desired.pfc().value_or(PrioritySet::all()).contains(priority);
  }
  return wanted;
}

}  // namespace

PortWatch::PortWatch(Kernel& kernel, const Assignment& assignment, const ConnectionPath& path,
                     const std::string& devices_directory)
    : kernel_(kernel),
      port_directory_(
          fmt::format("{}/{}/ports/{}", devices_directory, path.device, path.address.port_num)) {
  const Member* grouped = nullptr;
  for (const Member& member : assignment.members) {
    const std::optional<RdmaPort>& rdma = member.nic.rdma;
    if (rdma && !rdma->is_in_pod() && rdma->device == path.device &&
        rdma->port == path.address.port_num) {
      nics_.push_back(member.nic);
      if (!member.group.empty() && (grouped == nullptr || !grouped->desired.tos())) {
        grouped = &member;
      }
    }
  }

  // The override acts beneath the verbs, so the queue pair need not show it.
  ForcedClass forced;
  for (const Driver& driver : all_drivers()) {
    if (driver.read_forced_class != nullptr && forced.is_known && !forced.tos) {
      forced =
          driver.read_forced_class(devices_directory + "/" + path.device, path.address.port_num);
    }
  }
  start_ = {.device = path.device,
            .tos = forced.tos.value_or(Tos(path.address.grh.traffic_class)),
            .forced = forced.tos.has_value()};
  if (grouped != nullptr) {
    start_.wanted = wanted_of(*grouped);
    const std::optional<Priority> tag = Priority::from(path.address.sl);
    if (grouped->desired.trust() == Trust::kPcp && start_.wanted.priority &&
        tag != start_.wanted.priority &&
        driver_for(nics_.front()).priority_rule(kernel_) == PriorityRule::kFromRdmaCm) {
      start_.wrong_tag = tag;
    }
  }
  const std::string gid_type =
      fmt::format("{}/gid_attrs/types/{}", port_directory_, path.address.grh.sgid_index);
  if (trim(read_file(gid_type).value_or("")) == "IB/RoCE v1") {
    start_.unjudged = Unjudged::kRoceV1;
  } else if (!start_.wanted.dscp) {
    start_.unjudged = grouped == nullptr ? Unjudged::kNoGroup : Unjudged::kRdmaKept;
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
  if (!first_reading_) {
    return start_;
  }
  std::this_thread::sleep_until(std::min(
      deadline, Clock::now() + driver_for(nics_.empty() ? Nic{} : nics_.front()).counter_delay));
  ProbeEnd end = start_;
  const PortCounters grown = growth(*first_reading_, read_counters()).counters;
  end.priorities = grown.ethernet;
  end.loss = grown.rdma.loss;
  return end;
}

}  // namespace rdma_qos
