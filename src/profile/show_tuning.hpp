#pragma once

#include <map>
#include <string>
#include <vector>

#include "profile/value.hpp"
#include "rdma_qos/profile/targets.hpp"

namespace rdma_qos::profile_detail {

Value show_traffic_classes(const TrafficClasses& classes);
Value show_buffers(const std::vector<Buffer>& buffers);
Value show_dcqcn(const std::map<std::string, DcqcnValues>& drivers);
Value show_storm_timeout(StormTimeout timeout);

Value effective_traffic_classes(const Targets& targets);
Value effective_dcqcn(const Targets& targets);

}  // namespace rdma_qos::profile_detail
