#pragma once

#include "rdma_qos/drivers/common/port.hpp"

namespace rdma_qos {

/// NVIDIA ConnectX and BlueField, under the inbox or the vendor's driver.
const Driver& mlx5_driver();

/// Whether the vendor's driver, which makes its extra files some time after the device, is in use.
bool has_mlx5_vendor_driver(const Nic& nic);

/// An unlisted DSCP keeps a priority that no read shows, so all 64 are always listed.
DscpMap whole_map_of(const DscpRules& rules);

/// Plans trust and the DSCP map, which mlx5 keeps in one table. Comes after the other settings.
void plan_mlx5_dscp(const Reading<DcbState>& dcb, PlanBuilder& plan);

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

/// ECN, CNP and DCQCN, from the vendor driver's sysfs or else from debugfs.
struct Mlx5Congestion {
  Reading<PrioritySwitches> ecn_np = ReadError{};
  Reading<PrioritySwitches> ecn_rp = ReadError{};
  Reading<Dscp> cnp_dscp = ReadError{};
  Reading<Priority> cnp_priority = ReadError{};
  Reading<DcqcnValues> dcqcn = ReadError{};
  /// The directory that holds the files.
  std::string directory;
  bool is_debugfs = false;
};

Mlx5Congestion read_mlx5_congestion(const ReadContext& context);
void plan_mlx5_congestion(const Mlx5Congestion& snapshot, PlanBuilder& plan);

/// The global value in the text of `traffic_class`: a `Tos`, or false if there is none.
Value parse_mlx5_traffic_class(std::string_view text);

}  // namespace rdma_qos
