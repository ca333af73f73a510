#include "rdma_qos/drivers/common/classes.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace rdma_qos {
namespace {

bool tables_match(const ClassLayout& layout, const Ets::Tables& actual) {
  const Ets::Tables& desired = layout.tables;
  for (std::size_t index = 0; index < layout.count; ++index) {
    // Drivers report the share of a strict class as 0 or as 100.
    const bool share_matters = desired.algorithm[index] == Ets::kShared &&
                               (desired.share[index] != 0 || !layout.zero_shares_are_unreadable);
    if (desired.algorithm[index] != actual.algorithm[index] ||
        (share_matters && desired.share[index] != actual.share[index])) {
      return false;
    }
  }
  return desired.class_of_priority == actual.class_of_priority;
}

MaxRates with_rates(MaxRates rates, const ClassLayout& layout) {
  for (std::size_t index = 0; index < rates.size(); ++index) {
    rates[index] = layout.rates[index].value_or(rates[index]);
  }
  return rates;
}

}  // namespace

bool ClassLayout::has_rates() const {
  return std::ranges::any_of(
      rates, [](const std::optional<Rate>& rate) { return rate.value_or(Rate{}) != Rate{}; });
}

std::optional<ClassLayout> layout_of(const std::optional<TrafficClasses>& classes) {
  if (!classes) {
    return std::nullopt;
  }
  ClassLayout layout{.desired = *classes, .count = classes->size()};
  for (std::size_t index = 0; index < classes->size(); ++index) {
    const TrafficClass& entry = (*classes)[index];
    for (const Priority priority : entry.priorities.members()) {
      layout.tables.class_of_priority[priority.value()] = static_cast<std::uint8_t>(index);
    }
    const std::uint8_t unshared = entry.vendor_scheduled ? Ets::kVendor : Ets::kStrict;
    layout.tables.algorithm[index] = entry.share ? Ets::kShared : unshared;
    layout.tables.share[index] = static_cast<std::uint8_t>(entry.share.value_or(0));
    layout.rates[index] = entry.max_rate;
  }
  return layout;
}

ClassSteps compare_classes(const PortSnapshot& port, const std::optional<ClassLayout>& layout,
                           std::string problem, PlanBuilder& plan) {
  const Reading<Ets> ets = port.part(&DcbState::ets);
  const Reading<MaxRates> offered = port.part(&DcbState::max_rates);
  const MaxRates rates = offered.value_or({});
  Reading<TrafficClasses> actual = ets.transform(
      [&](const Ets& read) { return classes_in(read.own, rates, layout ? layout->count : 1); });
  if (ets && layout && layout->has_rates() && !offered && problem.empty()) {
    actual = offered.error();
  }
  const auto accepts = [&] {
    return problem.empty() && tables_match(*layout, ets->own) &&
           with_rates(rates, *layout) == rates;
  };
  if (!plan.compare_with(Setting::kTrafficClasses, layout ? Value(layout->desired) : Value(),
                         actual, accepts)) {
    return {};
  }
  if (problem.empty() && ets->capability != 0 && layout.value().count > ets->capability) {
    problem = fmt::format("this port has {} traffic classes, not {}", ets->capability,
                          layout.value().count);
  }
  if (!problem.empty()) {
    plan.refuse(Setting::kTrafficClasses, problem, "change the profile");
    return {};
  }

  ClassSteps steps;
  if (!tables_match(layout.value(), ets->own)) {
    Ets changed = *ets;
    changed.own = layout.value().tables;
    steps.ets =
        Step{.description = "set traffic_classes to " + to_string(Value(layout.value().desired)),
             .action = SetEts{changed},
             .serves = {Setting::kTrafficClasses}};
  }
  if (const MaxRates changed = with_rates(rates, layout.value()); changed != rates) {
    steps.rates = Step{.description = "set the classes' rate limits",
                       .action = SetMaxRates{changed},
                       .serves = {Setting::kTrafficClasses}};
  }
  return steps;
}

TrafficClasses classes_in(const Ets::Tables& tables, const MaxRates& rates, std::size_t count) {
  TrafficClasses classes;
  for (std::size_t index = 0; index < tables.algorithm.size(); ++index) {
    const std::uint8_t algorithm = tables.algorithm[index];
    classes.push_back(
        {.priorities = priorities_at(tables.class_of_priority, index),
         .share = algorithm == Ets::kShared ? std::optional<unsigned>(tables.share[index])
                                            : std::nullopt,
         .max_rate = rates[index] != Rate{} ? std::optional(rates[index]) : std::nullopt,
         .vendor_scheduled = algorithm != Ets::kShared && algorithm != Ets::kStrict});
  }
  while (classes.size() > count && classes.back().priorities.empty()) {
    classes.pop_back();
  }
  return classes;
}

std::vector<Buffer> buffers_in(const BufferLayout& layout, std::size_t count) {
  std::vector<Buffer> buffers;
  buffers.reserve(layout.bytes.size());
  for (std::size_t index = 0; index < layout.bytes.size(); ++index) {
    buffers.push_back({priorities_at(layout.buffer_of_priority, index), layout.bytes[index]});
  }
  while (buffers.size() > count && buffers.back() == Buffer{}) {
    buffers.pop_back();
  }
  return buffers;
}

BufferLayout with_buffers(BufferLayout layout, const std::vector<Buffer>& buffers) {
  for (std::size_t index = 0; index < buffers.size(); ++index) {
    layout.bytes[index] = buffers[index].bytes;
    for (const Priority priority : buffers[index].priorities.members()) {
      layout.buffer_of_priority[priority.value()] = static_cast<std::uint8_t>(index);
    }
  }
  return layout;
}

}  // namespace rdma_qos
