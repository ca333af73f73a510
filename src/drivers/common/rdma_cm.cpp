#include "rdma_qos/drivers/common/rdma_cm.hpp"

#include <cerrno>

#include <fmt/format.h>

#include "rdma_qos/base/files.hpp"
#include "rdma_qos/base/text.hpp"

namespace rdma_qos {
namespace {

constexpr const char* kRoot = "/sys/kernel/config/rdma_cm";
constexpr const char* kModeV1 = "IB/RoCE v1";
constexpr const char* kModeV2 = "RoCE v2";

std::string directory_of(const RdmaPort& rdma) {
  return fmt::format("{}/{}", kRoot, rdma.device);
}

std::string file_of(const RdmaPort& rdma, std::string_view name) {
  return fmt::format("{}/ports/{}/{}", directory_of(rdma), rdma.port, name);
}

ReadError configfs_error(const Error& error) {
  if (!path_exists(kRoot)) {
    return path_exists("/sys/module/rdma_cm")
               ? awaiting(kRoot, "configfs is not mounted",
                          "mount -t configfs configfs /sys/kernel/config")
               : awaiting(kRoot, "the rdma_cm module is not loaded", "modprobe rdma_cm");
  }
  if (error.code != ENODEV && error.code != ENOENT) {
    return read_error_of(error);
  }
  // The last event of a move between namespaces comes before rdma_cm has the device again.
  ReadError gap = pending("rdma_cm has not taken up the device yet");
  gap.transient = true;
  return gap;
}

void add_write(PlanBuilder& plan, Setting setting, std::string_view file, const std::string& text) {
  const RdmaPort& rdma = *plan.nic().rdma;
  plan.add_step({.description = fmt::format("set {} of {} to {}", name_of(setting), rdma.device,
                                            to_string(plan.row(setting)->desired)),
                 .action = WriteFiles{{{file_of(rdma, file), text}}, directory_of(rdma)},
                 .serves = {setting}});
}

}  // namespace

ReadError no_rdma_device() {
  return pending("it has no RDMA device yet",
                 "load its RDMA driver, and check that RoCE is enabled");
}

RdmaCmSnapshot read_rdma_cm(const ReadContext& context) {
  if (!context.nic.rdma) {
    return {no_rdma_device(), no_rdma_device()};
  }
  RdmaCmSnapshot snapshot;
  if (!context.wants(context.targets.tos) && !context.wants(context.targets.roce_mode)) {
    return snapshot;
  }
  const RdmaPort& rdma = *context.nic.rdma;
  const Result<> done = context.kernel.configfs.within(directory_of(rdma), [&]() -> Result<> {
    const Result<std::uint64_t> tos = read_number(file_of(rdma, "default_roce_tos"));
    const Result<std::string> mode = read_file(file_of(rdma, "default_roce_mode"));
    if (!tos || !mode) {
      return tos ? mode.error() : tos.error();
    }
    snapshot = {bounded_reading<Tos>(tos), trim(*mode) == kModeV2 ? RoceMode::kV2 : RoceMode::kV1};
    return {};
  });
  if (!done) {
    const ReadError gap = configfs_error(done.error());
    return {gap, gap};
  }
  return snapshot;
}

void plan_rdma_cm(const RdmaCmSnapshot& snapshot, PlanBuilder& plan) {
  const Targets& targets = plan.targets();
  const std::optional<Tos> tos = targets.tos ? std::optional(targets.tos->tos) : std::nullopt;
  if (plan.compare(Setting::kCmaRoceTos, tos, snapshot.tos,
                   [&](Tos actual) { return targets.tos->accepts(actual); })) {
    add_write(plan, Setting::kCmaRoceTos, "default_roce_tos", std::to_string(tos->value()));
  }
  if (plan.compare(Setting::kRoceMode, targets.roce_mode, snapshot.mode)) {
    add_write(plan, Setting::kRoceMode, "default_roce_mode",
              targets.roce_mode == RoceMode::kV2 ? kModeV2 : kModeV1);
  }
}

std::optional<Value> forced_tos_of(const Targets& targets) {
  if (targets.force_tos) {
    return *targets.force_tos ? Value(targets.tos->tos) : Value(false);
  }
  const Value original = targets.originals.value(Setting::kForceTos);
  return is_known(original) ? std::optional(original) : std::nullopt;
}

bool compare_forced_tos(const Reading<Value>& actual, PlanBuilder& plan) {
  const Targets& targets = plan.targets();
  const std::optional<Value> desired = forced_tos_of(targets);
  return plan.compare(Setting::kForceTos, desired, actual, [&](const Value& value) {
    const Tos* const forced = std::get_if<Tos>(&value);
    return targets.force_tos == true ? forced != nullptr && targets.tos->accepts(*forced)
                                     : value == *desired;
  });
}

}  // namespace rdma_qos
