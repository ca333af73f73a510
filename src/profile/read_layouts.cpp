#include <fmt/format.h>

#include "profile/readers.hpp"

namespace rdma_qos::profile_detail {
namespace {

constexpr std::size_t kMostLayoutEntries = 8;

TrafficClass read_traffic_class(const Field& field) {
  static const std::vector<std::string> kNames{"priorities", "share", "strict", "vendor",
                                               "max_rate"};
  const std::size_t errors = field.diagnostics.error_count();
  TrafficClass traffic_class;
  bool strict = false;
  for (const Entry& entry : known_entries(field, kNames)) {
    const std::string& name = entry.key.text;
    if (name == "priorities") {
      traffic_class.priorities = read_member_priorities(entry.value);
    } else if (name == "share") {
      traffic_class.share = read_share(entry.value);
    } else if (name == "strict") {
      strict = read_switch(entry.value, "true or false").value_or(false);
    } else if (name == "vendor") {
      traffic_class.vendor_scheduled = read_switch(entry.value, "true or false").value_or(false);
    } else {
      traffic_class.max_rate = read_rate(entry.value);
    }
  }
  const auto schedulers = std::ranges::count(
      std::array{strict, traffic_class.share.has_value(), traffic_class.vendor_scheduled}, true);
  if (field.diagnostics.error_count() == errors && schedulers != 1) {
    field.error(schedulers == 0 ? "a class needs a share, such as share: 50, or strict: true"
                : traffic_class.vendor_scheduled
                    ? "a class that the vendor schedules has no share, and is not strict"
                    : "a strict class has no share; give only one of them");
  }
  return traffic_class;
}

Buffer read_buffer(const Field& field) {
  static const std::vector<std::string> kNames{"priorities", "size"};
  const std::size_t errors = field.diagnostics.error_count();
  PrioritySet priorities;
  std::optional<std::uint32_t> bytes;
  for (const Entry& entry : known_entries(field, kNames)) {
    if (entry.key.text == "priorities") {
      priorities = read_member_priorities(entry.value);
    } else {
      bytes = read_size(entry.value);
    }
  }
  if (field.diagnostics.error_count() == errors && !bytes) {
    field.error("a buffer needs a size, such as size: 256KiB");
  }
  return {priorities, bytes.value_or(0)};
}

/// Empty after any error, so that no conclusion is drawn from half a list. `noun` is what a
/// message puts before an entry's number.
template <typename Part>
std::optional<std::vector<Part>> read_layout(const Field& field, Part (*read_part)(const Field&),
                                             std::string_view noun, std::string_view example) {
  const std::vector<Field> items = items_of(field);
  if (items.empty() || items.size() > kMostLayoutEntries || field.node.IsScalar()) {
    field.reject(
        fmt::format("a list of 1 to {} entries such as {}, or keep", kMostLayoutEntries, example),
        items.size() > kMostLayoutEntries ? fmt::format("it has {}", items.size()) : "");
    return std::nullopt;
  }
  const std::size_t errors = field.diagnostics.error_count();
  std::vector<Part> parts;
  parts.reserve(items.size());
  for (const Field& item : items) {
    const Part part =
        expect_map(item, fmt::format("a map such as {}", example)) ? read_part(item) : Part{};
    for (std::size_t earlier = 0; earlier < parts.size(); ++earlier) {
      if (const PrioritySet both = parts[earlier].priorities & part.priorities; !both.empty()) {
        item.error(fmt::format("{0} {1} and {0} {2} both have priority {3}; list each only once",
                               noun, earlier, parts.size(), to_string(both)));
      }
    }
    parts.push_back(part);
  }
  return field.diagnostics.error_count() == errors ? std::optional(parts) : std::nullopt;
}

}  // namespace

std::optional<TrafficClasses> read_traffic_classes(const Field& field) {
  auto classes = read_layout(field, read_traffic_class, "TC", "{priorities: [3], share: 50}");
  if (!classes) {
    return std::nullopt;
  }
  bool shared = false;
  unsigned total = 0;
  for (const TrafficClass& traffic_class : *classes) {
    shared = shared || traffic_class.share.has_value();
    total += traffic_class.share.value_or(0);
  }
  if (shared && total != 100) {
    field.error(fmt::format("the shares total {}, but must total 100", total));
  }
  return classes;
}

std::optional<std::vector<Buffer>> read_buffers(const Field& field) {
  auto buffers = read_layout(field, read_buffer, "buffer", "{priorities: [3], size: 256KiB}");
  if (!buffers) {
    return std::nullopt;
  }
  const std::vector<Field> items = items_of(field);
  const std::vector<Buffer> filled = with_unlisted_priorities(*buffers);
  for (std::size_t index = 0; index < filled.size(); ++index) {
    const Buffer& buffer = filled[index];
    if (buffer.bytes == 0 && !buffer.priorities.empty()) {
      items[index].error(fmt::format(
          "buffer {} has size 0 but holds priority {}{}", index, to_string(buffer.priorities),
          buffer == (*buffers)[index] ? "" : "; unlisted priorities go to buffer 0"));
    }
  }
  return buffers;
}

}  // namespace rdma_qos::profile_detail
