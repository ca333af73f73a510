#include "rdma_qos/reconcile/online.hpp"

#include "rdma_qos/host/rails.hpp"
#include "rdma_qos/output/report.hpp"

namespace rdma_qos {
namespace {

using namespace std::chrono_literals;

constexpr Duration kLongestOnlineWait = 1min;
/// For what may never come, from the last sign of progress.
constexpr Duration kPatienceWithAbsence = 10s;

/// A driver probes its cards in turn, inside the udev event that loads it.
bool is_probing_a_card(Kernel& kernel) {
  constexpr std::uint64_t kEthernet = 0x020000;
  const std::string devices = "/sys/bus/pci/devices";
  return kernel.udev_is_at_work() &&
         std::ranges::any_of(kernel.list_directory(devices), [&](const std::string& address) {
           const std::string path = fmt::format("{}/{}", devices, address);
           return kernel.read_number(path + "/class").value_or(0) == kEthernet &&
                  !kernel.exists(path + "/net") && !kernel.exists(path + "/physfn");
         });
}

/// ifupdown does not wait for a carrier, and NetworkManager not for one that we keep away for long.
bool is_coming_up(const Member& member, const StateDirectory& state, Kernel& kernel) {
  const Nic& nic = member.nic;
  if (!member.is_managed() || !nic.link || nic.is_vf()) {
    return false;
  }
  const LinkState link = kernel.link(nic.link->index).value_or({});
  if (!link.is_up || !link.has_carrier) {
    return link.is_up;
  }
  return state.load(nic.id, kernel.now()).value_or({}).interruption &&
         !has_address(nic, kernel.addresses().value_or({}));
}

/// What has failed, is contested or is held will not come right by waiting.
bool may_still_come(const Report& report, const Assignment& assignment, const StateDirectory& state,
                    Kernel& kernel) {
  const auto is_awaited = [](const NicReport& nic) {
    return nic.counts && nic.settings.held_by.empty() &&
           contains(std::array{Status::kPending, Status::kDrift, Status::kMissing}, nic.status());
  };
  return assignment.awaits_rdma_device || std::ranges::any_of(report.nics, is_awaited) ||
         contains(report.groups, Status::kMissing,
                  [](const GroupProblem& group) { return group.condition.status; }) ||
         std::ranges::any_of(assignment.members, [&](const Member& member) {
           return is_coming_up(member, state, kernel);
         });
}

}  // namespace

Result<Report> wait_until_online(Kernel& kernel, const Profile& profile,
                                 const std::string& run_directory) {
  const StateDirectory directory(run_directory);
  std::string state;
  Time last_progress = kernel.now();
  const auto is_over = [&](const Engine& engine, const Report& report) {
    if (report.observing || profile.groups.empty()) {
      return true;
    }
    const bool is_bound_to_change =
        is_probing_a_card(kernel) ||
        contains(report.nics, Cause::kBounced,
                 [](const NicReport& nic) { return nic.condition.cause; });
    if (const std::string now = summary(report); is_bound_to_change || now != state) {
      state = now;
      last_progress = kernel.now();
    }
    return !is_bound_to_change &&
           (kernel.now() - last_progress >= kPatienceWithAbsence ||
            !may_still_come(report, engine.host()->assignment, directory, kernel));
  };
  return run_pass(kernel, profile,
                  {.deadline = kernel.now() + kLongestOnlineWait,
                   .until_in_sync = true,
                   .is_over = is_over,
                   .run_directory = run_directory});
}

}  // namespace rdma_qos
