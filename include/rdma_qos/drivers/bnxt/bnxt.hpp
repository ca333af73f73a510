#pragma once

#include <map>
#include <string>

#include "rdma_qos/drivers/common/port.hpp"

namespace rdma_qos {

/// Broadcom NetXtreme, with bnxt_re from Broadcom or from the kernel.
const Driver& bnxt_driver();

void plan_bnxt_dcb(const PortSnapshot& port, PlanBuilder& plan);

/// Congestion control, from the vendor driver's configfs or else from debugfs.
struct BnxtCongestion {
  /// By the name that a file has in configfs.
  Reading<std::map<std::string, std::uint64_t>> values = ReadError{};
  Reading<DcqcnValues> dcqcn = ReadError{};
  /// The directory that holds the files.
  std::string directory;
  /// Empty for debugfs.
  std::string configfs_directory;
};

BnxtCongestion read_bnxt_congestion(const ReadContext& context);
/// Comes after `plan_bnxt_dcb`: some firmware takes only DSCPs that are in the table already.
void plan_bnxt_congestion(const BnxtCongestion& snapshot, PlanBuilder& plan);

}  // namespace rdma_qos
