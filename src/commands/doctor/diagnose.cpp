#include "commands/doctor/diagnose.hpp"

#include <linux/netlink.h>

#include <algorithm>

#include "commands/doctor/host_checks.hpp"
#include "rdma_qos/reconcile/pass.hpp"

namespace rdma_qos {

Result<Diagnosis> diagnose(const Profile& profile, std::optional<Duration> lldp_timeout) {
  Reconciler reconciler;
  const Result<Report> report = run_pass(reconciler, profile, {.depth = Depth::kEverything});
  if (!report) {
    return report.error();
  }
  const Result<Assignment> assignment = reconciler.scan(profile);
  if (!assignment) {
    return assignment.error();
  }
  Result<NetlinkSocket> route = NetlinkSocket::open(NETLINK_ROUTE);
  if (!route) {
    return route.error();
  }
  const CheckContext host{profile, reconciler.topology(), *assignment, *report, *route};

  Diagnosis diagnosis{.devices = list_device_facts(host), .settings = verdict_of(*report)};
  FindingList& findings = diagnosis.findings;
  const auto add = [&](const FindingList& more) {
    findings.insert(findings.end(), more.begin(), more.end());
  };
  // Causes go before the wrong settings that follow from them.
  for (const auto check :
       {check_obstacles, check_settings, check_interfaces, check_adapters, check_multi_rail,
        check_applications, check_gpus, check_smc, check_loss}) {
    add(check(host));
  }
  add(check_versions(diagnosis.devices));
  if (lldp_timeout) {
    add(check_switch(host, *lldp_timeout));
  }
  std::stable_sort(findings.begin(), findings.end(), [](const Finding& left, const Finding& right) {
    return left.level > right.level;
  });
  return diagnosis;
}

}  // namespace rdma_qos
