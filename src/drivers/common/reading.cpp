#include "rdma_qos/drivers/common/reading.hpp"

#include <unistd.h>

#include <cerrno>

namespace rdma_qos {

ReadError excused(ReadError error) {
  error.excused = true;
  return error;
}

ReadError no_rdma_device() {
  return pending("it has no RDMA device yet",
                 "load its RDMA driver, and check that RoCE is enabled");
}

ReadError read_error_of(Kernel& kernel, const Error& error) {
  const bool denied = error.code == EACCES || error.code == EPERM;
  if (denied && ::geteuid() != 0) {
    return {{Status::kUnreadable, "only root can read this", "run as root"}};
  }
  if (error.code == EPERM && kernel.is_locked_down()) {
    return {{Status::kUnreadable, "kernel lockdown closes debugfs, even to root",
             "boot without lockdown (Secure Boot), use the vendor's driver, or list it under "
             "optional",
             Cause::kLockdown}};
  }
  if (error.code == ETIME) {
    return {{Status::kUnreadable, error.message, "give --timeout or --wait more time"}};
  }
  if (denied || error.code == EROFS) {
    return {
        {Status::kUnreadable, error.message, "give the process CAP_NET_ADMIN and a writable /sys"}};
  }
  return {.condition = {Status::kUnreadable, error.message, kRemedyForFailedRead},
          .transient = true,
          .stale = error.code == ESTALE};
}

Reading<Value> setting_reading(Setting setting, const Reading<std::uint64_t>& number) {
  if (number && !is_known(value_of_number(setting, *number))) {
    return ReadError{
        {Status::kUnreadable, fmt::format("the driver gave {}, which is out of range", *number)}};
  }
  return number.transform([&](std::uint64_t value) { return value_of_number(setting, value); });
}

std::optional<ReadError> debugfs_error(Kernel& kernel, const std::string& directory, const Nic& nic,
                                       ReadError if_absent) {
  if (const Result<> found = kernel.look_up(directory); !found.failed_with(ENOENT)) {
    return found ? std::nullopt : std::optional(read_error_of(kernel, found.error()));
  }
  if (nic.rdma && kernel.list_directory(kDebugfs).empty()) {
    return ReadError{{Status::kUnreadable, "debugfs is not mounted",
                      "mount -t debugfs debugfs /sys/kernel/debug"},
                     AwaitedPath{directory}};
  }
  return nic.rdma ? std::move(if_absent) : no_rdma_device();
}

}  // namespace rdma_qos
