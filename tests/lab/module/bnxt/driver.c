// SPDX-License-Identifier: GPL-2.0
// As much of bnxt_en as its DCB code needs.
#include <linux/ethtool.h>

#include "kernel_versions.h"
#include "model.h"

#define HWRM_VERSION_WITH_DSCP 0x10a02

// The real driver turns the carrier off while its rings are closed.
void bnxt_close_nic(struct bnxt* bp, bool irq_re_init, bool link_re_init) {
  lab_count(brcm_function_of(bp), LAB_BOUNCES);
  lab_link_drop(brcm_function_of(bp));
}

int bnxt_open_nic(struct bnxt* bp, bool irq_re_init, bool link_re_init) {
  struct lab_function* fn = brcm_function_of(bp);
  lab_link_train(fn, fn->card.bounce_ms);
  return 0;
}

int bnxt_setup_mq_tc(struct net_device* netdev, u8 count) {
  struct bnxt* bp = netdev_priv(netdev);
  if (count != netdev_get_num_tc(netdev) && netif_running(netdev)) {
    bnxt_close_nic(bp, true, false);
    bnxt_open_nic(bp, true, false);
  }
  LAB_SINCE_6_12(bp->num_tc = count);
  return netdev_set_num_tc(netdev, count);
}

static void get_pause(struct net_device* netdev, struct ethtool_pauseparam* pause) {
  struct lab_function* fn = brcm_function_of(netdev_priv(netdev));
  if (!lab_firmware_enter(fn, "PAUSE", LAB_READ)) {
    pause->rx_pause = brcm_firmware_of(fn)->rx_pause;
    pause->tx_pause = brcm_firmware_of(fn)->tx_pause;
    lab_firmware_leave(fn);
  }
}

static int set_pause(struct net_device* netdev, struct ethtool_pauseparam* pause) {
  struct lab_function* fn = brcm_function_of(netdev_priv(netdev));
  // The link's speed is fixed, so there is nothing to negotiate pause with.
  int err = pause->autoneg ? -EINVAL : lab_firmware_enter(fn, "PAUSE", LAB_WRITE);
  if (!err) {
    brcm_firmware_of(fn)->rx_pause = !!pause->rx_pause;
    brcm_firmware_of(fn)->tx_pause = !!pause->tx_pause;
    lab_firmware_leave(fn);
  }
  return err;
}

static const struct ethtool_ops ethtool_ops = {
    .get_drvinfo = lab_get_drvinfo,
    .get_link = ethtool_op_get_link,
    .get_link_ksettings = lab_get_link_ksettings,
    .get_pauseparam = get_pause,
    .set_pauseparam = set_pause,
};

// What the driver learns from the firmware at probe, and again after a reset.
static void meet_firmware(struct lab_function* fn) {
  const struct brcm_firmware* firmware = brcm_firmware_of(fn);
  struct bnxt* bp = &brcm_driver_of(fn)->bp;
  bp->hwrm_spec_code = HWRM_VERSION_WITH_DSCP;
  bp->fw_cap = firmware->lldp_agent ? BNXT_FW_CAP_LLDP_AGENT | BNXT_FW_CAP_DCBX_AGENT : 0;
  bp->max_tc = BRCM_QUEUES;
  bp->max_lltc = 0;
  for (int i = 0; i < BRCM_QUEUES; i++) {
    bool lossless = i == firmware->lossless_queue;
    bp->max_lltc += lossless;
    bp->tc_to_qidx[i] = i;
    bp->q_info[i].queue_id = BRCM_FIRST_QUEUE_ID + i;
    bp->q_info[i].queue_profile = lossless
                                      ? QUEUE_QPORTCFG_RESP_QUEUE_ID0_SERVICE_PROFILE_LOSSLESS_ROCE
                                      : QUEUE_QPORTCFG_RESP_QUEUE_ID0_SERVICE_PROFILE_LOSSY;
  }
  fn->card.probing = true;
  bnxt_dcb_init(bp);
  fn->card.probing = false;
}

// The netdev holds the driver's state, and is gone before the family's remove is called.
static void free_copies(struct net_device* netdev) {
  bnxt_dcb_free(netdev_priv(netdev));
}

static int probe(struct lab_function* fn) {
  struct net_device* netdev = lab_netdev_alloc(fn, 0, sizeof(struct brcm_driver));
  if (!netdev) {
    return -ENOMEM;
  }
  struct brcm_driver* driver = netdev_priv(netdev);
  driver->fn = fn;
  driver->bp.dev = netdev;
  netdev->ethtool_ops = &ethtool_ops;
  netdev->priv_destructor = free_copies;
  meet_firmware(fn);
  return lab_netdevs_register(fn);
}

static void firmware_reset(struct lab_function* fn) {
  free_copies(fn->card.netdevs[0]);
  meet_firmware(fn);
}

static const char* const registers[] = {"ETS", "PFC", "APP", "PAUSE", "CC", NULL};

static const struct lab_part* const parts[] = {
    &brcm_configfs_part, &lab_rdma_part, &brcm_cc_part, &brcm_cc_config_part, NULL,
};

static const struct rdma_stat_desc counters[] = {BRCM_COUNTERS(LAB_COUNTER_DESCRIPTION){}};

struct lab_family lab_bnxt_family = {
    .driver.name = "bnxt_en",
    .values = brcm_values,
    .registers = registers,
    .parts = parts,
    .rdma_ops = &lab_rdma_counter_ops,
    .rdma_counters = counters,
    .firmware_size = sizeof(struct brcm_firmware),
    .factory_settings = brcm_factory_settings,
    .probe = probe,
    .firmware_reset = firmware_reset,
};
