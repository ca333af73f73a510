// SPDX-License-Identifier: GPL-2.0
// The congestion files of Broadcom's bnxt_re, release 233: bnxt_re/DEVICE/ports/1/cc in configfs.
#include <linux/configfs.h>
#include <linux/module.h>

#include "model.h"

struct device_directory {
  struct config_group device, ports, port, cc;
};

static DEFINE_MUTEX(root_lock);
static struct configfs_subsystem* root;
static int cards;
static atomic_t directories;

static const char* device_of(struct config_item* cc) {
  return config_item_name(
      &container_of(to_config_group(cc), struct device_directory, cc)->device.cg_item);
}

static ssize_t show_value(struct config_item* cc, enum brcm_cc index, char* text) {
  long value;
  return brcm_staging_read(device_of(cc), index, &value) ?: sprintf(text, "%#lx\n", value);
}

// Hex with or without a prefix, so "26" means 38.
static int store_value(struct config_item* cc, enum brcm_cc index, const char* text) {
  u32 value;
  return kstrtou32(text, 16, &value) ?: brcm_staging_write(device_of(cc), index, value);
}

#define DEFINE_FILE(name)                                                                   \
  static ssize_t cc_##name##_show(struct config_item* cc, char* text) {                     \
    return show_value(cc, BRCM_CC_##name, text);                                            \
  }                                                                                         \
  static ssize_t cc_##name##_store(struct config_item* cc, const char* text, size_t size) { \
    return store_value(cc, BRCM_CC_##name, text) ?: size;                                   \
  }                                                                                         \
  CONFIGFS_ATTR(cc_, name);
BRCM_CC_VALUES(DEFINE_FILE)

static ssize_t cc_apply_show(struct config_item* cc, char* text) {
  return brcm_staging_knows(device_of(cc)) ? sprintf(text, "0x0\n") : -ENODEV;
}

static ssize_t cc_apply_store(struct config_item* cc, const char* text, size_t size) {
  u32 value;
  int err = kstrtou32(text, 16, &value);
  if (!err && value == 1) {
    err = brcm_staging_apply(device_of(cc));
  }
  return err ?: size;
}
CONFIGFS_ATTR(cc_, apply);

#define LIST_FILE(name) &cc_attr_##name,
static struct configfs_attribute* cc_files[] = {&cc_attr_apply, BRCM_CC_VALUES(LIST_FILE) NULL};
static const struct config_item_type cc_type = {.ct_owner = THIS_MODULE, .ct_attrs = cc_files};
static const struct config_item_type plain_type = {.ct_owner = THIS_MODULE};

// For the root and for a device's directory, each of which starts with its item.
static void free_item(struct config_item* item) {
  kfree(item);
}
static struct configfs_item_operations freeing_ops = {.release = free_item};
static const struct config_item_type device_type = {
    .ct_owner = THIS_MODULE,
    .ct_item_ops = &freeing_ops,
};

// A directory that was left behind keeps the root, as it keeps the real module loaded.
static void remove_unused_root(struct work_struct* work) {
  mutex_lock(&root_lock);
  if (root && !cards && !atomic_read(&directories)) {
    configfs_unregister_subsystem(root);
    config_group_put(&root->su_group);
    root = NULL;
  }
  mutex_unlock(&root_lock);
}
static DECLARE_WORK(root_work, remove_unused_root);

// The root cannot go from within mkdir or rmdir, which hold its lock.
static void uncount_directory(void) {
  atomic_dec(&directories);
  schedule_work(&root_work);
}

static void add_child(struct config_group* parent, struct config_group* child, const char* name,
                      const struct config_item_type* type) {
  config_group_init_type_name(child, name, type);
  configfs_add_default_group(child, parent);
}

static struct config_group* make_directory(struct config_group* parent, const char* name) {
  struct device_directory* directory = kzalloc(sizeof(*directory), GFP_KERNEL);
  if (!directory) {
    return ERR_PTR(-ENOMEM);
  }
  // Counted first, so that the root stays if the device leaves right after the check.
  atomic_inc(&directories);
  if (!brcm_staging_knows(name)) {
    kfree(directory);
    uncount_directory();
    return ERR_PTR(-ENODEV);
  }
  config_group_init_type_name(&directory->device, name, &device_type);
  add_child(&directory->device, &directory->ports, "ports", &plain_type);
  add_child(&directory->ports, &directory->port, "1", &plain_type);
  add_child(&directory->port, &directory->cc, "cc", &cc_type);
  return &directory->device;
}

static void drop_directory(struct config_group* parent, struct config_item* item) {
  config_item_put(item);
  uncount_directory();
}

static struct configfs_group_operations root_ops = {
    .make_group = make_directory,
    .drop_item = drop_directory,
};
static const struct config_item_type root_type = {
    .ct_owner = THIS_MODULE,
    .ct_item_ops = &freeing_ops,
    .ct_group_ops = &root_ops,
};

static int create_root(void) {
  struct configfs_subsystem* subsystem = kzalloc(sizeof(*subsystem), GFP_KERNEL);
  if (!subsystem) {
    return -ENOMEM;
  }
  config_group_init_type_name(&subsystem->su_group, "bnxt_re", &root_type);
  mutex_init(&subsystem->su_mutex);
  int err = configfs_register_subsystem(subsystem);
  if (err) {
    config_group_put(&subsystem->su_group);
  } else {
    root = subsystem;
  }
  return err;
}

static int add_card(struct lab_function* fn) {
  mutex_lock(&root_lock);
  int err = root ? 0 : create_root();
  cards += !err;
  mutex_unlock(&root_lock);
  return err;
}

static void remove_card(struct lab_function* fn) {
  mutex_lock(&root_lock);
  cards--;
  mutex_unlock(&root_lock);
  remove_unused_root(NULL);
}

const struct lab_part brcm_configfs_part = {
    .name = "configfs",
    .vendor_only = true,
    .add = add_card,
    .remove = remove_card,
};
