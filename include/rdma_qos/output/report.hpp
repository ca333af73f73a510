#pragma once

#include <string>

#include "rdma_qos/model/json.hpp"
#include "rdma_qos/model/report.hpp"
#include "rdma_qos/output/terminal.hpp"

namespace rdma_qos {

/// One document. `dry_run` makes `changed` say whether a real pass would change anything.
Json report_as_json(const Report& report, bool dry_run);

/// What --query, --once and --wait print. Settings that do not count are explained only in detail.
std::string report_text(const Report& report, const Pen& pen, bool in_detail);
std::string dry_run_text(const Report& report, const Pen& pen, bool in_detail);

/// One row a NIC. VFs are summed up under their PF, and listed only when they are wrong.
std::string overview_table(const Report& report, const Pen& pen);
/// Every setting of every NIC, with the tables by priority.
std::string detail_view(const Report& report, const Pen& pen);
/// One line, such as "3 ports and 14 VFs in sync, 1 failed".
std::string summary(const Report& report);

}  // namespace rdma_qos
