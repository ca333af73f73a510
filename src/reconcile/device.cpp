#include "rdma_qos/reconcile/device.hpp"

namespace rdma_qos {
namespace {

using namespace std::chrono_literals;

constexpr Duration kFoldWindow = 100ms;
/// How long a new device is watched for files that its driver is not known to have.
constexpr Duration kSettlingTime = 30s;

void plan_poll(Device& device, Time now) {
  std::vector<Awaited>& awaited = device.revisit.awaited;
  std::erase_if(awaited, [&](const Awaited& each) {
    return each.kind == Awaited::Kind::kUnlikelyPath && now - device.appeared > kSettlingTime;
  });
  // Often at first, and then each second.
  device.next_poll = awaited.empty()
                         ? kNever
                         : now + std::clamp<Duration>((now - device.waiting_since) / 10, 50ms, 1s);
}

}  // namespace

void Device::mark(Trigger trigger, Time now, const std::set<Scope>& reset_scopes) {
  revisit.trigger = revisit.is_asked_for ? std::max(revisit.trigger, trigger) : trigger;
  revisit.is_asked_for = true;
  revisit.reset_scopes.insert(reset_scopes.begin(), reset_scopes.end());
  revisit.at = std::min(revisit.at, std::max(now, visited.value_or(Time()) + kFoldWindow));
}

void Device::poll(const VisitContext& context) {
  const Time now = context.kernel.now();
  if (now < next_poll) {
    return;
  }
  for (const Awaited& awaited : revisit.awaited) {
    if (may_have_come(awaited, context)) {
      revisit.at = std::min(revisit.at, now);
      const bool is_path = awaited.kind <= Awaited::Kind::kUnlikelyPath;
      revisit.trigger = is_path && !revisit.is_asked_for ? Trigger::kDeviceAdded : revisit.trigger;
    }
  }
  plan_poll(*this, now);
}

void Device::plan_revisit(const Revisit& next, Duration reread_delay, Time now) {
  visited = now;
  waiting_since = revisit.awaited.empty() ? now : waiting_since;
  revisit.awaited = next.awaited;
  revisit.at = std::min({revisit.at, std::max(next.at, now + kFoldWindow),
                         rereads > 0 ? now + reread_delay : kNever});
  plan_poll(*this, now);
}

}  // namespace rdma_qos
