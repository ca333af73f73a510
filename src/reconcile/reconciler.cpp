#include "rdma_qos/reconcile/reconciler.hpp"

#include "rdma_qos/drivers/common/driver.hpp"
#include "rdma_qos/reconcile/locks.hpp"
#include "reconcile/rdma_path.hpp"
#include "reconcile/restoration.hpp"

namespace rdma_qos {
namespace {

NicReport with_names(NicReport report, const Member& member) {
  const Nic& nic = member.nic;
  report.name = member.is_host() ? "" : nic.name();
  report.group = member.group;
  report.driver = nic.function.driver;
  report.pci = nic.function.pci;
  report.rdma_device = nic.rdma ? nic.rdma->device : "";
  report.parent = member.parent;
  report.warning = report.warning.empty() ? member.warning : report.warning;
  return report;
}

}  // namespace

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

Assignment Reconciler::aim_at_originals() {
  Assignment assignment = assign_originals(topology_, state_, kernel_);
  for (Member& member : assignment.members) {
    const auto in_profile = std::ranges::find(members_, member.nic, &Member::nic);
    if (in_profile != members_.end()) {
      member.disruptive_changes = in_profile->disruptive_changes;
      member.other_ports = member.nic.is_vf() ? in_profile->other_ports : member.other_ports;
    }
  }
  members_ = assignment.members;
  return assignment;
}

UnreadyPort Reconciler::unready_port(const Member& member, Tos from, Tos to) {
  for (const std::string& id : member.other_ports) {
    const auto found =
        std::ranges::find(members_, id, [](const Member& other) { return other.nic.id; });
    if (found == members_.end() || !found->is_managed()) {
      continue;
    }
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): a read may replace `members_`
    const Member port = *found;
    if (known_paths_[id].port != port) {
      const Plan plan = plan_member(kernel_, port, Depth::kManaged, {});
      known_paths_[id] = {port, path_of(plan), path_of(plan, path_settings())};
    }
    const KnownPath& known = known_paths_[id];
    const auto judged = [&](const SettingValues& path, Tos tos) {
      return losslessness_of(with_class(path, tos), known.path, port);
    };
    const bool protects_present = judged(known.path, from) != Losslessness::kLossy;
    if (judged(known.path, to) != Losslessness::kLossless &&
        (judged(known.target, to) == Losslessness::kLossless ||
         (protects_present && !known.held_by.empty()))) {
      return {port.nic.name(), protects_present, known.held_by};
    }
  }
  return {};
}

ReconcileResult Reconciler::visit_under_lock(const Member& member,
                                             const ReconcileOptions& options) {
  const Nic& nic = member.nic;
  // The members of a bond have to take turns.
  const std::string key = nic.bond != 0 ? fmt::format("bond {}", nic.bond) : nic.id;
  const VisitLock lock(state_.path(), key, options.write);
  if (lock.has_other_writer() && (options.write || !options.ignore_writer)) {
    return {.report = {.condition = {Status::kPending, kLockedReason}},
            .is_locked = true,
            .wait_may_be_over = [path = state_.path(),
                                 key] { return !VisitLock(path, key, false).has_other_writer(); },
            .waits_briefly = true};
  }
  if (lock.is_alone()) {
    kernel_.release_configfs();
  }
  if (options.write && nic.link) {
    kernel_.release_link(nic.link->index);
  }
  const auto read_and_plan = [&](const Desired& desired, const PriorState& prior) {
    Member aiming = member;
    aiming.desired = desired;
    return member.is_host() ? plan_host(kernel_, aiming, members_, prior)
                            : plan_member(kernel_, std::move(aiming), options.depth, prior);
  };
  const auto announce = [&](const Notice& notice) {
    if (options.announce) {
      options.announce(with_names({}, member), notice);
    }
  };
  ReconcileResult result =
      reconcile_device({kernel_, state_, topology_, read_and_plan,
                        [&](Tos from, Tos to) { return unready_port(member, from, to); }, announce},
                       member, options);
  if (!nic.is_vf() && !result.stale) {
    KnownPath& known = known_paths_[nic.id];
    result.path_is_news = known.path != result.path ||
                          known.held_by.empty() != result.report.settings.held_by.empty();
    known = {member, result.path, result.target_path, result.report.settings.held_by};
  }
  return result;
}

ReconcileResult Reconciler::visit(const Member& member, ReconcileOptions options) {
  const bool only_shown =
      member.condition.status == Status::kUnmanaged && options.depth >= Depth::kEverything;
  options.write = options.write && member.is_managed();
  ReconcileResult result;
  try {
    if (member.is_managed() || only_shown) {
      result = visit_under_lock(member, options);
    }
  } catch (const std::exception& error) {
    result.report.condition = {Status::kFailed,
                               fmt::format("rdma-qosd itself failed here: {}", error.what()),
                               "please report this"};
    result.worth_rereading = true;
  }
  result.report = with_names(std::move(result.report), member);
  Condition& condition = result.report.condition;
  condition = member.is_managed() ? condition : member.condition;
  // The host is reported by its settings alone.
  if (member.is_host() && condition.status != Status::kOk) {
    result.report.settings.rows = {{.setting = Setting::kTcpEcn, .condition = condition}};
  }
  return result;
}

}  // namespace rdma_qos
