#pragma once

#include "rdma_qos/host/assignment.hpp"

namespace rdma_qos {

/// Another program that writes some of a port's settings.
struct Owner {
  /// With its file, if it has one.
  std::string name;
  /// A command or a line that ends the fight.
  std::string remedy;
  SettingSet settings;
  /// It writes them again after each link-up, so a repair that bounces the link cannot last.
  bool follows_link = false;
};

/// The DCB agents and scripts that are running. `member` may be the host.
std::vector<Owner> running_owners(Kernel& kernel, const Member& member);
/// The network managers and udev, where their files for this port contradict the profile.
std::vector<Owner> configured_owners(Kernel& kernel, const Member& member);
/// Those of both kinds that write any of these settings.
std::vector<Owner> owners_of(const SettingSet& settings, Kernel& kernel, const Member& member);

}  // namespace rdma_qos
