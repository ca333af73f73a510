#include "rdma_qos/reconcile/other_owners.hpp"

#include "rdma_qos/base/text.hpp"

namespace rdma_qos {

Condition find_other_owners(Kernel& kernel, std::vector<Condition> known_to_driver) {
  std::set<std::string> processes;
  for (const std::string& entry : kernel.list_directory("/proc")) {
    if (parse_unsigned(entry)) {
      processes.emplace(trim(kernel.read_file("/proc/" + entry + "/comm").value_or("")));
    }
  }
  std::vector<Condition> owners = std::move(known_to_driver);
  if (processes.contains("lldpad")) {
    owners.push_back(
        {Status::kContested, "lldpad",
         "stop lldpad.socket and lldpad.service, or have lldpad leave this port alone"});
  }
  // systemd keeps a dangling link here for as long as the unit runs.
  if (kernel.exists("/run/systemd/units/invocation:rdma-qos.service") ||
      processes.contains("rdma_qos.sh")) {
    owners.push_back(
        {Status::kContested, "rdma-qos.service", "systemctl disable --now rdma-qos.service"});
  }
  return {Status::kContested, join(owners, " or ", &Condition::reason),
          join(owners, "; ", &Condition::remedy)};
}

}  // namespace rdma_qos
