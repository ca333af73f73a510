#include "rdma_qos/reconcile/reconciler.hpp"

#include <linux/netlink.h>

#include "rdma_qos/drivers/common/host_settings.hpp"

namespace rdma_qos {
Reconciler::Reconciler()
    : state_(StateDirectory::kDefaultPath),
      kernel_{value_or_throw(NetlinkSocket::open(NETLINK_ROUTE)),
              Configfs(state_.configfs_note())} {}

Result<Assignment> Reconciler::scan(const Profile& profile, UdevWait* gate) {
  const Result<Inventory> inventory = scanner_.scan(kernel_.route);
  if (!inventory) {
    return inventory.error();
  }
  topology_ = build_topology(*inventory);
  Assignment assignment = assign(topology_, profile);
  if (gate != nullptr) {
    gate->hold_back(topology_, assignment, Clock::now());
  }
  members_ = assignment.members;
  return assignment;
}

ReconcileResult Reconciler::visit_locked(const Member& member, const Planner& planner,
                                         const ReconcileOptions& options) {
  const VisitLock lock = state_.lock_visit();
  if (lock.is_held()) {
    kernel_.configfs.remove_leftover();
  }
  if (options.write && member.nic.is_pinned) {
    NamePin::remove_from(kernel_.route, member.nic.link->index);
  }
  return reconcile_device(kernel_, state_, member, planner, options);
}

ReconcileResult Reconciler::visit(const Member& member, const ReconcileOptions& options) {
  const Nic& nic = member.nic;
  const bool only_shown =
      member.condition.status == Status::kUnmanaged && options.depth >= Depth::kEverything;
  ReconcileResult visit;
  if (member.is_managed() || only_shown) {
    ReconcileOptions allowed = options;
    allowed.write = options.write && member.is_managed();
    visit = visit_locked(
        member,
        [&](const PriorState& prior) { return plan_member(kernel_, member, options.depth, prior); },
        allowed);
  }
  NicReport& report = visit.report;
  report.name = nic.name();
  report.group = member.group;
  report.driver = nic.function.driver;
  report.pci = nic.function.pci;
  report.rdma_device = nic.rdma ? nic.rdma->device : "";
  report.parent = member.parent;
  report.warning = report.warning.empty() ? member.warning : report.warning;
  if (!member.is_managed()) {
    report.condition = member.condition;
  }
  return visit;
}

ReconcileResult Reconciler::visit_host(const Profile& profile, const ReconcileOptions& options) {
  HostTargets targets;
  if (options.restoring) {
    const Result<Originals> originals = state_.originals().load(host_member().nic.id);
    if (!originals) {
      return {.report = {.settings = {.rows = {{.setting = Setting::kTcpEcn,
                                                .condition = {Status::kUnreadable,
                                                              originals.error().message, ""}}}}}};
    }
    targets.tcp_ecn = originals->get<std::uint64_t>(Setting::kTcpEcn);
  } else if (profile.tcp_ecn.value_or(false)) {
    targets.tcp_ecn = 1;
  }
  return visit_locked(
      host_member(),
      [&](const PriorState& prior) { return plan_host(kernel_, targets, members_, prior); },
      options);
}

}  // namespace rdma_qos
