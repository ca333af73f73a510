#include "rdma_qos/reconcile/rivals.hpp"

#include "rdma_qos/core/text.hpp"
#include "rdma_qos/kernel/system.hpp"

namespace rdma_qos {

Condition suspect_rivals(std::vector<Condition> known_to_driver) {
  std::vector<Condition> rivals = std::move(known_to_driver);
  if (process_is_running("lldpad")) {
    rivals.push_back(
        {Status::kContested, "lldpad",
         "stop lldpad.socket and lldpad.service, or have lldpad leave this port alone"});
  }
  if (unit_is_active("rdma-qos.service") || process_is_running("rdma_qos.sh")) {
    rivals.push_back(
        {Status::kContested, "rdma-qos.service", "systemctl disable --now rdma-qos.service"});
  }
  std::vector<std::string> names;
  std::vector<std::string> remedies;
  for (const Condition& rival : rivals) {
    names.push_back(rival.reason);
    remedies.push_back(rival.remedy);
  }
  return {Status::kContested, join(names, " or "), join(remedies, "; ")};
}

}  // namespace rdma_qos
