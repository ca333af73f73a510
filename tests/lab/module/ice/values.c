// SPDX-License-Identifier: GPL-2.0
// The names and factory settings of the ice firmware's values.
#include "model.h"

#define VALUE(name) LAB_VALUE(#name, struct lab_ice_firmware, name)

// clang-format off
const struct lab_value lab_ice_values[] = {
    VALUE(trust_dscp), VALUE(dscp_map), VALUE(pfc), VALUE(rx_pause), VALUE(tx_pause),
    VALUE(prio_tc), VALUE(tc_tsa), VALUE(tc_share), VALUE(willing),
    VALUE(roce_dcqcn_enable), VALUE(roce_dctcp_enable), VALUE(roce_timely_enable),
    VALUE(lldp_agent), VALUE(dscp_capable), VALUE(max_tcs),
    {},
};
// clang-format on

void lab_ice_factory_settings(void* memory) {
  struct lab_ice_firmware* firmware = memory;
  *firmware = (struct lab_ice_firmware){
      .tc_tsa = {ICE_IEEE_TSA_ETS},
      .tc_share = {100},
      .willing = 1,
      .dscp_capable = 1,
      .max_tcs = ICE_MAX_TRAFFIC_CLASS,
  };
}
