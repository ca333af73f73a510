#include "rdma_qos/model/originals.hpp"

#include <vector>

#include <fmt/format.h>

namespace rdma_qos {
namespace {

/// An unlisted DSCP, an override that is off, or a strict class.
constexpr std::uint64_t kNoNumber = 256;
constexpr std::uint64_t kVendorScheduled = 257;
constexpr std::uint64_t kAutomaticTimeout = 65535;
constexpr std::uint64_t kRxPause = 1;
constexpr std::uint64_t kTxPause = 2;

std::string part_name(Setting setting, std::size_t index, std::string_view field = "") {
  return fmt::format("{}.{}{}", name_of(setting), index, field);
}

class Flattener {
 public:
  Flattener(Setting setting, Knobs& numbers) : setting_(setting), numbers_(numbers) {}

  void operator()(std::monostate /*unknown*/) const {}
  void operator()(std::uint64_t number) const { numbers_.emplace(name_of(setting_), number); }
  void operator()(PrioritySet priorities) const { (*this)(std::uint64_t{priorities.mask()}); }
  void operator()(Trust trust) const { (*this)(std::uint64_t{trust == Trust::kDscp ? 1U : 0U}); }
  void operator()(RoceMode mode) const { (*this)(std::uint64_t{mode == RoceMode::kV2 ? 2U : 1U}); }

  template <typename Tag, unsigned Count>
  void operator()(Bounded<Tag, Count> number) const {
    (*this)(std::uint64_t{number.value()});
  }

  void operator()(bool on) const {
    if (setting_ == Setting::kGlobalPause) {
      (*this)(on ? kRxPause | kTxPause : 0);
    } else {
      (*this)(kNoNumber);
    }
  }

  /// Any other text only sums up knobs.
  void operator()(const std::string& text) const {
    if (setting_ == Setting::kGlobalPause) {
      (*this)(text == "rx" ? kRxPause : kTxPause);
    }
  }

  void operator()(StormTimeout timeout) const {
    (*this)(timeout.kind == StormTimeout::Kind::kAuto
                ? kAutomaticTimeout
                : static_cast<std::uint64_t>(timeout.duration.count()));
  }

  void operator()(PrioritySwitches switches) const {
    for (const Priority priority : (switches.on | switches.off).members()) {
      numbers_.emplace(part_name(setting_, priority.value()),
                       switches.on.contains(priority) ? 1 : 0);
    }
  }

  void operator()(const DscpMap& map) const {
    for (std::size_t dscp = 0; dscp < map.size(); ++dscp) {
      numbers_.emplace(part_name(setting_, dscp), map[dscp] ? map[dscp]->value() : kNoNumber);
    }
  }

  void operator()(const DcqcnValues& values) const {
    for (const auto& [name, value] : values) {
      numbers_.emplace(fmt::format("{}.{}", name_of(setting_), name), value);
    }
  }

  void operator()(const std::vector<Buffer>& buffers) const {
    // A read leaves out the empty ones at the end, and they have to become empty again.
    for (std::size_t index = 0; index < Priority::kCount; ++index) {
      const Buffer buffer = index < buffers.size() ? buffers[index] : Buffer{};
      numbers_.emplace(part_name(setting_, index, ".priorities"), buffer.priorities.mask());
      numbers_.emplace(part_name(setting_, index, ".bytes"), buffer.bytes);
    }
  }

  void operator()(const TrafficClasses& classes) const {
    if (numbers_.contains(part_name(setting_, 0, ".priorities"))) {
      return;
    }
    for (std::size_t index = 0; index < classes.size(); ++index) {
      const TrafficClass& entry = classes[index];
      numbers_.emplace(part_name(setting_, index, ".priorities"), entry.priorities.mask());
      numbers_.emplace(part_name(setting_, index, ".share"),
                       entry.vendor_scheduled ? kVendorScheduled : entry.share.value_or(kNoNumber));
      numbers_.emplace(part_name(setting_, index, ".max_kbps"),
                       entry.max_rate.value_or(Rate{}).kilobits_per_second);
    }
  }

 private:
  Setting setting_;
  Knobs& numbers_;
};

template <typename T>
Value bounded_value(std::uint64_t number, const Value& otherwise = {}) {
  const std::optional<T> value = T::from(number);
  return value ? Value(*value) : otherwise;
}

Value pause_from(std::uint64_t directions) {
  if (directions == kRxPause || directions == kTxPause) {
    return std::string(directions == kRxPause ? "rx" : "tx");
  }
  return directions != 0;
}

StormTimeout storm_timeout_from(std::uint64_t number) {
  using Kind = StormTimeout::Kind;
  if (number == 0 || number >= kAutomaticTimeout) {
    return {number == 0 ? Kind::kOff : Kind::kAuto};
  }
  return {Kind::kAfter, std::chrono::milliseconds(number)};
}

Value single_value(Setting setting, std::uint64_t number) {
  switch (setting) {
    case Setting::kTrust:
      return number != 0 ? Trust::kDscp : Trust::kPcp;
    case Setting::kPfc:
      return PrioritySet::from_mask(static_cast<unsigned>(number));
    case Setting::kGlobalPause:
      return pause_from(number);
    case Setting::kPfcStormTimeout:
      return storm_timeout_from(number);
    case Setting::kCnpDscp:
      return bounded_value<Dscp>(number);
    case Setting::kCnpPriority:
      return bounded_value<Priority>(number);
    case Setting::kCmaRoceTos:
      return bounded_value<Tos>(number);
    case Setting::kForceTos:
      return bounded_value<Tos>(number, false);
    case Setting::kRoceMode:
      return number == 1 ? RoceMode::kV1 : RoceMode::kV2;
    default:
      return number;
  }
}

Value switches_from(const Originals& originals, Setting setting) {
  PrioritySwitches switches;
  for (const Priority priority : Priority::all()) {
    if (const auto on = originals.number(part_name(setting, priority.value()))) {
      (*on != 0 ? switches.on : switches.off).insert(priority);
    }
  }
  return switches == PrioritySwitches{} ? Value() : Value(switches);
}

Value dscp_map_from(const Originals& originals) {
  DscpMap map;
  for (std::size_t dscp = 0; dscp < map.size(); ++dscp) {
    const auto priority = originals.number(part_name(Setting::kDscpMap, dscp));
    if (!priority) {
      return {};
    }
    map[dscp] = Priority::from(*priority);
  }
  return map;
}

Value dcqcn_from(const Originals& originals) {
  const std::string prefix = fmt::format("{}.", name_of(Setting::kDcqcn));
  DcqcnValues values;
  for (const auto& [name, number] : originals.numbers()) {
    if (name.starts_with(prefix)) {
      values.emplace(name.substr(prefix.size()), number);
    }
  }
  return values.empty() ? Value() : Value(values);
}

/// `complete` gets a function that gives each further field of one class or buffer.
template <typename Part, typename Complete>
Value layout_from(const Originals& originals, Setting setting, Complete complete) {
  std::vector<Part> parts;
  for (std::size_t index = 0; index < Priority::kCount; ++index) {
    const auto mask = originals.number(part_name(setting, index, ".priorities"));
    if (!mask) {
      break;
    }
    parts.push_back({.priorities = PrioritySet::from_mask(static_cast<unsigned>(*mask))});
    complete(parts.back(), [&](std::string_view field) {
      return originals.number(part_name(setting, index, field)).value_or(0);
    });
  }
  return parts.empty() ? Value() : Value(parts);
}

}  // namespace

std::string link_knob(int link_index, std::string_view what) {
  return fmt::format("link.{}.{}", link_index, what);
}

bool is_about_a_link(const std::string& particular) {
  return particular.starts_with("link.");
}

void Originals::add(Setting setting, const Value& value) {
  std::visit(Flattener(setting, numbers_), value);
}

void Originals::add(const Knobs& knobs) {
  numbers_.insert(knobs.begin(), knobs.end());
}

void Originals::erase(Scope scope) {
  std::erase_if(numbers_, [&](const auto& entry) {
    const std::optional<Setting> setting =
        setting_named(entry.first.substr(0, entry.first.find('.')));
    return setting && scope_of(*setting) == scope;
  });
}

std::optional<std::uint64_t> Originals::number(const std::string& name) const {
  const auto found = numbers_.find(name);
  return found == numbers_.end() ? std::nullopt : std::optional(found->second);
}

Value Originals::value(Setting setting) const {
  if (empty()) {
    return {};
  }
  switch (setting) {
    case Setting::kEcnNp:
    case Setting::kEcnRp:
      return switches_from(*this, setting);
    case Setting::kDscpMap:
      return dscp_map_from(*this);
    case Setting::kDcqcn:
      return dcqcn_from(*this);
    case Setting::kBuffers:
      return layout_from<Buffer>(*this, setting, [](Buffer& buffer, const auto& field) {
        buffer.bytes = static_cast<std::uint32_t>(field(".bytes"));
      });
    case Setting::kTrafficClasses:
      return layout_from<TrafficClass>(*this, setting, [](TrafficClass& entry, const auto& field) {
        const std::uint64_t share = field(".share");
        entry.share =
            share < kNoNumber ? std::optional(static_cast<unsigned>(share)) : std::nullopt;
        entry.vendor_scheduled = share == kVendorScheduled;
        entry.max_rate = Rate{field(".max_kbps")};
      });
    default:
      const std::optional<std::uint64_t> single = number(std::string(name_of(setting)));
      return single ? single_value(setting, *single) : Value();
  }
}

}  // namespace rdma_qos
