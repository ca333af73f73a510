#include "rdma_qos/reconcile/reconciler.hpp"

#include "rdma_qos/drivers/common/driver.hpp"

namespace rdma_qos {

Result<Assignment> Reconciler::scan(const Profile& profile, UdevWait* udev) {
  return kernel_.inventory().transform([&](const Inventory& inventory) {
    topology_ = build_topology(inventory);
    Assignment assignment = assign(topology_, profile);
    if (udev != nullptr) {
      udev->hold_back(topology_, assignment);
    }
    members_ = assignment.members;
    return assignment;
  });
}

ReconcileResult Reconciler::visit(const Member& member, ReconcileOptions options) {
  const Nic& nic = member.nic;
  const bool only_shown =
      member.condition.status == Status::kUnmanaged && options.depth >= Depth::kEverything;
  options.write = options.write && member.is_managed();
  ReconcileResult result;
  if (member.is_managed() || only_shown) {
    const VisitLock lock = state_.lock_visit();
    if (lock.is_held()) {
      kernel_.release_configfs();
    }
    if (options.write && nic.link) {
      kernel_.release_link(nic.link->index);
    }
    const auto planner = [&](const PriorState& prior) {
      return member.is_host() ? plan_host(kernel_, member, members_, prior)
                              : plan_member(kernel_, member, options.depth, prior);
    };
    result = reconcile_device(kernel_, state_, member, planner, options);
  } else if (member.is_host()) {
    // The host is reported by its settings alone.
    result.report.settings.rows = {{.setting = Setting::kTcpEcn, .condition = member.condition}};
  }
  NicReport& report = result.report;
  report.name = member.is_host() ? "" : nic.name();
  report.group = member.group;
  report.driver = nic.function.driver;
  report.pci = nic.function.pci;
  report.rdma_device = nic.rdma ? nic.rdma->device : "";
  report.parent = member.parent;
  report.warning = report.warning.empty() ? member.warning : report.warning;
  if (!member.is_managed()) {
    report.condition = member.condition;
  }
  return result;
}

}  // namespace rdma_qos
