// SPDX-License-Identifier: GPL-2.0
// The congestion files of the mainline bnxt_re, in debugfs.
#include <linux/debugfs.h>
#include <linux/module.h>

#include "model.h"

#define UNUSABLE BRCM_CC_COUNT

static const struct {
  const char* name;
  enum brcm_cc index;
} names[] = {
    {"enable_cc", BRCM_CC_ecn_enable},
    {"tos_ecn", BRCM_CC_ecn_marking},
    {"tos_dscp", BRCM_CC_roce_dscp},
    {"alt_vlan_dscp", BRCM_CC_cnp_dscp},
    {"alt_vlan_pcp", BRCM_CC_cnp_prio},
    {"cc_mode", BRCM_CC_cc_mode},
    {"run_avg_weight_g", BRCM_CC_g},
    {"num_phase_per_state", BRCM_CC_nph_per_state},
    {"init_cr", BRCM_CC_init_cr},
    {"init_tr", BRCM_CC_init_tr},
    {"rtt", BRCM_CC_rtt},
    {"tcp_cp", BRCM_CC_tcp_cp},
    {"inactivity_cp", BRCM_CC_inact_th},
    {"tx_queue", UNUSABLE},
};

struct cc_file {
  struct lab_function* fn;
  enum brcm_cc index;
};

struct brcm_cc_config {
  struct dentry* directory;
  struct cc_file files[ARRAY_SIZE(names)];
};

// Under lab_topology_lock.
static struct dentry* root;
static int root_users;

struct dentry* brcm_debugfs_add(const char* name) {
  if (!root_users++) {
    root = debugfs_create_dir("bnxt_re", NULL);
  }
  return debugfs_create_dir(name, root);
}

void brcm_debugfs_remove(struct dentry* directory) {
  debugfs_remove_recursive(directory);
  if (!--root_users) {
    debugfs_remove(root);
  }
}

static int get_value(void* data, u64* value) {
  const struct cc_file* file = data;
  int err = file->index == UNUSABLE ? -EINVAL : lab_firmware_enter(file->fn, "CC", LAB_READ);
  if (!err) {
    *value = brcm_firmware_of(file->fn)->cc[file->index];
    lab_firmware_leave(file->fn);
  }
  return err;
}

// As in the real driver, the firmware's refusal is not passed on.
static int set_value(void* data, u64 value) {
  const struct cc_file* file = data;
  if (file->index == UNUSABLE) {
    return -EINVAL;
  }
  if (!lab_firmware_enter(file->fn, "CC", LAB_WRITE)) {
    brcm_firmware_of(file->fn)->cc[file->index] = (u32)value;
    lab_firmware_leave(file->fn);
  }
  return 0;
}
DEFINE_DEBUGFS_ATTRIBUTE(value_fops, get_value, set_value, "%llu\n");

static int add_files(struct lab_function* fn) {
  struct brcm_cc_config* config = kzalloc(sizeof(*config), GFP_KERNEL);
  if (!config) {
    return -ENOMEM;
  }
  config->directory = brcm_debugfs_add(pci_name(fn->pdev));
  struct dentry* directory = debugfs_create_dir("cc_config", config->directory);
  for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
    config->files[i] = (struct cc_file){fn, names[i].index};
    debugfs_create_file_unsafe(names[i].name, 0400, directory, &config->files[i], &value_fops);
  }
  brcm_driver_of(fn)->cc_config = config;
  return 0;
}

static void remove_files(struct lab_function* fn) {
  struct brcm_cc_config* config = brcm_driver_of(fn)->cc_config;
  brcm_debugfs_remove(config->directory);
  kfree(config);
}

const struct lab_part brcm_cc_config_part = {
    .name = "cc_config",
    .inbox_only = true,
    .needs_rdma = true,
    .add = add_files,
    .remove = remove_files,
};
