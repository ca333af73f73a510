#pragma once

#include <string>
#include <vector>

#include "commands/probe/connection.hpp"
#include "commands/probe/report.hpp"
#include "rdma_qos/host/assignment.hpp"

namespace rdma_qos {

/// This host's view of one connection: its class, the profile's, and the port's counters.
class PortWatch {
 public:
  PortWatch(Kernel& kernel, const Assignment& assignment, const ConnectionPath& path,
            const std::string& devices_directory = "/sys/class/infiniband");

  /// Without the counters.
  const ProbeEnd& start() const { return start_; }
  void begin_counting() { first_reading_ = read_counters(); }
  /// Waits until the counters have caught up, if it counts.
  ProbeEnd finish(Time deadline) const;

 private:
  PortCounters read_counters() const;

  Kernel& kernel_;
  /// Several under RoCE LAG.
  std::vector<Nic> nics_;
  std::string port_directory_;
  ProbeEnd start_;
  std::optional<PortCounters> first_reading_;
};

}  // namespace rdma_qos
