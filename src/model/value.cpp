#include "rdma_qos/model/value.hpp"

#include <functional>
#include <numeric>
#include <tuple>

#include <fmt/format.h>

#include "rdma_qos/base/text.hpp"
#include "rdma_qos/model/plan.hpp"

namespace rdma_qos {
namespace {

std::vector<std::string> differences(const DscpMap& map, const DscpMap& base, bool is_worded) {
  std::vector<std::string> pairs;
  for (std::size_t dscp = 0; dscp < map.size(); ++dscp) {
    if (const std::optional<Priority> own = map[dscp]; own != base[dscp]) {
      const char* const link = !is_worded ? ":" : pairs.empty() ? " on priority " : " on ";
      pairs.push_back(fmt::format("{}{}{}", dscp, is_worded && !own ? " " : link,
                                  own ? std::to_string(own->value()) : "unlisted"));
    }
  }
  return pairs;
}

/// Names the rule that covers most of the 64 entries, then the exceptions: "DSCP/8 48:7".
std::string describe(const DscpMap& map, bool is_worded = false) {
  DscpMap best;
  std::string best_rule;
  auto fewest = std::ranges::count_if(map, [](auto entry) { return entry.has_value(); });
  const auto consider = [&](const DscpMap& base, const std::string& rule) {
    const int parts = std::inner_product(map.begin(), map.end(), base.begin(), 1, std::plus(),
                                         std::not_equal_to());
    if (parts < fewest) {
      std::tie(best, best_rule, fewest) = std::tie(base, rule, parts);
    }
  };
  consider(DscpRules{}.whole(), is_worded ? "the standard map" : "DSCP/8");
  // No rule can do better than one part.
  for (unsigned priority = 0; priority < Priority::kCount && fewest > 1; ++priority) {
    consider(DscpRules{.others = Priority(priority)}.listed(),
             (is_worded ? "all on priority " : "default:") + std::to_string(priority));
  }
  const std::string rest = join(differences(map, best, is_worded), is_worded ? ", " : " ");
  if (rest.empty()) {
    return best_rule.empty() ? "none" : best_rule;
  }
  const char* const link = best_rule.empty() ? "" : is_worded ? " with " : " ";
  return best_rule + link + (is_worded ? "DSCP " : "") + rest;
}

std::string describe(const PrioritySwitches& switches) {
  if (switches.on.empty() || switches.off.empty()) {
    return (switches.on.empty() ? "off for " : "on for ") + to_string(switches.on | switches.off);
  }
  return fmt::format("on for {}, off for {}", to_string(switches.on), to_string(switches.off));
}

std::string describe(const std::vector<Buffer>& buffers) {
  std::vector<std::string> parts;
  for (std::size_t index = 0; index < buffers.size(); ++index) {
    const auto& [priorities, bytes] = buffers[index];
    parts.push_back(fmt::format("buffer {} [{}] {} bytes", index, to_string(priorities), bytes));
  }
  return join(parts, "; ");
}

std::string describe(const TrafficClasses& classes) {
  std::vector<std::string> parts;
  for (std::size_t index = 0; index < classes.size(); ++index) {
    const TrafficClass& entry = classes[index];
    const std::string scheduling = entry.share              ? fmt::format("{}%", *entry.share)
                                   : entry.vendor_scheduled ? "vendor"
                                                            : "strict";
    parts.push_back(fmt::format("TC{} [{}] {}{}", index, to_string(entry.priorities), scheduling,
                                entry.max_rate ? " max " + to_string(*entry.max_rate) : ""));
  }
  return join(parts, "; ");
}

std::string describe(const DcqcnValues& values) {
  return join(values, " ",
              [](const auto& entry) { return fmt::format("{}={}", entry.first, entry.second); });
}

}  // namespace

std::string to_string(const Value& value) {
  using Text = std::string;
  const Overloaded text_of{
      [](std::monostate) -> Text { return "unknown"; },
      [](bool on) -> Text { return on ? "on" : "off"; },
      [](std::uint64_t number) { return std::to_string(number); },
      [](const Text& text) { return text; },
      [](BoundedNumber auto number) { return std::to_string(number.value()); },
      [](PrioritySet priorities) { return to_string(priorities); },
      [](Trust trust) -> Text { return trust == Trust::kDscp ? "dscp" : "pcp"; },
      [](RoceMode mode) -> Text { return mode == RoceMode::kV2 ? "v2" : "v1"; },
      [](DcbxMode mode) -> Text { return mode.host_owns() ? "host" : "firmware"; },
      [](GlobalPause pause) -> Text {
        return std::array{"off", "rx", "tx", "on"}.at(pause.directions());
      },
      [](StormTimeout timeout) { return to_string(timeout); },
      [](const DscpRules& rules) { return describe(rules.listed()); },
      [](const DcqcnByDriver& drivers) {
        return join(drivers, " ", [](const auto& driver) { return describe(driver.second); });
      },
      [](const PrioritySwitches& switches) { return describe(switches); },
      [](const DscpMap& map) { return describe(map); },
      [](const std::vector<Buffer>& buffers) { return describe(buffers); },
      [](const TrafficClasses& classes) { return describe(classes); },
      [](const DcqcnValues& values) { return describe(values); }};
  return std::visit(text_of, value);
}

std::string in_words(const Value& value) {
  const DscpMap* const map = std::get_if<DscpMap>(&value);
  return map != nullptr ? describe(*map, true) : to_string(value);
}

}  // namespace rdma_qos
