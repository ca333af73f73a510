#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include "profile/readers.hpp"
#include "rdma_qos/base/text.hpp"

namespace rdma_qos {
namespace profile_detail {
namespace {

struct TimeUnit {
  std::string_view names;
  std::chrono::milliseconds length;
};

/// The longest first; the first name is the one that is printed.
constexpr std::array kTimeUnits{
    TimeUnit{"h hr hrs hour hours", std::chrono::hours(1)},
    TimeUnit{"m min mins minute minutes", std::chrono::minutes(1)},
    TimeUnit{"s sec secs second seconds", std::chrono::seconds(1)},
    TimeUnit{"ms msec millisecond milliseconds", std::chrono::milliseconds(1)},
};

/// Removes from the front of `text`, and returns, the run of `characters` and any space after it.
std::string_view take(std::string_view& text, std::string_view characters) {
  const std::string_view run = text.substr(0, text.find_first_not_of(characters));
  text = trim(text.substr(run.size()));
  return run;
}

}  // namespace

std::string suggestion(std::string_view word, const std::vector<std::string>& candidates) {
  const std::optional<std::string> match = closest_match(folded(word), candidates);
  return match ? fmt::format("did you mean {}?", *match) : "";
}

std::optional<bool> as_switch(const Field& field) {
  const std::string word = folded(field.text);
  if (word == "true" || word == "yes" || word == "on") {
    return true;
  }
  if (word == "false" || word == "no" || word == "off") {
    return false;
  }
  return std::nullopt;
}

std::optional<std::string> read_keyword(const Field& field,
                                        const std::vector<std::string>& keywords,
                                        std::string_view allowed) {
  std::string word = folded(field.text);
  if (contains(keywords, word)) {
    return word;
  }
  field.reject(allowed, suggestion(word, keywords));
  return std::nullopt;
}

std::optional<bool> read_switch(const Field& field, std::string_view allowed) {
  const std::optional<bool> value = as_switch(field);
  if (!value) {
    field.reject(allowed, suggestion(field.text, {"true", "false", "off"}));
  }
  return value;
}

std::optional<std::chrono::milliseconds> read_duration(const Field& field,
                                                       std::chrono::milliseconds least,
                                                       std::chrono::milliseconds most) {
  const std::optional<double> count = parse_milliseconds(folded(field.text));
  if (count && *count >= static_cast<double>(least.count()) &&
      *count <= static_cast<double>(most.count())) {
    return std::chrono::milliseconds(std::llround(*count));
  }
  field.reject(fmt::format("a duration from {} to {}", duration_text(least), duration_text(most)),
               count ? "" : "write it like 30s or 1m30s");
  return std::nullopt;
}

std::string duration_text(std::chrono::milliseconds duration) {
  const auto* unit = kTimeUnits.begin();
  while (duration.count() % unit->length.count() != 0) {
    ++unit;
  }
  return fmt::format("{}{}", duration / unit->length, split(unit->names, " ").front());
}

std::uint64_t read_integer(const Field& field, std::uint64_t least, std::uint64_t most,
                           std::string_view what) {
  const std::optional<std::uint64_t> number = parse_unsigned(field.text);
  if (!number || *number < least || *number > most) {
    field.reject(fmt::format("{} from {} to {}", what, least, most));
  }
  return number.value_or(0);
}

}  // namespace profile_detail

std::optional<double> parse_milliseconds(std::string_view text) {
  using namespace profile_detail;
  const bool bare_number = text.find_first_not_of("0123456789.") == std::string_view::npos;
  double total = 0;
  // Units must get shorter, which also bounds the work.
  const auto* unit = kTimeUnits.begin();
  do {
    const std::string_view digits = take(text, "0123456789.");
    const std::string_view name = bare_number ? "s" : take(text, "abcdefghijklmnopqrstuvwxyz");
    unit = std::find_if(unit, kTimeUnits.end(), [&](const TimeUnit& candidate) {
      return contains(split(candidate.names, " "), name);
    });
    const std::optional<double> number = parse_decimal(digits);
    if (unit == kTimeUnits.end() || !number) {
      return std::nullopt;
    }
    total += *number * static_cast<double>(unit->length.count());
    ++unit;
  } while (!text.empty());
  return total;
}

}  // namespace rdma_qos
