// SPDX-License-Identifier: GPL-2.0
// The mlx5 firmware's congestion parameters, behind both cc_params and the vendor's ecn/.
#include "model.h"

int model_query_congestion(struct lab_function* fn, int protocol, void* parameters) {
  int err = lab_firmware_enter(fn, "CONG_PARAMS", LAB_READ);
  if (err) {
    return err;
  }
#define QUERY(role, name, bit, factory)                                                      \
  if (protocol == MODEL_PROTOCOL_##role) {                                                   \
    MLX5_SET(cong_control_r_roce_ecn_##role, parameters, name, model_firmware_of(fn)->name); \
  }
  MODEL_PARAMETERS(QUERY)
  lab_firmware_leave(fn);
  return 0;
}

int model_modify_congestion(struct lab_function* fn, int protocol, u32 selected, void* parameters) {
  int err = lab_firmware_enter(fn, "CONG_PARAMS", LAB_WRITE);
  if (err) {
    return err;
  }
#define MODIFY(role, name, bit, factory)                                                      \
  if (protocol == MODEL_PROTOCOL_##role && (selected & BIT(bit))) {                           \
    model_firmware_of(fn)->name = MLX5_GET(cong_control_r_roce_ecn_##role, parameters, name); \
  }
  MODEL_PARAMETERS(MODIFY)
  lab_firmware_leave(fn);
  return 0;
}
