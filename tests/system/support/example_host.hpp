#pragma once

#include <string>

#include "support/lab_test.hpp"

namespace lab {

inline const std::string kExampleProfile = R"(
groups:
  gpu:
    nics: [eth1, eth2]
    rdma: {priority: 5}
    cnp: {priority: 6}
  storage:
    nics: [eno1, eno2]
    rdma: {priority: 2}
    cnp: {priority: 3}
)";

// With this, only an event can explain a repair.
inline const std::string kNoPeriodicCheck = "check_interval: 1h\n";

// Factory settings have ECN on and CNP DSCP 48, which would hide a missing write.
inline const std::string kWrongValues =
    " pfc=0x81 ecn_np=0x01 ecn_rp=0x80 cnp_dscp=10 cnp_802p_prio=1"
    " dscp_map.0=7 dscp_map.16=7 dscp_map.24=0 dscp_map.40=1 dscp_map.48=0 dscp_map.63=2 ";

inline const std::string kDscpTrust =
    " trust_dscp=1 dscp_map=0,0,0,0,0,0,0,0,1,1,1,1,1,1,1,1,2,2,2,2,2,2,2,2,3,3,3,3,3,3,3,3,"
    "4,4,4,4,4,4,4,4,5,5,5,5,5,5,5,5,6,6,6,6,6,6,6,6,7,7,7,7,7,7,7,7 ";

// What the example makes of kWrongValues. ECN stays as it was on the other priorities.
inline const std::string kInboxGpuValues =
    kDscpTrust + "pfc=0x20 rx_pause=0 tx_pause=0 cnp_dscp=48 cnp_802p_prio=6 cm_tos=160 cm_mode=2 ";
inline const std::string kGpuValues = kInboxGpuValues + "ecn_np=0x21 ecn_rp=0xa0 traffic_class=160";
inline const std::string kStorageValues =
    kDscpTrust +
    "pfc=0x04 rx_pause=0 tx_pause=0 cnp_dscp=24 cnp_802p_prio=3 cm_tos=64 cm_mode=2 "
    "ecn_np=0x05 ecn_rp=0x84 traffic_class=64";

// An mlx5 port under the vendor's driver, with kWrongValues.
Nic plug_wrong_port(const std::string& netdev, const std::string& rdma);

// A profile whose only group is the example's GPU group on eth1, with further keys such as
// "pfc: off, ecn: all", and without a periodic check.
std::string gpu_profile(const std::string& keys = "");

// The four ports of kExampleProfile, and one that is in no group.
struct ExampleHost {
  Nic eth1 = plug_wrong_port("eth1", "mlx5_0");
  Nic eth2 = plug_wrong_port("eth2", "mlx5_1");
  Nic eno1 = plug_wrong_port("eno1", "mlx5_2");
  Nic eno2 = plug_wrong_port("eno2", "mlx5_3");
  Nic spare = plug_wrong_port("eth9", "mlx5_4");

  testing::AssertionResult is_configured() const;
};

// Sums over all plugged NICs.
// --health warns of a port that has none.
void give_address(const std::string& interface);

long total_reads();
long total_writes();

// Starts the unit and waits until it has nothing left to do.
void start_and_settle();

// eth1, once a daemon with gpu_profile() has put it right and gone quiet.
Nic configured_port();

}  // namespace lab
