// SPDX-License-Identifier: GPL-2.0
// The copy of the congestion values that Broadcom's bnxt_re keeps for each device. It is read from
// the firmware once, so it goes stale when the firmware changes behind the driver's back.
#include <linux/debugfs.h>
#include <linux/module.h>

#include "model.h"

#define FOLLOW_MS 120

// Nests between lab_topology_lock and the firmware's lock.
static DEFINE_MUTEX(devices_lock);
static LIST_HEAD(devices);

// If there is such a device, it stays until unlock_devices.
static struct brcm_driver* lock_device(const char* name) {
  struct brcm_driver* driver;
  mutex_lock(&devices_lock);
  list_for_each_entry(driver, &devices, staging_node) {
    if (!strcmp(dev_name(&driver->fn->card.rdma->dev), name)) {
      return driver;
    }
  }
  mutex_unlock(&devices_lock);
  return NULL;
}

static void unlock_devices(void) {
  mutex_unlock(&devices_lock);
}

bool brcm_staging_knows(const char* device) {
  if (!lock_device(device)) {
    return false;
  }
  unlock_devices();
  return true;
}

int brcm_staging_read(const char* device, enum brcm_cc index, long* value) {
  struct brcm_driver* driver = lock_device(device);
  if (!driver) {
    return -ENODEV;
  }
  *value = READ_ONCE(driver->staged[index]);
  unlock_devices();
  return 0;
}

static bool maps_to_tc(const struct brcm_firmware* firmware, u32 dscp, int tc) {
  long priority = dscp < BRCM_DSCPS ? firmware->dscp_map[dscp] : -1;
  return priority >= 0 && priority < BRCM_PRIORITIES && firmware->ets.prio_tc[priority] == tc;
}

static bool profiles_allow(const struct brcm_firmware* firmware, enum brcm_cc index, u32 value) {
  switch (index) {
    case BRCM_CC_roce_prio:
    case BRCM_CC_cnp_prio:
      return false;
    case BRCM_CC_roce_dscp:
      return maps_to_tc(firmware, value, BRCM_ROCE_TC);
    case BRCM_CC_cnp_dscp:
      return maps_to_tc(firmware, value, BRCM_CNP_TC);
    default:
      return true;
  }
}

int brcm_staging_write(const char* device, enum brcm_cc index, u32 value) {
  struct brcm_driver* driver = lock_device(device);
  if (!driver) {
    return -ENODEV;
  }
  const struct brcm_firmware* firmware = brcm_firmware_of(driver->fn);
  mutex_lock(&driver->fn->firmware_lock);
  bool allowed = !firmware->service_profiles || profiles_allow(firmware, index, value);
  if (allowed) {
    driver->staged[index] = value;
    driver->written |= BIT(index);
  }
  mutex_unlock(&driver->fn->firmware_lock);
  unlock_devices();
  return allowed ? 0 : -EINVAL;
}

static bool was_written(const struct brcm_driver* driver, enum brcm_cc index) {
  return driver->written & BIT(index);
}

// The whole map is cleared, and gets back only what was written since the last `apply`.
static void program_dscp_map(struct brcm_driver* driver, struct brcm_firmware* firmware) {
  long* staged = driver->staged;
  for (int i = 0; i < BRCM_DSCPS; i++) {
    firmware->dscp_map[i] = -1;
  }
  if (!staged[BRCM_CC_ecn_enable]) {
    driver->written &= ~(BIT(BRCM_CC_cnp_dscp) | BIT(BRCM_CC_cnp_prio));
    staged[BRCM_CC_cnp_dscp] = staged[BRCM_CC_cnp_prio] = 0;
  }
  if (!was_written(driver, BRCM_CC_roce_dscp) && !was_written(driver, BRCM_CC_cnp_dscp)) {
    return;
  }
  if (was_written(driver, BRCM_CC_roce_dscp) || was_written(driver, BRCM_CC_roce_prio)) {
    firmware->dscp_map[staged[BRCM_CC_roce_dscp] % BRCM_DSCPS] = staged[BRCM_CC_roce_prio];
  }
  if (was_written(driver, BRCM_CC_cnp_dscp) || was_written(driver, BRCM_CC_cnp_prio)) {
    firmware->dscp_map[staged[BRCM_CC_cnp_dscp] % BRCM_DSCPS] = staged[BRCM_CC_cnp_prio];
  }
}

int brcm_staging_apply(const char* device) {
  struct brcm_driver* driver = lock_device(device);
  if (!driver) {
    return -ENODEV;
  }
  struct brcm_firmware* firmware = brcm_firmware_of(driver->fn);
  int err = driver->written ? lab_firmware_enter(driver->fn, "CC", LAB_WRITE) : 0;
  if (!err && driver->written) {
    if (!firmware->service_profiles) {
      program_dscp_map(driver, firmware);
    }
    for (int i = 0; i < BRCM_CC_COUNT; i++) {
      firmware->cc[i] = was_written(driver, i) ? driver->staged[i] : firmware->cc[i];
    }
    lab_firmware_leave(driver->fn);
  }
  driver->written = 0;
  unlock_devices();
  return err;
}

// It also throws away whatever has been staged meanwhile.
static void reload_from_firmware(struct work_struct* work) {
  struct brcm_driver* driver = container_of(work, struct brcm_driver, follow_work.work);
  mutex_lock(&driver->fn->firmware_lock);
  memcpy(driver->staged, brcm_firmware_of(driver->fn)->cc, sizeof(driver->staged));
  mutex_unlock(&driver->fn->firmware_lock);
}

void brcm_staging_follow_profiles(struct lab_function* fn) {
  struct brcm_driver* driver = brcm_driver_of(fn);
  if (brcm_firmware_of(fn)->service_profiles && driver->info_directory) {
    schedule_delayed_work(&driver->follow_work, msecs_to_jiffies(FOLLOW_MS));
  }
}

static int info_show(struct seq_file* out, void* unused) {
  seq_printf(out, "\tfw_service_prof_type_sup : %ld\n",
             brcm_firmware_of(out->private)->service_profiles);
  return 0;
}
DEFINE_SHOW_ATTRIBUTE(info);

static int add_device(struct lab_function* fn) {
  struct brcm_driver* driver = brcm_driver_of(fn);
  mutex_lock(&devices_lock);
  mutex_lock(&fn->firmware_lock);
  memcpy(driver->staged, brcm_firmware_of(fn)->cc, sizeof(driver->staged));
  mutex_unlock(&fn->firmware_lock);
  driver->written = 0;
  INIT_DELAYED_WORK(&driver->follow_work, reload_from_firmware);
  driver->info_directory = brcm_debugfs_add(dev_name(&fn->card.rdma->dev));
  debugfs_create_file("info", 0400, driver->info_directory, fn, &info_fops);
  list_add(&driver->staging_node, &devices);
  mutex_unlock(&devices_lock);
  return 0;
}

static void remove_device(struct lab_function* fn) {
  mutex_lock(&devices_lock);
  struct brcm_driver* driver = brcm_driver_of(fn);
  list_del(&driver->staging_node);
  brcm_debugfs_remove(xchg(&driver->info_directory, NULL));
  cancel_delayed_work_sync(&driver->follow_work);
  mutex_unlock(&devices_lock);
}

const struct lab_part brcm_cc_part = {
    .name = "cc",
    .vendor_only = true,
    .needs_rdma = true,
    .add = add_device,
    .remove = remove_device,
};
