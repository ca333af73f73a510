#include <sys/mount.h>
#include <sys/stat.h>
#include "support/example_host.hpp"

namespace lab {
namespace {

class UnwritableRun : public LabTest {
 protected:
  static constexpr const char* kState = "/run/rdma-qosd";

  void TearDown() override {
    LabTest::TearDown();
    umount2(kState, MNT_DETACH);
  }

  // Outside systemd, which would not start a unit whose RuntimeDirectory= it cannot set up.
  static void expect_repairs_and_one_complaint(unsigned long flags, const std::string& cause) {
    checked(mkdir(kState, 0755), "mkdir");
    checked(mount("state", kState, "tmpfs", flags, "size=4k"), "mount");
    if (flags == 0) {
      write_file(std::string(kState) + "/filler", std::string(4096, 'x'));
    }
    const Nic port = plug_wrong_port("eth1", "mlx5_0");
    write_profile(gpu_profile());
    const Process daemon("/usr/sbin/rdma-qosd");
    for (int loss = 0; loss < 2; ++loss) {
      ASSERT_TRUE(port.reaches(kGpuValues));
      ASSERT_TRUE(goes_quiet());
      port.control("flap lose");
    }
    ASSERT_TRUE(port.reaches(kGpuValues));
    const std::string log = daemon.text_so_far();
    ASSERT_TRUE(contains(log, cause));
    EXPECT_EQ(log.find(cause), log.rfind(cause)) << log;

    const Nic other = plug_wrong_port("eth2", "mlx5_1");
    write_file("/run/other.yaml", "groups: {gpu: {nics: eth2, rdma: {priority: 5}}}");
    EXPECT_TRUE(contains(qosd("--once --config /run/other.yaml").err, cause));
    EXPECT_TRUE(other.has(kGpuValues));
  }
};

TEST_F(UnwritableRun, Full) {
  expect_repairs_and_one_complaint(0, "No space left");
}

TEST_F(UnwritableRun, ReadOnly) {
  expect_repairs_and_one_complaint(MS_RDONLY, "Read-only");
}

}  // namespace

}  // namespace lab
