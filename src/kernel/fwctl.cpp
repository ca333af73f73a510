#include <fcntl.h>
#include <sys/ioctl.h>

#include <cerrno>

#include "rdma_qos/base/handle.hpp"
#include "rdma_qos/kernel/linux_kernel.hpp"

namespace rdma_qos {
namespace {

/// <fwctl/fwctl.h> is newer than most systems' headers.
struct FwctlCall {
  std::uint32_t size = sizeof(FwctlCall);
  /// FWCTL_RPC_DEBUG_READ_ONLY. The scopes above it taint the kernel.
  std::uint32_t scope = 1;
  std::uint32_t request_size = 0;
  std::uint32_t answer_size = 0;
  std::uint64_t request = 0;
  std::uint64_t answer = 0;
};
static_assert(sizeof(FwctlCall) == 32);

}  // namespace

Result<FirmwareAnswers> LinuxKernel::query_firmware(const Function& function,
                                                    const std::vector<FirmwareQuery>& queries) {
  const std::string directory = function.path + "/fwctl/";
  const std::vector<std::string> names = list_directory(directory);
  if (names.empty()) {
    return system_error(ENODEV, "fwctl");
  }
  const Descriptor node(::open(("/dev/fwctl/" + names.front()).c_str(), O_RDONLY | O_CLOEXEC));
  // After a driver reload, the number can be another card's.
  if (!node || !exists(directory + names.front())) {
    return system_error(errno, "fwctl");
  }
  FirmwareAnswers answers;
  for (const FirmwareQuery& query : queries) {
    FwctlCall call{
        .request_size = static_cast<std::uint32_t>(query.request.size()),
        .answer_size = static_cast<std::uint32_t>(query.answer_size),
        .request = reinterpret_cast<std::uintptr_t>(query.request.data()),
        .answer = reinterpret_cast<std::uintptr_t>(answers.emplace_back(query.answer_size).data())};
    if (::ioctl(node.get(), _IO(0x9a, 1), &call) < 0) {
      return system_error(errno, "fwctl");
    }
  }
  return answers;
}

}  // namespace rdma_qos
