// SPDX-License-Identifier: GPL-2.0
// The command interface through which the kernel's mlx5 code talks to firmware.
#include "model.h"

static int access_register(struct lab_function* fn, void* in, int in_size, void* out,
                           int out_size) {
  void* data = MLX5_ADDR_OF(access_register_out, out, register_data);
  memcpy(data, MLX5_ADDR_OF(access_register_in, in, register_data),
         min(in_size - MLX5_ST_SZ_BYTES(access_register_in),
             out_size - MLX5_ST_SZ_BYTES(access_register_out)));
  return model_access_register(fn, MLX5_GET(access_register_in, in, register_id),
                               MLX5_GET(access_register_in, in, op_mod) ? LAB_READ : LAB_WRITE,
                               data);
}

static int modify_congestion(struct lab_function* fn, void* in) {
  void* select = MLX5_ADDR_OF(modify_cong_params_in, in, field_select);
  return model_modify_congestion(fn, MLX5_GET(modify_cong_params_in, in, cong_protocol),
                                 MLX5_GET(field_select_r_roce_rp, select, field_select_r_roce_rp),
                                 MLX5_ADDR_OF(modify_cong_params_in, in, congestion_parameters));
}

int mlx5_cmd_do(struct mlx5_core_dev* mdev, void* in, int in_size, void* out, int out_size) {
  struct lab_function* fn = lab_function_of(mdev->device);
  // Every command has its opcode in the same place.
  switch (MLX5_GET(access_register_in, in, opcode)) {
    case MLX5_CMD_OP_ACCESS_REG:
      return access_register(fn, in, in_size, out, out_size);
    case MLX5_CMD_OP_MODIFY_CONG_PARAMS:
      return modify_congestion(fn, in);
    default:
      return -EOPNOTSUPP;
  }
}

int mlx5_cmd_check(struct mlx5_core_dev* mdev, int err, void* in, void* out) {
  return err;
}

int mlx5_cmd_exec(struct mlx5_core_dev* mdev, void* in, int in_size, void* out, int out_size) {
  return mlx5_cmd_do(mdev, in, in_size, out, out_size);
}
