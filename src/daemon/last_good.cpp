#include "daemon/last_good.hpp"

#include <fcntl.h>
#include <mntent.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "rdma_qos/base/files.hpp"
#include "rdma_qos/base/handle.hpp"
#include "rdma_qos/drivers/common/driver.hpp"
#include "rdma_qos/profile/print.hpp"

namespace rdma_qos {
namespace {

std::optional<Profile> saved_profile_at(const std::string& path) {
  return parse_saved_profile(read_file(path).value_or(""), dcqcn_tables());
}

/// An empty file takes no room, and holds no profile.
void write_or_leave_empty(const std::string& path, std::string_view text) {
  if (!replace_file(path, text)) {
    const Descriptor empty(::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644));
  }
}

/// The type, or "_netdev", of each file system in a mount table that holds `path`, by mount point.
std::map<std::string, std::string> mounts_above(const std::string& path, const char* table) {
  std::map<std::string, std::string> mounts;
  const Handle<FILE, ::endmntent> file(::setmntent(table, "re"));
  while (const mntent* const entry = file ? ::getmntent(file.get()) : nullptr) {
    const std::string directory = (std::filesystem::path(entry->mnt_dir) / "").lexically_normal();
    if (path.starts_with(directory) && ::hasmntopt(entry, MNTOPT_NOAUTO) == nullptr) {
      mounts[directory] = ::hasmntopt(entry, "_netdev") != nullptr ? "_netdev" : entry->mnt_type;
    }
  }
  return mounts;
}

}  // namespace

LastGood::Disk LastGood::disk() const {
  const auto mounted = mounts_above(path_, "/proc/self/mounts");
  for (const auto& [directory, type] : mounts_above(path_, MNTTAB)) {
    if (!mounted.contains(directory)) {
      return type == "_netdev" || type.starts_with("nfs") ? Disk::kNeedsNetwork : Disk::kComing;
    }
  }
  // A mount unit is not in fstab, but its mount point is empty.
  const std::filesystem::path above = std::filesystem::path(path_).parent_path().parent_path();
  return path_.empty() || path_exists(above) ? Disk::kMounted : Disk::kComing;
}

std::optional<Profile> LastGood::load() const {
  if (path_.empty()) {
    return std::nullopt;
  }
  if (path_exists(stand_in_path())) {
    return saved_profile_at(stand_in_path());
  }
  // On a read-only disk, later profiles could neither replace the copy nor remove it.
  const bool can_be_replaced =
      ::access(std::filesystem::path(path_).parent_path().c_str(), W_OK) == 0;
  return can_be_replaced && disk() == Disk::kMounted ? saved_profile_at(path_) : std::nullopt;
}

Result<> LastGood::save(const Profile& profile) const {
  // A copy under the mount point would be hidden, and leave the real one stale.
  if (disk() != Disk::kMounted) {
    return Error{ENOENT, "the file system of " + path_ + " is not mounted"};
  }
  const std::string text = profile_as_short_yaml(profile);
  if (read_file(path_).value_or("") == text) {
    return {};
  }
  Result<> saved = replace_file(path_, text, true);
  // No copy is better than a stale one, and its room may be all that a full disk lacks.
  if (!saved && saved_profile_at(path_) != profile && ::unlink(path_.c_str()) == 0) {
    saved = replace_file(path_, text, true);
  }
  // Otherwise a power cut could bring the earlier copy back.
  const Descriptor directory(
      ::open(std::filesystem::path(path_).parent_path().c_str(), O_RDONLY | O_CLOEXEC));
  ::fsync(directory.get());
  return saved;
}

void LastGood::replace(const Profile& profile) {
  if (path_.empty()) {
    return;
  }
  if (const Result<> saved = save(profile); saved) {
    unsaved_.reset();
    ::unlink(stand_in_path().c_str());
  } else {
    unsaved_ = profile;
    write_or_leave_empty(stand_in_path(), profile_as_short_yaml(profile));
    log_message(Severity::kWarning,
                "this profile cannot be kept as the last good one yet: " + saved.error().message);
  }
}

bool LastGood::flush() {
  if (unsaved_ && save(*unsaved_)) {
    unsaved_.reset();
    ::unlink(stand_in_path().c_str());
    log_message(Severity::kInfo, "the last good profile is saved again, in " + path_);
  }
  return !unsaved_;
}

void LastGood::record_as_before_boot() const {
  const std::string file = run_directory_ + "/before-boot.yaml";
  if (!run_directory_.empty() && !path_exists(file)) {
    const std::optional<Profile> profile = load();
    write_or_leave_empty(file, profile ? profile_as_short_yaml(*profile) : "");
  }
}

}  // namespace rdma_qos
