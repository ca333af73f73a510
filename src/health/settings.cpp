#include "health/checks.hpp"

namespace rdma_qos {

HealthFinding judge_settings(const Member& member, const NicReport& report, bool is_observing) {
  using enum HealthLevel;
  const auto finding = [&](HealthLevel level, std::string reason) {
    // To observe is the first step of a rollout, and finds drift on every host.
    return HealthFinding{HealthCheck::kSettings, level == kFail && is_observing ? kWarn : level,
                         level == kUnknown ? Fault::kUnknown : Fault::kNode, std::move(reason)};
  };
  const Status status = report.status();
  if (status <= Status::kOk) {
    return finding(kOk, "");
  }
  if (report.is_held()) {
    // The one line of --health may have no shell syntax.
    std::string holder = report.settings.held_by;
    std::erase_if(holder, [](char byte) { return byte == '(' || byte == ')'; });
    const bool is_lossy = member.desired.is_lossless() && report.settings.is_lossless == false;
    return finding(kWarn, fmt::format("{}change held by {}", is_lossy ? "lossy, " : "", holder));
  }
  if (report.condition.status == status) {
    const bool is_unread = status == Status::kUnreadable || status == Status::kPending;
    return finding(is_unread ? kUnknown : kFail, report.condition.reason);
  }
  std::vector<Row> wrong = report.settings.rows;
  std::erase_if(wrong, [](const Row& row) { return !row.counts || row.status() <= Status::kOk; });
  const Row& worst = *std::ranges::max_element(wrong, {}, &Row::status);
  if (status == Status::kUnreadable) {
    return finding(kUnknown, fmt::format("{} cannot be read", name_of(worst.setting)));
  }
  const std::string reason = fmt::format("{}: {}", name_of(status), describe(worst));
  // What a driver cannot show has not been seen to be wrong.
  const bool all_wait = std::ranges::all_of(wrong, [](const Row& row) {
    return row.status() <= Status::kPending || row.condition.cause == Cause::kRetrying;
  });
  const std::optional<bool> is_lossless =
      member.desired.is_lossless() ? report.settings.is_lossless
                                   : !member.nic.is_vf() || report.settings.is_lossless != false;
  if (!all_wait || is_lossless == false) {
    return finding(kFail, reason);
  }
  // A change that waits a moment does no harm while the port is lossless on its old values.
  const bool all_read =
      std::ranges::all_of(wrong, [](const Row& row) { return is_known(row.actual); });
  return finding(is_lossless && all_read && status <= Status::kPending ? kOk : kWarn, reason);
}

}  // namespace rdma_qos
