// The daemon as the first process of the DaemonSet's container.
#include <thread>

#include "support/example_host.hpp"
#include "support/pod.hpp"

namespace lab {
namespace {

const std::string kStorageOnEth1 =
    kNoPeriodicCheck + "groups:\n  storage: {nics: eth1, rdma: {priority: 2}, cnp: {priority: 3}}";

class Container : public LabTest {
 protected:
  void SetUp() override {
    LabTest::SetUp();
    write_profile("# The image's profile has only comments.\n");
  }
};

TEST_F(Container, AppliesRepairsLogsAndEndsOnSigterm) {
  const Nic port = plug_wrong_port("eth1", "mlx5_0");
  const ConfigMapVolume config_map({{"gpu.yaml", gpu_profile()}});
  Pod pod(config_map);
  ASSERT_TRUE(port.reaches(kGpuValues)) << pod.log();
  EXPECT_EQ(pod.exec("/bin/cat /proc/1/comm").out, "rdma-qosd\n");
  EXPECT_EQ(pod.exec("/bin/ls /run").out, "rdma-qosd\n") << "no systemd, journal or udev";

  port.control("reload lose");
  EXPECT_TRUE(port.reaches(kGpuValues)) << pod.log();
  ASSERT_TRUE(goes_quiet());
  EXPECT_TRUE(exits(pod.readiness_probe(), 0));
  EXPECT_TRUE(contains(qosd("").err, "already running")) << "the host's daemon must stay out";

  const long writes = port.writes();
  const Outcome end = pod.terminate();
  EXPECT_TRUE(exits(end, 0));
  EXPECT_TRUE(contains(end.err, "eth1"));
  EXPECT_TRUE(contains(end.err, "pfc"));
  EXPECT_EQ(end.out, "");

  const Pod successor(config_map);
  ASSERT_TRUE(eventually([&] { return contains(successor.log(), "loaded"); }));
  ASSERT_TRUE(goes_quiet());
  EXPECT_TRUE(port.has(kGpuValues));
  EXPECT_EQ(port.writes(), writes);
}

TEST_F(Container, TheShippedConfigMapObservesUntilItIsEdited) {
  const Nic first = plug_wrong_port("eth1", "mlx5_0");
  const Nic second = plug_wrong_port("eth2", "mlx5_1");
  ConfigMapVolume::Data data = shipped_config_map();
  ConfigMapVolume config_map(data);
  const Pod pod(config_map);
  ASSERT_TRUE(eventually([&] { return contains(pod.log(), "observing only"); }));
  ASSERT_TRUE(goes_quiet());
  EXPECT_TRUE(exits(pod.readiness_probe(), 0)) << "or else all pods are replaced at once";
  EXPECT_EQ(total_writes(), 0);

  std::string& profile = data.at("profile.yaml");
  const std::string observe = "mode: observe";
  profile.replace(profile.find(observe), observe.size(), "mode: enforce");
  config_map.update(data);
  const std::string shipped = "pfc=0x08 cm_tos=104 traffic_class=104";
  EXPECT_TRUE(first.reaches(shipped)) << pod.log();
  EXPECT_TRUE(second.reaches(shipped));
  ASSERT_TRUE(goes_quiet());
  EXPECT_TRUE(exits(pod.readiness_probe(), 0));
}

TEST_F(Container, AnUpdateIsLoadedWholeOrNotAtAll) {
  const Nic port = plug_wrong_port("eth1", "mlx5_0");
  give_address("eth1");
  ConfigMapVolume config_map({{"gpu.yaml", gpu_profile()}});
  const Pod pod(config_map);
  ASSERT_TRUE(port.reaches(kGpuValues)) << pod.log();
  // The daemon reads the profile once more at the end of its start, which must be over.
  ASSERT_TRUE(exits(pod.readiness_probe(), 0));
  ASSERT_TRUE(eventually([&] { return goes_quiet() && pod.is_asleep(); }));

  const std::string log = pod.log();
  config_map.swap_data({{"storage.yaml", kStorageOnEth1}});
  // The daemon looks at the volume every 2 s.
  std::this_thread::sleep_for(std::chrono::seconds(3));
  ASSERT_TRUE(eventually([&] { return goes_quiet() && pod.is_asleep(); }));
  EXPECT_EQ(pod.log(), log) << "the old key's link dangles, and the new key has none";
  config_map.adjust_links();
  EXPECT_TRUE(port.reaches(kStorageValues.substr(0, kStorageValues.find("ecn_np")))) << pod.log();

  config_map.update({{"storage.yaml", gpu_profile("pfc: [9]")}});
  ASSERT_TRUE(eventually([&] { return contains(pod.log(), "last good profile stays"); }));
  EXPECT_TRUE(exits(pod.readiness_probe(), 78));
  port.control("flap lose");
  EXPECT_TRUE(port.reaches("pfc=0x04 cnp_dscp=24"));
}

TEST_F(Container, IsNotReadyWhileASysctlIsOutOfReach) {
  const Nic port = plug_wrong_port("eth1", "mlx5_0");
  const ConfigMapVolume config_map({{"gpu.yaml", gpu_profile() + "tcp_ecn: true\n"}});
  const Pod pod(config_map);
  EXPECT_TRUE(port.reaches(kGpuValues)) << pod.log();
  EXPECT_TRUE(eventually([&] { return contains(pod.log(), "Read-only file system"); }));
  EXPECT_TRUE(exits(pod.readiness_probe(), 1));
  write_file(kTcpEcn, "1");
  EXPECT_TRUE(exits(pod.readiness_probe(), 0));
}

}  // namespace
}  // namespace lab
