#include <cmath>

#include "profile/readers.hpp"
#include "rdma_qos/base/text.hpp"

namespace rdma_qos::profile_detail {
namespace {

struct Quantity {
  double number = 0;
  /// As written, since only the letter case tells Gb/s from GB/s.
  std::string unit;
};

std::optional<Quantity> parse_quantity(std::string_view text) {
  if (const std::optional<std::uint64_t> whole = parse_unsigned(text)) {
    return Quantity{static_cast<double>(*whole), ""};
  }
  text = trim(text);
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789."));
  const std::optional<double> number = parse_decimal(digits);
  return number ? std::optional(Quantity{*number, std::string(trim(text.substr(digits.size())))})
                : std::nullopt;
}

/// How many of the smallest unit each spelling is. A bare number has the empty one.
using UnitFactors = std::map<std::string, unsigned>;

struct Measure {
  UnitFactors units;
  double least = 0;
  double most = 0;
  std::string_view allowed;
  std::string_view spelling_hint;
};

/// In the smallest unit.
template <typename Number>
std::optional<Number> read_measured(const Field& field, const Measure& measure) {
  const std::optional<Quantity> quantity = parse_quantity(field.text);
  const auto unit = quantity ? measure.units.find(lower_case(quantity->unit)) : measure.units.end();
  if (!quantity || unit == measure.units.end()) {
    field.reject(measure.allowed, measure.spelling_hint);
    return std::nullopt;
  }
  const double amount = quantity->number * unit->second;
  if (amount < measure.least || amount > measure.most) {
    field.reject(measure.allowed);
    return std::nullopt;
  }
  // Rounding 0.1MiB to a byte changes nothing that matters; rounding 2.5m or 33.3% would.
  if (unit->second == 1 && amount != std::floor(amount)) {
    field.reject(measure.allowed, "write a whole number");
    return std::nullopt;
  }
  return static_cast<Number>(std::llround(amount));
}

/// Each prefix with each ending, every prefix being `step` times the one before.
UnitFactors prefixed_units(std::initializer_list<std::string> prefixes, unsigned step,
                           std::initializer_list<const char*> endings) {
  UnitFactors units;
  std::uint64_t factor = 1;
  for (const std::string& prefix : prefixes) {
    for (const char* ending : endings) {
      units.emplace(prefix + ending, static_cast<unsigned>(factor));
    }
    factor *= step;
  }
  return units;
}

bool counts_bytes(std::string_view unit) {
  return lower_case(unit).find("byte") != std::string::npos ||
         (!unit.empty() && contains(split("B B/s B/S Bps iB iB/s", " "), unit.substr(1)));
}

}  // namespace

std::optional<Rate> read_rate(const Field& field) {
  static const Measure kRates{
      prefixed_units({"k", "m", "g", "t"}, 1000,
                     {"", "b", "bit", "bits", "bps", "b/s", "bit/s", "bits/s"}),
      1, 1e11, "a rate from 1kbit to 100Tbit",
      "write it with a unit, like 10Gbit or 500Mbit, or off for no limit"};
  if (as_switch(field) == false) {
    return Rate{};
  }
  const std::optional<Quantity> quantity = parse_quantity(field.text);
  if (quantity && counts_bytes(quantity->unit)) {
    field.reject(kRates.allowed, "that is bytes a second; write bits, as in 8Gbit for 1GB/s");
    return std::nullopt;
  }
  const auto kilobits = read_measured<std::uint64_t>(field, kRates);
  return kilobits ? std::optional(Rate{*kilobits}) : std::nullopt;
}

std::optional<std::uint32_t> read_size(const Field& field) {
  static const Measure kSizes = [] {
    UnitFactors units = prefixed_units({"", "k", "m", "g"}, 1024, {"", "b", "byte", "bytes"});
    units.insert({{"ki", 1U << 10U}, {"kib", 1U << 10U}, {"mi", 1U << 20U}, {"mib", 1U << 20U}});
    return Measure{units, 0, 64U << 20U, "a size of at most 64MiB",
                   "write it like 256KiB, or in bytes"};
  }();
  return read_measured<std::uint32_t>(field, kSizes);
}

std::optional<unsigned> read_share(const Field& field) {
  static const Measure kShares{
      {{"", 1}, {"%", 1}}, 0, 100, "a share from 0 to 100", "write it like 50 or 50%"};
  return read_measured<unsigned>(field, kShares);
}

std::optional<std::uint64_t> read_in_range(const Field& field, const NumberRange& range) {
  const std::vector<std::string> spellings = split(range.units, " ");
  UnitFactors units{{"", 1}};
  for (const std::string& spelling : spellings) {
    units.emplace(spelling, 1);
  }
  return read_measured<std::uint64_t>(
      field, {units, static_cast<double>(range.least), static_cast<double>(range.most),
              fmt::format("{} from {} to {}{}, or keep", range.what, range.least, range.most,
                          spellings.empty() ? "" : " " + spellings.front()),
              fmt::format("write it like {}", range.example)});
}

std::optional<StormTimeout> read_storm_timeout(const Field& field) {
  // The kernel takes 16 bits, in which 0 stands for off and 65535 for auto.
  static const Measure kTimeouts{
      prefixed_units({"m", ""}, 1000, {"s", "sec", "secs", "second", "seconds"}), 1, 65534,
      "a duration from 1ms to 65534ms, auto, off or keep",
      "write it with a unit, like 100ms or 2s"};
  if (as_switch(field) == false) {
    return StormTimeout{StormTimeout::Kind::kOff};
  }
  if (folded(field.text) == "auto") {
    return StormTimeout{StormTimeout::Kind::kAuto};
  }
  const std::optional<Quantity> quantity = parse_quantity(field.text);
  if (quantity && quantity->number == 0) {
    field.reject(kTimeouts.allowed, "for no timeout, write off");
    return std::nullopt;
  }
  const auto milliseconds = read_measured<unsigned>(field, kTimeouts);
  return StormTimeout::from_number(milliseconds.value_or(0));
}

}  // namespace rdma_qos::profile_detail
