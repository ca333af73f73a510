#pragma once

#include "rdma_qos/drivers/common/plan_builder.hpp"

namespace rdma_qos {

/// Where the files are.
struct KnobDirectory {
  std::string path;
  /// Empty for debugfs. In configfs, writes are staged until `apply`.
  std::string configfs;

  std::string file(std::string_view configfs_name, std::string_view debugfs_name) const {
    return fmt::format("{}/{}", path, configfs.empty() ? debugfs_name : configfs_name);
  }
};

/// One file, the setting that it is part of, and what the profile makes of it.
struct Knob {
  Setting setting;
  std::string name;
  /// Empty if debugfs has no such file.
  std::string debugfs_name;
  std::optional<std::uint64_t> desired;
  std::uint64_t actual = 0;

  bool differs() const { return desired && actual != *desired; }
  std::string saved_name() const { return "bnxt_re." + name; }
};

/// One release parses every number as hex, and the others follow C. The prefix suits both.
inline std::string in_hex(std::uint64_t number) {
  return fmt::format("{:#x}", number);
}

/// Adds the steps that send `step`'s writes and the knobs through configfs, and that leave the
/// firmware's DSCP map as `table` lists it. There is no table with service profiles.
void plan_staged_writes(Step step, const std::vector<Knob>& knobs, const KnobDirectory& directory,
                        const std::optional<std::vector<AppEntry>>& table, StepChain& chain);

}  // namespace rdma_qos
