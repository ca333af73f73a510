#include <filesystem>

#include <gmock/gmock.h>

#include "../scratch_folder.hpp"
#include "commands/doctor/checks.hpp"
#include "commands/list/ports.hpp"

namespace rdma_qos {
namespace {

/// A root port with a PCIe switch beneath it, as sysfs shows them.
class PciTree : public testing::Test {
 protected:
  std::string add(const std::string& path, const std::string& config = std::string(4096, 0)) {
    std::filesystem::create_directories(folder_.path(path));
    folder_.write(path + "/config", config);
    folder_.write(path + "/numa_node", "1\n");
    return folder_.path(path);
  }

  /// AER at 0x100 leads to ACS at 0x148.
  static std::string with_acs(char control) {
    std::string config(4096, 0);
    config.replace(0x100, 4, {0x01, 0x00, static_cast<char>(0x81), 0x14});
    config.replace(0x148, 8, {0x0d, 0x00, 0x01, 0x00, 0x1f, 0x00, control, 0x00});
    return config;
  }

  ScratchFolder folder_;
  const std::string root_ = add("pci0000:00/00:01.0", with_acs(0x1d));
  const std::string upstream_ = add("pci0000:00/00:01.0/01:00.0");
  const std::string nics_bridge_ = "pci0000:00/00:01.0/01:00.0/02:00.0";
  const std::string nic_ = add(nics_bridge_ + "/03:00.0");
  const std::string near_gpu_ = add("pci0000:00/00:01.0/01:00.0/02:01.0/04:00.0");
  const std::string far_gpu_ = add("pci0000:40/40:01.0/41:00.0");
};

TEST_F(PciTree, AcsCountsOnlyBetweenANicAndItsGpu) {
  add(nics_bridge_, with_acs(0x01));
  EXPECT_THAT(check_acs("eth1", nic_, {near_gpu_}), testing::IsEmpty());
  for (const int control : {0x04, 0x08}) {
    add(nics_bridge_, with_acs(static_cast<char>(control)));
    EXPECT_EQ(check_acs("eth1", nic_, {far_gpu_, near_gpu_}).at(0).seen,
              "ACS redirects peer-to-peer traffic in 02:00.0");
  }
  EXPECT_THAT(check_acs("eth1", nic_, {far_gpu_}), testing::IsEmpty());
}

TEST_F(PciTree, AcsThatCannotBeReadIsUnknownAndALoopEnds) {
  add(nics_bridge_, std::string(64, 0));
  EXPECT_EQ(check_acs("eth1", nic_, {near_gpu_}).at(0).level, Finding::Level::kUnknown);
  add(nics_bridge_, with_acs(0x04).replace(0x102, 2, {0x01, 0x10}));
  EXPECT_THAT(check_acs("eth1", nic_, {near_gpu_}), testing::IsEmpty());
}

TEST_F(PciTree, TheNearestGpuSharesTheMost) {
  const std::string beside = add("pci0000:00/00:02.0/05:00.0");
  EXPECT_EQ(nearest_gpu(nic_, {far_gpu_, beside, near_gpu_}), (NearGpu{"04:00.0", "switch"}));
  EXPECT_EQ(nearest_gpu(nic_, {far_gpu_, beside}), (NearGpu{"05:00.0", "host bridge"}));
  EXPECT_EQ(nearest_gpu(nic_, {far_gpu_}), (NearGpu{"41:00.0", "NUMA node"}));
  EXPECT_EQ(nearest_gpu(nic_, {}), std::nullopt);
}

TEST(PortList, TheStartingProfileSplitsGpuFromStorageAndFollowsTheSwitch) {
  const Announcement heard{.system = "leaf7",
                           .pfc = PrioritySet{Priority(4)},
                           .applications = {AppEntry::for_dscp(Dscp(33), Priority(4))}};
  const std::vector<ListedPort> ports{
      {.name = "eth1", .gpu = NearGpu{"a", "switch"}, .neighbour = Neighbour{heard}},
      {.name = "a: b",
       .gpu = NearGpu{"a", "NUMA node"},
       .neighbour = Neighbour{.silence = "none"}}};
  EXPECT_THAT(port_list_text(ports), testing::HasSubstr("leaf7"));
  EXPECT_THAT(port_list_text(ports), testing::EndsWith(R"(groups:
  gpu:
    nics: [eth1]
    expect_nics: 1
    rdma: {priority: 4, dscp: 33}
  storage:
    nics: ["a: b"]
    expect_nics: 1
    rdma: {priority: 3, dscp: 26}
)"));
}

}  // namespace
}  // namespace rdma_qos
