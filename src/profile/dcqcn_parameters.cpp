#include "rdma_qos/profile/dcqcn_parameters.hpp"

#include <array>
#include <limits>

namespace rdma_qos {
namespace {

// The fields have 32 bits, but the vendor's files show them as signed numbers.
constexpr std::uint64_t kMlx5Most = std::numeric_limits<std::int32_t>::max();

// The narrower ranges are those of NVIDIA's "DCQCN CC Parameters".
constexpr auto kMlx5Parameters = std::to_array<DcqcnParameter>({
    {"np_min_time_between_cnps", "min_time_between_cnps", 0, 4095},
    {"rp_clamp_tgt_rate", "clamp_tgt_rate", 0, 1},
    {"rp_clamp_tgt_rate_ati", "clamp_tgt_rate_after_time_inc", 0, 1},
    {"rp_time_reset", "rpg_time_reset", 0, kMlx5Most},
    {"rp_byte_reset", "rpg_byte_reset", 0, kMlx5Most},
    {"rp_threshold", "rpg_threshold", 0, kMlx5Most},
    {"rp_ai_rate", "rpg_ai_rate", 0, kMlx5Most},
    {"rp_hai_rate", "rpg_hai_rate", 0, kMlx5Most},
    {"rp_max_rate", "rpg_max_rate", 0, kMlx5Most},
    {"rp_min_rate", "rpg_min_rate", 1, kMlx5Most},
    {"rp_min_dec_fac", "rpg_min_dec_fac", 0, 100},
    {"rp_gd", "rpg_gd", 10, 11},
    {"rp_rate_to_set_on_first_cnp", "rate_to_set_on_first_cnp", 0, kMlx5Most},
    {"rp_dce_tcp_g", "dce_tcp_g", 0, 1023},
    {"rp_dce_tcp_rtt", "dce_tcp_rtt", 1, 131071},
    {"rp_rate_reduce_monitor_period", "rate_reduce_monitor_period", 1, kMlx5Most},
    {"rp_initial_alpha_value", "initial_alpha_value", 1, 1023},
});

// No wider than the fields of the firmware's MODIFY_ROCE_CC command, which would cut a value.
constexpr auto kBnxtParameters = std::to_array<DcqcnParameter>({
    {"cc_mode", "cc_mode", 0, 1},
    {"run_avg_weight_g", "g", 0, 255},
    {"num_phase_per_state", "nph_per_state", 0, 255},
    {"init_cr", "init_cr", 0, 65535},
    {"init_tr", "init_tr", 0, 65535},
    {"rtt", "rtt", 0, 16383},
    {"tcp_cp", "tcp_cp", 0, 1023},
    {"inactivity_cp", "inact_th", 0, 65535},
    {"time_pph", "time_pph", 0, 15},
    {"pkts_pph", "pkts_pph", 0, 255},
});

constexpr auto kIrdmaParameters = std::to_array<DcqcnParameter>({
    {"roce_dctcp_enable", "roce_dctcp_enable", 0, 1},
    {"roce_timely_enable", "roce_timely_enable", 0, 1},
});

}  // namespace

std::span<const DcqcnParameter> dcqcn_parameters(std::string_view driver) {
  if (driver == "mlx5") {
    return kMlx5Parameters;
  }
  if (driver == "bnxt") {
    return kBnxtParameters;
  }
  if (driver == "irdma") {
    return kIrdmaParameters;
  }
  return {};
}

}  // namespace rdma_qos
