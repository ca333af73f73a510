#include "rdma_qos/model/value.hpp"

#include <functional>
#include <numeric>
#include <tuple>

#include <fmt/format.h>

#include "rdma_qos/base/text.hpp"

namespace rdma_qos {
namespace {

std::vector<std::string> differences(const DscpMap& map, const DscpMap& base) {
  std::vector<std::string> pairs;
  for (std::size_t dscp = 0; dscp < map.size(); ++dscp) {
    if (map[dscp] != base[dscp]) {
      pairs.push_back(
          fmt::format("{}:{}", dscp, map[dscp] ? std::to_string(map[dscp]->value()) : "unlisted"));
    }
  }
  return pairs;
}

std::size_t count_differences(const DscpMap& map, const DscpMap& base) {
  return std::inner_product(map.begin(), map.end(), base.begin(), std::size_t{0}, std::plus(),
                            std::not_equal_to());
}

/// Names the rule that covers most of the 64 entries, then the exceptions: "DSCP/8 48:7".
std::string describe(const DscpMap& map) {
  DscpMap best;
  std::string best_rule;
  std::size_t fewest_parts = count_differences(map, best);
  const auto consider = [&](const DscpMap& base, const std::string& rule) {
    if (const std::size_t parts = 1 + count_differences(map, base); parts < fewest_parts) {
      std::tie(best, best_rule, fewest_parts) = std::tie(base, rule, parts);
    }
  };
  DscpMap base;
  for (const Dscp dscp : Dscp::all()) {
    base[dscp.value()] = default_priority(dscp);
  }
  consider(base, "DSCP/8");
  for (const Priority priority : Priority::all()) {
    base.fill(priority);
    consider(base, "default:" + std::to_string(priority.value()));
  }
  std::vector<std::string> parts = differences(map, best);
  if (!best_rule.empty()) {
    parts.insert(parts.begin(), best_rule);
  }
  return parts.empty() ? "none" : join(parts, " ");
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
  std::vector<std::string> parts;
  for (const auto& [name, value] : values) {
    parts.push_back(fmt::format("{}={}", name, value));
  }
  return join(parts, " ");
}

std::string describe(StormTimeout timeout) {
  return to_string(timeout);
}

std::string describe(std::monostate /*unknown*/) {
  return "unknown";
}
std::string describe(bool on) {
  return on ? "on" : "off";
}
std::string describe(std::uint64_t number) {
  return std::to_string(number);
}
std::string describe(const std::string& text) {
  return text;
}
std::string describe(PrioritySet priorities) {
  return to_string(priorities);
}
std::string describe(Trust trust) {
  return to_string(trust);
}
std::string describe(RoceMode mode) {
  return to_string(mode);
}

template <typename Tag, unsigned Count>
std::string describe(Bounded<Tag, Count> number) {
  return std::to_string(number.value());
}

}  // namespace

std::string to_string(const Value& value) {
  return std::visit([](const auto& alternative) { return describe(alternative); }, value);
}

}  // namespace rdma_qos
