#include "drivers/mlx5/mlx5.hpp"

#include <fmt/format.h>

#include "rdma_qos/drivers/common/classes.hpp"

namespace rdma_qos {
namespace {

using namespace std::chrono_literals;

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
  std::optional<ClassLayout> layout = layout_of(plan.desired().classes());
  std::string problem;
  for (std::size_t index = 0; layout && index < layout->rates.size(); ++index) {
    std::optional<Rate>& rate = layout->rates[index];
    const std::uint64_t kilobits = rate.value_or(Rate{}).kilobits_per_second;
    if (kilobits != 0 &&
        (kilobits < kFineRateStep || kilobits > kMostRateSteps * kCoarseRateStep)) {
      problem = fmt::format("mlx5 takes a max_rate from 100Mbit to 255Gbit, not {}",
                            to_string(rate.value()));
    } else if (rate) {
      rate = as_mlx5_rounds(*rate);
    }
  }
  if (layout) {
    // Beside a class of 100 %, the vendor's driver reports those of 0 % with an equal split.
    layout->zero_shares_are_unreadable = std::ranges::count(layout->tables.share, 100) == 1;
  }
  const ClassSteps steps = compare_classes(port, layout, problem, plan);
  StepChain(plan).then_each(std::array{steps.ets, steps.rates});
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
  plan_mlx5_congestion(context, plan);
  plan_mlx5_dscp(
      port.dcb, plan,
      port.dcb && context.wants(Setting::kTrust) ? read_mlx5_trust(context) : std::nullopt);
}

}  // namespace

/// NVIDIA ConnectX and BlueField, under the inbox or the vendor's driver.
Driver mlx5_driver() {
  TrafficClasses classes;
  for (const unsigned priority : {1U, 0U, 2U, 3U, 4U, 5U, 6U, 7U}) {
    classes.push_back({.priorities = {Priority(priority)}, .vendor_scheduled = true});
  }
  const CounterNames counters{.packets = "{way}_prio{n}_packets",
                              .bytes = "{way}_prio{n}_bytes",
                              .pauses = "{way}_prio{n}_pause",
                              .pause_microseconds = "{way}_prio{n}_pause_duration",
                              .discards = "rx_prio{n}_discards",
                              .global_pauses = "{way}_global_pause",
                              .global_pause_microseconds = "{way}_global_pause_duration",
                              .all_bytes = "{way}_prio{n}_bytes",
                              .all_discards = "rx_prio{n}_discards",
                              .storm_warnings = "tx_pause_storm_warning_events",
                              .storm_errors = "tx_pause_storm_error_events",
                              .frames_received = "rx_packets_phy",
                              .crc_errors = "rx_crc_errors_phy",
                              .uncorrected_errors = "rx_pcs_symbol_err_phy",
                              .wire_drops = "link_down_events_phy",
                              .rdma_bytes = "{way}_vport_rdma_unicast_bytes",
                              .out_of_sequence = "out_of_sequence",
                              .sequence_naks = "packet_seq_err",
                              .implied_naks = "implied_nak_seq_err",
                              .timeouts = "local_ack_timeout_err",
                              .adaptive_retransmissions = "roce_adp_retrans",
                              .write_requests = "rx_write_requests",
                              .read_requests = "rx_read_requests",
                              .cnps_handled = "rp_cnp_handled",
                              .cnps_sent = "np_cnp_sent",
                              .ecn_marks = "np_ecn_marked_roce_packets"};
  return {.kernel_names = {"mlx5_core"},
          .rdma_stem = "mlx5",
          .vf_device_ids = {0x1012, 0x1014, 0x1016, 0x1018, 0x101a, 0x101c, 0x101e},
          .dcqcn = mlx5_dcqcn_table(),
          .counters = {counters,
                       {.discards = "rx_prio{n}_buf_discard",
                        .all_discards = "rx_prio{n}_buf_discard"}},
          .factory_values = {{Setting::kDscpMap, DscpRules{}.whole()},
                             {Setting::kPfcStormTimeout, StormTimeout::from_number(8000)},
                             {Setting::kCableLength, std::uint64_t{7}},
                             {Setting::kTrafficClasses, classes},
                             {Setting::kEcnNp, PrioritySwitches{.on = PrioritySet::all()}},
                             {Setting::kEcnRp, PrioritySwitches{.on = PrioritySet::all()}}},
          .plan_port = plan_mlx5_port,
          .plan_rdma_device = plan_mlx5_forced_tos,
          .read_forced_class = read_mlx5_forced_class,
          .model_name = connectx_model_name,
          .check = check_connectx_adapters};
}

bool has_mlx5_vendor_driver(const ReadContext& context) {
  const Nic& nic = context.nic;
  return context.kernel.has_module("mlx_compat") ||
         (nic.link && context.kernel.exists(nic.link_path() + "/ecn")) ||
         (nic.rdma && context.kernel.exists(nic.rdma->sysfs_path() + "/tc"));
}

}  // namespace rdma_qos
