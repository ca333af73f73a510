#include "rdma_qos/model/json.hpp"

namespace rdma_qos {
namespace {

Json json_of_map(const DscpMap& map) {
  Json object = Json::object();
  for (std::size_t dscp = 0; dscp < map.size(); ++dscp) {
    if (const std::optional<Priority> priority = map[dscp]) {
      object[std::to_string(dscp)] = priority->value();
    }
  }
  return object;
}

Json json_of_buffer(const Buffer& buffer) {
  return {{"priorities", json_of(buffer.priorities)}, {"size", buffer.bytes}};
}

Json json_of_class(const TrafficClass& entry) {
  Json object{{"priorities", json_of(entry.priorities)}};
  if (entry.share) {
    object["share"] = *entry.share;
  } else {
    object[entry.vendor_scheduled ? "vendor" : "strict"] = true;
  }
  if (entry.max_rate) {
    object["max_rate"] = to_string(*entry.max_rate);
  }
  return object;
}

}  // namespace

Json json_of(const Value& value) {
  const Overloaded convert{
      [](std::monostate) -> Json { return nullptr; },
      [](bool on) -> Json { return on; },
      [](std::uint64_t number) -> Json { return number; },
      []<BoundedNumber T>(const T& number) -> Json { return number.value(); },
      [](GlobalPause pause) {
        return pause.rx == pause.tx ? Json(pause.rx) : Json(to_string(pause));
      },
      [](PrioritySet priorities) -> Json {
        return transformed(priorities.members(), &Priority::value);
      },
      [](const PrioritySwitches& switches) { return json_of(switches.on); },
      [](const DscpMap& map) { return json_of_map(map); },
      [](const DscpRules& rules) { return json_of_map(rules.listed()); },
      [](const std::vector<Buffer>& buffers) -> Json {
        return transformed(buffers, json_of_buffer);
      },
      [](const TrafficClasses& classes) -> Json { return transformed(classes, json_of_class); },
      [](const DcqcnValues& values) -> Json { return values; },
      [](const DcqcnByDriver& drivers) -> Json { return drivers; },
      [&]<typename T>(const T&) -> Json { return to_string(value); }};
  return std::visit(convert, value);
}

std::string json_text(const Json& document, int indent) {
  // Escaping all but ASCII keeps a terminal's control characters, C1 included, out of the output.
  return document.dump(indent, ' ', true, Json::error_handler_t::replace) + "\n";
}

}  // namespace rdma_qos
