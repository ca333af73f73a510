#include "rdma_qos/kernel/configfs.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>

#include "rdma_qos/base/files.hpp"

namespace rdma_qos {

Result<> Configfs::try_within(const std::string& directory,
                              const std::function<Result<>()>& use) const {
  if (path_exists(directory)) {
    return use();
  }
  // A link is made in one step and needs no disk space. Going without the note stops no repair.
  const bool noted = ::symlink(directory.c_str(), note_.c_str()) == 0;
  const bool made = ::mkdir(directory.c_str(), 0755) == 0;
  Result<> result = made || errno == EEXIST ? use() : system_error(errno, directory);
  if (made) {
    ::rmdir(directory.c_str());
  }
  if (noted) {
    ::unlink(note_.c_str());
  }
  return result;
}

Result<> Configfs::within(const std::string& directory,
                          const std::function<Result<>()>& use) const {
  Result<> result = try_within(directory, use);
  // Another tool may remove the directory under us.
  return result.failed_with(ENOENT) ? try_within(directory, use) : result;
}

void Configfs::remove_leftover() const {
  std::array<char, PATH_MAX> directory{};
  if (::readlink(note_.c_str(), directory.data(), directory.size() - 1) > 0) {
    ::rmdir(directory.data());
    ::unlink(note_.c_str());
  }
}

}  // namespace rdma_qos
