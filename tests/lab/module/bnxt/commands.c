// SPDX-License-Identifier: GPL-2.0
// Runs each HWRM request as one firmware command.
#include "model.h"

static const struct command {
  u16 type;
  const char* reg;
  enum lab_access access;
  brcm_handler* run;
} commands[] = {
    {HWRM_QUEUE_PRI2COS_CFG, "ETS", LAB_WRITE, brcm_set_priorities},
    {HWRM_QUEUE_PRI2COS_QCFG, "ETS", LAB_READ, brcm_get_priorities},
    {HWRM_QUEUE_COS2BW_CFG, "ETS", LAB_WRITE, brcm_set_shares},
    {HWRM_QUEUE_COS2BW_QCFG, "ETS", LAB_READ, brcm_get_shares},
    {HWRM_QUEUE_PFCENABLE_CFG, "PFC", LAB_WRITE, brcm_set_pfc},
    {HWRM_QUEUE_PFCENABLE_QCFG, "PFC", LAB_READ, brcm_get_pfc},
    {HWRM_FW_SET_STRUCTURED_DATA, "APP", LAB_WRITE, brcm_set_apps},
    {HWRM_FW_GET_STRUCTURED_DATA, "APP", LAB_READ, brcm_get_apps},
    {HWRM_QUEUE_DSCP2PRI_CFG, "APP", LAB_WRITE, brcm_set_dscp},
    {HWRM_QUEUE_DSCP_QCAPS, "APP", LAB_READ, brcm_get_dscp_width},
};

static const struct command* command_for(const struct input* header) {
  for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
    if (commands[i].type == le16_to_cpu(header->req_type)) {
      return &commands[i];
    }
  }
  return NULL;
}

int brcm_execute(struct lab_function* fn, const void* request, void* response) {
  const struct command* command = command_for(request);
  if (WARN_ON(!command)) {
    return -EOPNOTSUPP;
  }
  int err = lab_firmware_enter(fn, command->reg, command->access);
  if (err) {
    return err;
  }
  command->run(fn, request, response);
  lab_firmware_leave(fn);
  if (command->type == HWRM_QUEUE_DSCP2PRI_CFG) {
    brcm_staging_follow_profiles(fn);
  }
  return 0;
}
