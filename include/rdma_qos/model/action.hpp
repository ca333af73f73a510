#pragma once

#include <string>
#include <variant>
#include <vector>

#include "rdma_qos/model/dcb.hpp"
#include "rdma_qos/model/routing.hpp"

namespace rdma_qos {

/// Replaces one of a port's structures as a whole.
template <typename T>
struct Set {
  T value;
};

using SetPfc = Set<Pfc>;
using SetEts = Set<Ets>;
using SetMaxRates = Set<MaxRates>;
using SetBuffers = Set<BufferLayout>;
using SetStormTimeout = Set<StormTimeout>;
using SetDcbx = Set<DcbxMode>;
using SetGlobalPause = Set<GlobalPause>;
struct AddApps {
  std::vector<AppEntry> entries;
};
struct DeleteApps {
  std::vector<AppEntry> entries;
  /// A status byte beside 0 by which this driver means success.
  std::int8_t also_success = 0;
};
struct SetMtu {
  int link_index = 0;
  unsigned mtu = 0;
};

/// One entry of a VLAN's egress map.
struct SetVlanPriority {
  int link_index = 0;
  unsigned socket_priority = 0;
  Priority priority;
};

struct ChangeRule {
  SourceRule rule;
  bool add = true;
};
struct ChangeRoute {
  SubnetRoute route;
  bool add = true;
};

struct FileWrite {
  std::string path;
  std::string text;
  /// An earlier step may make the driver change this number itself, and then refuse the write.
  bool unless_equal = false;
};

/// Writes in order, and stops at the first that is refused.
struct WriteFiles {
  std::vector<FileWrite> writes;
  /// The configfs directory that has to exist meanwhile, if any. It is named after the RDMA device.
  std::string configfs_directory;
};

/// One change to the kernel, as plain data.
using Action = std::variant<SetPfc, AddApps, DeleteApps, SetEts, SetMaxRates, SetBuffers,
                            SetStormTimeout, SetMtu, SetVlanPriority, SetDcbx, SetGlobalPause,
                            ChangeRule, ChangeRoute, WriteFiles>;

}  // namespace rdma_qos
