// SPDX-License-Identifier: GPL-2.0
// What the lab's core and the NIC families share.
//
// Locks nest in this order: a control command, the PCI device, lab_topology_lock, RTNL, the link,
// the firmware, the ledger.
#pragma once

#include <linux/netdevice.h>
#include <linux/pci.h>
#include <linux/seq_file.h>
#include <rdma/ib_verbs.h>

#define LAB_MAX_NETDEVS 2
#define LAB_KEY_SIZE 40

struct lab_function;

// A named number, or array of numbers, in a family's firmware, which is a struct of longs.
struct lab_value {
  const char* name;
  size_t offset;
  size_t count;
};
#define LAB_VALUE(name, type, member) \
  {name, offsetof(type, member), sizeof_field(type, member) / sizeof(long)}

// Something that a driver adds after its netdev, and that a test can hold back.
struct lab_part {
  const char* name;
  bool vendor_only;
  bool inbox_only;
  bool needs_rdma;
  int (*add)(struct lab_function* fn);
  void (*remove)(struct lab_function* fn);
};

// One driver with its firmware. Each list ends with an empty entry.
struct lab_family {
  struct pci_driver driver;
  const struct lab_value* values;
  const char* const* registers;
  const struct lab_part* const* parts;
  const struct ib_device_ops* rdma_ops;        // optional; beside those that all families have
  const struct rdma_stat_desc* rdma_counters;  // for lab_rdma_counter_ops
  size_t firmware_size;
  void (*factory_settings)(void* firmware);
  int (*probe)(struct lab_function* fn);
  void (*remove)(struct lab_function* fn);          // optional; also follows a failed probe
  void (*link_trained)(struct lab_function* fn);    // optional
  void (*firmware_reset)(struct lab_function* fn);  // optional; called with the carrier off
};

enum lab_role {
  LAB_PF,
  LAB_VF,
  LAB_INFINIBAND,
  LAB_SWITCHDEV,
  LAB_TWO_PORTS,
  LAB_NO_ROCE,
  LAB_AFFILIATING,  // port 2 of its RDMA device is the netdev of the slot's next function
  LAB_NO_NETDEV,
};

struct lab_model {
  const char* name;
  struct lab_family* family;
  enum lab_role role;
  u16 vendor_id;
  u16 device_id;
};

enum lab_fault_kind { LAB_REFUSE, LAB_IGNORE, LAB_REFUSE_READS, LAB_FAULT_KINDS };

struct lab_fault {
  const char* only_register;  // NULL for any
  long skip;
  long count;  // negative for ever
};

enum lab_counter { LAB_READS, LAB_WRITES, LAB_FAULTS, LAB_BOUNCES, LAB_COUNTERS };

struct lab_history_entry {
  u64 time_ns;
  char key[LAB_KEY_SIZE];
  long value;
};

struct lab_ledger {
  u64 counters[LAB_COUNTERS];
  u64 last_write_ns;
  struct lab_history_entry* history;
  size_t length;
  bool overflowed;
};

// All that is known of a plugged card; zero while the function is empty.
struct lab_card {
  const struct lab_model* model;
  char netdev_names[LAB_MAX_NETDEVS][IFNAMSIZ];
  char rdma_name[IB_DEVICE_NAME_MAX];
  char firmware_version[24];
  bool vendor_stack;
  bool starts_up;
  unsigned int up_ms;
  unsigned int bounce_ms;
  unsigned int command_ms;
  unsigned int wire_drops;
  bool rebuilding;  // the driver has taken the carrier, and the wire stays up

  void* firmware;
  void* firmware_before;  // as the running command found it
  void* power_on;
  struct lab_fault faults[LAB_FAULT_KINDS];
  bool ignoring;
  bool probing;  // what the driver does for itself is neither counted nor faulted

  bool bound;
  int probe_error;
  void* driver_data;
  struct net_device* netdevs[LAB_MAX_NETDEVS];
  struct ib_device* rdma;
  atomic_t queue_pairs;
  unsigned long held_parts;
  unsigned long present_parts;
  struct lab_function* pf;

  bool cable;
  bool training;

  struct lab_function* lag_peer;
  char lag_name[IB_DEVICE_NAME_MAX];  // on the first member only
};

// One of QEMU's placeholder PCI functions, into which a test plugs a card.
struct lab_function {
  struct list_head node;
  struct pci_dev* pdev;
  struct lab_card card;
  struct mutex link_lock;
  struct delayed_work link_work;
  struct mutex firmware_lock;
  spinlock_t ledger_lock;
  struct lab_ledger ledger;
};

// main.c
#define LAB_EMPTY_VENDOR_ID 0x1234
#define LAB_EMPTY_DEVICE_ID 0x11e8
extern struct list_head lab_functions;
extern struct mutex lab_topology_lock;
const struct lab_model* lab_model_named(const char* name);
struct lab_function* lab_function_named(const char* address);
struct lab_function* lab_function_beside(const struct lab_function* fn, int number);
struct lab_function* lab_function_of(const struct device* pci_device);

// function.c; called without lab_topology_lock
int lab_insert(struct lab_function* fn, const struct lab_model* model);
void lab_unplug(struct lab_function* fn);
int lab_bind(struct lab_function* fn);
void lab_unbind(struct lab_function* fn);
int lab_pci_probe(struct pci_dev* pdev, const struct pci_device_id* id);
void lab_pci_remove(struct pci_dev* pdev);

// parts.c and lag.c; called with lab_topology_lock
int lab_hold_part(struct lab_function* fn, const char* name, bool hold);
int lab_update_parts(struct lab_function* fn);
void lab_remove_rdma_parts(struct lab_function* fn);
int lab_lag_create(struct lab_function* first, struct lab_function* second, const char* name);
int lab_lag_fail_over(struct lab_function* first);
int lab_lag_dissolve(struct lab_function* member);

// netdev.c
struct net_device* lab_netdev_alloc(struct lab_function* fn, int index, size_t private_size);
int lab_netdevs_register(struct lab_function* fn);
void lab_netdevs_destroy(struct lab_function* fn);
void lab_get_drvinfo(struct net_device* netdev, struct ethtool_drvinfo* info);
int lab_get_link_ksettings(struct net_device* netdev, struct ethtool_link_ksettings* settings);

// link.c
void lab_link_init(struct lab_function* fn);
void lab_link_update(struct lab_function* fn);
void lab_link_drop(struct lab_function* fn);
void lab_link_train(struct lab_function* fn, unsigned int ms);

// rdma_device.c, rdma_counters.c and rdma_cm_watch.c
#define LAB_COUNTER_MEMBER(name) long name;
#define LAB_COUNTER_DESCRIPTION(counter) {.name = #counter},
extern const struct ib_device_ops lab_rdma_counter_ops;
extern const struct lab_part lab_rdma_part;
int lab_rdma_cm_watch_start(void);
void lab_rdma_cm_show(struct ib_device* device, struct seq_file* out);

// firmware.c. A command is lab_firmware_enter and, if that gave 0, lab_firmware_leave.
enum lab_access { LAB_READ, LAB_WRITE };
int lab_firmware_enter(struct lab_function* fn, const char* reg, enum lab_access access);
void lab_firmware_leave(struct lab_function* fn);
int lab_firmware_set(struct lab_function* fn, const char* key, long number);
void lab_firmware_forget(struct lab_function* fn);
void lab_firmware_show(struct lab_function* fn, struct seq_file* out);

// ledger.c
void lab_count(struct lab_function* fn, enum lab_counter counter);
void lab_record(struct lab_function* fn, const char* key, long value);
int lab_ledger_clear(struct lab_function* fn);
void lab_ledger_show_counters(struct lab_function* fn, struct seq_file* out);
void lab_ledger_show_history(struct lab_function* fn, struct seq_file* out);

// control.c and state.c
extern const struct file_operations lab_control_fops;
void lab_state_files_create(struct lab_function* fn, struct dentry* directory);

// The families
extern struct lab_family lab_mlx5_family, lab_mlx4_family, lab_generic_family, lab_hns3_family;
extern struct lab_family lab_bnxt_family, lab_ice_family, lab_ionic_family, lab_qede_family;
extern struct dentry* mlx5_debugfs_root;
