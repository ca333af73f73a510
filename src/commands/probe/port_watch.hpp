#pragma once

#include <string>
#include <vector>

#include "commands/probe/connection.hpp"
#include "commands/probe/report.hpp"
#include "rdma_qos/host/assignment.hpp"

namespace rdma_qos {

/// This host's view of one connection: its class, the profile's, and the counters since it began.
class PortWatch {
 public:
  PortWatch(Kernel& kernel, const Assignment& assignment, const ConnectionPath& path,
            const std::string& devices_directory = "/sys/class/infiniband");

  /// Waits until the counters have caught up.
  ProbeEnd finish(Time deadline) const;
  /// Empty unless the tag decides the priority, and has another than the profile.
  const std::string& wrong_priority() const { return wrong_priority_; }

 private:
  PortCounters read_counters() const;

  Kernel& kernel_;
  /// Several under RoCE LAG.
  std::vector<Nic> nics_;
  std::string port_directory_;
  ProbeEnd start_;
  PortCounters first_reading_;
  std::string wrong_priority_;
};

}  // namespace rdma_qos
