#include <cerrno>

#include <fmt/format.h>

#include "drivers/common/planners.hpp"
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

ReadError configfs_error(Kernel& kernel, const Error& error) {
  if (!kernel.exists(kRoot)) {
    return kernel.has_module("rdma_cm")
               ? awaiting(kRoot, "configfs is not mounted",
                          "mount -t configfs configfs /sys/kernel/config")
               : awaiting(kRoot, "the rdma_cm module is not loaded", "modprobe rdma_cm");
  }
  if (error.code != ENODEV && error.code != ENOENT) {
    return read_error_of(kernel, error);
  }
  // The last event of a move between namespaces comes before rdma_cm has the device again.
  ReadError gap = pending("rdma_cm has not taken up the device yet");
  gap.transient = true;
  return gap;
}

void add_write(PlanBuilder& plan, Setting setting, std::string_view file, const std::string& text) {
  const RdmaPort& rdma = plan.nic().rdma.value();
  plan.add_write(setting, {file_of(rdma, file), text}, directory_of(rdma));
}

}  // namespace

RdmaCmSnapshot read_rdma_cm(const ReadContext& context) {
  if (!context.nic.rdma) {
    return {no_rdma_device(), no_rdma_device()};
  }
  RdmaCmSnapshot snapshot;
  if (!context.wants(Setting::kCmaRoceTos) && !context.wants(Setting::kRoceMode)) {
    return snapshot;
  }
  const RdmaPort& rdma = *context.nic.rdma;
  const Result<> done = context.kernel.within_configfs(directory_of(rdma), [&]() -> Result<> {
    const Result<std::uint64_t> tos = context.kernel.read_number(file_of(rdma, "default_roce_tos"));
    const Result<std::string> mode = context.kernel.read_file(file_of(rdma, "default_roce_mode"));
    if (!tos || !mode) {
      return tos ? mode.error() : tos.error();
    }
    snapshot = {setting_reading(Setting::kCmaRoceTos, *tos).transform([](const Value& value) {
                  return std::get<Tos>(value);
                }),
                trim(*mode) == kModeV2 ? RoceMode::kV2 : RoceMode::kV1};
    return {};
  });
  if (!done) {
    const ReadError gap = configfs_error(context.kernel, done.error());
    return {gap, gap};
  }
  return snapshot;
}

void plan_rdma_cm(const RdmaCmSnapshot& snapshot, PlanBuilder& plan) {
  const Desired& desired = plan.desired();
  const std::optional<Tos> tos = desired.tos();
  if (plan.compare(Setting::kCmaRoceTos, snapshot.tos,
                   [&] { return desired.is_same_class(*tos, *snapshot.tos); })) {
    add_write(plan, Setting::kCmaRoceTos, "default_roce_tos", to_string(tos.value()));
  }
  if (plan.compare(Setting::kRoceMode, snapshot.mode)) {
    add_write(plan, Setting::kRoceMode, "default_roce_mode",
              desired.roce_mode() == RoceMode::kV2 ? kModeV2 : kModeV1);
  }
}

}  // namespace rdma_qos
