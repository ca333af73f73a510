#include <fmt/format.h>

#include "rdma_qos/reconcile/history.hpp"

namespace rdma_qos {
namespace {

/// An unlisted DSCP, or a strict class.
constexpr std::uint64_t kNoNumber = 256;
constexpr std::uint64_t kVendorScheduled = 257;

/// The numbers of one setting, without its name and the dot after that.
using Parts = std::map<std::string, std::uint64_t>;

Parts parts_of(PrioritySwitches switches) {
  Parts parts;
  for (const Priority priority : (switches.on | switches.off).members()) {
    parts[std::to_string(priority.value())] = switches.on.contains(priority) ? 1 : 0;
  }
  return parts;
}

Parts parts_of(const DscpMap& map) {
  Parts parts;
  for (const std::optional<Priority> priority : map) {
    parts.emplace(std::to_string(parts.size()), priority ? priority->value() : kNoNumber);
  }
  return parts;
}

Parts parts_of(std::vector<Buffer> buffers) {
  Parts parts;
  // A read leaves out the empty ones at the end, and they have to become empty again.
  buffers.resize(Priority::kCount);
  for (std::size_t index = 0; index < buffers.size(); ++index) {
    parts[fmt::format("{}.priorities", index)] = buffers[index].priorities.mask();
    parts[fmt::format("{}.bytes", index)] = buffers[index].bytes;
  }
  return parts;
}

Parts parts_of(const TrafficClasses& classes) {
  Parts parts;
  for (std::size_t index = 0; index < classes.size(); ++index) {
    const TrafficClass& entry = classes[index];
    parts[fmt::format("{}.priorities", index)] = entry.priorities.mask();
    parts[fmt::format("{}.share", index)] =
        entry.vendor_scheduled ? kVendorScheduled : entry.share.value_or(kNoNumber);
    parts[fmt::format("{}.max_kbps", index)] = entry.max_rate.value_or(Rate{}).kilobits_per_second;
  }
  return parts;
}

Value switches_from(const Parts& parts) {
  PrioritySwitches switches;
  for (const Priority priority : Priority::all()) {
    if (const auto on = parts.find(std::to_string(priority.value())); on != parts.end()) {
      (on->second != 0 ? switches.on : switches.off).insert(priority);
    }
  }
  return switches;
}

Value dscp_map_from(const Parts& parts) {
  DscpMap map;
  for (std::size_t dscp = 0; dscp < map.size(); ++dscp) {
    const auto part = parts.find(std::to_string(dscp));
    if (part == parts.end()) {
      return {};
    }
    map[dscp] = Priority::from(part->second);
  }
  return map;
}

Value layout_from(Parts parts, ValueKind kind) {
  std::vector<Buffer> buffers;
  TrafficClasses classes;
  for (std::size_t index = 0;
       index < Priority::kCount && parts.contains(fmt::format("{}.priorities", index)); ++index) {
    const auto field = [&](const char* name) { return parts[fmt::format("{}.{}", index, name)]; };
    const PrioritySet priorities =
        PrioritySet::from_mask(static_cast<unsigned>(field("priorities")));
    const std::uint64_t share = field("share");
    buffers.push_back({priorities, static_cast<std::uint32_t>(field("bytes"))});
    classes.push_back(
        {priorities, share < kNoNumber ? std::optional(static_cast<unsigned>(share)) : std::nullopt,
         Rate{field("max_kbps")}, share == kVendorScheduled});
  }
  return buffers.empty() ? Value() : kind == ValueKind::kBuffers ? Value(buffers) : Value(classes);
}

}  // namespace

void add_original(Originals& originals, Setting setting, const Value& value) {
  const std::string name(name_of(setting));
  // The row of a switch shows what it brings about, and its driver notes that as knobs.
  if (info_of(setting).kind == ValueKind::kSwitch && !std::holds_alternative<bool>(value)) {
    return;
  }
  if (const std::optional<std::uint64_t> number = number_of_value(setting, value)) {
    originals.emplace(name, *number);
  }
  const Overloaded take_apart{
      [](const DcqcnValues& values) { return values; },
      // DCBX is only ever taken over, so there is nothing to hand back to the host.
      [](const DcbxMode& mode) {
        return mode.host_owns() ? Parts() : Parts{{"flags", mode.flags}};
      },
      [](const PrioritySwitches& switches) { return parts_of(switches); },
      [](const DscpMap& map) { return parts_of(map); },
      [](const std::vector<Buffer>& buffers) { return parts_of(buffers); },
      [](const TrafficClasses& classes) { return parts_of(classes); },
      [](const auto&) { return Parts(); }};
  for (const auto& [part, number] : std::visit(take_apart, value)) {
    originals.emplace(fmt::format("{}.{}", name, part), number);
  }
}

Value original_value(const Originals& originals, Setting setting) {
  const std::string name(name_of(setting));
  Parts parts;
  // "/" follows "." in ASCII.
  for (auto part = originals.lower_bound(name + "."), end = originals.lower_bound(name + "/");
       part != end; ++part) {
    parts.emplace_hint(parts.end(), part->first.substr(name.size() + 1), part->second);
  }
  if (parts.empty()) {
    return originals.contains(name) ? value_of_number(setting, originals.at(name)) : Value();
  }
  switch (const ValueKind kind = info_of(setting).kind) {
    case ValueKind::kDcqcn:
      return parts;
    case ValueKind::kDcbxMode:
      return DcbxMode{static_cast<std::uint8_t>(parts["flags"])};
    case ValueKind::kPrioritySwitches:
      return switches_from(parts);
    case ValueKind::kDscpMap:
      return dscp_map_from(parts);
    case ValueKind::kBuffers:
    case ValueKind::kClasses:
      return layout_from(parts, kind);
    default:
      return {};
  }
}

}  // namespace rdma_qos
