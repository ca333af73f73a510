#include <filesystem>
#include <fstream>

#include <gmock/gmock.h>

#include "daemon/metrics_keeper.hpp"
#include "rdma_qos/base/files.hpp"

namespace rdma_qos {
namespace {

using testing::HasSubstr;
using testing::Not;

class KeptMetrics : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_NE(::mkdtemp(directory_.data()), nullptr);
    keeper_.note_profile({.metrics_file = path()});
  }
  void TearDown() override { std::filesystem::remove_all(directory_); }

  std::string path() const { return directory_ + "/metrics"; }
  std::string text() const { return value_or_throw(read_file(path())); }

  void visit(const Member& member, Status status = Status::kOk, unsigned repairs = 0) {
    ReconcileResult visit{
        .report = {.name = member.is_host() ? "" : member.nic.id, .group = member.group},
        .repairs = repairs};
    visit.report.settings.rows.push_back({.setting = Setting::kPfc, .condition = {status}});
    Device& device = table_.devices().at(member.nic.id);
    DeviceTable::note(device, visit, Trigger::kStart);
    keeper_.note_visit(device, visit);
    keeper_.publish(false);
  }

  void scan(const Assignment& assignment) {
    table_.adopt({}, assignment, Trigger::kStart, {});
    keeper_.note_scan(true);
  }

  void pass(const std::vector<Member>& members) {
    scan({.members = members});
    for (const Member& member : members) {
      visit(member);
    }
    visit(Assignment{}.host);
  }

  std::string directory_ = testing::TempDir() + "rdma-qos-XXXXXX";
  Health health_;
  WorkQueue queue_;
  DeviceTable table_{queue_};
  MetricsKeeper keeper_{table_, health_};
  Member port_{.nic = {.id = "pf"}, .group = "g"};
  Member vf_{.nic = {.id = "vf", .function = {.parent_path = "/pf"}, .parent_id = "pf"},
             .group = "g"};
};

TEST_F(KeptMetrics, APassThatOutlastsTheIntervalStillEnds) {
  scan({.members = {port_}});
  visit(port_);
  keeper_.publish(true);
  EXPECT_FALSE(path_exists(path()));
  scan({.members = {port_}});
  visit(Assignment{}.host);
  EXPECT_THAT(text(), HasSubstr("\nrdma_qos_in_sync 1\n"));
  EXPECT_THAT(text(), Not(HasSubstr("bytes_total")));
}

TEST_F(KeptMetrics, AVfCountsUnderItsPortAndItsRepairsOutliveIt) {
  pass({port_, vf_});
  visit(vf_, Status::kContested, 2);
  keeper_.publish(true);
  EXPECT_THAT(text(), HasSubstr(R"(contested_settings{interface="pf",group="g"} 1)"));
  EXPECT_THAT(text(), HasSubstr("\nrdma_qos_in_sync 0\n"));
  EXPECT_THAT(text(), Not(HasSubstr(R"("vf")")));
  pass({port_});
  EXPECT_THAT(text(), HasSubstr(R"(repairs_total{interface="pf",group="g"} 2)"));
}

TEST_F(KeptMetrics, AVfWithoutAPortCountsUnderTheHost) {
  pass({vf_});
  EXPECT_THAT(text(), HasSubstr(R"(vfs_in_sync{interface="",group=""} 1)"));
}

TEST_F(KeptMetrics, ANicNamedTwiceGivesOneSeries) {
  const NicReport absent{.name = "eth7", .group = "g", .condition = {Status::kMissing}};
  scan({.absent = {absent, absent}});
  visit(Assignment{}.host);
  EXPECT_NE(text().find("port_in_sync{"), std::string::npos);
  EXPECT_EQ(text().find("port_in_sync{"), text().rfind("port_in_sync{"));
}

TEST_F(KeptMetrics, SomeoneElsesFileOrLinkIsLeftAlone) {
  std::ofstream(path()) << "precious\n";
  pass({port_});
  keeper_.note_profile({.metrics_file = directory_ + "/link.prom"});
  std::filesystem::create_symlink(path(), directory_ + "/link.prom");
  pass({port_});
  EXPECT_TRUE(std::filesystem::is_symlink(directory_ + "/link.prom"));
  EXPECT_EQ(text(), "precious\n");
}

}  // namespace
}  // namespace rdma_qos
