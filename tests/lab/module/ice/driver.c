// SPDX-License-Identifier: GPL-2.0
// As much of ice's probe as its DCB code needs.
#include "model.h"
#include "net/ethernet/intel/ice/ice_dcb_nl.h"

#define E830_DEVICE_ID 0x12d2

bool ice_is_reset_in_progress(unsigned long* state) {
  return false;
}

bool ice_is_feature_supported(struct ice_pf* pf, enum ice_feature feature) {
  return test_bit(feature, pf->features);
}

static void describe_card(struct lab_function* fn, struct lab_ice_driver* driver) {
  const struct lab_ice_firmware* firmware = fn->card.firmware;
  struct ice_pf* pf = &driver->pf;
  pf->pdev = fn->pdev;
  pf->hw.port_info = &driver->port;
  driver->port.hw = &pf->hw;
  // The DCB code reads one register directly, so the window holds only that one.
  pf->hw.hw_addr = (u8 __iomem*)((uintptr_t)&driver->pfc_delay_register - PRTDCB_GENC);
  pf->hw.func_caps.common_cap.maxtc = firmware->max_tcs;
  __assign_bit(ICE_F_DSCP, pf->features,
               firmware->dscp_capable && fn->pdev->device != E830_DEVICE_ID);
  set_bit(ICE_FLAG_DCB_CAPABLE, pf->flags);
  mutex_init(&pf->tc_mutex);
}

static void attach_main_vsi(struct lab_ice_driver* driver, struct net_device* netdev) {
  struct ice_netdev_priv* priv = netdev_priv(netdev);
  struct ice_vsi* vsi = &driver->vsi;
  vsi->type = ICE_VSI_PF;
  vsi->back = &driver->pf;
  vsi->port_info = &driver->port;
  vsi->netdev = netdev;
  priv->vsi = vsi;
  driver->vsis[0] = vsi;
  driver->pf.vsi = driver->vsis;
  driver->pf.num_alloc_vsi = ARRAY_SIZE(driver->vsis);
  ether_addr_copy(driver->port.mac.perm_addr, netdev->dev_addr);
}

static int probe(struct lab_function* fn) {
  const struct lab_ice_firmware* firmware = fn->card.firmware;
  if (firmware->max_tcs < 1 || firmware->max_tcs > ICE_MAX_TRAFFIC_CLASS) {
    return -EINVAL;
  }
  struct lab_ice_driver* driver = kvzalloc(sizeof(*driver), GFP_KERNEL);
  fn->card.driver_data = driver;
  struct net_device* netdev = lab_netdev_alloc(fn, 0, sizeof(struct ice_netdev_priv));
  if (!driver || !netdev) {
    return -ENOMEM;
  }
  describe_card(fn, driver);
  attach_main_vsi(driver, netdev);
  netdev->ethtool_ops = &lab_ice_ethtool_ops;

  ice_dcbnl_setup(&driver->vsi);
  fn->card.probing = true;
  int err = ice_init_pf_dcb(&driver->pf, false);
  fn->card.probing = false;
  return err ?: lab_ice_watch_bonds(driver) ?: lab_netdevs_register(fn);
}

static void remove(struct lab_function* fn) {
  lab_ice_unwatch_bonds(fn->card.driver_data);
  kvfree(fn->card.driver_data);
  fn->card.driver_data = NULL;
}

static const char* const registers[] = {"DCB", "PFC_MODE", "PAUSE", "CC", NULL};

static const struct lab_part* const parts[] = {
    &lab_irdma_root_part,
    &lab_rdma_part,
    &lab_irdma_device_part,
    NULL,
};

struct lab_family lab_ice_family = {
    .driver.name = "ice",
    .values = lab_ice_values,
    .registers = registers,
    .parts = parts,
    .firmware_size = sizeof(struct lab_ice_firmware),
    .factory_settings = lab_ice_factory_settings,
    .probe = probe,
    .remove = remove,
};
