// SPDX-License-Identifier: GPL-2.0
// An RDMA port's hw_counters, for a family that lists them as values of its firmware.
#include "lab.h"

static const struct lab_family* family_of(struct ib_device* ibdev) {
  return lab_function_of(ibdev->dev.parent)->card.model->family;
}

static struct rdma_hw_stats* alloc_stats(struct ib_device* ibdev, u32 port) {
  int count = 0;
  while (family_of(ibdev)->rdma_counters[count].name) {
    count++;
  }
  return rdma_alloc_hw_stats_struct(family_of(ibdev)->rdma_counters, count, 0);
}

static int get_stats(struct ib_device* ibdev, struct rdma_hw_stats* stats, u32 port, int index) {
  const void* firmware = lab_function_of(ibdev->dev.parent)->card.firmware;
  for (int i = 0; i < stats->num_counters; i++) {
    for (const struct lab_value* value = family_of(ibdev)->values; value->name; value++) {
      if (!strcmp(value->name, stats->descs[i].name)) {
        stats->value[i] = *(const long*)(firmware + value->offset);
      }
    }
  }
  return stats->num_counters;
}

const struct ib_device_ops lab_rdma_counter_ops = {
    .alloc_hw_port_stats = alloc_stats,
    .get_hw_stats = get_stats,
};
