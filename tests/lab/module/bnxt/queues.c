// SPDX-License-Identifier: GPL-2.0
// The firmware's ETS and PFC commands. They speak of queues; the values are kept by TC for tests.
#include "model.h"

// Negative if there is no such queue.
static int tc_of(struct lab_function* fn, int queue_id) {
  for (int tc = 0; tc < BRCM_QUEUES; tc++) {
    if (BRCM_FIRST_QUEUE_ID + brcm_driver_of(fn)->bp.tc_to_qidx[tc] == queue_id) {
      return tc;
    }
  }
  return -1;
}

// When the driver gives a queue to another TC, the queue takes its priorities and its share along.
static struct brcm_ets ets_as_driver_numbers_it(struct lab_function* fn) {
  const struct brcm_ets* old = &brcm_firmware_of(fn)->ets;
  struct brcm_ets ets = *old;
  for (int old_tc = 0; old_tc < BRCM_QUEUES; old_tc++) {
    int tc = tc_of(fn, BRCM_FIRST_QUEUE_ID + old->tc_queue[old_tc]);
    ets.tc_queue[tc] = old->tc_queue[old_tc];
    ets.tc_strict[tc] = old->tc_strict[old_tc];
    ets.tc_share[tc] = old->tc_share[old_tc];
    for (int i = 0; i < BRCM_PRIORITIES; i++) {
      if (old->prio_tc[i] == old_tc) {
        ets.prio_tc[i] = tc;
      }
    }
  }
  return ets;
}

static struct brcm_ets* renumber(struct lab_function* fn) {
  brcm_firmware_of(fn)->ets = ets_as_driver_numbers_it(fn);
  return &brcm_firmware_of(fn)->ets;
}

void brcm_set_priorities(struct lab_function* fn, const void* request, void* response) {
  const u8* queue_ids = request + offsetof(struct hwrm_queue_pri2cos_cfg_input, pri0_cos_queue_id);
  struct brcm_ets* ets = renumber(fn);
  for (int i = 0; i < BRCM_PRIORITIES; i++) {
    int tc = tc_of(fn, queue_ids[i]);
    if (tc >= 0) {
      ets->prio_tc[i] = tc;
    }
  }
}

void brcm_get_priorities(struct lab_function* fn, const void* request, void* response) {
  u8* queue_ids = response + offsetof(struct hwrm_queue_pri2cos_qcfg_output, pri0_cos_queue_id);
  const struct brcm_ets* ets = &brcm_firmware_of(fn)->ets;
  for (int i = 0; i < BRCM_PRIORITIES; i++) {
    queue_ids[i] =
        BRCM_FIRST_QUEUE_ID + ets->tc_queue[clamp(ets->prio_tc[i], 0L, BRCM_QUEUES - 1L)];
  }
}

static void set_share(struct lab_function* fn, u8 queue_id, u8 tsa, u8 share) {
  struct brcm_ets* ets = &brcm_firmware_of(fn)->ets;
  int tc = tc_of(fn, queue_id);
  if (tc >= 0) {
    ets->tc_strict[tc] = tsa == QUEUE_COS2BW_CFG_REQ_QUEUE_ID0_TSA_ASSIGN_SP;
    ets->tc_share[tc] = share;
  }
}

// "enables" is left aside: the driver sets its bits by queue, but fills the slots by TC.
void brcm_set_shares(struct lab_function* fn, const void* request, void* response) {
  const struct hwrm_queue_cos2bw_cfg_input* in = request;
  renumber(fn);
  set_share(fn, in->queue_id0, in->queue_id0_tsa_assign, in->queue_id0_bw_weight);
  for (int i = 0; i < BRCM_QUEUES - 1; i++) {
    set_share(fn, in->cfg[i].queue_id, in->cfg[i].queue_id_tsa_assign,
              in->cfg[i].queue_id_bw_weight);
  }
}

static u8 tsa_of(const struct brcm_ets* ets, int tc) {
  return ets->tc_strict[tc] ? QUEUE_COS2BW_QCFG_RESP_QUEUE_ID0_TSA_ASSIGN_SP
                            : QUEUE_COS2BW_QCFG_RESP_QUEUE_ID0_TSA_ASSIGN_ETS;
}

void brcm_get_shares(struct lab_function* fn, const void* request, void* response) {
  struct hwrm_queue_cos2bw_qcfg_output* out = response;
  const struct brcm_ets* ets = &brcm_firmware_of(fn)->ets;
  out->queue_id0 = BRCM_FIRST_QUEUE_ID + ets->tc_queue[0];
  out->queue_id0_tsa_assign = tsa_of(ets, 0);
  out->queue_id0_bw_weight = ets->tc_share[0];
  for (int tc = 1; tc < BRCM_QUEUES; tc++) {
    out->cfg[tc - 1].queue_id = BRCM_FIRST_QUEUE_ID + ets->tc_queue[tc];
    out->cfg[tc - 1].queue_id_tsa_assign = tsa_of(ets, tc);
    out->cfg[tc - 1].queue_id_bw_weight = ets->tc_share[tc];
  }
}

void brcm_set_pfc(struct lab_function* fn, const void* request, void* response) {
  const struct hwrm_queue_pfcenable_cfg_input* in = request;
  // The driver gets here even if the ETS commands of its remap were refused.
  renumber(fn);
  brcm_firmware_of(fn)->pfc = le32_to_cpu(in->flags);
}

void brcm_get_pfc(struct lab_function* fn, const void* request, void* response) {
  struct hwrm_queue_pfcenable_qcfg_output* out = response;
  out->flags = cpu_to_le32(brcm_firmware_of(fn)->pfc);
}
