// SPDX-License-Identifier: GPL-2.0
// The port's ethtool statistics. As in the real driver, their number changes with the PFC mask.
#include "model.h"

// With 63 channels, the real driver has about so many of these, and lists them after the port's.
#define CHANNEL_STATISTICS 6900

static struct lab_function* function_of(const struct net_device* netdev) {
  return lab_function_of(netdev->dev.parent);
}

// Fills in whichever of `names` and `values` is given, and returns the number of statistics.
static int list_statistics(const struct lab_function* fn, u8* names, u64* values) {
  const struct model_firmware* firmware = model_firmware_of(fn);
  int count = 0;
#define LIST_PORT(name)                                      \
  if (names) {                                               \
    ethtool_sprintf(&names, #name);                          \
  }                                                          \
  if (values) {                                              \
    values[count] = model_counter(firmware, firmware->name); \
  }                                                          \
  count++;
  MODEL_PORT_COUNTERS(LIST_PORT)
  if (names) {
    ethtool_sprintf(&names, "link_down_events_phy");
  }
  if (values) {
    values[count] = fn->card.wire_drops;
  }
  count++;
  if (firmware->rx_pause || firmware->tx_pause) {
    MODEL_GLOBAL_PAUSE_COUNTERS(LIST_PORT)
  }
  for (int priority = 0; model_owns_ethernet_port(fn) && priority < MODEL_PRIORITIES; priority++) {
#define LIST(direction, name, needs_pfc)                                                    \
  if (!(needs_pfc) || (firmware->pfc & BIT(priority))) {                                    \
    if (names) {                                                                            \
      ethtool_sprintf(&names, #direction "_prio%d_" #name, priority);                       \
    }                                                                                       \
    if (values) {                                                                           \
      values[count] = model_counter(firmware, firmware->direction##_prio_##name[priority]); \
    }                                                                                       \
    count++;                                                                                \
  }
    MODEL_PRIORITY_COUNTERS(LIST)
  }
  for (int i = 0; names && i < CHANNEL_STATISTICS; i++) {
    memcpy(names + i * ETH_GSTRING_LEN, "rx0_packets", sizeof("rx0_packets"));
  }
  return count + CHANNEL_STATISTICS;
}

int model_get_sset_count(struct net_device* netdev, int set) {
  return set == ETH_SS_STATS ? list_statistics(function_of(netdev), NULL, NULL) : -EOPNOTSUPP;
}

void model_get_strings(struct net_device* netdev, u32 set, u8* names) {
  list_statistics(function_of(netdev), names, NULL);
}

// This call has no way to fail, so a refused command only shows among the faults.
void model_get_ethtool_stats(struct net_device* netdev, struct ethtool_stats* stats, u64* values) {
  struct lab_function* fn = function_of(netdev);
  if (!lab_firmware_enter(fn, "PPCNT", LAB_READ)) {
    lab_firmware_leave(fn);
  }
  model_firmware_of(fn)->statistics_calls++;
  list_statistics(fn, NULL, values);
}
