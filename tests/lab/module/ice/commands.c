// SPDX-License-Identifier: GPL-2.0
// The admin commands beneath ice's DCB code. The admin queue reports any refusal as EIO.
#include "model.h"

int ice_aq_set_pfc_mode(struct ice_hw* hw, u8 mode, struct ice_sq_cd* details) {
  struct lab_function* fn = lab_ice_function_of(hw);
  struct lab_ice_firmware* firmware = fn->card.firmware;
  if (lab_firmware_enter(fn, "PFC_MODE", LAB_WRITE)) {
    return -EIO;
  }
  firmware->trust_dscp = mode == ICE_AQC_PFC_DSCP_BASED_PFC;
  lab_firmware_leave(fn);
  return 0;
}

int ice_set_dcb_cfg(struct ice_port_info* port) {
  struct lab_function* fn = lab_ice_function_of(port->hw);
  struct lab_ice_firmware* firmware = fn->card.firmware;
  const struct ice_dcbx_cfg* config = &port->qos_cfg.local_dcbx_cfg;
  if (lab_firmware_enter(fn, "DCB", LAB_WRITE)) {
    return -EIO;
  }
  firmware->pfc = config->pfc.pfcena;
  firmware->willing = config->etscfg.willing;
  for (int i = 0; i < ICE_MAX_TRAFFIC_CLASS; i++) {
    firmware->prio_tc[i] = config->etscfg.prio_table[i];
    firmware->tc_tsa[i] = config->etscfg.tsatable[i];
    firmware->tc_share[i] = config->etscfg.tcbwtable[i];
  }
  for (int dscp = 0; dscp < LAB_ICE_DSCPS; dscp++) {
    firmware->dscp_map[dscp] = config->dscp_map[dscp];
  }
  lab_firmware_leave(fn);
  return 0;
}

// What the firmware's LLDP agent has settled on.
int ice_get_dcb_cfg(struct ice_port_info* port) {
  struct lab_function* fn = lab_ice_function_of(port->hw);
  const struct lab_ice_firmware* firmware = fn->card.firmware;
  struct ice_dcbx_cfg* config = &port->qos_cfg.local_dcbx_cfg;
  if (lab_firmware_enter(fn, "DCB", LAB_READ)) {
    return -EIO;
  }
  config->dcbx_mode = ICE_DCBX_MODE_IEEE;
  config->pfc.pfcena = firmware->pfc;
  config->pfc.pfccap = firmware->max_tcs;
  config->etscfg.willing = firmware->willing;
  config->etscfg.maxtcs = firmware->max_tcs;
  for (int i = 0; i < ICE_MAX_TRAFFIC_CLASS; i++) {
    config->etscfg.prio_table[i] = firmware->prio_tc[i];
    config->etscfg.tsatable[i] = firmware->tc_tsa[i];
    config->etscfg.tcbwtable[i] = firmware->tc_share[i];
  }
  lab_firmware_leave(fn);
  return 0;
}

// EBUSY with is_sw_lldp is how the caller learns that DCBX is the host's job.
int ice_init_dcb(struct ice_hw* hw, bool enable_mib_change) {
  const struct lab_ice_firmware* firmware = lab_ice_function_of(hw)->card.firmware;
  hw->port_info->qos_cfg.is_sw_lldp = !firmware->lldp_agent;
  return firmware->lldp_agent ? ice_get_dcb_cfg(hw->port_info) : -EBUSY;
}

// Follows each commit. The callers look only at its status.
int ice_query_port_ets(struct ice_port_info* port, struct ice_aqc_port_ets_elem* answer, u16 size,
                       struct ice_sq_cd* details) {
  struct lab_function* fn = lab_ice_function_of(port->hw);
  if (lab_firmware_enter(fn, "DCB", LAB_READ)) {
    return -EIO;
  }
  lab_firmware_leave(fn);
  return 0;
}

// No switch speaks LLDP to the model, so the rest are only needed to link.
int ice_cfg_lldp_mib_change(struct ice_hw* hw, bool enable) {
  return 0;
}

int ice_aq_get_dcb_cfg(struct ice_hw* hw, u8 mib, u8 bridge, struct ice_dcbx_cfg* config) {
  return -EOPNOTSUPP;
}

void ice_get_dcb_cfg_from_mib_change(struct ice_port_info* port, struct ice_rq_event_info* event) {}

int ice_lldp_execute_pending_mib(struct ice_hw* hw) {
  return -EOPNOTSUPP;
}
