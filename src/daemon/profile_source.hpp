#pragma once

#include <optional>
#include <string>

#include "rdma_qos/profile/profile.hpp"

namespace rdma_qos {

/// Where the daemon's profile comes from. It logs what came of each attempt to load one.
class ProfileSource {
 public:
  /// Each profile that loads and has a group is copied to `last_good_path`, unless that is empty.
  explicit ProfileSource(std::string path, std::string last_good_path = "")
      : path_(std::move(path)), last_good_path_(std::move(last_good_path)) {}

  /// The last good profile, if the file is bad and there is one.
  std::optional<Profile> load_at_start();
  std::optional<Profile> reload();

  const std::string& path() const { return path_; }
  /// The file was bad at the last attempt.
  bool was_rejected() const { return was_rejected_; }

 private:
  std::optional<Profile> load_file();
  std::optional<Profile> last_good() const;
  void keep_as_last_good(const Profile& profile) const;
  void log_rejection(std::string_view consequence) const;

  std::string path_;
  std::string last_good_path_;
  bool was_rejected_ = false;
};

}  // namespace rdma_qos
