#include "rdma_qos/drivers/mlx5/mlx5.hpp"

#include <cerrno>

#include <fmt/format.h>

#include "rdma_qos/base/files.hpp"
#include "rdma_qos/base/text.hpp"
#include "rdma_qos/drivers/common/classes.hpp"
#include "rdma_qos/drivers/common/flow_control.hpp"
#include "rdma_qos/drivers/common/rdma_cm.hpp"
#include "rdma_qos/kernel/system.hpp"

namespace rdma_qos {
namespace {

using namespace std::chrono_literals;

std::string traffic_class_file(const RdmaPort& rdma) {
  return fmt::format("{}/tc/{}/traffic_class", rdma.sysfs_path(), rdma.port);
}

Reading<Value> read_forced_tos(const Nic& nic) {
  if (!nic.rdma) {
    return no_rdma_device();
  }
  if (nic.rdma->is_in_pod()) {
    ReadError gap{{Status::kUnreadable, "its RDMA device is in a pod, out of the host's reach",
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
    return read_error_of(text.error());
  }
  if (has_mlx5_vendor_driver(nic)) {
    return awaiting(file, "the driver has not made its tc/ directory yet");
  }
  ReadError gap =
      unsupported("the inbox driver cannot override an application's ToS",
                  "applications that bypass rdma_cm must set their own, such as NCCL_IB_TC");
  gap.awaited = AwaitedPath{file, false};
  return gap;
}

void plan_mlx5_forced_tos(const ReadContext& context, PlanBuilder& plan) {
  const std::optional<Value> desired = forced_tos_of(context.targets);
  if (context.wants(desired) && compare_forced_tos(read_forced_tos(context.nic), plan)) {
    // 0 would force DSCP 0.
    const std::string text = *desired == Value(false) ? "-1" : to_string(*desired);
    plan.add_write(Setting::kForceTos, traffic_class_file(*context.nic.rdma), text);
  }
}

constexpr std::uint64_t kFineRateStep = 100'000;
constexpr std::uint64_t kCoarseRateStep = 1'000'000;
constexpr std::uint64_t kMostRateSteps = 255;

/// The rate is written rounded, because the vendor's driver wraps one just above 25.5 Gbit/s.
Rate as_mlx5_rounds(Rate rate) {
  const std::uint64_t kilobits = rate.kilobits_per_second;
  return {kilobits - kilobits % (kilobits <= kMostRateSteps * kFineRateStep ? kFineRateStep
                                                                            : kCoarseRateStep)};
}

void plan_mlx5_classes(const PortSnapshot& port, PlanBuilder& plan) {
  std::optional<ClassLayout> layout = layout_of(plan.targets().traffic_classes);
  std::string problem;
  for (std::size_t index = 0; layout && index < layout->rates.size(); ++index) {
    std::optional<Rate>& rate = layout->rates[index];
    const std::uint64_t kilobits = rate.value_or(Rate{}).kilobits_per_second;
    if (kilobits != 0 &&
        (kilobits < kFineRateStep || kilobits > kMostRateSteps * kCoarseRateStep)) {
      problem =
          fmt::format("mlx5 takes a max_rate from 100Mbit to 255Gbit, not {}", to_string(*rate));
    } else if (rate) {
      rate = as_mlx5_rounds(*rate);
    }
  }
  if (layout) {
    // Beside a class of 100 %, the vendor's driver reports those of 0 % with an equal split.
    layout->zero_shares_are_unreadable = std::ranges::count(layout->tables.share, 100) == 1;
  }
  const ClassSteps steps = compare_classes(port, layout, problem, plan);
  StepChain chain(plan);
  chain.then(steps.ets);
  chain.then(steps.rates);
}

void plan_mlx5_port(const ReadContext& context, PlanBuilder& plan) {
  const PortSnapshot port = read_port(context);
  StepChain(plan).then(compare_dcbx(port, plan));
  if (port.dcb && port.dcb->dcbx && !port.dcb->dcbx->host_owns()) {
    plan.add_other_owner("firmware DCBX, which follows the switch", "set dcbx: host in the group");
  }
  plan_mlx5_classes(port, plan);
  plan_mlx5_lossless(port, read_mlx5_link(context, port), plan);
  plan_storm_timeout(port, StormLimits{80ms, 8000ms, 100ms}, plan);
  plan_mlx5_congestion(read_mlx5_congestion(context), plan);
  plan_mlx5_dscp(port.dcb, plan);
}

std::map<Setting, Value> mlx5_factory_values() {
  TrafficClasses classes;
  for (const unsigned priority : {1U, 0U, 2U, 3U, 4U, 5U, 6U, 7U}) {
    classes.push_back({.priorities = {Priority(priority)}, .vendor_scheduled = true});
  }
  const DcqcnValues dcqcn{{"np_min_time_between_cnps", 4},
                          {"rp_clamp_tgt_rate_ati", 1},
                          {"rp_time_reset", 300},
                          {"rp_byte_reset", 32767},
                          {"rp_threshold", 1},
                          {"rp_ai_rate", 5},
                          {"rp_hai_rate", 50},
                          {"rp_min_rate", 1},
                          {"rp_min_dec_fac", 50},
                          {"rp_gd", 11},
                          {"rp_dce_tcp_g", 1019},
                          {"rp_dce_tcp_rtt", 1},
                          {"rp_rate_reduce_monitor_period", 4},
                          {"rp_initial_alpha_value", 1023}};
  return {{Setting::kDscpMap, whole_map_of({})},
          {Setting::kPfcStormTimeout, StormTimeout{StormTimeout::Kind::kAfter, 8000ms}},
          {Setting::kCableLength, std::uint64_t{7}},
          {Setting::kTrafficClasses, classes},
          {Setting::kEcnNp, PrioritySwitches{.on = PrioritySet::all()}},
          {Setting::kEcnRp, PrioritySwitches{.on = PrioritySet::all()}},
          {Setting::kDcqcn, dcqcn}};
}

}  // namespace

const Driver& mlx5_driver() {
  static const Driver driver{
      {"mlx5_core"},  {0x1012, 0x1014, 0x1016, 0x1018, 0x101a, 0x101c, 0x101e},
      "mlx5",         plan_mlx5_forced_tos,
      plan_mlx5_port, mlx5_factory_values};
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
