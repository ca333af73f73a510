// SPDX-License-Identifier: GPL-2.0
// What the files of the Broadcom model share.
#pragma once

#include "kernel_versions.h"
#include "lab.h"

// The kernel's headers rely on this order.
// clang-format off
#include LAB_BNXT_HSI_HEADER
#include "net/ethernet/broadcom/bnxt/bnxt.h"
#include "net/ethernet/broadcom/bnxt/bnxt_hwrm.h"
#include "net/ethernet/broadcom/bnxt/bnxt_dcb.h"
// clang-format on

#define BRCM_QUEUES 3
#define BRCM_FIRST_QUEUE_ID 4  // not 0, so that an empty slot of a request names no queue
#define BRCM_PRIORITIES 8
#define BRCM_DSCPS 64
#define BRCM_ROCE_TC 1
#define BRCM_CNP_TC 2

// The congestion values, under the names of Broadcom's configfs files.
// clang-format off
#define BRCM_CC_VALUES(X) \
  X(ecn_enable) X(ecn_marking) X(cc_mode) X(roce_dscp) X(roce_prio) X(cnp_dscp) X(cnp_prio) \
  X(disable_prio_vlan_tx) X(advanced) X(g) X(init_cr) X(init_tr) X(inact_th) X(nph_per_state) \
  X(time_pph) X(pkts_pph) X(rtt) X(tcp_cp)
// clang-format on
#define BRCM_CC_INDEX(name) BRCM_CC_##name,
enum brcm_cc { BRCM_CC_VALUES(BRCM_CC_INDEX) BRCM_CC_COUNT };

struct brcm_ets {
  long prio_tc[BRCM_PRIORITIES];
  long tc_strict[BRCM_QUEUES], tc_share[BRCM_QUEUES];
  long tc_queue[BRCM_QUEUES];  // which queue each TC above stands for
};

// As the bnxt_re of Linux 6.12 names them.
#define BRCM_COUNTERS(X) \
  X(rx_pkts)             \
  X(tx_pkts)             \
  X(oos_drop_count)      \
  X(seq_err_naks_rcvd) X(to_retransmits) X(rx_cnp_pkts) X(tx_cnp_pkts) X(rx_ecn_marked_pkts)

struct brcm_firmware {
  BRCM_COUNTERS(LAB_COUNTER_MEMBER)
  long pfc, rx_pause, tx_pause;
  struct brcm_ets ets;
  long dscp_map[BRCM_DSCPS];
  long udp4791_priority, ethertype8915_priority;
  long cc[BRCM_CC_COUNT];
  long lldp_agent, service_profiles, lossless_queue;
};

// The private area of the netdev.
struct brcm_driver {
  struct bnxt bp;  // first, where bnxt_dcb.c looks for it
  struct lab_function* fn;
  struct brcm_cc_config* cc_config;
  struct list_head staging_node;
  long staged[BRCM_CC_COUNT];  // under the firmware's lock, like the next
  unsigned long written;       // which of them `apply` has yet to send
  struct delayed_work follow_work;
  struct dentry* info_directory;  // NULL without Broadcom's own bnxt_re
};

static inline struct brcm_firmware* brcm_firmware_of(const struct lab_function* fn) {
  return fn->card.firmware;
}

static inline struct brcm_driver* brcm_driver_of(const struct lab_function* fn) {
  return netdev_priv(fn->card.netdevs[0]);
}

static inline struct lab_function* brcm_function_of(struct bnxt* bp) {
  return container_of(bp, struct brcm_driver, bp)->fn;
}

// values.c
extern const struct lab_value brcm_values[];
void brcm_factory_settings(void* firmware);

// commands.c
int brcm_execute(struct lab_function* fn, const void* request, void* response);

// queues.c and apps.c; called within a firmware command
typedef void brcm_handler(struct lab_function* fn, const void* request, void* response);
brcm_handler brcm_set_priorities, brcm_get_priorities, brcm_set_shares, brcm_get_shares;
brcm_handler brcm_set_pfc, brcm_get_pfc;
brcm_handler brcm_set_apps, brcm_get_apps, brcm_set_dscp, brcm_get_dscp_width;

// cc_staging.c. Devices go by their RDMA name; an unknown one gives ENODEV.
extern const struct lab_part brcm_cc_part;
bool brcm_staging_knows(const char* device);
int brcm_staging_read(const char* device, enum brcm_cc index, long* value);
int brcm_staging_write(const char* device, enum brcm_cc index, u32 value);
int brcm_staging_apply(const char* device);
void brcm_staging_follow_profiles(struct lab_function* fn);

// cc_configfs.c and cc_config.c
struct dentry* brcm_debugfs_add(const char* name);
void brcm_debugfs_remove(struct dentry* directory);
extern const struct lab_part brcm_configfs_part, brcm_cc_config_part;
