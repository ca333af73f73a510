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

static int query_congestion_status(struct lab_function* fn, void* in, void* out) {
  const struct model_firmware* firmware = model_firmware_of(fn);
  int err = lab_firmware_enter(fn, "CONG_STATUS", LAB_READ);
  if (!err) {
    bool is_np = MLX5_GET(query_cong_status_in, in, cong_protocol) == MODEL_PROTOCOL_np;
    long mask = is_np ? firmware->ecn_np : firmware->ecn_rp;
    MLX5_SET(query_cong_status_out, out, enable,
             mask >> MLX5_GET(query_cong_status_in, in, priority) & 1);
    lab_firmware_leave(fn);
  }
  return err;
}

// fwctl makes a user context at each open. It changes no setting, so it counts as a read.
static int change_user_contexts(struct lab_function* fn) {
  int err = lab_firmware_enter(fn, "UCTX", LAB_READ);
  if (!err) {
    lab_firmware_leave(fn);
  }
  return err;
}

static int run_command(struct lab_function* fn, void* in, int in_size, void* out, int out_size) {
  // Every command has its opcode in the same place.
  switch (MLX5_GET(access_register_in, in, opcode)) {
    case MLX5_CMD_OP_ACCESS_REG:
      return access_register(fn, in, in_size, out, out_size);
    case MLX5_CMD_OP_MODIFY_CONG_PARAMS:
      return modify_congestion(fn, in);
    case MLX5_CMD_OP_QUERY_CONG_PARAMS:
      return model_query_congestion(
          fn, MLX5_GET(query_cong_params_in, in, cong_protocol),
          MLX5_ADDR_OF(query_cong_params_out, out, congestion_parameters));
    case MLX5_CMD_OP_QUERY_CONG_STATUS:
      return query_congestion_status(fn, in, out);
    case MLX5_CMD_OP_CREATE_UCTX:
    case MLX5_CMD_OP_DESTROY_UCTX:
      return change_user_contexts(fn);
    default:
      return -EOPNOTSUPP;
  }
}

// As in the real driver, `in` and `out` may be one buffer, and a refusal is a status in `out`.
int mlx5_cmd_do(struct mlx5_core_dev* mdev, void* in, int in_size, void* out, int out_size) {
  void* request = kmemdup(in, in_size, GFP_KERNEL);
  if (!request) {
    return -ENOMEM;
  }
  memset(out, 0, out_size);
  int err = run_command(lab_function_of(mdev->device), request, in_size, out, out_size);
  kfree(request);
  if (err != -EINVAL) {
    return err;
  }
  MLX5_SET(access_register_out, out, status, MLX5_CMD_STAT_BAD_PARAM_ERR);
  return -EREMOTEIO;
}

int mlx5_cmd_check(struct mlx5_core_dev* mdev, int err, void* in, void* out) {
  return err == -EREMOTEIO ? -EINVAL : err;
}

int mlx5_cmd_exec(struct mlx5_core_dev* mdev, void* in, int in_size, void* out, int out_size) {
  return mlx5_cmd_check(mdev, mlx5_cmd_do(mdev, in, in_size, out, out_size), in, out);
}
