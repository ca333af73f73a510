// SPDX-License-Identifier: GPL-2.0
// What the files of the ice family share.
#pragma once

#include "lab.h"
#include "net/ethernet/intel/ice/ice.h"
#include "net/ethernet/intel/ice/ice_dcb_lib.h"

#define LAB_ICE_DSCPS 64

struct lab_ice_firmware {
  long trust_dscp, dscp_map[LAB_ICE_DSCPS];
  long pfc, rx_pause, tx_pause;
  long prio_tc[ICE_MAX_USER_PRIORITY];
  long tc_tsa[ICE_MAX_TRAFFIC_CLASS], tc_share[ICE_MAX_TRAFFIC_CLASS], willing;
  long roce_dcqcn_enable, roce_dctcp_enable, roce_timely_enable;
  long lldp_agent, dscp_capable, max_tcs;  // the driver reads these when it binds
};

struct lab_ice_driver {
  struct ice_pf pf;
  struct ice_port_info port;
  struct ice_vsi vsi;
  struct ice_vsi* vsis[1];
  struct ice_lag lag;
  u32 pfc_delay_register;
  struct list_head configfs_node;
};

static inline struct lab_function* lab_ice_function_of(struct ice_hw* hw) {
  return lab_function_of(&container_of(hw, struct ice_pf, hw)->pdev->dev);
}

extern const struct lab_value lab_ice_values[];
void lab_ice_factory_settings(void* memory);
void lab_ice_close_for_bounce(struct net_device* netdev);
int lab_ice_watch_bonds(struct lab_ice_driver* driver);
void lab_ice_unwatch_bonds(struct lab_ice_driver* driver);
extern const struct ethtool_ops lab_ice_ethtool_ops;
extern const struct lab_part lab_irdma_root_part, lab_irdma_device_part;
