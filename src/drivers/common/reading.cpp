#include "rdma_qos/drivers/common/reading.hpp"

#include <unistd.h>

#include <cerrno>

#include "rdma_qos/kernel/system.hpp"

namespace rdma_qos {

ReadError unsupported(std::string reason, std::string remedy) {
  return {{Status::kUnsupported, std::move(reason), std::move(remedy)}};
}

ReadError pending(std::string reason, std::string remedy) {
  return {{Status::kPending, std::move(reason), std::move(remedy)}};
}

ReadError awaiting(std::string path, std::string reason, std::string remedy) {
  ReadError gap = pending(std::move(reason), std::move(remedy));
  gap.awaited = AwaitedPath{std::move(path)};
  return gap;
}

ReadError read_error_of(const Error& error) {
  const bool denied = error.code == EACCES || error.code == EPERM;
  if (denied && ::geteuid() != 0) {
    return {{Status::kUnreadable, "only root can read this", "run as root"}};
  }
  if (error.code == EPERM && kernel_is_locked_down()) {
    return {{Status::kUnreadable, "kernel lockdown closes debugfs, even to root",
             "boot without lockdown (Secure Boot), use the vendor's driver, or list it under "
             "optional"}};
  }
  if (denied || error.code == EROFS) {
    return {
        {Status::kUnreadable, error.message, "give the process CAP_NET_ADMIN and a writable /sys"}};
  }
  return {.condition = {Status::kUnreadable, error.message, "see the kernel log"},
          .transient = true,
          .stale = error.code == ESTALE};
}

}  // namespace rdma_qos
