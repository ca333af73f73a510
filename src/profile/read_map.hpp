#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "rdma_qos/profile/field.hpp"

namespace rdma_qos::profile_detail {

struct KnownEntry {
  /// Of the key, among the names that were allowed.
  std::size_t index;
  Position key_position;
  Field value;
};

/// The entries of a map whose keys are among `names`; any other key is reported. With
/// `allow_extensions`, keys that start with x- are passed over.
std::vector<KnownEntry> known_entries(const Field& map, const std::vector<std::string>& names,
                                      bool allow_extensions = false);

/// Whether the field is a map. If not, reports that `allowed` was expected.
bool expect_map(const Field& field, std::string_view allowed);

}  // namespace rdma_qos::profile_detail
