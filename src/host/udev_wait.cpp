#include "rdma_qos/host/udev_wait.hpp"

#include <filesystem>

namespace rdma_qos {

void UdevWait::rdma_device_named(const std::string& path) {
  announced_directories_.insert(std::filesystem::path(path).parent_path());
}

bool UdevWait::is_named(const Nic& nic, Sightings& present) {
  const Time now = kernel_.now();
  const auto check = [&](const std::string& key, const auto& udev_is_done) {
    const auto known = sightings_.find(key);
    Sighting sighting = known != sightings_.end() ? known->second : Sighting{now};
    sighting.named = sighting.named || now - sighting.first >= kTimeout ||
                     !kernel_.exists("/run/udev/control") || udev_is_done();
    present[key] = sighting;
    return sighting.named;
  };
  const bool link_named =
      !nic.link || check(nic.id + "/link" + std::to_string(nic.link->index),
                         [&] { return kernel_.udev_has_named(nic.link->index); });
  if (!nic.rdma || nic.rdma->is_in_pod()) {
    return link_named;
  }
  const std::string key = "rdma" + std::to_string(nic.rdma->generation);
  if (first_scan_ || !hears_udev_) {
    unheard_.insert(key);
  }
  return check(key,
               [&] {
                 return announced_directories_.contains(
                            std::filesystem::path(nic.rdma->sysfs_path()).parent_path()) ||
                        (unheard_.contains(key) && !kernel_.exists("/run/udev/queue"));
               }) &&
         link_named;
}

void UdevWait::hold_back(const Topology& topology, Assignment& assignment) {
  Sightings present;
  std::set<std::string> unnamed;
  for (const Nic& nic : topology.nics) {
    const bool may_be_renamed = nic.unfit.empty() && (nic.rdma || !nic.function.path.empty());
    if (may_be_renamed && !is_named(nic, present)) {
      unnamed.insert(nic.id);
    }
  }
  sightings_ = std::move(present);
  std::erase_if(unheard_, [&](const std::string& key) { return !sightings_.contains(key); });
  announced_directories_.clear();
  first_scan_ = false;

  is_holding_ = false;
  for (Member& member : assignment.members) {
    const Nic& nic = member.nic;
    if (member.is_in_group() && (unnamed.contains(nic.id) || unnamed.contains(nic.parent_id))) {
      member.condition = {Status::kPending, "udev has not finished naming it", ""};
      is_holding_ = true;
    }
  }
}

}  // namespace rdma_qos
