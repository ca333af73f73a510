// SPDX-License-Identifier: GPL-2.0
// The model of an mlx5 card, beneath the kernel's own DCB and congestion-control code.
#pragma once

#include <linux/ethtool.h>
#include <linux/mlx5/driver.h>

#include "lab.h"

#define MODEL_PRIORITIES 8
#define MODEL_DSCPS 64
#define MODEL_BUFFERS 10
#define MODEL_CELL_BYTES 128

// X(role, name, bit in field_select, factory value). A name is that of the firmware's field, and
// of the vendor driver's file.
#define MODEL_NP_PARAMETERS(X)       \
  X(np, min_time_between_cnps, 2, 4) \
  X(np, cnp_dscp, 3, 48)             \
  X(np, cnp_802p_prio, 4, 6)
#define MODEL_RP_PARAMETERS(X)               \
  X(rp, clamp_tgt_rate, 1, 0)                \
  X(rp, clamp_tgt_rate_after_time_inc, 2, 1) \
  X(rp, rpg_time_reset, 3, 300)              \
  X(rp, rpg_byte_reset, 4, 32767)            \
  X(rp, rpg_threshold, 5, 1)                 \
  X(rp, rpg_max_rate, 6, 0)                  \
  X(rp, rpg_ai_rate, 7, 5)                   \
  X(rp, rpg_hai_rate, 8, 50)                 \
  X(rp, rpg_min_dec_fac, 9, 50)              \
  X(rp, rpg_min_rate, 10, 1)                 \
  X(rp, rate_to_set_on_first_cnp, 11, 0)     \
  X(rp, dce_tcp_g, 12, 1019)                 \
  X(rp, dce_tcp_rtt, 13, 1)                  \
  X(rp, rate_reduce_monitor_period, 14, 4)   \
  X(rp, initial_alpha_value, 15, 1023)       \
  X(rp, rpg_gd, 16, 11)
// The vendor driver has no file for cnp_prio_mode.
#define MODEL_ALL_NP_PARAMETERS(X) MODEL_NP_PARAMETERS(X) X(np, cnp_prio_mode, 4, 0)
#define MODEL_PARAMETERS(X) MODEL_ALL_NP_PARAMETERS(X) MODEL_RP_PARAMETERS(X)

#define MODEL_HW_COUNTERS(X) \
  X(out_of_sequence)         \
  X(packet_seq_err)          \
  X(implied_nak_seq_err)     \
  X(local_ack_timeout_err)   \
  X(rx_write_requests)       \
  X(rx_read_requests)        \
  X(roce_adp_retrans) X(np_cnp_sent) X(rp_cnp_handled) X(np_ecn_marked_roce_packets)
#define MODEL_PORT_COUNTERS(X)     \
  X(tx_pause_storm_warning_events) \
  X(tx_pause_storm_error_events)   \
  X(rx_packets_phy)                \
  X(rx_crc_errors_phy)             \
  X(rx_pcs_symbol_err_phy) X(rx_vport_rdma_unicast_bytes) X(tx_vport_rdma_unicast_bytes)
// The driver lists these only while global pause is on.
#define MODEL_GLOBAL_PAUSE_COUNTERS(X) \
  X(rx_global_pause) X(tx_global_pause) X(rx_global_pause_duration) X(tx_global_pause_duration)
#define MODEL_COUNTERS(X) \
  MODEL_HW_COUNTERS(X)    \
  MODEL_PORT_COUNTERS(X) MODEL_GLOBAL_PAUSE_COUNTERS(X) X(port_xmit_packets) X(port_rcv_packets)
// X(direction, name, whether the driver lists it only for priorities with PFC).
#define MODEL_PRIORITY_COUNTERS(X) \
  X(rx, bytes, false)              \
  X(tx, bytes, false)              \
  X(rx, discards, false)           \
  X(rx, pause, true) X(tx, pause, true) X(rx, pause_duration, true) X(tx, pause_duration, true)

enum { MODEL_PROTOCOL_rp = 1, MODEL_PROTOCOL_np = 2 };

struct model_firmware {
  long statistics_calls;
  long trust_dscp;
  long dscp_map[MODEL_DSCPS];
  long pfc, rx_pause, tx_pause;
  long ecn_np, ecn_rp;  // masks of priorities
  long traffic_class;   // -1 while unset
  long remarked_class;  // what a write of it last gave to live queue pairs, or -1
  long storm_timeout_ms;
  long firmware_dcbx;
  long switch_pfc;  // what firmware DCBX negotiates; -1 for a silent switch
  long prio_tc[MODEL_PRIORITIES], tc_group[MODEL_PRIORITIES], tc_share[MODEL_PRIORITIES];
  long tc_rate[MODEL_PRIORITIES], tc_rate_unit[MODEL_PRIORITIES];
  long prio_buffer[MODEL_PRIORITIES];
  long buffer_total;
  long host_owns_buffers;  // since its first write of them; the driver of 6.1 does not ask
  long pause_keeps_pfc;
  long buffer_size[MODEL_BUFFERS], buffer_lossy[MODEL_BUFFERS];
  long buffer_xoff[MODEL_BUFFERS], buffer_xon[MODEL_BUFFERS];
#define MODEL_MEMBER(role, name, bit, factory) long name;
  MODEL_PARAMETERS(MODEL_MEMBER)
#define MODEL_COUNTER_MEMBER(name) long name;
  MODEL_COUNTERS(MODEL_COUNTER_MEMBER)
#define MODEL_PRIORITY_MEMBER(direction, name, needs_pfc) \
  long direction##_prio_##name[MODEL_PRIORITIES];
  MODEL_PRIORITY_COUNTERS(MODEL_PRIORITY_MEMBER)
  long counters_run;  // each counter's value is its growth in a second
};

// What lives from probe to remove.
struct model_driver {
  struct mlx5_core_dev mdev;
  struct mlx5_hca_cap general_caps;
  struct dentry* debugfs;
  struct mlx5_ib_dev* cc_params;
  struct auxiliary_device* fwctl;
  struct kobject *ecn, *ecn_np, *ecn_rp;
  struct kobject *tc, *tc_port;
};

static inline struct model_firmware* model_firmware_of(const struct lab_function* fn) {
  return fn->card.firmware;
}

static inline struct model_driver* model_driver_of(const struct lab_function* fn) {
  return fn->card.driver_data;
}

static inline bool model_owns_ethernet_port(const struct lab_function* fn) {
  return fn->card.model->role != LAB_VF && fn->card.model->role != LAB_INFINIBAND;
}

extern const struct lab_value model_values[];
void model_factory_settings(void* firmware);

int model_access_register(struct lab_function* fn, u16 id, enum lab_access access, void* data);
int model_query_congestion(struct lab_function* fn, int protocol, void* parameters);
int model_modify_congestion(struct lab_function* fn, int protocol, u32 selected, void* parameters);

u64 model_counter(const struct model_firmware* firmware, long value);
int model_get_sset_count(struct net_device* netdev, int set);
void model_get_strings(struct net_device* netdev, u32 set, u8* names);
void model_get_ethtool_stats(struct net_device* netdev, struct ethtool_stats* stats, u64* values);

extern const struct ib_device_ops model_counter_ops;
extern const struct lab_part model_ecn_part, model_cc_params_part, model_tc_part, model_fwctl_part;
