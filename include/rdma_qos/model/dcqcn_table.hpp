#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

namespace rdma_qos {

struct DcqcnParameter {
  /// As the inbox driver's debugfs has it, where there is one; profiles are stored under this name.
  std::string_view name;
  /// The file's name under the vendor's driver, which a profile may use too.
  std::string_view vendor_name;
  std::uint64_t least = 0;
  std::uint64_t most = 0;
  /// 0 where none is published.
  std::uint64_t factory_value = 0;
};

/// What a profile's `dcqcn` accepts for one driver. With it, --check needs no hardware.
struct DcqcnTable {
  std::string_view key;
  /// Kernel modules, which a profile may name in place of the key.
  std::vector<std::string_view> modules;
  std::vector<DcqcnParameter> parameters;
  /// The driver's other files, and the group key that writes each, if any: two owners of one file
  /// would undo each other.
  std::map<std::string_view, std::string_view> reserved_files;
  /// For messages: a parameter with a value.
  std::string_view example;
};

/// Messages take their examples from the first.
using DcqcnTables = std::vector<DcqcnTable>;

}  // namespace rdma_qos
