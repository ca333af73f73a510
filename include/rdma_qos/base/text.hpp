#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rdma_qos {

/// Makes outside text safe for one line of a terminal or a log: control characters, direction
/// overrides and bytes that are not UTF-8 become \xNN.
std::string printable(std::string_view text);

std::string_view trim(std::string_view text);
std::string join(const std::vector<std::string>& parts, std::string_view separator);
/// The non-empty pieces between any of the separators.
std::vector<std::string> split(std::string_view text, std::string_view separators);

/// All of `text`, less surrounding space, as a decimal number, or as hex after "0x". Never octal.
std::optional<std::uint64_t> parse_unsigned(std::string_view text);

/// The candidate that `word` is most likely a typing mistake for, if any is close.
std::optional<std::string> closest_match(std::string_view word,
                                         const std::vector<std::string>& candidates);

}  // namespace rdma_qos
