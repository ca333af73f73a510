#include "support/example_host.hpp"
#include "support/links.hpp"

namespace lab {
namespace {

using Renames = LabTest;

void add_udev_rule(const std::string& rule) {
  write_file("/etc/udev/rules.d/70-test.rules", rule + "\n");
  must("udevadm control --reload");
}

void expect_only_storage_values(const Nic& port) {
  EXPECT_TRUE(port.reaches(kStorageValues));
  EXPECT_EQ(port.values_ever_written("pfc"), std::set<long>{0x04});
  EXPECT_EQ(port.values_ever_written("cm_tos"), std::set<long>{64});
}

const std::string kStorage =
    "storage: {rdma: {priority: 2}, cnp: {priority: 3}, expect_nics: 0, nics: ";

TEST_F(Renames, APortIsNotMatchedWhileUdevIsStillNamingIt) {
  add_udev_rule(
      R"(SUBSYSTEM=="net", ACTION=="add", KERNEL=="eth1", PROGRAM="/bin/sleep 2", NAME="eno1")");
  write_profile(gpu_profile("expect_nics: 0") + "  " + kStorage + "eno1}");
  start_and_settle();
  expect_only_storage_values(plug("mlx5 vendor=1 netdev=eth1 up=0" + kWrongValues));
}

TEST_F(Renames, NorByOnce) {
  add_udev_rule(
      R"(SUBSYSTEM=="net", ACTION=="add", KERNEL=="eth1", PROGRAM="/bin/sleep 2", NAME="eno1")");
  write_profile(gpu_profile("expect_nics: 0") + "  " + kStorage + "eno1}");
  const Nic port = plug("mlx5 vendor=1 netdev=eth1 up=0" + kWrongValues);
  EXPECT_TRUE(exits(qosd("--once"), 0));
  expect_only_storage_values(port);
}

TEST_F(Renames, NorWhileItIsNamingTheRdmaDevice) {
  write_file("/run/slow-rename", "sleep 1; rdma dev set mlx5_0 name disks");
  add_udev_rule(R"(SUBSYSTEM=="infiniband", ACTION=="add", PROGRAM="/bin/sh /run/slow-rename")");
  write_profile(kNoPeriodicCheck +
                "groups: {gpu: {nics: mlx5_0, expect_nics: 0, rdma: {priority: 5}}, " + kStorage +
                "disks}}");
  start_and_settle();
  expect_only_storage_values(plug_wrong_port("eth1", "mlx5_0"));
}

TEST_F(Renames, RdmaDevicesSwapNamesBetweenTheReadAndTheWrite) {
  const Nic gpu = plug_wrong_port("eth1", "one");
  const Nic storage = plug_wrong_port("eno1", "two");
  write_profile(gpu_profile() + "  " + kStorage + "eno1}");
  gpu.control("set command_ms=150");
  unit::start_without_waiting();
  // rdma_cm is read first, so its values are in hand while the firmware is read.
  ASSERT_TRUE(eventually([&] { return gpu.reads() > 0; }));
  for (const char* rename : {"one name three", "two name one", "three name two"}) {
    must(std::string("rdma dev set ") + rename);
  }
  ASSERT_EQ(gpu.writes(), 0) << "the swap came too late to prove anything";
  gpu.control("heal");
  EXPECT_TRUE(gpu.reaches(kGpuValues));
  EXPECT_EQ(gpu.values_ever_written("cm_tos"), std::set<long>{160});
  expect_only_storage_values(storage);
}

TEST_F(Renames, InterfacesThatKeepSwappingNamesNeverGetEachOthersValues) {
  const Nic gpu = plug("mlx5 vendor=1 netdev=one up=0" + kWrongValues);
  const Nic storage = plug("mlx5 vendor=1 netdev=two up=0" + kWrongValues);
  write_profile(kNoPeriodicCheck + "groups: {gpu: {nics: " + gpu.address() +
                ", rdma: {priority: 5}}, " + kStorage + storage.address() + "}}");
  for (const Nic& port : {gpu, storage}) {
    port.control("set command_ms=2");
  }
  unit::start_without_waiting();
  ASSERT_TRUE(eventually([] { return unit::main_pid() != 0; }));
  // The pauses grow, so that the swaps fall on every stage of a visit.
  for (int pause = 20; pause < 600; pause += 20) {
    rename_link("one", "three");
    rename_link("two", "one");
    rename_link("three", "two");
    pause_for(Duration(pause));
  }
  EXPECT_TRUE(gpu.reaches(kGpuValues));
  EXPECT_EQ(gpu.values_ever_written("pfc"), std::set<long>{0x20});
  EXPECT_EQ(gpu.values_ever_written("cnp_dscp"), std::set<long>{48});
  expect_only_storage_values(storage);
  ASSERT_TRUE(goes_quiet());
  EXPECT_FALSE(contains(must("ip link"), "rdmaqos"));
}

}  // namespace
}  // namespace lab
