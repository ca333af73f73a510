#pragma once

#include <string>

#include "rdma_qos/model/report.hpp"

namespace rdma_qos {

/// One document. `dry_run` makes `changed` say whether a real pass would change anything.
std::string report_as_json(const Report& report, bool dry_run);

}  // namespace rdma_qos
