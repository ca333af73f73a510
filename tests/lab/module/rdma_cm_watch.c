// SPDX-License-Identifier: GPL-2.0
// Looks into the real rdma_cm. Its defaults never reach a driver, so this is how the lab counts
// their writes, and reads them without making a configfs directory under the product's feet.
#include <linux/kprobes.h>
#include <linux/module.h>

#include "lab.h"

// The start of struct cma_device, which is private to drivers/infiniband/core/cma.c.
struct cma_device_head {
  struct list_head list;
  struct ib_device* device;
};

// Functions that rdma_cm does not export; NULL while it is not loaded.
static struct rdma_cm_functions {
  void* (*find)(bool (*filter)(struct ib_device*, void*), void* cookie);
  void (*put)(void* cma);
  int (*get_tos)(void* cma, u32 port);
  int (*get_gid_type)(void* cma, u32 port);
} rdma_cm;
static DEFINE_MUTEX(rdma_cm_lock);

static const char* port_prefix(u32 port) {
  return port == 2 ? "port2_" : "";
}

static int roce_version(int gid_type) {
  return gid_type == IB_GID_TYPE_ROCE_UDP_ENCAP ? 2 : 1;
}

// Both probed functions take (device, port, value).
static int note_write(struct pt_regs* regs, const char* what, long value) {
  const struct cma_device_head* cma = (void*)regs_get_kernel_argument(regs, 0);
  struct lab_function* fn = lab_function_of(cma->device->dev.parent);
  if (fn) {
    char key[LAB_KEY_SIZE];
    snprintf(key, sizeof(key), "%s%s", port_prefix(regs_get_kernel_argument(regs, 1)), what);
    lab_count(fn, LAB_WRITES);
    lab_record(fn, key, value);
  }
  return 0;
}

static int note_tos(struct kprobe* probe, struct pt_regs* regs) {
  return note_write(regs, "cm_tos", (u8)regs_get_kernel_argument(regs, 2));
}

static int note_mode(struct kprobe* probe, struct pt_regs* regs) {
  return note_write(regs, "cm_mode", roce_version(regs_get_kernel_argument(regs, 2)));
}

static struct kprobe tos_probe, mode_probe;
static struct kprobe* probes[] = {&tos_probe, &mode_probe};

static void* address_of(const char* symbol) {
  struct kprobe probe = {.symbol_name = symbol, .flags = KPROBE_FLAG_DISABLED};
  WARN_ON(register_kprobe(&probe));
  unregister_kprobe(&probe);
  return probe.addr;
}

static void attach(void) {
  tos_probe =
      (struct kprobe){.symbol_name = "rdma_cm:cma_set_default_roce_tos", .pre_handler = note_tos};
  mode_probe =
      (struct kprobe){.symbol_name = "rdma_cm:cma_set_default_gid_type", .pre_handler = note_mode};
  WARN_ON(register_kprobes(probes, ARRAY_SIZE(probes)));
  rdma_cm.find = address_of("rdma_cm:cma_enum_devices_by_ibdev");
  rdma_cm.put = address_of("rdma_cm:cma_dev_put");
  rdma_cm.get_tos = address_of("rdma_cm:cma_get_default_roce_tos");
  rdma_cm.get_gid_type = address_of("rdma_cm:cma_get_default_gid_type");
}

static int follow_rdma_cm(struct notifier_block* block, unsigned long state, void* data) {
  const struct module* module = data;
  if (strcmp(module->name, "rdma_cm")) {
    return NOTIFY_DONE;
  }
  mutex_lock(&rdma_cm_lock);
  if (state == MODULE_STATE_LIVE) {
    attach();
  } else if (state == MODULE_STATE_GOING && rdma_cm.find) {
    unregister_kprobes(probes, ARRAY_SIZE(probes));
    rdma_cm = (struct rdma_cm_functions){};
  }
  mutex_unlock(&rdma_cm_lock);
  return NOTIFY_OK;
}

// The priority puts this ahead of the kprobes core, which kills the probes of a leaving module.
static struct notifier_block module_watch = {.notifier_call = follow_rdma_cm, .priority = 1};

// The guest loads the lab before rdma_cm.
int lab_rdma_cm_watch_start(void) {
  return register_module_notifier(&module_watch);
}

static bool is_device(struct ib_device* device, void* wanted) {
  return device == wanted;
}

void lab_rdma_cm_show(struct ib_device* device, struct seq_file* out) {
  mutex_lock(&rdma_cm_lock);
  void* cma = rdma_cm.find ? rdma_cm.find(is_device, device) : NULL;
  if (cma) {
    for (u32 port = 1; port <= device->phys_port_cnt; port++) {
      seq_printf(out, "%scm_tos=%d\n", port_prefix(port), rdma_cm.get_tos(cma, port));
      seq_printf(out, "%scm_mode=%d\n", port_prefix(port),
                 roce_version(rdma_cm.get_gid_type(cma, port)));
    }
    rdma_cm.put(cma);
  }
  mutex_unlock(&rdma_cm_lock);
}
