#pragma once

#include "rdma_qos/drivers/common/driver.hpp"
#include "rdma_qos/drivers/common/port.hpp"

namespace rdma_qos {

/// Whether the vendor's driver, which makes its extra files some time after the device, is in use.
bool has_mlx5_vendor_driver(const ReadContext& context);

/// What the firmware itself has. The map is empty under PCP trust, where it has no effect.
struct Mlx5Trust {
  Trust trust = Trust::kPcp;
  DscpMap map;
};

/// These two ask through fwctl, and give nothing where that fails.
std::optional<Mlx5Trust> read_mlx5_trust(const ReadContext& context);
/// Both ECN roles for `priorities`, and the CNP's marking.
SettingValues read_mlx5_congestion(const ReadContext& context, PrioritySet priorities,
                                   bool with_cnp);

/// Plans trust and the DSCP map, which mlx5 keeps in one table. Comes after the other settings.
void plan_mlx5_dscp(const Reading<DcbState>& dcb, PlanBuilder& plan,
                    const std::optional<Mlx5Trust>& firmware = {});

/// What the room that a lossless buffer needs depends on, beside the cable.
struct Mlx5Link {
  Rate speed;
  unsigned mtu = 0;
  unsigned max_mtu = 0;
};

/// Empty if nothing is to be checked against it.
Mlx5Link read_mlx5_link(const ReadContext& context, const PortSnapshot& port);
std::uint32_t mlx5_lossless_bytes(const Mlx5Link& link, unsigned cable_metres);
/// Plans pause, PFC, the cable length and the buffers, each of which limits the others.
void plan_mlx5_lossless(const PortSnapshot& port, const Mlx5Link& link, PlanBuilder& plan);

DcqcnTable mlx5_dcqcn_table();
/// ECN, CNP and DCQCN, from the vendor driver's sysfs or else from debugfs.
void plan_mlx5_congestion(const ReadContext& context, PlanBuilder& plan);

void plan_mlx5_forced_tos(const ReadContext& context, PlanBuilder& plan);
ForcedClass read_mlx5_forced_class(const std::string& device_directory, unsigned port);

/// The global value in the text of `traffic_class`: a `Tos`, or false if there is none.
Value parse_mlx5_traffic_class(std::string_view text);

std::string_view connectx_model_name(const PciDevice& device);
FindingList check_connectx_adapters(const std::vector<Adapter>& adapters);

}  // namespace rdma_qos
