// SPDX-License-Identifier: GPL-2.0
// Plugs cards into PCI functions and binds their drivers.
#include "kernel_versions.h"
#include "lab.h"

#define DEFAULT_BOUNCE_MS 50

static void virtfn_name(const struct lab_function* vf, char* name, size_t size) {
  snprintf(name, size, "virtfn%d", PCI_FUNC(vf->pdev->devfn) - 1);
}

// Functions 1-7 of a slot are the VFs of function 0. A VF in function 0 has no PF in sight.
static int link_to_pf(struct lab_function* vf) {
  if (vf->card.model->role != LAB_VF || !PCI_FUNC(vf->pdev->devfn)) {
    return 0;
  }
  struct lab_function* pf = lab_function_beside(vf, 0);

  char name[16];
  virtfn_name(vf, name, sizeof(name));
  vf->card.pf = pf;
  return sysfs_create_link(&pf->pdev->dev.kobj, &vf->pdev->dev.kobj, name)
             ?: sysfs_create_link(&vf->pdev->dev.kobj, &pf->pdev->dev.kobj, "physfn");
}

static void unlink_from_pf(struct lab_function* vf) {
  if (!vf->card.pf) {
    return;
  }
  char name[16];
  virtfn_name(vf, name, sizeof(name));
  sysfs_remove_link(&vf->card.pf->pdev->dev.kobj, name);
  sysfs_remove_link(&vf->pdev->dev.kobj, "physfn");
}

int lab_insert(struct lab_function* fn, const struct lab_model* model) {
  const struct lab_family* family = model->family;
  char* copies = kcalloc(3, family->firmware_size, GFP_KERNEL);
  if (!copies) {
    return -ENOMEM;
  }
  family->factory_settings(copies);

  mutex_lock(&lab_topology_lock);
  fn->card = (struct lab_card){
      .model = model,
      .netdev_names = {"eth%d", "eth%d"},
      .rdma_name = "rdma%d",
      .firmware_version = "0.0.0",
      .starts_up = true,
      .cable = true,
      .bounce_ms = DEFAULT_BOUNCE_MS,
      .firmware = copies,
      .firmware_before = copies + family->firmware_size,
      .power_on = copies + 2 * family->firmware_size,
  };
  fn->pdev->vendor = model->vendor_id;
  fn->pdev->device = model->device_id;
  fn->pdev->class = (model->role == LAB_INFINIBAND ? 0x0207 : PCI_CLASS_NETWORK_ETHERNET) << 8;
  mutex_unlock(&lab_topology_lock);

  return lab_ledger_clear(fn)
             ?: link_to_pf(fn) ?: lab_set_driver_override(fn->pdev, family->driver.name);
}

void lab_unplug(struct lab_function* fn) {
  lab_unbind(fn);
  lab_set_driver_override(fn->pdev, "");
  unlink_from_pf(fn);

  mutex_lock(&lab_topology_lock);
  kfree(fn->card.firmware);
  fn->card = (struct lab_card){};
  fn->pdev->vendor = LAB_EMPTY_VENDOR_ID;
  fn->pdev->device = LAB_EMPTY_DEVICE_ID;
  fn->pdev->class = PCI_CLASS_OTHERS << 16;
  mutex_unlock(&lab_topology_lock);
}

int lab_bind(struct lab_function* fn) {
  int attached = device_attach(&fn->pdev->dev);
  return attached > 0 ? 0 : attached ?: fn->card.probe_error ?: -ENODEV;
}

void lab_unbind(struct lab_function* fn) {
  device_release_driver(&fn->pdev->dev);
}

static void stop_driver(struct lab_function* fn) {
  fn->card.bound = false;
  lab_lag_dissolve(fn);
  // Its RDMA device may hold this function's netdev.
  struct lab_function* first = lab_function_beside(fn, 0);
  if (first->card.model && first->card.model->role == LAB_AFFILIATING) {
    lab_remove_rdma_parts(first);
  }
  lab_update_parts(fn);
  lab_netdevs_destroy(fn);
  if (fn->card.model->family->remove) {
    fn->card.model->family->remove(fn);
  }
}

int lab_pci_probe(struct pci_dev* pdev, const struct pci_device_id* id) {
  struct lab_function* fn = lab_function_of(&pdev->dev);
  if (!fn || !fn->card.model) {
    return -ENODEV;
  }
  mutex_lock(&lab_topology_lock);
  fn->card.bound = true;
  int err = fn->card.model->family->probe(fn) ?: lab_update_parts(fn);
  if (err) {
    stop_driver(fn);
  }
  fn->card.probe_error = err;
  mutex_unlock(&lab_topology_lock);
  return err;
}

void lab_pci_remove(struct pci_dev* pdev) {
  mutex_lock(&lab_topology_lock);
  stop_driver(lab_function_of(&pdev->dev));
  mutex_unlock(&lab_topology_lock);
}
