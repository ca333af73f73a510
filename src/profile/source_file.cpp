#include "rdma_qos/profile/source_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include <fmt/format.h>

#include "rdma_qos/base/descriptor.hpp"

namespace rdma_qos::profile_detail {
namespace {

Error not_a_regular_file(mode_t mode, std::string_view what) {
  if (S_ISDIR(mode)) {
    return {EISDIR, fmt::format("this is a directory; {} must be a regular file", what)};
  }
  if (S_ISFIFO(mode)) {
    return {EINVAL, fmt::format("this is a pipe; save {} in a regular file", what)};
  }
  return {EINVAL, fmt::format("this is a device or a socket; {} must be a regular file", what)};
}

Result<std::string> read_up_to(const Descriptor& file, std::size_t most_bytes,
                               std::string_view operation) {
  std::string bytes;
  std::array<char, 16384> buffer{};
  while (bytes.size() < most_bytes) {
    const ssize_t count =
        ::read(file.get(), buffer.data(), std::min(buffer.size(), most_bytes - bytes.size()));
    if (count == 0) {
      break;
    }
    if (count > 0) {
      bytes.append(buffer.data(), static_cast<std::size_t>(count));
    } else if (errno != EINTR) {
      return system_error(errno, operation);
    }
  }
  return bytes;
}

}  // namespace

Result<std::string> read_source_file(const std::string& path, std::size_t most_bytes,
                                     std::string_view what) {
  const std::string operation = fmt::format("cannot read {}", what);
  // Look before opening: merely opening some devices has an effect.
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) {
    return system_error(errno, operation);
  }
  if (!S_ISREG(status.st_mode)) {
    return not_a_regular_file(status.st_mode, what);
  }
  // O_NONBLOCK, in case a pipe has taken the file's place since.
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK));
  if (!file) {
    return system_error(errno, operation);
  }
  return read_up_to(file, most_bytes, operation);
}

}  // namespace rdma_qos::profile_detail
