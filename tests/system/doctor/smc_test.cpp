// --doctor against the kernel's smc module.
#include <linux/genetlink.h>
#include <linux/smc.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstring>

#include "doctor/finding_lines.hpp"
#include "support/example_host.hpp"

namespace lab {
namespace {

template <typename T>
std::string netlink_bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof(value)};
}

std::string netlink_text(std::uint16_t type, const std::string& text) {
  const std::size_t size = sizeof(nlattr) + text.size() + 1;
  std::string bytes = netlink_bytes_of(nlattr{static_cast<std::uint16_t>(size), type}) + text;
  bytes.resize((size + 3) / 4 * 4);
  return bytes;
}

// As smc_pnet --add does. `kind` is SMC_PNETID_ETHNAME or SMC_PNETID_IBNAME.
void add_pnet_id(const std::string& id, std::uint16_t kind, const std::string& name) {
  const std::string family = split(must("genl ctrl get name SMC_PNETID"), ':').at(2);
  const std::string body = netlink_bytes_of(genlmsghdr{.cmd = SMC_PNETID_ADD, .version = 1}) +
                           netlink_text(SMC_PNETID_NAME, id) + netlink_text(kind, name);
  const std::string request =
      netlink_bytes_of(
          nlmsghdr{.nlmsg_len = static_cast<std::uint32_t>(sizeof(nlmsghdr) + body.size()),
                   .nlmsg_type = static_cast<std::uint16_t>(std::stoi(family, nullptr, 16)),
                   .nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK}) +
      body;
  struct {
    nlmsghdr header;
    int error = -1;
  } reply;
  const int kernel = checked(socket(AF_NETLINK, SOCK_RAW, NETLINK_GENERIC), "socket");
  if (send(kernel, request.data(), request.size(), 0) > 0) {
    recv(kernel, &reply, sizeof(reply), 0);
  }
  close(kernel);
  ASSERT_EQ(reply.error, 0) << "adding " << id << " to " << name;
}

class DoctorSmc : public LabTest {
 protected:
  void SetUp() override {
    LabTest::SetUp();
    plug("mlx5 netdev=eth1 rdma=mlx5_0");
    plug("mlx5 netdev=eth2 rdma=mlx5_1");
    write_profile("groups: {gpu: {nics: [eth1, eth2], rdma: {priority: 5}}}");
  }

  void TearDown() override {
    if (exists("/sys/module/smc")) {
      must("rmmod smc");
    }
    LabTest::TearDown();
  }

  static std::string verdict(const RunOptions& options = {}) {
    return finding_lines(qosd("--doctor --json", options), "smc");
  }

  const std::string tos_ =
      "advice smc_tos gpu: SMC-R asks for traffic class 0, not this group's 160\n";
};

TEST_F(DoctorSmc, SaysNothingWithoutTheModuleAndDoesNotLoadIt) {
  EXPECT_EQ(verdict(), "");
  EXPECT_FALSE(exists("/sys/module/smc"));
}

TEST_F(DoctorSmc, EachFindingGoesWithItsCure) {
  // Only the backports kernel, the one with fwctl, may lack it.
  if (has_fwctl() && !exits(run("modprobe --dry-run smc"), 0)) {
    GTEST_SKIP() << "this kernel was built without SMC";
  }
  must("modprobe smc");
  EXPECT_EQ(verdict(), "") << "the module alone shows no use";
  const int user = checked(socket(AF_SMC, SOCK_STREAM | SOCK_CLOEXEC, 0), "socket");
  EXPECT_EQ(verdict(),
            "warning smc_pnet_id eth1: mlx5_0 port 1 has no PNET ID\n"
            "warning smc_pnet_id eth2: mlx5_1 port 1 has no PNET ID\n" +
                tos_);
  close(user);

  add_pnet_id("net1", SMC_PNETID_IBNAME, "mlx5_0");
  add_pnet_id("net1", SMC_PNETID_ETHNAME, "absent0");
  add_pnet_id("net2", SMC_PNETID_ETHNAME, "eth2");
  const std::string no_ethernet =
      "warning smc_ethernet mlx5_0: no Ethernet interface has its PNET ID NET1\n";
  EXPECT_EQ(verdict({.as_nobody = true}),
            "warning smc_pnet_id eth2: mlx5_1 port 1 has no PNET ID\n" + no_ethernet +
                "warning smc_failover mlx5_0: no other RDMA device has its PNET ID NET1\n" + tos_);

  add_pnet_id("net1", SMC_PNETID_IBNAME, "mlx5_1");
  EXPECT_EQ(verdict(), no_ethernet + tos_);

  add_pnet_id("net1", SMC_PNETID_ETHNAME, "eth1");
  EXPECT_EQ(verdict(), tos_);

  write_profile("groups: {gpu: {nics: [eth1, eth2], rdma: {priority: 0}}}");
  EXPECT_EQ(verdict(), "");

  must("ip link add bond7 up type bond mode active-backup");
  must("ip link set eth2 down");
  must("ip link set eth2 master bond7");
  EXPECT_EQ(verdict(),
            "warning smc_bond eth2: SMC-R links on this port would run over the bond bond7\n");
}

}  // namespace
}  // namespace lab
