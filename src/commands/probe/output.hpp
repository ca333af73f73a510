#pragma once

#include <string>

#include "commands/probe/report.hpp"
#include "rdma_qos/output/terminal.hpp"

namespace rdma_qos {

/// The directions that were tested; the error is left to the caller.
std::string probe_text(const ProbeReport& report, const Pen& pen);
std::string probe_as_json(const ProbeReport& report);

}  // namespace rdma_qos
