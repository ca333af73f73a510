#include <filesystem>

#include "engine_test.hpp"
#include "rdma_qos/base/files.hpp"

namespace rdma_qos {
namespace {

std::string on_priority(int priority) {
  return fmt::format("groups:\n  gpu:\n    nics: [eth1]\n    rdma: {{priority: {}}}\n", priority);
}

class LastGoodCopy : public EngineTest {
 protected:
  static constexpr const char* kTypo = "groups: [";
  static constexpr const char* kWithoutClass = "groups:\n  gpu:\n    nics: [eth1]\n";

  LastGoodCopy() {
    std::filesystem::create_directory(folder_.path("var"));
    reboot();
  }

  void reboot() {
    daemon_.reset();
    std::filesystem::remove_all(folder_.path("run"));
    std::filesystem::create_directory(folder_.path("run"));
  }

  /// Starts a daemon on this text as the unit does, and gives the profile that it runs on.
  std::optional<Profile> run_on(const std::string& yaml) {
    daemon_.reset();
    ProfileSource source(folder_.write("profile.yaml", yaml), LastGood(copy_, folder_.path("run")));
    std::optional<Profile> profile = source.load_at_start();
    if (profile) {
      daemon_ = std::make_unique<Daemon>(kernel_, std::move(source), *profile, folder_.path("run"));
      run_for(5s);
    }
    return profile;
  }

  /// A directory in the place of the temporary file stops root too.
  void make_saves_fail() { std::filesystem::create_directory(copy_ + ".new"); }
  void let_saves_succeed() { std::filesystem::remove(copy_ + ".new"); }

  std::string copy() const { return read_file(copy_).value_or("absent"); }
  std::string before_boot() const {
    return read_file(folder_.path("run/before-boot.yaml")).value_or("absent");
  }

  std::string copy_ = folder_.path("var/last-good.yaml");
};

TEST_F(LastGoodCopy, StandsInForABadFile) {
  EXPECT_EQ(run_on(kTypo), std::nullopt);
  run_on(on_priority(3));
  reboot();
  EXPECT_EQ(run_on(kTypo), loaded(on_priority(3)));
  EXPECT_EQ(logged("running on the last good profile"), 1);
}

TEST_F(LastGoodCopy, IsReplacedAlsoByAProfileWithNoGroup) {
  run_on(on_priority(3));
  EXPECT_EQ(run_on(""), Profile{});
  EXPECT_EQ(logged("has no group"), 1);
  EXPECT_EQ(run_on(kTypo), Profile{});
}

TEST_F(LastGoodCopy, IsNotUsedIfDamaged) {
  for (const char* text : {"", kTypo}) {
    folder_.write("var/last-good.yaml", text);
    EXPECT_EQ(run_on(kTypo), std::nullopt) << text;
  }
}

TEST_F(LastGoodCopy, AFailedSaveIsTriedAgainAndLoggedOnce) {
  run_on("check_interval: 1h\n" + on_priority(5));
  make_saves_fail();
  reload("check_interval: 1h\n" + on_priority(3));
  run_for(1min);
  EXPECT_EQ(copy(), "absent");
  EXPECT_EQ(logged("cannot be kept as the last good one"), 1);
  let_saves_succeed();
  run_for(6s);
  EXPECT_EQ(loaded(copy()), loaded("check_interval: 1h\n" + on_priority(3)));

  reload(on_priority(2));
  EXPECT_EQ(run_on(kTypo), loaded(on_priority(2)));
}

TEST_F(LastGoodCopy, AFailedSaveOutlivesARestart) {
  run_on(on_priority(5));
  make_saves_fail();
  reload(on_priority(3));
  EXPECT_EQ(run_on(kTypo), loaded(on_priority(3)));
  let_saves_succeed();
  run_for(6s);
  EXPECT_EQ(copy(), on_priority(3));
}

TEST_F(LastGoodCopy, AfterAFailedSaveARebootFindsNoStaleCopy) {
  run_on(on_priority(5));
  make_saves_fail();
  reload(on_priority(3));
  reboot();
  let_saves_succeed();
  EXPECT_EQ(run_on(kTypo), std::nullopt);
  EXPECT_EQ(before_boot(), "");
}

TEST_F(LastGoodCopy, OneWithoutAClassGetsTheOneThatItStoodFor) {
  folder_.write("var/last-good.yaml", R"(groups:
  absent:
    nics: [eth1]
  empty:
    nics: [eth2]
    rdma: {}
  given:
    nics: [eth3]
    rdma: {dscp: 26}
  kept:
    nics: [eth4]
    rdma: keep
    pfc: keep
    ecn: keep
)");
  const std::optional<Profile> profile = run_on(kWithoutClass);
  EXPECT_EQ(copy(), R"(groups:
  absent:
    nics: [eth1]
    rdma: {priority: 5}
  empty:
    nics: [eth2]
    rdma: {priority: 5}
  given:
    nics: [eth3]
    rdma: {dscp: 26}
  kept:
    nics: [eth4]
    rdma: keep
    pfc: keep
    ecn: keep
)");
  EXPECT_EQ(profile, loaded(copy()));
  EXPECT_EQ(before_boot(), copy());
}

TEST_F(LastGoodCopy, OneWithoutAClassIsKeptWhileItCannotBeRewritten) {
  folder_.write("var/last-good.yaml", kWithoutClass);
  make_saves_fail();
  EXPECT_EQ(run_on(kWithoutClass), loaded(on_priority(5)));
  EXPECT_EQ(copy(), kWithoutClass);
  let_saves_succeed();
  run_for(6s);
  EXPECT_EQ(copy(), on_priority(5));
}

TEST_F(LastGoodCopy, OneWithoutAClassKeepsThePortLosslessUntilItIsCopiedOverTheProfile) {
  const FakePort& port = kernel_.plug("eth1");
  folder_.write("var/last-good.yaml", kWithoutClass);
  run_on(kWithoutClass);
  EXPECT_TRUE(is_lossless(port));
  EXPECT_THAT(daemon_->status(), testing::HasSubstr("rejected"));
  reload(copy());
  EXPECT_TRUE(is_lossless(port));
  EXPECT_THAT(daemon_->status(), testing::Not(testing::HasSubstr("rejected")));
}

TEST_F(LastGoodCopy, TheFirstStartOfABootRecordsItAndNoLaterOneDoes) {
  run_on(on_priority(5));
  run_on(on_priority(3));
  EXPECT_EQ(before_boot(), "");
  reboot();
  run_on(on_priority(2));
  EXPECT_EQ(before_boot(), on_priority(3));
  reload(on_priority(1));
  run_on(on_priority(4));
  EXPECT_EQ(before_boot(), on_priority(3));
}

}  // namespace
}  // namespace rdma_qos
