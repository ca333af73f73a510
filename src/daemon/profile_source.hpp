#pragma once

#include <optional>
#include <string>

#include "daemon/last_good.hpp"
#include "rdma_qos/profile/load.hpp"

namespace rdma_qos {

/// Where the daemon's profile comes from. It logs what came of each attempt to load one.
class ProfileSource {
 public:
  explicit ProfileSource(std::string path, LastGood last_good = {})
      : path_(std::move(path)), last_good_(std::move(last_good)) {}

  /// The last good profile, if the file is bad and there is one.
  std::optional<Profile> load_at_start();
  std::optional<Profile> reload(const Profile& in_force);
  /// Tries a failed save of the last good profile again. False while it still fails.
  bool flush() { return last_good_.flush(); }

  const std::string& path() const { return path_; }
  /// Of the profile that it gave last.
  const std::string& digest() const { return digest_; }
  /// The file was bad at the last attempt.
  bool was_rejected() const { return was_rejected_; }
  bool was_edited_since() const { return read_profile_files(path_) != files_; }

 private:
  std::optional<Profile> load_file(const std::optional<Profile>& before);
  void log_rejection(std::string_view consequence) const;

  std::string path_;
  LastGood last_good_;
  ProfileFiles files_;
  std::string digest_;
  bool was_rejected_ = false;
};

}  // namespace rdma_qos
