// Each remedy that names keys of the profile, followed to the letter.
#include "support/applying.hpp"
#include "support/examined_host.hpp"
#include "support/example_host.hpp"

namespace lab {
namespace {

struct Remedy {
  std::string card;
  std::string keys;
  std::vector<std::string> scene;
  // How the finding's line starts, and what its remedy says.
  std::string finding;
  std::string words;
  std::string cured_keys;
};

class Remedies : public LabTest {
 protected:
  static void expect_cures(const std::vector<Remedy>& remedies) {
    for (const Remedy& remedy : remedies) {
      SCOPED_TRACE(remedy.words);
      unplug_all();
      plug(remedy.card + " netdev=eth1");
      must("ip address add 192.0.2.1/24 dev eth1");
      std::ranges::for_each(remedy.scene, must);
      write_profile(profile_with(remedy.keys));
      qosd("--once");
      EXPECT_TRUE(Examined().finds(remedy.finding, remedy.words));
      write_profile(profile_with(remedy.cured_keys));
      EXPECT_TRUE(exits(qosd("--once"), 0));
      EXPECT_FALSE(Examined().finds(remedy.finding, remedy.words));
    }
  }
};

TEST_F(Remedies, ThoseOfTheDriversCure) {
  const std::string pcp = "trust: pcp, rdma: {priority: 2, dscp: 18}";
  expect_cures({
      {"generic", "ecn: all", {}, "error setting", "optional", "ecn: all, optional: ecn"},
      {"generic",
       "cable_length: 3",
       {},
       "error setting",
       "optional",
       "cable_length: 3, optional: cable_length"},
      {"bnxt hold=cc_config",
       "ecn: all",
       {},
       "error setting",
       "optional",
       "ecn: all, optional: ecn"},
      {"qede", "", {}, "error setting", "set trust: pcp", "trust: pcp"},
      {"ice_e830", "rdma: {priority: 2, dscp: 18}", {}, "error setting", "set trust: pcp", pcp},
      {"ice vendor=1", "trust: pcp", {}, "error setting", "rdma: {priority: 2, dscp: 18}", pcp},
      {"mlx5", "trust: pcp", {}, "error vlan", "set trust: dscp", "trust: dscp"},
      {"bnxt vendor=1",
       "traffic_classes: [{share: 100}]",
       {},
       "error setting",
       "leave traffic_classes out",
       ""},
      {"bnxt vendor=1",
       "",
       {},
       "warning profile",
       "cnp: {priority: 7, dscp: 48}",
       "cnp: {priority: 7, dscp: 48}"},
      {"mlx5 pfc=8",
       "pfc: keep, global_pause: on",
       {"nic set eth1 rx_pause=0"},
       "error setting",
       "set pfc: off",
       "pfc: off, global_pause: on"},
      {"mlx5 pfc=8",
       "pfc: keep, global_pause: on",
       {"nic set eth1 rx_pause=0"},
       "error setting",
       "global_pause: keep",
       "pfc: keep, global_pause: keep"},
  });
}

TEST_F(Remedies, ThoseOfTheDoctorCure) {
  expect_cures({
      {"mlx5 firmware_dcbx=1", "", {}, "warning dcb_owner", "set dcbx: host", "dcbx: host"},
      {"generic",
       "global_pause: keep",
       {},
       "warning global_pause",
       "set global_pause: off",
       "global_pause: off"},
      {"generic pfc=8",
       "pfc: keep, global_pause: on",
       {},
       "warning global_pause",
       "set pfc: off",
       "pfc: off, global_pause: on"},
      {"mlx5", "", {}, "advice mtu", "set mtu: 9000", "mtu: 9000"},
      {"mlx5 pfc=0x20 host_owns_buffers=1 buffer_size.0=131072 buffer_size.1=20480 prio_buffer.5=1",
       "",
       {},
       "error buffer",
       "set buffers",
       "buffers: [{size: 128KiB}, {priorities: 5, size: 96KiB}]"},
  });
  write_file("/etc/nccl.conf", "NCCL_IB_FIFO_TC=8\n");
  expect_cures({{"mlx5 vendor=1",
                 "",
                 {},
                 "advice tos_override",
                 "set force_tos: false",
                 "force_tos: false"}});
  remove_tree("/etc/nccl.conf");
}

TEST_F(Remedies, ThoseForSeveralPortsCure) {
  for (const std::string number : {"1", "2"}) {
    plug("mlx5 netdev=eth" + number);
    must(("ip address add 192.0.2." + number + "/24 dev eth").append(number));
  }
  must("ip link set eth2 mtu 4200");
  const auto examined_with = [](const std::string& keys) {
    write_profile("groups: {g: {<<: {rdma: {priority: 5}}, nics: [eth1, eth2], " + keys + "}}");
    must("/usr/sbin/rdma-qosd --once");
    return Examined();
  };
  const Examined before = examined_with("");
  EXPECT_TRUE(before.finds("error source_route", "set source_routing: true"));
  EXPECT_TRUE(before.finds("warning arp_flux", "set source_routing: true"));
  EXPECT_TRUE(before.finds("warning mtu_mismatch", "set mtu in the group"));
  const Examined after = examined_with("source_routing: true, mtu: 9000");
  for (const std::string check : {"source_route", "arp_flux", "mtu_mismatch"}) {
    EXPECT_TRUE(after.passes(check));
  }
  EXPECT_TRUE(exits(qosd("--restore"), 0));
}

}  // namespace
}  // namespace lab
