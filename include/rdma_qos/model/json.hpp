#pragma once

#include <cerrno>

#include <nlohmann/json.hpp>

#include "rdma_qos/base/clock.hpp"
#include "rdma_qos/base/result.hpp"
#include "rdma_qos/model/value.hpp"

namespace rdma_qos {

using Json = nlohmann::ordered_json;

/// Null if it is not known.
Json json_of(const Value& value);

inline Json text_or_null(const std::string& text) {
  return text.empty() ? Json() : Json(text);
}

template <typename T>
Json json_or_null(const std::optional<T>& value) {
  return value ? json_of(*value) : Json();
}

/// With a line end. An `indent` of -1 gives one line.
std::string json_text(const Json& document, int indent = 2);

/// The `version` of every JSON file under /run.
inline constexpr int kStoredFormat = 1;

/// Such a file's times are nanoseconds since boot.
inline std::int64_t stored_time(Time time) {
  return std::chrono::nanoseconds(time.time_since_epoch()).count();
}

/// `convert` of such a file. An error's message goes after the file's name.
template <typename Document = Json, typename Convert>
auto parse_stored(std::string_view text, Convert convert) -> Result<decltype(convert(Document()))> {
  try {
    const Document document = Document::parse(text);
    if (document.value("version", kStoredFormat) > kStoredFormat) {
      return Error{ENOTSUP, "is in the format of a newer release"};
    }
    return convert(document);
  } catch (const std::exception&) {
    return Error{EINVAL, "is damaged"};
  }
}

}  // namespace rdma_qos
