#include "commands/capture/fallbacks.hpp"

#include "rdma_qos/profile/targets.hpp"

namespace rdma_qos {
namespace {

/// Writes out what `rdma` gave a default to.
void keep_rdma(Group& group) {
  const Targets before = targets_of(group);
  keep(group.rdma);
  if (before.pfc) {
    group.pfc.value = before.pfc;
  }
  if (!group.ecn.value) {
    keep(group.ecn);
  }
  group.force_tos = {};
}

/// Leaves a setting to someone else.
Group without(Group group, Setting setting) {
  switch (setting) {
    case Setting::kTrust:
      keep(group.trust);
      group.dscp_map = {};
      break;
    case Setting::kDscpMap:
      keep(group.dscp_map);
      break;
    case Setting::kPfc:
      keep(group.pfc);
      break;
    case Setting::kGlobalPause:
      keep(group.global_pause);
      break;
    case Setting::kPfcStormTimeout:
      group.pfc_storm_timeout = {};
      break;
    case Setting::kCableLength:
      group.cable_length = {};
      break;
    case Setting::kTrafficClasses:
      keep(group.traffic_classes);
      break;
    case Setting::kBuffers:
      group.buffers = {};
      break;
    case Setting::kMtu:
      group.mtu = {};
      break;
    case Setting::kSourceRouting:
      group.source_routing = {};
      break;
    case Setting::kEcnNp:
    case Setting::kEcnRp:
      keep(group.ecn);
      break;
    case Setting::kCnpDscp:
    case Setting::kCnpPriority:
      keep(group.cnp);
      break;
    case Setting::kDcqcn:
      group.dcqcn = {};
      break;
    case Setting::kCmaRoceTos:
      keep_rdma(group);
      break;
    case Setting::kRoceMode:
      keep(group.roce_mode);
      break;
    case Setting::kForceTos:
      keep(group.force_tos);
      break;
    case Setting::kDcbx:
    case Setting::kTcpEcn:
      break;
  }
  return group;
}

}  // namespace

std::vector<Group> fallback_groups(const Group& group, Setting setting) {
  std::vector<Group> fallbacks;
  // Some drivers derive table entries and classes from the RDMA marking.
  if (setting == Setting::kDscpMap && !group.rdma.keep) {
    Group unmarked = without(group, Setting::kCmaRoceTos);
    if (const Targets targets = targets_of(group); targets.dscp_map) {
      unmarked.dscp_map.value = targets.dscp_map;
      fallbacks.push_back(unmarked);
    }
  }
  fallbacks.push_back(without(group, setting));
  return fallbacks;
}

}  // namespace rdma_qos
