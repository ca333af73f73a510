#include "rdma_qos/drivers/common/port.hpp"

#include <cerrno>

namespace rdma_qos {
namespace {

template <typename T>
Reading<T> read_if_offered(const ReadContext& context, Result<T> (Kernel::*read)(const Link&),
                           const char* if_not) {
  const Result<T> result = context.ask([&] { return (context.kernel.*read)(*context.nic.link); });
  return result.failed_with(EOPNOTSUPP) ? unsupported(if_not) : reading_of(context.kernel, result);
}

}  // namespace

const SettingSet& dcb_settings() {
  static const SettingSet settings{
      Setting::kDcbx,        Setting::kTrust,          Setting::kDscpMap, Setting::kPfc,
      Setting::kCableLength, Setting::kTrafficClasses, Setting::kBuffers};
  return settings;
}

PortSnapshot read_port(const ReadContext& context) {
  PortSnapshot port;
  if (std::ranges::any_of(dcb_settings(),
                          [&](Setting setting) { return context.wants(setting); })) {
    port.dcb = read_if_offered(context, &Kernel::dcb, "this interface has no DCB");
  }
  // A PFC write can turn pause off, and --restore has to know how it was.
  if (context.wants(Setting::kGlobalPause) || context.wants(Setting::kBuffers) ||
      context.wants(Setting::kPfc)) {
    port.pause =
        read_if_offered(context, &Kernel::global_pause, "this interface has no pause setting");
  }
  if (context.wants(Setting::kPfcStormTimeout)) {
    port.storm_timeout = read_if_offered(context, &Kernel::storm_timeout,
                                         "this driver or firmware has no PFC storm prevention");
  }
  return port;
}

std::optional<Step> compare_dcbx(const PortSnapshot& port, PlanBuilder& plan) {
  const Reading<DcbxMode> mode = port.part(&DcbState::dcbx);
  const DcbxMode desired = plan.desired().get<DcbxMode>(Setting::kDcbx).value_or(DcbxMode{});
  if (!plan.compare(Setting::kDcbx, mode,
                    [&] { return mode->host_owns() == desired.host_owns(); })) {
    return std::nullopt;
  }
  if (desired.host_owns()) {
    return Step{"take DCBX over from the firmware", SetDcbx{desired}, {Setting::kDcbx}};
  }
  // The firmware takes no write once it has DCBX again, so this comes last. A driver that shows the
  // firmware's turn by the lack of a flag gives it back for mode 0 alone.
  plan.add_closing_step({"hand DCBX back to the firmware",
                         SetDcbx{desired.has_firmware_agent() ? desired : DcbxMode{}},
                         {Setting::kDcbx}});
  return std::nullopt;
}

void lack_port(const ReadError& error, PlanBuilder& plan) {
  SettingSet settings = settings_in({Scope::kPort, Scope::kCongestionControl});
  settings.erase(Setting::kSourceRouting);
  plan.lack(settings, error);
}

bool wants_device_ecn(const Desired& desired) {
  const PrioritySet on =
      desired.get<PrioritySwitches>(Setting::kEcnRp).value_or(PrioritySwitches{}).on;
  return desired.rdma ? on.contains(desired.rdma->priority) : !on.empty();
}

bool compare_device_ecn(const Reading<std::uint64_t>& enabled, PlanBuilder& plan) {
  const Reading<PrioritySwitches> actual = enabled.transform([](std::uint64_t on) {
    return on != 0 ? PrioritySwitches{.on = PrioritySet::all()}
                   : PrioritySwitches{.off = PrioritySet::all()};
  });
  const auto matches = [&] { return (*enabled != 0) == wants_device_ecn(plan.desired()); };
  plan.compare(Setting::kEcnNp, actual, matches);
  return plan.compare(Setting::kEcnRp, actual, matches);
}

}  // namespace rdma_qos
