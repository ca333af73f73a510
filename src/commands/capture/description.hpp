#pragma once

#include <map>

#include "rdma_qos/host/nic.hpp"
#include "rdma_qos/profile/profile.hpp"

namespace rdma_qos {

/// What was read of one device. A setting that its driver lacks is in neither part.
struct Readings {
  std::map<Setting, Value> values;
  SettingSet unread;
};

/// The shortest valid group, without a name, that asks for what was read, as far as one can.
Group describe_device(const Nic& nic, const Readings& readings);

/// Whether a new card would have this value although the group leaves the setting alone.
bool is_default(const Nic& nic, const Group& group, Setting setting, const Value& value);

}  // namespace rdma_qos
