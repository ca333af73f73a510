// SPDX-License-Identifier: GPL-2.0
// The firmware's commands for APP entries: the priorities of RoCE, and the DSCP map.
#include "model.h"

static void* memory_at(__le64 address) {
  return (void*)(uintptr_t)le64_to_cpu(address);
}

static void list_app(struct hwrm_struct_hdr* table, u8 selector, u16 protocol, long priority) {
  struct hwrm_struct_data_dcbx_app* apps = (void*)(table + 1);
  if (priority >= 0) {
    apps[table->count++] = (struct hwrm_struct_data_dcbx_app){
        .protocol_id = cpu_to_be16(protocol),
        .protocol_selector = selector,
        .priority = priority,
        .valid = 1,
    };
  }
}

void brcm_get_apps(struct lab_function* fn, const void* request, void* response) {
  const struct hwrm_fw_get_structured_data_input* in = request;
  const struct brcm_firmware* firmware = brcm_firmware_of(fn);
  struct hwrm_struct_hdr* table = memory_at(in->dest_data_addr);
  table->struct_id = in->structure_id;
  list_app(table, IEEE_8021QAZ_APP_SEL_DGRAM, ROCE_V2_UDP_DPORT, firmware->udp4791_priority);
  list_app(table, IEEE_8021QAZ_APP_SEL_ETHERTYPE, ETH_P_IBOE, firmware->ethertype8915_priority);
}

// Of two entries for one protocol, only the later is kept.
void brcm_set_apps(struct lab_function* fn, const void* request, void* response) {
  const struct hwrm_fw_set_structured_data_input* in = request;
  const struct hwrm_struct_hdr* table = memory_at(in->src_data_addr);
  const struct hwrm_struct_data_dcbx_app* apps = (const void*)(table + 1);
  struct brcm_firmware* firmware = brcm_firmware_of(fn);
  firmware->udp4791_priority = -1;
  firmware->ethertype8915_priority = -1;
  for (int i = 0; i < table->count; i++) {
    if (apps[i].protocol_selector == IEEE_8021QAZ_APP_SEL_DGRAM) {
      firmware->udp4791_priority = apps[i].priority;
    } else {
      firmware->ethertype8915_priority = apps[i].priority;
    }
  }
}

static void update_service_profile(struct brcm_firmware* firmware, u8 dscp, u8 priority) {
  long tc = priority < BRCM_PRIORITIES ? firmware->ets.prio_tc[priority] : -1;
  if (tc == BRCM_ROCE_TC) {
    firmware->cc[BRCM_CC_roce_dscp] = dscp;
    firmware->cc[BRCM_CC_roce_prio] = priority;
  } else if (tc == BRCM_CNP_TC) {
    firmware->cc[BRCM_CC_cnp_dscp] = dscp;
    firmware->cc[BRCM_CC_cnp_prio] = priority;
  }
}

// The driver sends one entry at a time, and has checked its DSCP.
void brcm_set_dscp(struct lab_function* fn, const void* request, void* response) {
  const struct hwrm_queue_dscp2pri_cfg_input* in = request;
  const struct bnxt_dscp2pri_entry* entry = memory_at(in->src_data_addr);
  struct brcm_firmware* firmware = brcm_firmware_of(fn);
  firmware->dscp_map[entry->dscp] = entry->mask ? entry->pri : -1;
  if (entry->mask && firmware->service_profiles) {
    update_service_profile(firmware, entry->dscp, entry->pri);
  }
}

void brcm_get_dscp_width(struct lab_function* fn, const void* request, void* response) {
  struct hwrm_queue_dscp_qcaps_output* out = response;
  out->num_dscp_bits = ilog2(BRCM_DSCPS);
}
