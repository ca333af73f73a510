// SPDX-License-Identifier: GPL-2.0
// The firmware's values: their keys in "state", and what they are on a new card.
#include "model.h"

#define VALUE(name) LAB_VALUE(#name, struct brcm_firmware, name)
#define ETS_VALUE(name) LAB_VALUE(#name, struct brcm_firmware, ets.name)
#define COUNTER_VALUE(name) VALUE(name),
#define CC_VALUE(name) LAB_VALUE(#name, struct brcm_firmware, cc[BRCM_CC_##name]),

const struct lab_value brcm_values[] = {
    VALUE(pfc),
    VALUE(rx_pause),
    VALUE(tx_pause),
    ETS_VALUE(prio_tc),
    ETS_VALUE(tc_strict),
    ETS_VALUE(tc_share),
    VALUE(dscp_map),
    VALUE(udp4791_priority),
    VALUE(ethertype8915_priority),
    VALUE(lldp_agent),
    VALUE(service_profiles),
    VALUE(lossless_queue),
    BRCM_COUNTERS(COUNTER_VALUE) BRCM_CC_VALUES(CC_VALUE){},
};

void brcm_factory_settings(void* memory) {
  struct brcm_firmware* firmware = memory;
  *firmware = (struct brcm_firmware){
      .rx_pause = 1,
      .tx_pause = 1,
      .ets = {.tc_share = {100}, .tc_queue = {0, 1, 2}},
      .udp4791_priority = -1,
      .ethertype8915_priority = -1,
      // Not TC1's own queue, so that PFC for RoCE makes the driver remap its queues.
      .lossless_queue = 2,
  };
  for (int i = 0; i < BRCM_DSCPS; i++) {
    firmware->dscp_map[i] = -1;
  }
  firmware->cc[BRCM_CC_roce_dscp] = 26;
  firmware->cc[BRCM_CC_roce_prio] = 3;
  firmware->cc[BRCM_CC_cnp_dscp] = 48;
  firmware->cc[BRCM_CC_cnp_prio] = 7;
}
