#include "rdma_qos/drivers/debugfs.hpp"

#include <unistd.h>

#include <cerrno>

#include "rdma_qos/drivers/rdma_cm.hpp"
#include "rdma_qos/kernel/files.hpp"

namespace rdma_qos {

std::optional<Gap> debugfs_gap(const std::string& directory, const Nic& nic, Gap if_absent) {
  if (::access(directory.c_str(), F_OK) == 0) {
    return std::nullopt;
  }
  if (errno != ENOENT) {
    return gap_for(system_error(errno, directory));
  }
  if (!nic.rdma) {
    return no_rdma_device();
  }
  if (list_directory(kDebugfs).empty()) {
    return Gap{{Status::kUnreadable, "debugfs is not mounted",
                "mount -t debugfs debugfs /sys/kernel/debug"},
               AwaitedPath{directory}};
  }
  return if_absent;
}

}  // namespace rdma_qos
