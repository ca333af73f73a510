#include "rdma_qos/drivers/mlx5.hpp"

#include <fmt/core.h>

#include <cerrno>

#include "rdma_qos/core/text.hpp"
#include "rdma_qos/drivers/rdma_cm.hpp"
#include "rdma_qos/kernel/files.hpp"
#include "rdma_qos/kernel/system.hpp"

namespace rdma_qos {
namespace {

std::string traffic_class_file(const RdmaPort& rdma) {
  return fmt::format("{}/tc/{}/traffic_class", rdma.sysfs_path(), rdma.port);
}

Reading<Value> read_forced_tos(const Nic& nic) {
  if (!nic.rdma) {
    return no_rdma_device();
  }
  if (nic.rdma->is_in_pod()) {
    Gap gap{{Status::kUnreadable, "its RDMA device is in a pod, out of the host's reach",
             "applications there that bypass rdma_cm must set their own traffic class"}};
    gap.excused = true;
    return gap;
  }
  const std::string file = traffic_class_file(*nic.rdma);
  const Result<std::string> text = read_file(file);
  if (text) {
    return parse_mlx5_traffic_class(*text);
  }
  if (!text.failed_with(ENOENT)) {
    return gap_for(text.error());
  }
  if (has_mlx5_vendor_driver(nic)) {
    return awaiting(file, "the driver has not made its tc/ directory yet");
  }
  Gap gap = unsupported("the inbox driver cannot override an application's ToS",
                        "applications that bypass rdma_cm must set their own, such as NCCL_IB_TC");
  gap.awaited = AwaitedPath{file, false};
  return gap;
}

void plan_mlx5_rdma_device(const Survey& survey, PlanBuilder& plan) {
  if (survey.wants(survey.targets.force_tos) &&
      compare_forced_tos(read_forced_tos(survey.nic), plan)) {
    // 0 would force DSCP 0.
    const std::string text =
        *survey.targets.force_tos ? std::to_string(survey.targets.tos->tos.value()) : "-1";
    plan.add_write(Setting::kForceTos, traffic_class_file(*survey.nic.rdma), text);
  }
}

void plan_mlx5_port(const Survey& survey, PlanBuilder& plan) {
  const PortSnapshot port = read_port(survey);
  plan_dcbx(port, plan);

  plan_flow_control(port, plan);
  plan.compare<BufferLayout>(Setting::kBuffers, std::nullopt,
                             part_of(port.dcb, &DcbState::buffers));
  plan_mlx5_congestion(read_mlx5_congestion(survey), plan);
  plan_mlx5_dscp(port.dcb, plan);
}

}  // namespace

const Driver& mlx5_driver() {
  static const Driver driver{{"mlx5_core"},
                             {0x1012, 0x1014, 0x1016, 0x1018, 0x101a, 0x101c, 0x101e},
                             plan_mlx5_rdma_device,
                             plan_mlx5_port};
  return driver;
}

bool has_mlx5_vendor_driver(const Nic& nic) {
  return module_is_loaded("mlx_compat") || (nic.link && path_exists(nic.link_path() + "/ecn")) ||
         (nic.rdma && path_exists(nic.rdma->sysfs_path() + "/tc"));
}

Value parse_mlx5_traffic_class(std::string_view text) {
  constexpr std::string_view kPrefix = "Global tclass=";
  text = text.substr(0, text.find('\n'));
  // Old releases print the bare number. Lines with rules by address are not ours.
  const std::optional<std::uint64_t> number =
      parse_unsigned(text.starts_with(kPrefix) ? text.substr(kPrefix.size()) : text);
  const std::optional<Tos> tos = number ? Tos::from(*number) : std::nullopt;
  return tos ? Value(*tos) : Value(false);
}

}  // namespace rdma_qos
