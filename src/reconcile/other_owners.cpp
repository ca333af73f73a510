#include "rdma_qos/reconcile/other_owners.hpp"

#include "rdma_qos/base/text.hpp"
#include "reconcile/backoff.hpp"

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

std::optional<Condition> failure_in(Kernel& kernel, const SettingHistory& history, bool is_waiting,
                                    const std::vector<Condition>& known_to_driver) {
  const auto with_suspects = [&](const Condition& condition) {
    const Condition owners = find_other_owners(kernel, known_to_driver);
    return owners.reason.empty()
               ? condition
               : Condition{condition.status, condition.reason + "; suspect " + owners.reason,
                           owners.remedy};
  };
  if (history.refusals > 0) {
    // Another program cannot make a driver refuse, but a firmware agent can.
    const Condition refused{Status::kFailed, history.failure, "see the kernel log"};
    return known_to_driver.empty() ? refused : with_suspects(refused);
  }
  if (!history.failure.empty()) {
    return with_suspects({Status::kFailed, history.failure,
                          "see the kernel log, and check the firmware's own configuration"});
  }
  if (is_contested(history) && (is_waiting || kernel.now() < next_write(history))) {
    return with_suspects(
        {Status::kContested, "something else keeps changing it back",
         "find the script, udev rule or agent that sets it, or say keep in the profile"});
  }
  return std::nullopt;
}

}  // namespace rdma_qos
