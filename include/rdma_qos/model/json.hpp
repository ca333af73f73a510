#pragma once

#include <nlohmann/json.hpp>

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

}  // namespace rdma_qos
