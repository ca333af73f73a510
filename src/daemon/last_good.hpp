#pragma once

#include <optional>
#include <string>

#include "rdma_qos/base/result.hpp"
#include "rdma_qos/profile/profile.hpp"

namespace rdma_qos {

/// The copy of the last profile that loaded. It gives that profile or none, never an earlier one.
class LastGood {
 public:
  /// Touches no file.
  LastGood() = default;
  /// With an empty `path` no copy is kept. `run_directory` is one that a reboot empties.
  LastGood(std::string path, std::string run_directory)
      : path_(std::move(path)), run_directory_(std::move(run_directory)) {}

  const std::string& path() const { return path_; }
  /// At boot the daemon starts before /var is mounted, because that may need the network.
  enum class Disk { kMounted, kComing, kNeedsNetwork };
  Disk disk() const;

  std::optional<Profile> load() const;
  void replace(const Profile& profile);
  /// Tries a failed save again. False while it still fails.
  bool flush();

  /// At the first call of a boot, writes the copy, or else an empty file, to before-boot.yaml in
  /// the run directory.
  void record_as_before_boot() const;

 private:
  Result<> save(const Profile& profile) const;
  /// Stands in for a copy that cannot be saved, so that a restart still finds the profile.
  std::string stand_in_path() const { return run_directory_ + "/last-good.unsaved"; }

  std::string path_;
  std::string run_directory_;
  std::optional<Profile> unsaved_;
};

}  // namespace rdma_qos
