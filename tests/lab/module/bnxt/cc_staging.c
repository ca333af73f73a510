// SPDX-License-Identifier: GPL-2.0
// The copy of the congestion values that Broadcom's bnxt_re keeps for each device. It is read from
// the firmware once, so it goes stale when the firmware changes behind the driver's back.
#include "model.h"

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
  }
  mutex_unlock(&driver->fn->firmware_lock);
  unlock_devices();
  return allowed ? 0 : -EINVAL;
}

int brcm_staging_apply(const char* device) {
  struct brcm_driver* driver = lock_device(device);
  if (!driver) {
    return -ENODEV;
  }
  int err = lab_firmware_enter(driver->fn, "CC", LAB_WRITE);
  if (!err) {
    memcpy(brcm_firmware_of(driver->fn)->cc, driver->staged, sizeof(driver->staged));
    lab_firmware_leave(driver->fn);
  }
  unlock_devices();
  return err;
}

void brcm_staging_follow_profiles(struct lab_function* fn) {
  static const enum brcm_cc followers[] = {
      BRCM_CC_roce_dscp,
      BRCM_CC_roce_prio,
      BRCM_CC_cnp_dscp,
      BRCM_CC_cnp_prio,
  };
  const struct brcm_firmware* firmware = brcm_firmware_of(fn);
  mutex_lock(&fn->firmware_lock);
  for (size_t i = 0; firmware->service_profiles && i < ARRAY_SIZE(followers); i++) {
    brcm_driver_of(fn)->staged[followers[i]] = firmware->cc[followers[i]];
  }
  mutex_unlock(&fn->firmware_lock);
}

static int add_device(struct lab_function* fn) {
  struct brcm_driver* driver = brcm_driver_of(fn);
  mutex_lock(&devices_lock);
  mutex_lock(&fn->firmware_lock);
  memcpy(driver->staged, brcm_firmware_of(fn)->cc, sizeof(driver->staged));
  mutex_unlock(&fn->firmware_lock);
  list_add(&driver->staging_node, &devices);
  mutex_unlock(&devices_lock);
  return 0;
}

static void remove_device(struct lab_function* fn) {
  mutex_lock(&devices_lock);
  list_del(&brcm_driver_of(fn)->staging_node);
  mutex_unlock(&devices_lock);
}

const struct lab_part brcm_cc_part = {
    .name = "cc",
    .vendor_only = true,
    .needs_rdma = true,
    .add = add_device,
    .remove = remove_device,
};
