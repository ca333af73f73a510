// SPDX-License-Identifier: GPL-2.0
// The RDMA port's hw_counters, and its packet counters, which sysfs gets by management datagram.
#include <rdma/ib_mad.h>
#include <rdma/ib_pma.h>

#include "model.h"

// Where an attribute starts in a performance management datagram's data.
#define ATTRIBUTE_OFFSET 40

#define DESCRIBE(counter) {.name = #counter},
static const struct rdma_stat_desc descriptions[] = {MODEL_HW_COUNTERS(DESCRIBE)};

static const struct model_firmware* firmware_of(struct ib_device* ibdev) {
  return model_firmware_of(lab_function_of(ibdev->dev.parent));
}

u64 model_counter(const struct model_firmware* firmware, long value) {
  return firmware->counters_run ? value * ktime_to_ms(ktime_get()) / MSEC_PER_SEC : value;
}

static struct rdma_hw_stats* alloc_stats(struct ib_device* ibdev, u32 port) {
  return rdma_alloc_hw_stats_struct(descriptions, ARRAY_SIZE(descriptions), 0);
}

static int get_stats(struct ib_device* ibdev, struct rdma_hw_stats* stats, u32 port, int index) {
  const struct model_firmware* firmware = firmware_of(ibdev);
  int count = 0;
#define FILL(counter) stats->value[count++] = model_counter(firmware, firmware->counter);
  MODEL_HW_COUNTERS(FILL)
  return count;
}

static int process_mad(struct ib_device* ibdev, int flags, u32 port, const struct ib_wc* wc,
                       const struct ib_grh* grh, const struct ib_mad* in, struct ib_mad* out,
                       size_t* out_size, u16* pkey_index) {
  void* attribute = out->data + ATTRIBUTE_OFFSET;
  if (in->mad_hdr.attr_id == IB_PMA_CLASS_PORT_INFO) {
    struct ib_class_port_info* info = attribute;
    info->capability_mask = IB_PMA_CLASS_CAP_EXT_WIDTH;
  } else if (in->mad_hdr.attr_id == IB_PMA_PORT_COUNTERS_EXT) {
    struct ib_pma_portcounters_ext* counters = attribute;
    const struct model_firmware* firmware = firmware_of(ibdev);
    counters->port_xmit_packets = cpu_to_be64(model_counter(firmware, firmware->port_xmit_packets));
    counters->port_rcv_packets = cpu_to_be64(model_counter(firmware, firmware->port_rcv_packets));
  }
  return IB_MAD_RESULT_SUCCESS | IB_MAD_RESULT_REPLY;
}

const struct ib_device_ops model_counter_ops = {
    .alloc_hw_port_stats = alloc_stats,
    .get_hw_stats = get_stats,
    .process_mad = process_mad,
};
