// SPDX-License-Identifier: GPL-2.0
// Drivers of our own whose dcbnl operations store what they are given: four that call themselves
// mlx4_core, ionic, qede and hns3, and one with a name that no program knows.
#include <linux/ethtool.h>
#include <net/dcbnl.h>

#include "lab.h"

struct plain_port {
  long pfc, rx_pause, tx_pause;
  long lossless_classes;  // hns3 only; a mask
  long prio_tc[IEEE_8021QAZ_MAX_TCS], tc_tsa[IEEE_8021QAZ_MAX_TCS], tc_share[IEEE_8021QAZ_MAX_TCS];
};

// As AMD's own tools read them.
#define IONIC_COUNTERS(X)    \
  X(rx_rdma_ucast_pkts)      \
  X(tx_rdma_ucast_pkts)      \
  X(resp_rx_outouf_seq)      \
  X(req_rx_pkt_seq_err)      \
  X(req_rx_impl_nak_seq_err) \
  X(tx_rdma_ack_timeout) X(rx_rdma_cnp_pkts) X(tx_rdma_cnp_pkts) X(rx_rdma_ecn_pkts)

struct plain_firmware {
  IONIC_COUNTERS(LAB_COUNTER_MEMBER)
  struct plain_port ports[LAB_MAX_NETDEVS];
};

#define PORT_VALUE(prefix, index, name) \
  LAB_VALUE(prefix #name, struct plain_firmware, ports[index].name)
#define PORT_VALUES(prefix, index)                                             \
  PORT_VALUE(prefix, index, pfc), PORT_VALUE(prefix, index, rx_pause),         \
      PORT_VALUE(prefix, index, tx_pause), PORT_VALUE(prefix, index, prio_tc), \
      PORT_VALUE(prefix, index, tc_tsa), PORT_VALUE(prefix, index, tc_share)

static const struct lab_value one_port_values[] = {PORT_VALUES("", 0), {}};
#define COUNTER_VALUE(name) LAB_VALUE(#name, struct plain_firmware, name),
static const struct lab_value ionic_values[] = {PORT_VALUES("", 0),
                                                IONIC_COUNTERS(COUNTER_VALUE){}};
static const struct rdma_stat_desc ionic_counters[] = {IONIC_COUNTERS(LAB_COUNTER_DESCRIPTION){}};
static const struct lab_value hns3_values[] = {
    PORT_VALUES("", 0), PORT_VALUE("", 0, lossless_classes), {}};
static const struct lab_value two_port_values[] = {
    PORT_VALUES("", 0), PORT_VALUES("port2_", 1), {}};
static const char* const registers[] = {"ETS", "PFC", "APP", "PAUSE", NULL};
static const struct lab_part* const parts[] = {&lab_rdma_part, NULL};

// NULL if the firmware refuses.
static struct plain_port* enter(struct net_device* netdev, const char* reg,
                                enum lab_access access) {
  struct lab_function* fn = lab_function_of(netdev->dev.parent);
  struct plain_firmware* firmware = fn->card.firmware;
  return lab_firmware_enter(fn, reg, access) ? NULL : &firmware->ports[netdev->dev_port];
}

static int leave(struct net_device* netdev) {
  lab_firmware_leave(lab_function_of(netdev->dev.parent));
  return 0;
}

static bool is_hns3(struct net_device* netdev) {
  return lab_function_of(netdev->dev.parent)->card.model->family == &lab_hns3_family;
}

static int get_ets(struct net_device* netdev, struct ieee_ets* ets) {
  const struct plain_port* port = enter(netdev, "ETS", LAB_READ);
  if (!port) {
    return -EINVAL;
  }
  ets->ets_cap = IEEE_8021QAZ_MAX_TCS;
  for (int i = 0; i < IEEE_8021QAZ_MAX_TCS; i++) {
    ets->prio_tc[i] = port->prio_tc[i];
    ets->tc_tsa[i] = port->tc_tsa[i];
    ets->tc_tx_bw[i] = port->tc_share[i];
  }
  return leave(netdev);
}

static int set_ets(struct net_device* netdev, struct ieee_ets* ets) {
  for (int i = 0; is_hns3(netdev) && i < IEEE_8021QAZ_MAX_TCS; i++) {
    if (ets->tc_tsa[i] == IEEE_8021QAZ_TSA_ETS && !ets->tc_tx_bw[i]) {
      return -EINVAL;
    }
  }
  struct plain_port* port = enter(netdev, "ETS", LAB_WRITE);
  if (!port) {
    return -EINVAL;
  }
  for (int i = 0; i < IEEE_8021QAZ_MAX_TCS; i++) {
    port->prio_tc[i] = ets->prio_tc[i];
    port->tc_tsa[i] = ets->tc_tsa[i];
    port->tc_share[i] = ets->tc_tx_bw[i];
  }
  return leave(netdev);
}

static int get_pfc(struct net_device* netdev, struct ieee_pfc* pfc) {
  const struct plain_port* port = enter(netdev, "PFC", LAB_READ);
  if (!port) {
    return -EINVAL;
  }
  pfc->pfc_cap = IEEE_8021QAZ_MAX_TCS;
  pfc->pfc_en = port->pfc;
  return leave(netdev);
}

static int set_pfc(struct net_device* netdev, struct ieee_pfc* pfc) {
  struct plain_port* port = enter(netdev, "PFC", LAB_WRITE);
  if (!port) {
    return -EINVAL;
  }
  // hns3 looks at the classes only when the mask changes.
  if (port->pfc != pfc->pfc_en) {
    port->lossless_classes = 0;
    for (int i = 0; i < IEEE_8021QAZ_MAX_TCS; i++) {
      port->lossless_classes |= (pfc->pfc_en >> i & 1) << port->prio_tc[i];
    }
  }
  port->pfc = pfc->pfc_en;
  return leave(netdev);
}

// APP entries go to the kernel's list and have no effect, as on mlx4; these two only count them.
static int set_app(struct net_device* netdev, struct dcb_app* app) {
  // qede lists an entry before its firmware, which knows no DSCP, sees it.
  if (lab_function_of(netdev->dev.parent)->card.model->family == &lab_qede_family) {
    return dcb_ieee_setapp(netdev, app) ?: app->selector == IEEE_8021QAZ_APP_SEL_DSCP ? -EINVAL : 0;
  }
  return enter(netdev, "APP", LAB_WRITE) ? leave(netdev) ?: dcb_ieee_setapp(netdev, app) : -EINVAL;
}

static int delete_app(struct net_device* netdev, struct dcb_app* app) {
  return enter(netdev, "APP", LAB_WRITE) ? leave(netdev) ?: dcb_ieee_delapp(netdev, app) : -EINVAL;
}

static u8 get_dcbx(struct net_device* netdev) {
  return DCB_CAP_DCBX_HOST | DCB_CAP_DCBX_VER_IEEE;
}

static const struct dcbnl_rtnl_ops dcbnl_ops = {
    .ieee_getets = get_ets,
    .ieee_setets = set_ets,
    .ieee_getpfc = get_pfc,
    .ieee_setpfc = set_pfc,
    .ieee_setapp = set_app,
    .ieee_delapp = delete_app,
    .getdcbx = get_dcbx,
};

static void get_pause(struct net_device* netdev, struct ethtool_pauseparam* pause) {
  const struct plain_port* port = enter(netdev, "PAUSE", LAB_READ);
  if (port) {
    bool is_hidden = is_hns3(netdev) && port->pfc;
    pause->rx_pause = port->rx_pause && !is_hidden;
    pause->tx_pause = port->tx_pause && !is_hidden;
    leave(netdev);
  }
}

static int set_pause(struct net_device* netdev, struct ethtool_pauseparam* pause) {
  struct plain_port* port = enter(netdev, "PAUSE", LAB_WRITE);
  if (!port) {
    return -EINVAL;
  }
  if (is_hns3(netdev) && port->pfc) {
    return leave(netdev) ?: -EOPNOTSUPP;
  }
  port->rx_pause = pause->rx_pause;
  port->tx_pause = pause->tx_pause;
  return leave(netdev);
}

static const struct ethtool_ops ethtool_ops = {
    .get_drvinfo = lab_get_drvinfo,
    .get_link = ethtool_op_get_link,
    .get_link_ksettings = lab_get_link_ksettings,
    .get_pauseparam = get_pause,
    .set_pauseparam = set_pause,
};

static void factory_settings(void* memory) {
  struct plain_firmware* firmware = memory;
  for (int i = 0; i < LAB_MAX_NETDEVS; i++) {
    firmware->ports[i].rx_pause = 1;
    firmware->ports[i].tx_pause = 1;
  }
}

static int probe(struct lab_function* fn) {
  int ports = fn->card.model->role == LAB_TWO_PORTS ? 2 : 1;
  for (int i = 0; i < ports; i++) {
    struct net_device* netdev = lab_netdev_alloc(fn, i, 0);
    if (!netdev) {
      return -ENOMEM;
    }
    netdev->dcbnl_ops = &dcbnl_ops;
    netdev->ethtool_ops = &ethtool_ops;
  }
  return lab_netdevs_register(fn);
}

#define PLAIN_FAMILY(driver_name, family_values, ...) \
  {.driver.name = (driver_name),                      \
   .values = (family_values),                         \
   .registers = registers,                            \
   .parts = parts,                                    \
   .firmware_size = sizeof(struct plain_firmware),    \
   .factory_settings = factory_settings,              \
   .probe = probe,                                    \
   __VA_ARGS__}

struct lab_family lab_mlx4_family = PLAIN_FAMILY("mlx4_core", two_port_values);
struct lab_family lab_ionic_family = PLAIN_FAMILY(
    "ionic", ionic_values, .rdma_ops = &lab_rdma_counter_ops, .rdma_counters = ionic_counters);
struct lab_family lab_generic_family = PLAIN_FAMILY("acme_nic", one_port_values);
struct lab_family lab_qede_family = PLAIN_FAMILY("qede", one_port_values);
struct lab_family lab_hns3_family = PLAIN_FAMILY("hns3", hns3_values);
