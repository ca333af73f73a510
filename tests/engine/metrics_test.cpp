#include "engine_test.hpp"

namespace rdma_qos {
namespace {

using testing::HasSubstr;
using testing::Not;

class KeptMetrics : public EngineTest {
 protected:
  std::string exporting(const std::string& nics = "eth1",
                        const std::string& file = "metrics") const {
    return fmt::format(
        "{{metrics_file: {}, check_interval: 1s, groups: {{g: {{nics: {}, rdma: {{priority: "
        "5}}}}}}}}",
        folder_.path(file), nics);
  }
  std::string text() const { return read_file(folder_.path("metrics")).value_or(""); }

  FakePort& port_ = kernel_.plug("eth1");
};

TEST_F(KeptMetrics, APassThatOutlastsTheIntervalStillEnds) {
  port_.command_time = 2s;
  std::string halfway = "not looked at";
  kernel_.before_write = [&] { halfway = text(); };
  start(exporting());
  run_for(2min);
  EXPECT_EQ(halfway, "");
  EXPECT_THAT(text(), HasSubstr("\nrdma_qos_in_sync 1\n"));
  EXPECT_THAT(text(), Not(HasSubstr("bytes_total")));
}

TEST_F(KeptMetrics, AVfCountsUnderItsPortAndItsRepairsOutliveIt) {
  FakePort& vf = kernel_.plug("vf1", "mlx5_core", &port_);
  start(exporting());
  for (int round = 0; round < 5; ++round) {
    kernel_.files[vf.cm_file("default_roce_tos")] = "0";
    run_for(2s);
  }
  vf.refuses = is_a<WriteFiles>;
  kernel_.files[vf.cm_file("default_roce_tos")] = "0";
  run_for(2s);
  EXPECT_THAT(text(), HasSubstr("\nrdma_qos_in_sync 0\n"));
  EXPECT_THAT(text(), Not(HasSubstr(R"("vf1")")));
  kernel_.unplug(vf);
  run_for(2s);
  EXPECT_THAT(text(), HasSubstr(R"(repairs_total{interface="eth1",group="g"} 5)"));
}

TEST_F(KeptMetrics, AVfWithoutAPortCountsUnderTheHost) {
  kernel_.plug("vf1", "mlx5_core", &port_);
  start(exporting("vf1"));
  EXPECT_THAT(text(), HasSubstr(R"(vfs_in_sync{interface="",group=""} 1)"));
}

TEST_F(KeptMetrics, AHoldIsToldFromDrift) {
  kernel_.plug("vf1", "mlx5_core", &port_);
  port_.users.insert(kJob);
  start(exporting());
  EXPECT_THAT(text(), HasSubstr(R"(port_held{interface="eth1",group="g"} 1)"));
  EXPECT_THAT(text(), HasSubstr(R"(vfs_held{interface="eth1",group="g"} 1)"));
  port_.refuses = is_a<SetPfc>;
  port_.users.clear();
  run_for(5s);
  EXPECT_THAT(text(), HasSubstr(R"(port_held{interface="eth1",group="g"} 0)"));
  EXPECT_THAT(text(), HasSubstr(R"(vfs_held{interface="eth1",group="g"} 0)"));
}

TEST_F(KeptMetrics, ANicNamedTwiceGivesOneSeries) {
  start(exporting("[eth7, eth7]"));
  EXPECT_NE(text().find("port_in_sync{"), std::string::npos);
  EXPECT_EQ(text().find("port_in_sync{"), text().rfind("port_in_sync{"));
}

TEST_F(KeptMetrics, SomeoneElsesFileOrLinkIsLeftAlone) {
  folder_.write("metrics", "precious\n");
  start(exporting());
  std::filesystem::create_symlink(folder_.path("metrics"), folder_.path("link.prom"));
  reload(exporting("eth1", "link.prom"));
  EXPECT_TRUE(std::filesystem::is_symlink(folder_.path("link.prom")));
  EXPECT_EQ(text(), "precious\n");
}

}  // namespace
}  // namespace rdma_qos
