#include "daemon/config_map_watch.hpp"

#include <sys/inotify.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <stdexcept>

#include <fmt/format.h>

#include "rdma_qos/base/files.hpp"
#include "rdma_qos/profile/load.hpp"

namespace rdma_qos {
namespace {

constexpr timespec kVolumePollInterval{.tv_sec = 2};

/// The top of the volume that holds `path`; empty if there is none.
std::string volume_of(const std::string& path) {
  std::error_code ignored;
  std::filesystem::path directory = std::filesystem::canonical(path, ignored);
  while (directory.has_filename() && !path_exists(directory / "..data")) {
    directory = directory.parent_path();
  }
  return directory.has_filename() ? directory.string() : "";
}

/// Empty during an update: the links of added and removed keys follow the swap of ..data.
std::string complete_version(const std::string& volume) {
  std::error_code ignored;
  const std::string version = std::filesystem::canonical(volume + "/..data", ignored);
  const auto can_open_all_of = [&](const std::string& directory) {
    return std::ranges::all_of(list_directory(directory), [&](const std::string& name) {
      return name.starts_with("..") || path_exists(fmt::format("{}/{}", volume, name));
    });
  };
  return can_open_all_of(version) && can_open_all_of(volume) ? version : "";
}

Descriptor watch_volumes(const std::map<std::string, std::string>& versions) {
  Descriptor inotify(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
  for (const auto& [volume, version] : versions) {
    if (::inotify_add_watch(inotify.get(), volume.c_str(), IN_MOVED_TO | IN_CREATE | IN_DELETE) <
        0) {
      return Descriptor();
    }
  }
  return inotify;
}

Descriptor start_volume_poll() {
  Descriptor timer(::timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC));
  const itimerspec period{.it_interval = kVolumePollInterval, .it_value = kVolumePollInterval};
  if (!timer || ::timerfd_settime(timer.get(), 0, &period, nullptr) < 0) {
    throw std::runtime_error(system_error(errno, "watching the ConfigMap").message);
  }
  return timer;
}

}  // namespace

ConfigMapWatch::ConfigMapWatch(const std::string& profile_path) {
  for (const std::string& path : {profile_path, drop_in_directory(profile_path)}) {
    if (const std::string volume = volume_of(path); !volume.empty()) {
      versions_[volume] = complete_version(volume);
    }
  }
  if (versions_.empty()) {
    return;
  }
  wakeups_ = watch_volumes(versions_);
  // All of a node's pods that run as root share one small allowance of inotify instances.
  if (!wakeups_) {
    wakeups_ = start_volume_poll();
  }
}

bool ConfigMapWatch::was_swapped() {
  // An event is only a reason to look, so it does no harm that some may be lost.
  std::array<char, 4096> events{};
  while (::read(wakeups_.get(), events.data(), events.size()) > 0) {
  }
  bool swapped = false;
  for (auto& [volume, known] : versions_) {
    if (std::string version = complete_version(volume); !version.empty() && version != known) {
      known = std::move(version);
      swapped = true;
    }
  }
  return swapped;
}

}  // namespace rdma_qos
