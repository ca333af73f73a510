#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "rdma_qos/profile/diagnostics.hpp"

namespace rdma_qos::profile_detail {

inline constexpr std::size_t kMostNodes = 100'000;
inline constexpr std::size_t kMostExpandedMiB = 2;

struct YamlNode;
/// An alias shares the node of its anchor.
using YamlNodePtr = std::shared_ptr<const YamlNode>;

struct Entry {
  YamlNodePtr key;
  YamlNodePtr value;
};

struct YamlNode {
  enum class Kind { kEmpty, kScalar, kList, kMap };

  Kind kind = Kind::kEmpty;
  Position position;
  std::string text;
  bool quoted = false;
  std::vector<YamlNodePtr> items;
  /// As written: repeated keys and `<<` are still here.
  std::vector<Entry> entries;
};

/// How much has been parsed, with aliases expanded. The files of a profile share the limits.
struct ParsedAmount {
  std::size_t nodes = 0;
  std::size_t bytes = 0;

  bool is_over_limit() const { return nodes > kMostNodes || bytes > kMostExpandedMiB << 20U; }
};

/// The one document of a normalised text, or null after an error. The tree has no cycle, and is
/// small and shallow enough to walk recursively with its aliases expanded.
YamlNodePtr parse_yaml(std::string_view text, ParsedAmount& amount, Diagnostics& diagnostics);

}  // namespace rdma_qos::profile_detail
