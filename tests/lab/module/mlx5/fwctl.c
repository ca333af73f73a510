// SPDX-License-Identifier: GPL-2.0
// The auxiliary device to which the kernel's mlx5_fwctl binds, on kernels that have that.
#include "model.h"

static void release(struct device* device) {
  kfree(container_of(device, struct mlx5_adev, adev.dev));
}

static int add_device(struct lab_function* fn) {
  struct mlx5_adev* device = kzalloc(sizeof(*device), GFP_KERNEL);
  if (!device) {
    return -ENOMEM;
  }
  device->mdev = &model_driver_of(fn)->mdev;
  device->adev.name = "fwctl";
  device->adev.id = fn->pdev->devfn;
  device->adev.dev.parent = &fn->pdev->dev;
  device->adev.dev.release = release;
  model_driver_of(fn)->fwctl = &device->adev;
  return auxiliary_device_init(&device->adev)
             ?: __auxiliary_device_add(&device->adev, MLX5_ADEV_NAME);
}

static void remove_device(struct lab_function* fn) {
  auxiliary_device_delete(model_driver_of(fn)->fwctl);
  auxiliary_device_uninit(model_driver_of(fn)->fwctl);
}

const struct lab_part model_fwctl_part = {
    .name = "fwctl",
    .add = add_device,
    .remove = remove_device,
};
