// SPDX-License-Identifier: GPL-2.0
// As much of mlx5_ib as its cong.c needs to offer the real cc_params files.
#include "infiniband/hw/mlx5/cmd.h"
#include "infiniband/hw/mlx5/mlx5_ib.h"
#include "model.h"

struct dentry* mlx5_debugfs_root;

struct dentry* mlx5_debugfs_get_dev_root(struct mlx5_core_dev* mdev) {
  return container_of(mdev, struct model_driver, mdev)->debugfs;
}

struct mlx5_core_dev* mlx5_ib_get_native_port_mdev(struct mlx5_ib_dev* dev, u32 port,
                                                   u32* native_port) {
  return dev->mdev;
}

void mlx5_ib_put_native_port_mdev(struct mlx5_ib_dev* dev, u32 port) {}

int mlx5_cmd_query_cong_params(struct mlx5_core_dev* mdev, int protocol, void* out) {
  return model_query_congestion(lab_function_of(mdev->device), protocol,
                                MLX5_ADDR_OF(query_cong_params_out, out, congestion_parameters));
}

static int add_files(struct lab_function* fn) {
  struct mlx5_ib_dev* dev = kvzalloc(sizeof(*dev) + sizeof(*dev->port), GFP_KERNEL);
  if (!dev) {
    return -ENOMEM;
  }
  dev->mdev = &model_driver_of(fn)->mdev;
  dev->port = (void*)(dev + 1);
  model_driver_of(fn)->cc_params = dev;
  mlx5_ib_init_cong_debugfs(dev, 0);
  return 0;
}

static void remove_files(struct lab_function* fn) {
  mlx5_ib_cleanup_cong_debugfs(model_driver_of(fn)->cc_params, 0);
  kvfree(model_driver_of(fn)->cc_params);
}

const struct lab_part model_cc_params_part = {
    .name = "cc_params",
    .needs_rdma = true,
    .add = add_files,
    .remove = remove_files,
};
