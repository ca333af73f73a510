#include "rdma_qos/host/udev_wait.hpp"

#include <filesystem>

#include "rdma_qos/host/kernel_names.hpp"

namespace rdma_qos {

void UdevWait::rdma_device_named(const std::string& path) {
  announced_directories_.insert(std::filesystem::path(path).parent_path());
}

bool UdevWait::is_named(const Nic& nic, bool is_at_work, Sightings& present) {
  // An event may be on its way to an idle udev, or may never come.
  constexpr Duration kPatienceWithIdleUdev = std::chrono::seconds(5);
  const Time now = kernel_.now();
  const auto check = [&](const std::string& key, const auto& udev_is_done) {
    const auto known = sightings_.find(key);
    Sighting sighting = known != sightings_.end() ? known->second : Sighting{now};
    sighting.named = sighting.named ||
                     (!is_at_work && now - sighting.first >= kPatienceWithIdleUdev) ||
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
                        (unheard_.contains(key) && (!is_at_work || has_renamed_rdma_device(nic)));
               }) &&
         link_named;
}

void UdevWait::hold_back(const Topology& topology, Assignment& assignment) {
  const bool is_at_work = kernel_.udev_is_at_work();
  // It is udev that loads the driver of a port's RDMA device, but some ports never get one.
  is_holding_ = is_at_work && assignment.awaits_rdma_device &&
                kernel_.now() - began_ < std::chrono::seconds(10);
  Sightings present;
  std::set<std::string> unnamed;
  for (const Nic& nic : topology.nics) {
    const bool may_be_renamed = nic.unfit.empty() && (nic.rdma || !nic.function.path.empty());
    if (may_be_renamed && !is_named(nic, is_at_work, present)) {
      unnamed.insert(nic.id);
      is_holding_ = is_holding_ || nic.rdma || !nic.rdma_stem.empty();
    }
  }
  sightings_ = std::move(present);
  std::erase_if(unheard_, [&](const std::string& key) { return !sightings_.contains(key); });
  announced_directories_.clear();
  first_scan_ = false;

  for (Member& member : assignment.members) {
    const Nic& nic = member.nic;
    if (member.is_in_group() && (unnamed.contains(nic.id) || unnamed.contains(nic.parent_id))) {
      member.condition = {Status::kPending, "udev has not finished naming it", ""};
      is_holding_ = true;
    }
  }
}

}  // namespace rdma_qos
