// SPDX-License-Identifier: GPL-2.0
// The files "state" and "history" of a function. Reading them is not a firmware command.
#include <linux/debugfs.h>

#include "lab.h"

static void show_card(struct lab_function* fn, struct seq_file* out) {
  const struct lab_card* card = &fn->card;
  const struct net_device* netdev = card->netdevs[0];
  seq_printf(out, "model=%s\nvendor=%d\nbound=%d\n", card->model->name, card->vendor_stack,
             card->bound);
  seq_printf(out, "netdev=%s\n", netdev ? netdev->name : "");
  seq_printf(out, "netdev2=%s\n", card->netdevs[1] ? card->netdevs[1]->name : "");
  seq_printf(out, "rdma=%s\n", card->rdma ? dev_name(&card->rdma->dev) : "");
  seq_printf(out, "up=%d\n", netdev && netif_running(netdev));
  seq_printf(out, "carrier=%d\n", netdev && netif_carrier_ok(netdev));
  lab_ledger_show_counters(fn, out);
  lab_rdma_cm_show(card->rdma, out);
  lab_firmware_show(fn, out);
}

static int state_show(struct seq_file* out, void* unused) {
  struct lab_function* fn = out->private;
  mutex_lock(&lab_topology_lock);
  if (fn->card.model) {
    show_card(fn, out);
  }
  mutex_unlock(&lab_topology_lock);
  return 0;
}
DEFINE_SHOW_ATTRIBUTE(state);

static int history_show(struct seq_file* out, void* unused) {
  lab_ledger_show_history(out->private, out);
  return 0;
}
DEFINE_SHOW_ATTRIBUTE(history);

// Mode 0444 keeps them readable under kernel lockdown.
void lab_state_files_create(struct lab_function* fn, struct dentry* directory) {
  debugfs_create_file("state", 0444, directory, fn, &state_fops);
  debugfs_create_file("history", 0444, directory, fn, &history_fops);
}
