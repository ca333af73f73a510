// SPDX-License-Identifier: GPL-2.0
// Enters writes of rdma_cm's defaults in the ledger. They never reach a driver, so without these
// probes a test could not tell a value that was left alone from one that was written again.
#include <linux/kprobes.h>
#include <linux/module.h>

#include "lab.h"

// The start of struct cma_device, which is private to drivers/infiniband/core/cma.c.
struct cma_device_head {
  struct list_head list;
  struct ib_device* device;
};

// Both probed functions take (device, port, value).
static int note_write(struct pt_regs* regs, const char* what) {
  const struct cma_device_head* cma = (void*)regs_get_kernel_argument(regs, 0);
  u32 port = regs_get_kernel_argument(regs, 1);
  u8 value = regs_get_kernel_argument(regs, 2);
  struct lab_function* fn = lab_function_of(cma->device->dev.parent);
  if (fn) {
    char key[LAB_KEY_SIZE];
    snprintf(key, sizeof(key), "%s%s", port == 2 ? "port2_" : "", what);
    lab_count(fn, LAB_WRITES);
    lab_record(fn, key, value);
  }
  return 0;
}

static int note_tos(struct kprobe* probe, struct pt_regs* regs) {
  return note_write(regs, "cm_tos");
}

static int note_mode(struct kprobe* probe, struct pt_regs* regs) {
  return note_write(regs, "cm_gid_type");
}

static struct kprobe tos_probe, mode_probe;
static struct kprobe* probes[] = {&tos_probe, &mode_probe};

static int follow_rdma_cm(struct notifier_block* block, unsigned long state, void* data) {
  const struct module* module = data;
  if (strcmp(module->name, "rdma_cm")) {
    return NOTIFY_DONE;
  }
  if (state == MODULE_STATE_LIVE) {
    tos_probe =
        (struct kprobe){.symbol_name = "rdma_cm:cma_set_default_roce_tos", .pre_handler = note_tos};
    mode_probe = (struct kprobe){.symbol_name = "rdma_cm:cma_set_default_gid_type",
                                 .pre_handler = note_mode};
    WARN_ON(register_kprobes(probes, ARRAY_SIZE(probes)));
  } else if (state == MODULE_STATE_GOING) {
    unregister_kprobes(probes, ARRAY_SIZE(probes));
  }
  return NOTIFY_OK;
}

// The priority puts this ahead of the kprobes core, which kills the probes of a leaving module.
static struct notifier_block module_watch = {.notifier_call = follow_rdma_cm, .priority = 1};

// The guest loads the lab before rdma_cm.
int lab_rdma_cm_watch_start(void) {
  return register_module_notifier(&module_watch);
}
