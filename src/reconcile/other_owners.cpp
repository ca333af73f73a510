#include "rdma_qos/reconcile/other_owners.hpp"

#include "rdma_qos/base/text.hpp"
#include "rdma_qos/kernel/system.hpp"

namespace rdma_qos {

Condition find_other_owners(std::vector<Condition> known_to_driver) {
  std::vector<Condition> other_owners = std::move(known_to_driver);
  if (process_is_running("lldpad")) {
    other_owners.push_back(
        {Status::kContested, "lldpad",
         "stop lldpad.socket and lldpad.service, or have lldpad leave this port alone"});
  }
  if (unit_is_active("rdma-qos.service") || process_is_running("rdma_qos.sh")) {
    other_owners.push_back(
        {Status::kContested, "rdma-qos.service", "systemctl disable --now rdma-qos.service"});
  }
  std::vector<std::string> names;
  std::vector<std::string> remedies;
  for (const Condition& owner : other_owners) {
    names.push_back(owner.reason);
    remedies.push_back(owner.remedy);
  }
  return {Status::kContested, join(names, " or "), join(remedies, "; ")};
}

}  // namespace rdma_qos
