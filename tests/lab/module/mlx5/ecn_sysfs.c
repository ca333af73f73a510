// SPDX-License-Identifier: GPL-2.0
// The vendor driver's /sys/class/net/X/ecn/, with its lax parsing.
#include "model.h"

#define PARAMETERS_DWORDS MLX5_ST_SZ_DW(cong_control_r_roce_ecn_rp)

// A role's directory is <PCI device>/net/<netdev>/ecn/<role>.
static struct lab_function* function_of(struct kobject* role) {
  return lab_function_of(kobj_to_dev(role->parent->parent)->parent);
}

static long* enabled_mask(struct kobject* role) {
  struct model_firmware* firmware = model_firmware_of(function_of(role));
  return strcmp(kobject_name(role), "roce_np") ? &firmware->ecn_rp : &firmware->ecn_np;
}

static int priority_of(const struct kobj_attribute* file) {
  return file->attr.name[0] - '0';
}

// Decimal only, and a failure goes unnoticed: "0x30" is 0.
static int parse(const char* text) {
  int number = 0;
  return sscanf(text, "%d", &number) == 1 ? number : 0;
}

static int query_enabled(struct kobject* role, int priority) {
  int err = lab_firmware_enter(function_of(role), "CONG_STATUS", LAB_READ);
  if (err) {
    return err;
  }
  int enabled = (*enabled_mask(role) >> priority) & 1;
  lab_firmware_leave(function_of(role));
  return enabled;
}

// A firmware error reads as an empty file.
static ssize_t show_enable(struct kobject* role, struct kobj_attribute* file, char* text) {
  int enabled = query_enabled(role, priority_of(file));
  return enabled < 0 ? 0 : sysfs_emit(text, "%d\n", enabled);
}

static ssize_t store_enable(struct kobject* role, struct kobj_attribute* file, const char* text,
                            size_t size) {
  int wanted = parse(text) & 1;
  if (query_enabled(role, priority_of(file)) == wanted) {
    return size;
  }
  int err = lab_firmware_enter(function_of(role), "CONG_STATUS", LAB_WRITE);
  if (err) {
    return err;
  }
  __assign_bit(priority_of(file), (unsigned long*)enabled_mask(role), wanted);
  lab_firmware_leave(function_of(role));
  return size;
}

#define ENABLE_FILE(priority)                                                   \
  &(&(struct kobj_attribute){                                                   \
        .attr = {#priority, 0644}, .show = show_enable, .store = store_enable}) \
       ->attr

static struct attribute* enable_files[] = {
    ENABLE_FILE(0), ENABLE_FILE(1), ENABLE_FILE(2), ENABLE_FILE(3), ENABLE_FILE(4),
    ENABLE_FILE(5), ENABLE_FILE(6), ENABLE_FILE(7), NULL,
};

#define DEFINE_PARAMETER_FILE(role, name, bit, factory)                                           \
  static ssize_t name##_show(struct kobject* dir, struct kobj_attribute* file, char* text) {      \
    u32 data[PARAMETERS_DWORDS] = {};                                                             \
    return model_query_congestion(function_of(dir), MODEL_PROTOCOL_##role, data)                  \
               ?: sysfs_emit(text, "%d\n", MLX5_GET(cong_control_r_roce_ecn_##role, data, name)); \
  }                                                                                               \
  static ssize_t name##_store(struct kobject* dir, struct kobj_attribute* file, const char* text, \
                              size_t size) {                                                      \
    u32 data[PARAMETERS_DWORDS] = {};                                                             \
    MLX5_SET(cong_control_r_roce_ecn_##role, data, name, parse(text));                            \
    return model_modify_congestion(function_of(dir), MODEL_PROTOCOL_##role, BIT(bit), data)       \
               ?: size;                                                                           \
  }                                                                                               \
  static struct kobj_attribute name##_file = __ATTR_RW(name);
MODEL_NP_PARAMETERS(DEFINE_PARAMETER_FILE)
MODEL_RP_PARAMETERS(DEFINE_PARAMETER_FILE)

#define LIST_PARAMETER_FILE(role, name, bit, factory) &name##_file.attr,
static struct attribute* np_files[] = {MODEL_NP_PARAMETERS(LIST_PARAMETER_FILE) NULL};
static struct attribute* rp_files[] = {MODEL_RP_PARAMETERS(LIST_PARAMETER_FILE) NULL};

static int add_role(struct kobject* ecn, const char* name, struct attribute** files,
                    struct kobject** role) {
  const struct attribute_group enable = {.name = "enable", .attrs = enable_files};
  const struct attribute_group parameters = {.attrs = files};
  *role = kobject_create_and_add(name, ecn);
  return *role ? sysfs_create_group(*role, &enable) ?: sysfs_create_group(*role, &parameters)
               : -ENOMEM;
}

static void remove_directory(struct lab_function* fn) {
  struct model_driver* driver = model_driver_of(fn);
  kobject_put(driver->ecn_np);
  kobject_put(driver->ecn_rp);
  kobject_put(driver->ecn);
  driver->ecn = driver->ecn_np = driver->ecn_rp = NULL;
}

static int add_directory(struct lab_function* fn) {
  struct model_driver* driver = model_driver_of(fn);
  if (!model_owns_ethernet_port(fn) || fn->card.model->role == LAB_NO_NETDEV) {
    return 0;
  }
  driver->ecn = kobject_create_and_add("ecn", &fn->card.netdevs[0]->dev.kobj);
  if (!driver->ecn) {
    return -ENOMEM;
  }
  int err = add_role(driver->ecn, "roce_np", np_files, &driver->ecn_np)
                ?: add_role(driver->ecn, "roce_rp", rp_files, &driver->ecn_rp);
  if (err) {
    remove_directory(fn);
  }
  return err;
}

const struct lab_part model_ecn_part = {
    .name = "ecn",
    .vendor_only = true,
    .add = add_directory,
    .remove = remove_directory,
};
