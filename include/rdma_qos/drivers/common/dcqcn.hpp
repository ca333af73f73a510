#pragma once

#include "rdma_qos/drivers/common/plan_builder.hpp"
#include "rdma_qos/model/dcqcn_table.hpp"

namespace rdma_qos {

/// Where a driver shows its congestion parameters, one to a file.
struct DcqcnFiles {
  std::function<std::string(const DcqcnParameter&)> path_of;
  /// As in `WriteFiles`.
  std::string configfs_directory;
  /// The files show what was last written, so all that is desired counts as wrong.
  bool is_staged = false;
};

/// Reads and compares `dcqcn`. Returns the file and value of each parameter that differs.
std::vector<std::pair<std::string, std::uint64_t>> compare_dcqcn(const ReadContext& context,
                                                                 const DcqcnFiles& files,
                                                                 PlanBuilder& plan);

/// For files that take decimal numbers and act at once.
void plan_dcqcn(const ReadContext& context, const DcqcnFiles& files, PlanBuilder& plan);

}  // namespace rdma_qos
