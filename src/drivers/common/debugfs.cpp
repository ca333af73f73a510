#include "rdma_qos/drivers/common/debugfs.hpp"

#include <unistd.h>

#include <cerrno>

#include "rdma_qos/base/files.hpp"
#include "rdma_qos/drivers/common/rdma_cm.hpp"

namespace rdma_qos {

std::optional<ReadError> debugfs_error(const std::string& directory, const Nic& nic,
                                       ReadError if_absent) {
  if (::access(directory.c_str(), F_OK) == 0) {
    return std::nullopt;
  }
  if (errno != ENOENT) {
    return read_error_of(system_error(errno, directory));
  }
  if (!nic.rdma) {
    return no_rdma_device();
  }
  if (list_directory(kDebugfs).empty()) {
    return ReadError{{Status::kUnreadable, "debugfs is not mounted",
                      "mount -t debugfs debugfs /sys/kernel/debug"},
                     AwaitedPath{directory}};
  }
  return if_absent;
}

}  // namespace rdma_qos
