#include "support/example_host.hpp"

namespace lab {
namespace {

using Env = LabTest;

std::string after_eval(const std::string& arguments, const std::string& words) {
  write_file("/run/job.sh",
             "eval \"$(rdma-qosd --env " + arguments + ")\"\nsh -c 'echo \"" + words + "\"'\n");
  return run("sh /run/job.sh").out;
}

TEST_F(Env, GivesEachGroupsClassAndDevicesWithoutAFirmwareCommand) {
  const ExampleHost host;
  plug_vf(host.eth1, "vendor=1 netdev=vf0");
  write_profile(kExampleProfile);
  const long reads = total_reads();
  const std::string all =
      "$NCCL_IB_TC $UCX_IB_TRAFFIC_CLASS $NVSHMEM_IB_TRAFFIC_CLASS $NCCL_IB_HCA $UCX_NET_DEVICES";
  EXPECT_EQ(after_eval("", all), "160 160 160 =mlx5_0:1,mlx5_1:1 mlx5_0:1,mlx5_1:1\n");
  EXPECT_EQ(after_eval("storage", all), "64 64 64 =mlx5_2:1,mlx5_3:1 mlx5_2:1,mlx5_3:1\n");

  EXPECT_FALSE(contains(qosd("--env storage").out, "Storage Scale"));
  must("mkdir -p /usr/lpp/mmfs");
  const Outcome storage = qosd("--env storage", {.as_nobody = true});
  remove_tree("/usr/lpp");
  EXPECT_TRUE(exits(storage, 0));
  for (const char* part :
       {"verbsPorts \"mlx5_2/1 mlx5_3/1\"", "verbsRdmaCm enable", "--tclass=64", "-R --tos=64"}) {
    EXPECT_TRUE(contains(storage.out, part));
  }
  EXPECT_EQ(Report(qosd("--env gpu --json").out).top("verbs_ports"), "mlx5_0/1 mlx5_1/1");
  EXPECT_TRUE(contains(qosd("--env").err, "first group"));
  EXPECT_TRUE(exits(qosd("--env gpus"), 64));
  EXPECT_EQ(total_reads(), reads);
}

TEST_F(Env, ARefusedFileLeavesJobsTheClassInForce) {
  configured_port();
  write_profile("groups: {gpu: {nics: eth1}}");
  EXPECT_TRUE(exits(qosd("--env gpu", {.as_nobody = true}), 0));
  EXPECT_EQ(after_eval("gpu", "$NCCL_IB_TC"), "160\n");
  unit::systemctl("stop");
  EXPECT_TRUE(exits(qosd("--env gpu"), 78));
}

TEST_F(Env, NeverOffersAnEmptyDeviceList) {
  write_profile(gpu_profile("trust: pcp"));
  const Outcome outcome = qosd("--env");
  EXPECT_TRUE(exits(outcome, 1));
  EXPECT_TRUE(contains(outcome.err, "eth1 is missing"));
  EXPECT_EQ(after_eval("", "${NCCL_IB_HCA-unset} $NCCL_IB_SL"), "unset 5\n");
}

TEST_F(Env, NamesStayText) {
  plug("mlx5 netdev=eth1 rdma=a'$(id)`id`");
  write_profile(R"(groups: {"g\ntouch /run/broken \e[2J": {nics: eth1, rdma: {dscp: 59}}})");
  EXPECT_EQ(after_eval("", "$NCCL_IB_TC $UCX_NET_DEVICES"), "236 a'$(id)`id`:1\n");
  EXPECT_FALSE(exists("/run/broken"));
  EXPECT_EQ(qosd("--env").out.find('\x1b'), std::string::npos);
}

}  // namespace

}  // namespace lab
