// SPDX-License-Identifier: GPL-2.0
// As much of mlx5_core's Ethernet driver as its DCB code needs.
#include <linux/debugfs.h>

#include "en.h"
#include "kernel_versions.h"
#include "model.h"

int mlx5_query_mac_address(struct mlx5_core_dev* mdev, u8* address) {
  ether_addr_copy(address, lab_function_of(mdev->device)->card.netdevs[0]->perm_addr);
  return 0;
}

void mlx5_query_min_inline(struct mlx5_core_dev* mdev, u8* mode) {
  *mode = MLX5_INLINE_MODE_NONE;
}

// There are no channels to rebuild.
int mlx5e_safe_switch_params(struct mlx5e_priv* priv, struct mlx5e_params* params,
                             mlx5e_fp_preactivate preactivate, void* context, bool reset) {
  return preactivate ? preactivate(priv, context) : 0;
}

static void get_pause(struct net_device* netdev, struct ethtool_pauseparam* pause) {
  const struct mlx5e_priv* priv = netdev_priv(netdev);
  mlx5_query_port_pause(priv->mdev, &pause->rx_pause, &pause->tx_pause);
}

static int set_pause(struct net_device* netdev, struct ethtool_pauseparam* pause) {
  const struct mlx5e_priv* priv = netdev_priv(netdev);
  if (!MLX5_CAP_GEN(priv->mdev, vport_group_manager)) {
    return -EOPNOTSUPP;
  }
  if (pause->autoneg) {
    return -EINVAL;
  }
  return mlx5_set_port_pause(priv->mdev, !!pause->rx_pause, !!pause->tx_pause);
}

static struct mlx5_core_dev* storm_guard_of(struct net_device* netdev,
                                            const struct ethtool_tunable* tunable) {
  const struct mlx5e_priv* priv = netdev_priv(netdev);
  bool offered =
      tunable->id == ETHTOOL_PFC_PREVENTION_TOUT && MLX5_CAP_GEN(priv->mdev, vport_group_manager);
  return offered ? priv->mdev : NULL;
}

static int get_tunable(struct net_device* netdev, const struct ethtool_tunable* tunable,
                       void* data) {
  struct mlx5_core_dev* mdev = storm_guard_of(netdev, tunable);
  return mdev ? mlx5_query_port_stall_watermark(mdev, data, NULL) : -EOPNOTSUPP;
}

static int set_tunable(struct net_device* netdev, const struct ethtool_tunable* tunable,
                       const void* data) {
  struct mlx5_core_dev* mdev = storm_guard_of(netdev, tunable);
  if (!mdev) {
    return -EOPNOTSUPP;
  }
  u16 asked = *(const u16*)data;
  u16 ms = asked == PFC_STORM_PREVENTION_AUTO ? 100 : asked;
  return ms && (ms < 80 || ms > 8000) ? -EINVAL
                                      : mlx5_set_port_stall_watermark(mdev, ms, ms * 85 / 100);
}

static const struct ethtool_ops ethtool_ops = {
    .get_tunable = get_tunable,
    .set_tunable = set_tunable,
    .get_drvinfo = lab_get_drvinfo,
    .get_link = ethtool_op_get_link,
    .get_link_ksettings = lab_get_link_ksettings,
    .get_pauseparam = get_pause,
    .set_pauseparam = set_pause,
    .get_sset_count = model_get_sset_count,
    .get_strings = model_get_strings,
    .get_ethtool_stats = model_get_ethtool_stats,
};

static void grant_port_capabilities(struct model_driver* driver) {
  void* general = driver->general_caps.cur;
  MLX5_SET(cmd_hca_cap, general, vport_group_manager, 1);
  MLX5_SET(cmd_hca_cap, general, qos, 1);
  MLX5_SET(cmd_hca_cap, general, ets, 1);
  MLX5_SET(cmd_hca_cap, general, dcbx, 1);
  MLX5_SET(cmd_hca_cap, general, qcam_reg, 1);
  MLX5_SET(cmd_hca_cap, general, pcam_reg, 1);
  MLX5_SET(cmd_hca_cap, general, cc_query_allowed, 1);
  MLX5_SET(cmd_hca_cap, general, cc_modify_allowed, 1);
  MLX5_SET(qcam_reg, driver->mdev.caps.qcam, qos_access_reg_cap_mask.reg_cap.qpts, 1);
  MLX5_SET(qcam_reg, driver->mdev.caps.qcam, qos_access_reg_cap_mask.reg_cap.qpdpm, 1);
  MLX5_SET(pcam_reg, driver->mdev.caps.pcam, port_access_reg_cap_mask.regs_5000_to_507f.pbmc, 1);
  MLX5_SET(pcam_reg, driver->mdev.caps.pcam, port_access_reg_cap_mask.regs_5000_to_507f.pptb, 1);
  LAB_SINCE_6_12(MLX5_SET(pcam_reg, driver->mdev.caps.pcam,
                          feature_cap_mask.enhanced_features.buffer_ownership, 1));
}

static int probe(struct lab_function* fn) {
  struct model_driver* driver = kvzalloc(sizeof(*driver), GFP_KERNEL);
  if (!driver) {
    return -ENOMEM;
  }
  fn->card.driver_data = driver;
  driver->mdev.device = &fn->pdev->dev;
  driver->mdev.pdev = fn->pdev;
  driver->mdev.caps.hca[MLX5_CAP_GENERAL] = &driver->general_caps;
  driver->debugfs = debugfs_create_dir(pci_name(fn->pdev), mlx5_debugfs_root);
  if (model_owns_ethernet_port(fn)) {
    grant_port_capabilities(driver);
  }

  struct net_device* netdev = lab_netdev_alloc(fn, 0, sizeof(struct mlx5e_priv));
  if (!netdev || (fn->card.model->role == LAB_SWITCHDEV && !lab_netdev_alloc(fn, 1, 0))) {
    return -ENOMEM;
  }
  struct mlx5e_priv* priv = netdev_priv(netdev);
  priv->mdev = &driver->mdev;
  priv->netdev = netdev;
  mutex_init(&priv->state_lock);
  if (fn->card.model->role != LAB_INFINIBAND) {
    netdev->ethtool_ops = &ethtool_ops;
  }

  mlx5e_dcbnl_build_netdev(netdev);
  fn->card.probing = true;
  mlx5e_dcbnl_initialize(priv);
  fn->card.probing = false;
  int err = lab_netdevs_register(fn);
  if (!err) {
    // As in the real driver, the APP table is filled after the netdev has been announced.
    mlx5e_dcbnl_init_app(priv);
  }
  return err;
}

static void remove(struct lab_function* fn) {
  struct model_driver* driver = model_driver_of(fn);
  if (driver) {
    debugfs_remove_recursive(driver->debugfs);
    kvfree(driver);
    fn->card.driver_data = NULL;
  }
}

// In firmware DCBX mode the switch has the last word, each time the link comes up.
static void negotiate_with_switch(struct lab_function* fn) {
  const struct model_firmware* firmware = model_firmware_of(fn);
  if (firmware->firmware_dcbx && firmware->switch_pfc >= 0) {
    lab_firmware_set(fn, "pfc", firmware->switch_pfc);
  }
}

static const char* const registers[] = {
    "PFCC", "QPTS",        "QPDPM",       "QTCT",   "QETCR", "DCBX", "PBMC",
    "PPTB", "CONG_PARAMS", "CONG_STATUS", "TCLASS", "PPCNT", "UCTX", NULL,
};

// In the order in which the real drivers create them.
static const struct lab_part* const parts[] = {
    &model_ecn_part, &model_cc_params_part, &lab_rdma_part, &model_tc_part, &model_fwctl_part, NULL,
};

struct lab_family lab_mlx5_family = {
    .driver.name = "mlx5_core",
    .values = model_values,
    .registers = registers,
    .parts = parts,
    .rdma_ops = &model_counter_ops,
    .firmware_size = sizeof(struct model_firmware),
    .factory_settings = model_factory_settings,
    .probe = probe,
    .remove = remove,
    .link_trained = negotiate_with_switch,
};
