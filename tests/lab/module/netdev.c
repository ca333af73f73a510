// SPDX-License-Identifier: GPL-2.0
// The network interfaces of every family. They carry no traffic.
#include <linux/etherdevice.h>
#include <linux/ethtool.h>
#include <linux/if_arp.h>
#include <linux/if_infiniband.h>
#include <linux/rtnetlink.h>

#include "lab.h"

#define MAX_MTU 9978

static struct lab_function* function_of(const struct net_device* netdev) {
  return lab_function_of(netdev->dev.parent);
}

static bool is_representor(const struct net_device* netdev) {
  const struct lab_card* card = &function_of(netdev)->card;
  return card->model->role == LAB_SWITCHDEV && netdev == card->netdevs[1];
}

static int open_port(struct net_device* netdev) {
  struct lab_function* fn = function_of(netdev);
  fn->card.training = true;
  lab_link_train(fn, fn->card.up_ms);
  return 0;
}

static int stop_port(struct net_device* netdev) {
  lab_link_update(function_of(netdev));
  return 0;
}

static netdev_tx_t drop_packet(struct sk_buff* skb, struct net_device* netdev) {
  dev_kfree_skb_any(skb);
  return NETDEV_TX_OK;
}

static int get_phys_port_name(struct net_device* netdev, char* name, size_t size) {
  if (function_of(netdev)->card.model->role != LAB_SWITCHDEV) {
    return -EOPNOTSUPP;
  }
  strscpy(name, is_representor(netdev) ? "pf0vf0" : "p0", size);
  return 0;
}

static int get_switch_id(struct net_device* netdev, struct netdev_phys_item_id* id) {
  const struct lab_function* fn = function_of(netdev);
  if (fn->card.model->role != LAB_SWITCHDEV) {
    return -EOPNOTSUPP;
  }
  id->id_len = 1;
  id->id[0] = fn->pdev->devfn;
  return 0;
}

static const struct net_device_ops netdev_ops = {
    .ndo_open = open_port,
    .ndo_stop = stop_port,
    .ndo_start_xmit = drop_packet,
    .ndo_set_mac_address = eth_mac_addr,
    .ndo_get_phys_port_name = get_phys_port_name,
    .ndo_get_port_parent_id = get_switch_id,
};

void lab_get_drvinfo(struct net_device* netdev, struct ethtool_drvinfo* info) {
  const struct lab_function* fn = function_of(netdev);
  const char* driver = fn->card.model->family->driver.name;
  // These two name themselves after the Ethernet half of their driver.
  if (is_representor(netdev)) {
    driver = "mlx5e_rep";
  } else if (fn->card.model->family == &lab_mlx4_family) {
    driver = "mlx4_en";
  }
  strscpy(info->driver, driver, sizeof(info->driver));
  snprintf(info->fw_version, sizeof(info->fw_version), "%s (model)", fn->card.firmware_version);
  strscpy(info->bus_info, pci_name(fn->pdev), sizeof(info->bus_info));
}

int lab_get_link_ksettings(struct net_device* netdev, struct ethtool_link_ksettings* settings) {
  settings->base.speed = SPEED_100000;
  settings->base.duplex = DUPLEX_FULL;
  return 0;
}

static const struct ethtool_ops basic_ethtool_ops = {
    .get_drvinfo = lab_get_drvinfo,
    .get_link = ethtool_op_get_link,
    .get_link_ksettings = lab_get_link_ksettings,
};

struct net_device* lab_netdev_alloc(struct lab_function* fn, int index, size_t private_size) {
  struct lab_card* card = &fn->card;
  struct net_device* netdev =
      alloc_netdev(private_size, card->netdev_names[index], NET_NAME_ENUM, ether_setup);
  if (!netdev) {
    return NULL;
  }
  SET_NETDEV_DEV(netdev, &fn->pdev->dev);
  netdev->netdev_ops = &netdev_ops;
  netdev->ethtool_ops = &basic_ethtool_ops;
  netdev->max_mtu = MAX_MTU;
  if (card->model->role == LAB_TWO_PORTS) {
    netdev->dev_port = index;
  }
  if (card->model->role == LAB_INFINIBAND) {
    netdev->type = ARPHRD_INFINIBAND;
    netdev->addr_len = INFINIBAND_ALEN;
  }
  const u8 address[MAX_ADDR_LEN] = {0x02, 0, 0, 0, fn->pdev->devfn, index};
  dev_addr_set(netdev, address);
  netif_carrier_off(netdev);
  card->netdevs[index] = netdev;
  return netdev;
}

int lab_netdevs_register(struct lab_function* fn) {
  if (fn->card.model->role == LAB_NO_NETDEV) {
    return 0;
  }
  int err = 0;
  rtnl_lock();
  for (int i = 0; !err && i < LAB_MAX_NETDEVS && fn->card.netdevs[i]; i++) {
    err = register_netdevice(fn->card.netdevs[i]);
  }
  for (int i = 0; !err && fn->card.starts_up && i < LAB_MAX_NETDEVS && fn->card.netdevs[i]; i++) {
    err = dev_open(fn->card.netdevs[i], NULL);
  }
  rtnl_unlock();
  return err;
}

void lab_netdevs_destroy(struct lab_function* fn) {
  struct net_device** netdevs = fn->card.netdevs;
  for (int i = 0; i < LAB_MAX_NETDEVS; i++) {
    if (netdevs[i] && netdevs[i]->reg_state == NETREG_REGISTERED) {
      unregister_netdev(netdevs[i]);
    }
  }
  cancel_delayed_work_sync(&fn->link_work);
  for (int i = 0; i < LAB_MAX_NETDEVS; i++) {
    if (netdevs[i]) {
      free_netdev(netdevs[i]);
      netdevs[i] = NULL;
    }
  }
}
