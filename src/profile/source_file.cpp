#include "rdma_qos/profile/source_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

namespace rdma_qos::profile_detail {
namespace {

constexpr std::string_view kOperation = "cannot read the profile";

Error not_a_regular_file(mode_t mode) {
  if (S_ISDIR(mode)) {
    return {EISDIR, "this is a directory; the profile must be a regular file"};
  }
  if (S_ISFIFO(mode)) {
    return {EINVAL, "this is a pipe; save the profile in a regular file"};
  }
  return {EINVAL, "this is a device or a socket; the profile must be a regular file"};
}

Result<std::string> read_up_to(int descriptor, std::size_t most_bytes) {
  std::string bytes;
  std::array<char, 16384> buffer{};
  while (bytes.size() < most_bytes) {
    const ssize_t count =
        ::read(descriptor, buffer.data(), std::min(buffer.size(), most_bytes - bytes.size()));
    if (count == 0) {
      break;
    }
    if (count > 0) {
      bytes.append(buffer.data(), static_cast<std::size_t>(count));
    } else if (errno != EINTR) {
      return system_error(errno, kOperation);
    }
  }
  return bytes;
}

}  // namespace

Result<std::string> read_source_file(const std::string& path, std::size_t most_bytes) {
  // Look before opening: merely opening some devices has an effect.
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) {
    return system_error(errno, kOperation);
  }
  if (!S_ISREG(status.st_mode)) {
    return not_a_regular_file(status.st_mode);
  }
  // O_NONBLOCK, in case a pipe has taken the file's place since.
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
  if (descriptor < 0) {
    return system_error(errno, kOperation);
  }
  Result<std::string> bytes = read_up_to(descriptor, most_bytes);
  ::close(descriptor);
  return bytes;
}

}  // namespace rdma_qos::profile_detail
