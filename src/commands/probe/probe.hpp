#pragma once

#include <functional>
#include <string>

#include "commands/probe/endpoint.hpp"
#include "commands/probe/report.hpp"
#include "rdma_qos/host/assignment.hpp"

namespace rdma_qos {

struct ProbeRequest {
  /// The peer's, or with `listen` this host's own.
  Endpoint endpoint;
  bool listen = false;
  Time deadline;
  std::function<void(const std::string&)> on_progress;
};

/// Tests one connection in each direction, the listener's second.
ProbeReport run_probe(const ProbeRequest& request, const Assignment& assignment);

}  // namespace rdma_qos
