#include "daemon/config_map_watch.hpp"

#include <algorithm>
#include <filesystem>

#include "rdma_qos/base/files.hpp"
#include "rdma_qos/profile/load.hpp"

namespace rdma_qos {
namespace {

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

}  // namespace

ConfigMapWatch::ConfigMapWatch(const std::string& profile_path) {
  for (const std::string& path : {profile_path, drop_in_directory(profile_path)}) {
    if (const std::string volume = volume_of(path); !volume.empty()) {
      versions_[volume] = complete_version(volume);
    }
  }
}

bool ConfigMapWatch::was_swapped(Time now) {
  if (now < next_look_) {
    return false;
  }
  // Not inotify, of which all of a node's pods that run as root share one small allowance.
  next_look_ = versions_.empty() ? kNever : now + std::chrono::seconds(2);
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
