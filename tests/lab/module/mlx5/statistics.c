// SPDX-License-Identifier: GPL-2.0
// The port's ethtool statistics. As in the real driver, their number changes with the PFC mask.
#include "model.h"

static struct lab_function* function_of(const struct net_device* netdev) {
  return lab_function_of(netdev->dev.parent);
}

// Fills in whichever of `names` and `values` is given, and returns the number of statistics.
static int list_statistics(const struct lab_function* fn, u8* names, u64* values) {
  const struct model_firmware* firmware = model_firmware_of(fn);
  int count = 0;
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
  return count;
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
  list_statistics(fn, NULL, values);
}
