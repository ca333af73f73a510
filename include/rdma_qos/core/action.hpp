#pragma once

#include <string>
#include <variant>
#include <vector>

#include "rdma_qos/core/dcb.hpp"

namespace rdma_qos {

struct SetPfc {
  Pfc pfc;
};
struct AddApps {
  std::vector<AppEntry> entries;
};
struct DeleteApps {
  std::vector<AppEntry> entries;
};
struct SetDcbx {
  DcbxMode mode;
};
struct SetGlobalPause {
  GlobalPause pause;
};

struct FileWrite {
  std::string path;
  std::string text;
};

/// Writes in order, and stops at the first that is refused.
struct WriteFiles {
  std::vector<FileWrite> writes;
  /// The configfs directory that has to exist meanwhile, if any. It is named after the RDMA device.
  std::string configfs_directory;
};

/// One change to the kernel, as plain data.
using Action = std::variant<SetPfc, AddApps, DeleteApps, SetDcbx, SetGlobalPause, WriteFiles>;

}  // namespace rdma_qos
