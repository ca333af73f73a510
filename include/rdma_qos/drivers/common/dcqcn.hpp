#pragma once

#include <functional>
#include <string>

#include "rdma_qos/drivers/common/driver.hpp"
#include "rdma_qos/profile/dcqcn_parameters.hpp"

namespace rdma_qos {

/// Where a driver shows its congestion parameters, one to a file.
struct DcqcnFiles {
  std::function<std::string(const DcqcnParameter&)> path_of;
  /// As in `WriteFiles`.
  std::string configfs_directory;
};

/// Reads several numbers, inside a configfs directory if one is given.
Result<std::vector<std::uint64_t>> read_numbers(Kernel& kernel,
                                                const std::vector<std::string>& paths,
                                                const std::string& configfs_directory);

/// The parameters that the profile gives for this NIC's driver.
Reading<DcqcnValues> read_dcqcn(const ReadContext& context, const DcqcnFiles& files);
/// Returns the file and value of each parameter that differs.
std::vector<std::pair<std::string, std::uint64_t>> compare_dcqcn(const Reading<DcqcnValues>& actual,
                                                                 const DcqcnFiles& files,
                                                                 PlanBuilder& plan);
/// For files that take decimal numbers and act at once.
void plan_dcqcn(const Reading<DcqcnValues>& actual, const DcqcnFiles& files, PlanBuilder& plan);

}  // namespace rdma_qos
