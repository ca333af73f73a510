#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "rdma_qos/base/ranges.hpp"

namespace rdma_qos {

struct Character {
  char32_t code = 0;
  /// Empty if the text does not start with valid UTF-8.
  std::string_view bytes;
};

Character first_character(std::string_view text);

/// Makes outside text safe for one line of a terminal or a log: control characters, direction
/// overrides and bytes that are not UTF-8 become \xNN.
std::string printable(std::string_view text);

/// Puts `escape` before each of the `special` bytes.
std::string escaped(std::string_view text, std::string_view special, std::string_view escape);

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);

template <typename Range, typename Convert = std::identity>
std::string join(const Range& parts, std::string_view separator, Convert text_of = {}) {
  return fmt::format("{}", fmt::join(transformed(parts, text_of), separator));
}

/// As in 2026-12-26T03:12:00Z.
std::string utc_time(std::chrono::system_clock::time_point time);
/// "1 port", "2 ports".
std::string count_of(std::size_t count, std::string_view noun);
/// The non-empty pieces between any of the separators.
std::vector<std::string> split(std::string_view text, std::string_view separators);

/// All of `text`, less surrounding space, as a decimal number, or as hex after "0x". Never octal.
std::optional<std::uint64_t> parse_unsigned(std::string_view text);

/// All of `text` as digits with at most one point.
std::optional<double> parse_decimal(std::string_view text);

/// The candidate that `word` is most likely a typing mistake for, if any is close.
std::optional<std::string> closest_match(std::string_view word,
                                         const std::vector<std::string>& candidates);

/// Empty if it is not set.
std::string_view environment_variable(const char* name);
/// All of it, as NAME=VALUE.
std::vector<std::string> whole_environment();

/// The name of an enumerator, from the names of all in their order. `Last` is the last enumerator.
template <auto Last, typename... Names>
std::string_view name_among(decltype(Last) value, Names... names) {
  static_assert(sizeof...(names) == static_cast<std::size_t>(Last) + 1, "each needs a name");
  return std::array{std::string_view(names)...}.at(static_cast<std::size_t>(value));
}

/// FNV-1a, in 16 hex digits. It tells texts apart, and is no defence against forgery.
std::string hash_of(std::string_view text);

}  // namespace rdma_qos
