#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "profile/validate.hpp"
#include "rdma_qos/profile/field.hpp"
#include "rdma_qos/profile/load.hpp"

namespace rdma_qos::profile_detail {

/// Makes one profile of one file or several. No file overrides another.
class ProfileReader {
 public:
  /// Of all the files together.
  static constexpr std::size_t kMostBytes = std::size_t{1} << 20U;

  void add(const std::string& file, std::string_view bytes);
  /// For a file that cannot be read.
  void add_error(const std::string& file, std::string_view message);
  /// Whether a limit has been passed, which every further file would only report again.
  bool has_given_up() const;
  LoadedProfile finish() &&;

 private:
  struct Origin {
    const Diagnostics* file;
    int line;
  };
  using Origins = std::map<std::string, Origin>;

  void read_top_level(const Field& field);
  void read_groups(const Field& field);
  /// Notes that the current file defines `name`. False, with an error, if an earlier one did.
  bool define(const std::string& name, std::string_view title, Position position, Origins& origins);

  /// A deque, since groups and origins point into it.
  std::deque<Diagnostics> files_;
  std::size_t bytes_read_ = 0;
  ParsedAmount parsed_;
  Profile profile_;
  std::vector<LocatedGroup> groups_;
  Origins key_origins_;
  Origins group_origins_;
};

}  // namespace rdma_qos::profile_detail
