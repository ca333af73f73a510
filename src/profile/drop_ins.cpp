#include <algorithm>
#include <cerrno>
#include <filesystem>

#include <fmt/format.h>

#include "rdma_qos/base/text.hpp"
#include "rdma_qos/profile/load.hpp"

namespace rdma_qos {
namespace {

constexpr std::size_t kMostDropIns = 100;
constexpr std::size_t kMostDirectoryEntries = 10'000;

bool looks_like_yaml(const std::filesystem::path& path) {
  const std::string extension = lower_case(trim(path.extension().native()));
  return extension == ".yaml" || extension == ".yml";
}

Result<std::vector<std::string>> sorted_entries(const std::string& directory) {
  std::vector<std::string> paths;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(directory, error), end; !error && entry != end;
       entry.increment(error)) {
    if (paths.size() == kMostDirectoryEntries) {
      return Error{E2BIG, fmt::format("the directory has more than {} entries", paths.size())};
    }
    paths.push_back(entry->path());
  }
  // A dangling link may lead to a disk that is not mounted, and the groups there would be lost.
  std::error_code ignored;
  const bool is_absent =
      error.value() == ENOENT && !std::filesystem::is_symlink(directory, ignored);
  if (error && !is_absent) {
    return system_error(error.value(), "cannot list the drop-ins");
  }
  std::ranges::sort(paths);
  return paths;
}

}  // namespace

std::string drop_in_directory(const std::string& profile_path) {
  std::filesystem::path path(profile_path);
  return looks_like_yaml(path) ? path.replace_extension(".d").string() : profile_path + ".d";
}

Result<std::vector<std::string>> list_drop_ins(const std::string& directory) {
  const Result<std::vector<std::string>> entries = sorted_entries(directory);
  if (!entries) {
    return entries.error();
  }
  std::vector<std::string> paths;
  for (const std::string& path : *entries) {
    const std::string name = std::filesystem::path(path).filename();
    // Editors and a ConfigMap keep their own files under a dot, and backups have other endings.
    if (name.starts_with('.') || !looks_like_yaml(name)) {
      continue;
    }
    if (!name.ends_with(".yaml")) {
      return Error{EINVAL, fmt::format("\"{}\" would not be read; rename it to end in .yaml, or "
                                       "move it away",
                                       name)};
    }
    paths.push_back(path);
  }
  if (paths.size() > kMostDropIns) {
    return Error{E2BIG, fmt::format("there are more than {} drop-ins", kMostDropIns)};
  }
  return paths;
}

}  // namespace rdma_qos
