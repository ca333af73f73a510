// SPDX-License-Identifier: GPL-2.0
// Tells ice's DCB code that its port is in a bond. In 6.12 it then refuses every change.
#include "model.h"

static int follow_bond(struct notifier_block* block, unsigned long event, void* info) {
  struct ice_lag* lag = container_of(block, struct ice_lag, notif_block);
  const struct netdev_notifier_changeupper_info* change = info;
  if (event == NETDEV_CHANGEUPPER && netdev_notifier_info_to_dev(info) == lag->netdev &&
      netif_is_lag_master(change->upper_dev)) {
    lag->bonded = change->linking;
  }
  return NOTIFY_DONE;
}

int lab_ice_watch_bonds(struct lab_ice_driver* driver) {
  driver->lag.netdev = driver->vsi.netdev;
  driver->lag.notif_block.notifier_call = follow_bond;
  int err = register_netdevice_notifier(&driver->lag.notif_block);
  if (!err) {
    driver->pf.lag = &driver->lag;
  }
  return err;
}

void lab_ice_unwatch_bonds(struct lab_ice_driver* driver) {
  if (driver && driver->pf.lag) {
    unregister_netdevice_notifier(&driver->lag.notif_block);
  }
}
