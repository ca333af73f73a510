// SPDX-License-Identifier: GPL-2.0
// The names and factory settings of the mlx5 firmware's values.
#include "model.h"

#define VALUE(name) LAB_VALUE(#name, struct model_firmware, name)
#define PARAMETER_VALUE(role, name, bit, factory) VALUE(name),
#define COUNTER_VALUE(name) VALUE(name),
#define PRIORITY_VALUE(direction, name, needs_pfc) VALUE(direction##_prio_##name),

// clang-format off
const struct lab_value model_values[] = {
    VALUE(trust_dscp), VALUE(dscp_map), VALUE(pfc), VALUE(rx_pause), VALUE(tx_pause),
    VALUE(ecn_np), VALUE(ecn_rp), VALUE(traffic_class), VALUE(remarked_class), VALUE(firmware_dcbx), VALUE(switch_pfc),
    VALUE(prio_tc), VALUE(tc_group), VALUE(tc_share), VALUE(tc_rate), VALUE(tc_rate_unit),
    VALUE(prio_buffer), VALUE(buffer_total), VALUE(buffer_size), VALUE(buffer_lossy),
    VALUE(buffer_xoff), VALUE(buffer_xon), VALUE(host_owns_buffers), VALUE(pause_keeps_pfc), VALUE(storm_timeout_ms),
    MODEL_PARAMETERS(PARAMETER_VALUE)
    MODEL_COUNTERS(COUNTER_VALUE)
    MODEL_PRIORITY_COUNTERS(PRIORITY_VALUE)
    VALUE(counters_run),
    VALUE(statistics_calls),
    {},
};
// clang-format on

void model_factory_settings(void* memory) {
  struct model_firmware* firmware = memory;
  *firmware = (struct model_firmware){
      .rx_pause = 1,
      .tx_pause = 1,
      .ecn_np = 0xff,
      .ecn_rp = 0xff,
      .traffic_class = -1,
      .remarked_class = -1,
      .switch_pfc = -1,
      .storm_timeout_ms = 8000,
      .prio_tc = {1, 0, 2, 3, 4, 5, 6, 7},
      .tc_group = {[0 ... 7] = 7},
      .tc_share = {[0 ... 7] = 100},
      .buffer_total = 2047 * MODEL_CELL_BYTES,
      .buffer_size = {2047 * MODEL_CELL_BYTES},
      .buffer_lossy = {[0 ... MODEL_BUFFERS - 1] = 1},
  };
  for (int dscp = 0; dscp < MODEL_DSCPS; dscp++) {
    firmware->dscp_map[dscp] = dscp / 8;
  }
#define SET_FACTORY_VALUE(role, name, bit, factory) firmware->name = factory;
  MODEL_PARAMETERS(SET_FACTORY_VALUE)
}
