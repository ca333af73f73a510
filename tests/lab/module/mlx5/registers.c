// SPDX-License-Identifier: GPL-2.0
// The mlx5 port registers. A handler takes a write out of `data`, or puts a read into it.
#include <linux/mlx5/port.h>

#include "kernel_versions.h"
#include "model.h"

#define DCBX_VERSION_AUTO 3

static void read_pfcc(struct model_firmware* fw, void* data) {
  MLX5_SET(pfcc_reg, data, pfctx, fw->pfc);
  MLX5_SET(pfcc_reg, data, pfcrx, fw->pfc);
  MLX5_SET(pfcc_reg, data, pptx, fw->tx_pause);
  MLX5_SET(pfcc_reg, data, pprx, fw->rx_pause);
  MLX5_SET(pfcc_reg, data, device_stall_critical_watermark, fw->storm_timeout_ms);
  LAB_SINCE_6_12(
      MLX5_SET(pfcc_reg, data, buf_ownership,
               fw->host_owns_buffers ? MLX5_BUF_OWNERSHIP_SW_OWNED : MLX5_BUF_OWNERSHIP_FW_OWNED));
}

// Until the host takes the buffers over, the firmware gives the PFC priorities half of them.
static void share_out_buffers(struct model_firmware* fw) {
  long half = (fw->buffer_total / MODEL_CELL_BYTES - 1) / 2 * MODEL_CELL_BYTES;
  for (int i = 0; i < MODEL_PRIORITIES; i++) {
    fw->prio_buffer[i] = fw->pfc >> i & 1;
  }
  fw->buffer_size[0] = fw->pfc ? half : fw->buffer_total;
  fw->buffer_size[1] = fw->pfc ? half : 0;
  fw->buffer_lossy[1] = !fw->pfc;
}

static void write_pfcc(struct model_firmware* fw, void* data) {
  long pfc_before = fw->pfc;
  long mask = MLX5_GET(pfcc_reg, data, prio_mask_tx);
  fw->pfc = (fw->pfc & ~mask) | (MLX5_GET(pfcc_reg, data, pfctx) & mask);
  if (MLX5_GET(pfcc_reg, data, critical_stall_mask)) {
    fw->storm_timeout_ms = MLX5_GET(pfcc_reg, data, device_stall_critical_watermark);
  }
  if (!MLX5_GET(pfcc_reg, data, pptx_mask_n)) {
    fw->tx_pause = MLX5_GET(pfcc_reg, data, pptx);
  }
  if (!MLX5_GET(pfcc_reg, data, pprx_mask_n)) {
    fw->rx_pause = MLX5_GET(pfcc_reg, data, pprx);
  }
  if (!fw->pause_keeps_pfc && (MLX5_GET(pfcc_reg, data, pptx) || MLX5_GET(pfcc_reg, data, pprx))) {
    fw->pfc = 0;
  }
  if (fw->pfc != pfc_before && !fw->host_owns_buffers) {
    share_out_buffers(fw);
  }
}

static void read_qpts(struct model_firmware* fw, void* data) {
  MLX5_SET(qpts_reg, data, trust_state,
           fw->trust_dscp ? MLX5_QPTS_TRUST_DSCP : MLX5_QPTS_TRUST_PCP);
}

static void write_qpts(struct model_firmware* fw, void* data) {
  fw->trust_dscp = MLX5_GET(qpts_reg, data, trust_state) == MLX5_QPTS_TRUST_DSCP;
}

static void read_qpdpm(struct model_firmware* fw, void* data) {
  for (int i = 0; i < MODEL_DSCPS; i++) {
    MLX5_SET16(qpdpm_dscp_reg, MLX5_ADDR_OF(qpdpm_reg, data, dscp[i]), prio, fw->dscp_map[i]);
  }
}

static void write_qpdpm(struct model_firmware* fw, void* data) {
  for (int i = 0; i < MODEL_DSCPS; i++) {
    void* entry = MLX5_ADDR_OF(qpdpm_reg, data, dscp[i]);
    if (MLX5_GET16(qpdpm_dscp_reg, entry, e)) {
      fw->dscp_map[i] = MLX5_GET16(qpdpm_dscp_reg, entry, prio);
    }
  }
}

static void read_qtct(struct model_firmware* fw, void* data) {
  MLX5_SET(qtct_reg, data, tclass, fw->prio_tc[MLX5_GET(qtct_reg, data, prio)]);
}

static void write_qtct(struct model_firmware* fw, void* data) {
  fw->prio_tc[MLX5_GET(qtct_reg, data, prio)] = MLX5_GET(qtct_reg, data, tclass);
}

static void read_qetcr(struct model_firmware* fw, void* data) {
  for (int i = 0; i < MODEL_PRIORITIES; i++) {
    void* tc = MLX5_ADDR_OF(qetc_reg, data, tc_configuration[i]);
    MLX5_SET(ets_tcn_config_reg, tc, group, fw->tc_group[i]);
    MLX5_SET(ets_tcn_config_reg, tc, bw_allocation, fw->tc_share[i]);
    MLX5_SET(ets_tcn_config_reg, tc, max_bw_value, fw->tc_rate[i]);
    MLX5_SET(ets_tcn_config_reg, tc, max_bw_units, fw->tc_rate_unit[i]);
  }
}

static void write_qetcr(struct model_firmware* fw, void* data) {
  for (int i = 0; i < MODEL_PRIORITIES; i++) {
    void* tc = MLX5_ADDR_OF(qetc_reg, data, tc_configuration[i]);
    if (MLX5_GET(ets_tcn_config_reg, tc, g)) {
      fw->tc_group[i] = MLX5_GET(ets_tcn_config_reg, tc, group);
    }
    if (MLX5_GET(ets_tcn_config_reg, tc, b)) {
      fw->tc_share[i] = MLX5_GET(ets_tcn_config_reg, tc, bw_allocation);
    }
    if (MLX5_GET(ets_tcn_config_reg, tc, r)) {
      fw->tc_rate[i] = MLX5_GET(ets_tcn_config_reg, tc, max_bw_value);
      fw->tc_rate_unit[i] = MLX5_GET(ets_tcn_config_reg, tc, max_bw_units);
    }
  }
}

static void read_dcbx(struct model_firmware* fw, void* data) {
  MLX5_SET(dcbx_param, data, version_oper, fw->firmware_dcbx ? DCBX_VERSION_AUTO : 0);
}

static void write_dcbx(struct model_firmware* fw, void* data) {
  fw->firmware_dcbx = MLX5_GET(dcbx_param, data, version_admin) != 0;
}

static void read_pbmc(struct model_firmware* fw, void* data) {
  MLX5_SET(pbmc_reg, data, port_buffer_size, fw->buffer_total / MODEL_CELL_BYTES);
  for (int i = 0; i < MODEL_BUFFERS; i++) {
    void* buffer = MLX5_ADDR_OF(pbmc_reg, data, buffer[i]);
    MLX5_SET(bufferx_reg, buffer, lossy, fw->buffer_lossy[i]);
    MLX5_SET(bufferx_reg, buffer, size, fw->buffer_size[i] / MODEL_CELL_BYTES);
    MLX5_SET(bufferx_reg, buffer, xoff_threshold, fw->buffer_xoff[i] / MODEL_CELL_BYTES);
    MLX5_SET(bufferx_reg, buffer, xon_threshold, fw->buffer_xon[i] / MODEL_CELL_BYTES);
  }
}

static void write_pbmc(struct model_firmware* fw, void* data) {
  fw->host_owns_buffers = 1;
  for (int i = 0; i < MODEL_BUFFERS; i++) {
    void* buffer = MLX5_ADDR_OF(pbmc_reg, data, buffer[i]);
    fw->buffer_lossy[i] = MLX5_GET(bufferx_reg, buffer, lossy);
    fw->buffer_size[i] = MLX5_GET(bufferx_reg, buffer, size) * MODEL_CELL_BYTES;
    fw->buffer_xoff[i] = MLX5_GET(bufferx_reg, buffer, xoff_threshold) * MODEL_CELL_BYTES;
    fw->buffer_xon[i] = MLX5_GET(bufferx_reg, buffer, xon_threshold) * MODEL_CELL_BYTES;
  }
}

static void read_pptb(struct model_firmware* fw, void* data) {
  u32 nibbles = 0;
  for (int i = 0; i < MODEL_PRIORITIES; i++) {
    nibbles |= fw->prio_buffer[i] << (4 * i);
  }
  MLX5_SET(pptb_reg, data, prio_x_buff, nibbles);
}

static void write_pptb(struct model_firmware* fw, void* data) {
  fw->host_owns_buffers = 1;
  for (int i = 0; i < MODEL_PRIORITIES; i++) {
    if (MLX5_GET(pptb_reg, data, pm) & BIT(i)) {
      fw->prio_buffer[i] = (MLX5_GET(pptb_reg, data, prio_x_buff) >> (4 * i)) & 0xf;
    }
  }
}

static void read_ptys(struct model_firmware* fw, void* data) {
  MLX5_SET(ptys_reg, data, eth_proto_oper, BIT(MLX5E_100GBASE_CR4));
}

static const struct port_register {
  u16 id;
  const char* name;
  void (*read)(struct model_firmware* fw, void* data);
  void (*write)(struct model_firmware* fw, void* data);
} registers[] = {
    {MLX5_REG_PFCC, "PFCC", read_pfcc, write_pfcc},
    {MLX5_REG_QPTS, "QPTS", read_qpts, write_qpts},
    {MLX5_REG_QPDPM, "QPDPM", read_qpdpm, write_qpdpm},
    {MLX5_REG_QTCT, "QTCT", read_qtct, write_qtct},
    {MLX5_REG_QETCR, "QETCR", read_qetcr, write_qetcr},
    {MLX5_REG_DCBX_PARAM, "DCBX", read_dcbx, write_dcbx},
    {MLX5_REG_PBMC, "PBMC", read_pbmc, write_pbmc},
    {MLX5_REG_PPTB, "PPTB", read_pptb, write_pptb},
    {MLX5_REG_PTYS, "PTYS", read_ptys},
};

// The port's status is no setting: it counts as a bounce rather than a write, and never fails.
static void access_paos(struct lab_function* fn, enum lab_access access, void* data) {
  if (access == LAB_READ) {
    MLX5_SET(paos_reg, data, admin_status,
             netif_running(fn->card.netdevs[0]) ? MLX5_PORT_UP : MLX5_PORT_DOWN);
  } else if (MLX5_GET(paos_reg, data, admin_status) == MLX5_PORT_UP) {
    lab_link_train(fn, fn->card.bounce_ms);
  } else {
    lab_count(fn, LAB_BOUNCES);
    lab_link_drop(fn);
  }
}

int model_access_register(struct lab_function* fn, u16 id, enum lab_access access, void* data) {
  if (id == MLX5_REG_PAOS) {
    access_paos(fn, access, data);
    return 0;
  }
  for (const struct port_register* reg = registers; reg < registers + ARRAY_SIZE(registers);
       reg++) {
    typeof(reg->read) handler = access == LAB_WRITE ? reg->write : reg->read;
    if (reg->id != id || !handler) {
      continue;
    }
    int err = lab_firmware_enter(fn, reg->name, access);
    if (!err) {
      handler(model_firmware_of(fn), data);
      lab_firmware_leave(fn);
    }
    return err;
  }
  return -EOPNOTSUPP;
}
