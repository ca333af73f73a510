// SPDX-License-Identifier: GPL-2.0
// The vendor driver's /sys/class/infiniband/D/tc/1/traffic_class, without its per-address rules.
#include "model.h"

// The port's directory is <PCI device>/infiniband/<device>/tc/1.
static struct lab_function* function_of(struct kobject* port) {
  return lab_function_of(kobj_to_dev(port->parent->parent)->parent);
}

static ssize_t traffic_class_show(struct kobject* port, struct kobj_attribute* file, char* text) {
  long value = READ_ONCE(model_firmware_of(function_of(port))->traffic_class);
  return value < 0 ? 0 : sysfs_emit(text, "Global tclass=%ld\n", value);
}

static ssize_t traffic_class_store(struct kobject* port, struct kobj_attribute* file,
                                   const char* text, size_t size) {
  struct lab_function* fn = function_of(port);
  int value;
  if (kstrtoint(text + str_has_prefix(text, "tclass="), 0, &value) || value > 255) {
    return -EINVAL;
  }
  int err = lab_firmware_enter(fn, "TCLASS", LAB_WRITE);
  if (err) {
    return err;
  }
  model_firmware_of(fn)->traffic_class = max(value, -1);
  // The driver re-marks the queue pairs that exist. Clearing the value leaves them as they are.
  if (value >= 0 && atomic_read(&fn->card.queue_pairs)) {
    model_firmware_of(fn)->remarked_class = value;
  }
  lab_firmware_leave(fn);
  return size;
}

static struct kobj_attribute traffic_class_file = __ATTR_RW(traffic_class);

// The value is the driver's, and goes with the RDMA device.
static void remove_directory(struct lab_function* fn) {
  struct model_driver* driver = model_driver_of(fn);
  kobject_put(driver->tc_port);
  kobject_put(driver->tc);
  driver->tc = driver->tc_port = NULL;
  lab_firmware_set(fn, "traffic_class", -1);
}

static int add_directory(struct lab_function* fn) {
  struct model_driver* driver = model_driver_of(fn);
  driver->tc = kobject_create_and_add("tc", &fn->card.rdma->dev.kobj);
  driver->tc_port = driver->tc ? kobject_create_and_add("1", driver->tc) : NULL;
  int err =
      driver->tc_port ? sysfs_create_file(driver->tc_port, &traffic_class_file.attr) : -ENOMEM;
  if (err) {
    remove_directory(fn);
  }
  return err;
}

const struct lab_part model_tc_part = {
    .name = "tc",
    .vendor_only = true,
    .needs_rdma = true,
    .add = add_directory,
    .remove = remove_directory,
};
