// SPDX-License-Identifier: GPL-2.0
// /sys/kernel/config/irdma of Intel's own driver. A directory is only a view of the RDMA device
// with its name, so the values outlive rmdir.
#include <linux/configfs.h>

#include "model.h"

// Taken inside configfs's locks, which rules out lab_topology_lock.
static DEFINE_MUTEX(devices_lock);
static LIST_HEAD(devices);

// Taken outside configfs's locks.
static DEFINE_MUTEX(root_lock);
static int root_users;
static bool root_registered;
static atomic_t directories;

static struct lab_function* function_named(const char* rdma_name) {
  struct lab_ice_driver* driver;
  list_for_each_entry(driver, &devices, configfs_node) {
    struct lab_function* fn = lab_ice_function_of(&driver->pf.hw);
    if (!strcmp(dev_name(&fn->card.rdma->dev), rdma_name)) {
      return fn;
    }
  }
  return NULL;
}

static int access_value(struct config_item* item, size_t offset, enum lab_access access,
                        bool* enabled) {
  mutex_lock(&devices_lock);
  struct lab_function* fn = function_named(config_item_name(item));
  int err = fn ? lab_firmware_enter(fn, "CC", access) : -ENODEV;
  if (!err) {
    long* value = fn->card.firmware + offset;
    if (access == LAB_WRITE) {
      *value = *enabled;
    }
    *enabled = *value;
    lab_firmware_leave(fn);
  }
  mutex_unlock(&devices_lock);
  return err;
}

static ssize_t show(struct config_item* item, size_t offset, char* text) {
  bool enabled;
  return access_value(item, offset, LAB_READ, &enabled) ?: sprintf(text, "%d\n", enabled);
}

static ssize_t store(struct config_item* item, size_t offset, const char* text, size_t size) {
  bool enabled;
  int err = kstrtobool(text, &enabled) ?: access_value(item, offset, LAB_WRITE, &enabled);
  return err ? err : (ssize_t)size;
}

#define SWITCH_FILE(name)                                                                \
  static ssize_t name##_show(struct config_item* item, char* text) {                     \
    return show(item, offsetof(struct lab_ice_firmware, name), text);                    \
  }                                                                                      \
  static ssize_t name##_store(struct config_item* item, const char* text, size_t size) { \
    return store(item, offsetof(struct lab_ice_firmware, name), text, size);             \
  }                                                                                      \
  CONFIGFS_ATTR(, name)

SWITCH_FILE(roce_dcqcn_enable);
SWITCH_FILE(roce_dctcp_enable);
SWITCH_FILE(roce_timely_enable);

static struct configfs_attribute* files[] = {
    &attr_roce_dcqcn_enable,
    &attr_roce_dctcp_enable,
    &attr_roce_timely_enable,
    NULL,
};

static void remove_unused_root(struct work_struct* work);
static DECLARE_WORK(root_work, remove_unused_root);

static void release_directory(struct config_item* item) {
  kfree(item);
  atomic_dec(&directories);
  schedule_work(&root_work);
}

static struct configfs_item_operations directory_ops = {.release = release_directory};

static const struct config_item_type directory_type = {
    .ct_item_ops = &directory_ops,
    .ct_attrs = files,
    .ct_owner = THIS_MODULE,
};

static struct config_item* make_directory(struct config_group* parent, const char* name) {
  struct config_item* item = kzalloc(sizeof(*item), GFP_KERNEL);
  if (!item) {
    return ERR_PTR(-ENOMEM);
  }
  mutex_lock(&devices_lock);
  bool known = function_named(name);
  if (known) {
    atomic_inc(&directories);
  }
  mutex_unlock(&devices_lock);
  if (!known) {
    kfree(item);
    return ERR_PTR(-ENODEV);
  }
  config_item_init_type_name(item, name, &directory_type);
  return item;
}

static struct configfs_group_operations root_ops = {.make_item = make_directory};
static const struct config_item_type root_type = {
    .ct_group_ops = &root_ops,
    .ct_owner = THIS_MODULE,
};
static struct configfs_subsystem root = {.su_mutex = __MUTEX_INITIALIZER(root.su_mutex)};

// configfs cannot drop a root that has directories, so one left behind keeps it until its rmdir.
static void remove_unused_root(struct work_struct* work) {
  mutex_lock(&root_lock);
  if (root_registered && !root_users && !atomic_read(&directories)) {
    configfs_unregister_subsystem(&root);
    root_registered = false;
  }
  mutex_unlock(&root_lock);
}

static int get_root(struct lab_function* fn) {
  int err = 0;
  mutex_lock(&root_lock);
  if (!root_registered) {
    config_group_init_type_name(&root.su_group, "irdma", &root_type);
    err = configfs_register_subsystem(&root);
  }
  if (!err) {
    root_registered = true;
    root_users++;
  }
  mutex_unlock(&root_lock);
  return err;
}

static void put_root(struct lab_function* fn) {
  mutex_lock(&root_lock);
  root_users--;
  mutex_unlock(&root_lock);
  remove_unused_root(NULL);
}

static int add_device(struct lab_function* fn) {
  struct lab_ice_driver* driver = fn->card.driver_data;
  mutex_lock(&devices_lock);
  list_add(&driver->configfs_node, &devices);
  mutex_unlock(&devices_lock);
  return 0;
}

// Resetting here, not in add_device, lets a test plug a card with wrong values.
static void remove_device(struct lab_function* fn) {
  struct lab_ice_driver* driver = fn->card.driver_data;
  mutex_lock(&devices_lock);
  list_del(&driver->configfs_node);
  mutex_unlock(&devices_lock);
  for (int i = 0; files[i]; i++) {
    lab_firmware_set(fn, files[i]->ca_name, 0);
  }
}

const struct lab_part lab_irdma_root_part = {
    .name = "irdma",
    .vendor_only = true,
    .add = get_root,
    .remove = put_root,
};

const struct lab_part lab_irdma_device_part = {
    .name = "configfs",
    .vendor_only = true,
    .needs_rdma = true,
    .add = add_device,
    .remove = remove_device,
};
