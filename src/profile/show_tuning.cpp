#include "profile/show_tuning.hpp"

namespace rdma_qos::profile_detail {

Value show_traffic_classes(const TrafficClasses& classes) {
  Value list = list_value({});
  for (const TrafficClass& traffic_class : classes) {
    Value map;
    map.add("priorities", show_priorities(traffic_class.priorities));
    if (traffic_class.share) {
      map.add("share", number_value(*traffic_class.share));
    } else {
      map.add("strict", boolean_value(true));
    }
    if (traffic_class.max_rate) {
      map.add("max_rate", keyword_value(to_string(*traffic_class.max_rate)));
    }
    list.children.push_back(std::move(map));
  }
  return list;
}

Value show_buffers(const std::vector<Buffer>& buffers) {
  Value list = list_value({});
  for (const Buffer& buffer : buffers) {
    Value map;
    map.add("priorities", show_priorities(buffer.priorities));
    map.add("size", number_value(buffer.bytes));
    list.children.push_back(std::move(map));
  }
  return list;
}

Value show_dcqcn(const std::map<std::string, DcqcnValues>& drivers) {
  Value map;
  for (const auto& [driver, values] : drivers) {
    Value parameters;
    for (const auto& [name, number] : values) {
      parameters.add(name, number_value(number));
    }
    map.add(driver, std::move(parameters));
  }
  return map;
}

Value show_storm_timeout(StormTimeout timeout) {
  return keyword_value(to_string(timeout));
}

Value effective_traffic_classes(const Targets& targets) {
  if (targets.traffic_classes) {
    return show_traffic_classes(*targets.traffic_classes);
  }
  return keyword_value(targets.keeps_traffic_classes ? "keep" : "as the driver needs");
}

Value effective_dcqcn(const Targets& targets) {
  return targets.dcqcn.empty() ? keyword_value("keep") : show_dcqcn(targets.dcqcn);
}

}  // namespace rdma_qos::profile_detail
