#include "rdma_qos/daemon/config_map_watch.hpp"

#include <sys/inotify.h>
#include <array>
#include "rdma_qos/kernel/files.hpp"

namespace rdma_qos {

ConfigMapWatch::ConfigMapWatch(const std::string& profile_path) {
  const std::string directory = directory_name(profile_path);
  if (path_exists(directory + "/..data")) {
    inotify_ = Descriptor(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
    ::inotify_add_watch(inotify_.get(), directory.c_str(), IN_MOVED_TO);
  }
}

std::optional<int> ConfigMapWatch::descriptor() const {
  return inotify_ ? std::optional(inotify_.get()) : std::nullopt;
}

bool ConfigMapWatch::was_swapped() const {
  std::array<char, 4096> events{};
  return ::read(inotify_.get(), events.data(), events.size()) > 0;
}

}  // namespace rdma_qos
