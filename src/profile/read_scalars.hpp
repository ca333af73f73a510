#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rdma_qos/profile/field.hpp"

// Every read_* function reports what is wrong with its field. What it returns then is never used.
namespace rdma_qos::profile_detail {

/// "did you mean X?", or nothing if no candidate is close.
std::string suggestion(std::string_view word, const std::vector<std::string>& candidates);

/// true, yes and on, or false, no and off.
std::optional<bool> as_switch(const YamlNode& node);

/// One of `keywords`. `allowed` is what a message offers.
std::optional<std::string> read_keyword(const Field& field,
                                        const std::vector<std::string>& keywords,
                                        std::string_view allowed);
std::optional<bool> read_switch(const Field& field, std::string_view allowed);

/// `what` is the kind of number, as in "a number of ports".
std::optional<unsigned> read_integer(const Field& field, unsigned least, unsigned most,
                                     std::string_view what);

/// Such as 10s, 1m30s or 1.5 min. A bare number is seconds.
std::optional<std::chrono::milliseconds> read_duration(const Field& field,
                                                       std::chrono::milliseconds least,
                                                       std::chrono::milliseconds most);
std::string duration_text(std::chrono::milliseconds duration);

}  // namespace rdma_qos::profile_detail
