// SPDX-License-Identifier: GPL-2.0
// Global pause, which ice hides and refuses while PFC is on.
#include "model.h"

static bool pfc_is_on(struct net_device* netdev) {
  return ice_netdev_to_pf(netdev)->hw.port_info->qos_cfg.local_dcbx_cfg.pfc.pfcena;
}

static void get_pause(struct net_device* netdev, struct ethtool_pauseparam* pause) {
  struct lab_function* fn = lab_function_of(netdev->dev.parent);
  const struct lab_ice_firmware* firmware = fn->card.firmware;
  if (lab_firmware_enter(fn, "PAUSE", LAB_READ)) {
    return;
  }
  pause->rx_pause = firmware->rx_pause && !pfc_is_on(netdev);
  pause->tx_pause = firmware->tx_pause && !pfc_is_on(netdev);
  lab_firmware_leave(fn);
}

static int set_pause(struct net_device* netdev, struct ethtool_pauseparam* pause) {
  struct lab_function* fn = lab_function_of(netdev->dev.parent);
  struct lab_ice_firmware* firmware = fn->card.firmware;
  if (pause->autoneg || pfc_is_on(netdev)) {
    return -EOPNOTSUPP;
  }
  if (lab_firmware_enter(fn, "PAUSE", LAB_WRITE)) {
    return -EAGAIN;
  }
  firmware->rx_pause = !!pause->rx_pause;
  firmware->tx_pause = !!pause->tx_pause;
  lab_firmware_leave(fn);
  return 0;
}

const struct ethtool_ops lab_ice_ethtool_ops = {
    .get_drvinfo = lab_get_drvinfo,
    .get_link = ethtool_op_get_link,
    .get_link_ksettings = lab_get_link_ksettings,
    .get_pauseparam = get_pause,
    .set_pauseparam = set_pause,
};
