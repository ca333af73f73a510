#include <cerrno>

#include "drivers/mlx5/mlx5.hpp"
#include "rdma_qos/base/text.hpp"

namespace rdma_qos {
namespace {

std::string traffic_class_file(const std::string& device_directory, unsigned port) {
  return fmt::format("{}/tc/{}/traffic_class", device_directory, port);
}

Reading<Value> read_forced_tos(const ReadContext& context, const std::string& file) {
  if (!context.nic.rdma) {
    return no_rdma_device();
  }
  if (context.nic.rdma->is_in_pod()) {
    return excused({{Status::kUnreadable, "its RDMA device is in a pod, out of the host's reach",
                     "applications there that bypass rdma_cm must set their own traffic class"}});
  }
  if (const Result<std::string> text = context.kernel.read_file(file); !text.failed_with(ENOENT)) {
    return reading_of(context.kernel, text.transform(parse_mlx5_traffic_class));
  }
  return has_mlx5_vendor_driver(context)
             ? awaiting(file, "the driver has not made its tc/ directory yet")
             : unsupported_without(
                   file, "the inbox driver cannot override an application's ToS",
                   "applications that bypass rdma_cm must set their own, such as NCCL_IB_TC");
}

}  // namespace

Value parse_mlx5_traffic_class(std::string_view text) {
  constexpr std::string_view kPrefix = "Global tclass=";
  text = text.substr(0, text.find('\n'));
  // Old releases print the bare number. Lines with rules by address are not ours.
  const std::optional<std::uint64_t> number =
      parse_unsigned(text.starts_with(kPrefix) ? text.substr(kPrefix.size()) : text);
  const std::optional<Tos> tos = number ? Tos::from(*number) : std::nullopt;
  return tos ? Value(*tos) : Value(false);
}

void plan_mlx5_forced_tos(const ReadContext& context, PlanBuilder& plan) {
  if (!context.wants(Setting::kForceTos)) {
    return;
  }
  const std::optional<RdmaPort>& rdma = context.nic.rdma;
  const std::string file = rdma ? traffic_class_file(rdma->sysfs_path(), rdma->port) : "";
  const Reading<Value> actual = read_forced_tos(context, file);
  const std::optional<Tos> desired = plan.desired().get<Tos>(Setting::kForceTos);
  const auto matches = [&] {
    const std::optional<Tos> forced = value_as<Tos>(*actual);
    return desired && forced ? plan.desired().is_same_class(*desired, *forced) : desired == forced;
  };
  if (plan.compare(Setting::kForceTos, actual, matches)) {
    // 0 would force DSCP 0.
    plan.add_write(Setting::kForceTos, {file, desired ? std::to_string(desired->value()) : "-1"});
  }
}

ForcedClass read_mlx5_forced_class(const std::string& device_directory, unsigned port) {
  // Only NVIDIA's own mlx5 driver has this file.
  const Result<std::string> text = read_file(traffic_class_file(device_directory, port));
  if (!text) {
    return {.is_known = text.failed_with(ENOENT)};
  }
  // A global value beats every rule by address.
  const Value global = parse_mlx5_traffic_class(*text);
  if (const Tos* tos = std::get_if<Tos>(&global)) {
    return {.tos = *tos};
  }
  return {.is_known = trim(*text).empty()};
}

}  // namespace rdma_qos
