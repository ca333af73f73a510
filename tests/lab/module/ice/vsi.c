// SPDX-License-Identifier: GPL-2.0
// What a DCB change does to the port: its queues stop for the commit, and if that succeeds the
// netdev is closed and reopened.
#include <linux/delay.h>

#include "kernel_versions.h"
#include "model.h"

// Not every kernel declares these.
void ice_cfg_sw_lldp(struct ice_vsi* vsi, bool tx, bool create);
void ice_cfg_sw_rx_lldp(struct ice_pf* pf, bool enable);
void ice_tear_down_devlink_rate_tree(struct ice_pf* pf);

void ice_dis_vsi(struct ice_vsi* vsi, bool locked) {
  if (netif_running(vsi->netdev)) {
    lab_link_drop(lab_ice_function_of(&vsi->back->hw));
  }
}

int ice_ena_vsi(struct ice_vsi* vsi, bool locked) {
  if (netif_running(vsi->netdev)) {
    lab_link_train(lab_ice_function_of(&vsi->back->hw), 0);
  }
  return 0;
}

// Stands in for dev_close in ice_dcb_nl.c, which reopens the netdev before it answers.
void lab_ice_close_for_bounce(struct net_device* netdev) {
  struct lab_function* fn = lab_function_of(netdev->dev.parent);
  lab_count(fn, LAB_BOUNCES);
  dev_close(netdev);
  msleep(fn->card.bounce_ms);
}

int ice_vsi_cfg_tc(struct ice_vsi* vsi, u8 enabled_tcs) {
  vsi->tc_cfg.ena_tc = enabled_tcs;
  return 0;
}

// There are no rings, filters, counters, rate limits or queue pairs to look after.
void ice_vsi_map_rings_to_vectors(struct ice_vsi* vsi) {}
void ice_cfg_sw_lldp(struct ice_vsi* vsi, bool tx, bool create) {}
void ice_cfg_sw_rx_lldp(struct ice_pf* pf, bool enable) {}
void ice_stat_update32(struct ice_hw* hw, u32 reg, bool loaded, u64* previous, u64* current_value) {
}
void ice_send_event_to_aux(struct ice_pf* pf, struct LAB_ICE_EVENT* event) {}
void ice_tear_down_devlink_rate_tree(struct ice_pf* pf) {}
