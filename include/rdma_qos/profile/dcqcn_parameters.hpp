#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace rdma_qos {

/// What `dcqcn` accepts. It is here, and not with the drivers, so that --check can refuse a name
/// or a value without the hardware.
struct DcqcnParameter {
  /// As the inbox driver's debugfs has it, where there is one; profiles are stored under this name.
  std::string_view name;
  /// The file's name under the vendor's driver, which a profile may use too.
  std::string_view vendor_name;
  std::uint64_t least = 0;
  std::uint64_t most = 0;
};

/// `driver` is "mlx5", "bnxt" or "irdma"; any other has none.
std::span<const DcqcnParameter> dcqcn_parameters(std::string_view driver);

}  // namespace rdma_qos
