// SPDX-License-Identifier: GPL-2.0
// Finds QEMU's placeholder PCI functions and lists the cards that can be plugged into them.
#include <linux/debugfs.h>
#include <linux/module.h>

#include "kernel_versions.h"
#include "lab.h"

LIST_HEAD(lab_functions);
DEFINE_MUTEX(lab_topology_lock);

static struct dentry* root;

static struct lab_family* const families[] = {
    &lab_mlx5_family, &lab_mlx4_family, &lab_ionic_family, &lab_generic_family,
    &lab_bnxt_family, &lab_ice_family,  &lab_qede_family,  &lab_hns3_family,
};

static const struct lab_model models[] = {
    {"mlx5", &lab_mlx5_family, LAB_PF, PCI_VENDOR_ID_MELLANOX, 0x101d},
    {"mlx5_vf", &lab_mlx5_family, LAB_VF, PCI_VENDOR_ID_MELLANOX, 0x101e},
    {"mlx5_infiniband", &lab_mlx5_family, LAB_INFINIBAND, PCI_VENDOR_ID_MELLANOX, 0x101b},
    {"mlx5_switchdev", &lab_mlx5_family, LAB_SWITCHDEV, PCI_VENDOR_ID_MELLANOX, 0x101d},
    {"mlx5_no_roce", &lab_mlx5_family, LAB_NO_ROCE, PCI_VENDOR_ID_MELLANOX, 0x101d},
    {"mlx5_affiliating", &lab_mlx5_family, LAB_AFFILIATING, PCI_VENDOR_ID_MELLANOX, 0x101d},
    {"mlx5_no_netdev", &lab_mlx5_family, LAB_NO_NETDEV, PCI_VENDOR_ID_MELLANOX, 0x101d},
    {"mlx4", &lab_mlx4_family, LAB_TWO_PORTS, PCI_VENDOR_ID_MELLANOX, 0x1007},
    {"ionic", &lab_ionic_family, LAB_PF, 0x1dd8, 0x1002},
    {"generic", &lab_generic_family, LAB_PF, LAB_EMPTY_VENDOR_ID, 0x0001},
    {"bnxt", &lab_bnxt_family, LAB_PF, PCI_VENDOR_ID_BROADCOM, 0x1750},
    {"bnxt_thor2_vf", &lab_bnxt_family, LAB_VF, PCI_VENDOR_ID_BROADCOM, 0x1819},
    {"qede", &lab_qede_family, LAB_PF, PCI_VENDOR_ID_QLOGIC, 0x8070},
    {"ice", &lab_ice_family, LAB_PF, PCI_VENDOR_ID_INTEL, 0x1592},
    {"ice_e830", &lab_ice_family, LAB_PF, PCI_VENDOR_ID_INTEL, 0x12d2},
    {"hns3", &lab_hns3_family, LAB_PF, PCI_VENDOR_ID_HUAWEI, 0xa226},
};

const struct lab_model* lab_model_named(const char* name) {
  for (size_t i = 0; i < ARRAY_SIZE(models); i++) {
    if (!strcmp(models[i].name, name)) {
      return &models[i];
    }
  }
  return NULL;
}

struct lab_function* lab_function_named(const char* address) {
  struct lab_function* fn;
  list_for_each_entry(fn, &lab_functions, node) {
    if (!strcmp(pci_name(fn->pdev), address)) {
      return fn;
    }
  }
  return NULL;
}

// The function with this number in the same slot.
struct lab_function* lab_function_beside(const struct lab_function* fn, int number) {
  struct pci_dev* pdev = pci_get_slot(fn->pdev->bus, PCI_DEVFN(PCI_SLOT(fn->pdev->devfn), number));
  struct lab_function* other = pdev ? lab_function_of(&pdev->dev) : NULL;
  pci_dev_put(pdev);
  return other;
}

struct lab_function* lab_function_of(const struct device* pci_device) {
  struct lab_function* fn;
  list_for_each_entry(fn, &lab_functions, node) {
    if (&fn->pdev->dev == pci_device) {
      return fn;
    }
  }
  return NULL;
}

static int adopt_functions(void) {
  struct pci_dev* pdev = NULL;
  while ((pdev = pci_get_device(LAB_EMPTY_VENDOR_ID, LAB_EMPTY_DEVICE_ID, pdev))) {
    struct lab_function* fn = kzalloc(sizeof(*fn), GFP_KERNEL);
    if (!fn) {
      pci_dev_put(pdev);
      return -ENOMEM;
    }
    fn->pdev = pci_dev_get(pdev);
    mutex_init(&fn->firmware_lock);
    spin_lock_init(&fn->ledger_lock);
    lab_link_init(fn);
    list_add_tail(&fn->node, &lab_functions);

    struct dentry* directory = debugfs_create_dir(pci_name(pdev), root);
    debugfs_create_file("control", 0200, directory, fn, &lab_control_fops);
    lab_state_files_create(fn, directory);
  }
  return 0;
}

// The module has no exit: it lives as long as the guest, and unplugging resets a function.
static int __init lab_init(void) {
  root = debugfs_create_dir("nic_lab", NULL);
  mlx5_debugfs_root = debugfs_create_dir("mlx5", NULL);

  int err = adopt_functions();
  for (size_t i = 0; !err && i < ARRAY_SIZE(families); i++) {
    families[i]->driver.probe = lab_pci_probe;
    families[i]->driver.remove = lab_pci_remove;
    err = pci_register_driver(&families[i]->driver);
  }
  if (!err) {
    err = lab_rdma_cm_watch_start() ?: lab_fwctl_start();
  }
  if (err) {
    panic("nic_lab: cannot start (%d)", err);
  }
  return 0;
}
module_init(lab_init);

MODULE_DESCRIPTION("Model RDMA NICs for the tests of rdma-qosd");
MODULE_LICENSE("GPL");
