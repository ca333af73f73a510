#pragma once

#include <map>
#include <set>
#include <string>

#include "rdma_qos/host/assignment.hpp"

namespace rdma_qos {

/// Keeps a new device from being configured under a name that udev is about to change: a reloaded
/// storage NIC may briefly carry the name of a GPU port.
class UdevWait {
 public:
  /// udev keeps no record of RDMA devices. A listener to its events can tell when each is done;
  /// anyone else has to wait for udev's whole queue.
  UdevWait(Kernel& kernel, bool hears_udev) : kernel_(kernel), hears_udev_(hears_udev) {}

  /// udev has finished an event for the RDMA device at this sysfs path.
  void rdma_device_named(const std::string& path);

  /// Makes every managed member that is still being named `pending`.
  void hold_back(const Topology& topology, Assignment& assignment);
  /// Whether, at the last call, udev was at work on a port that the profile may come to mean.
  bool is_holding() const { return is_holding_; }

 private:
  struct Sighting {
    Time first;
    bool named = false;
  };
  using Sightings = std::map<std::string, Sighting>;

  bool is_named(const Nic& nic, bool is_at_work, Sightings& present);

  Kernel& kernel_;
  bool hears_udev_;
  Time began_ = kernel_.now();
  bool first_scan_ = true;
  bool is_holding_ = false;
  Sightings sightings_;
  /// The RDMA devices whose udev event may have passed before anyone listened.
  std::set<std::string> unheard_;
  std::set<std::string> announced_directories_;
};

}  // namespace rdma_qos
