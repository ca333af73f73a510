#include <sys/stat.h>

#include <filesystem>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "../scratch_folder.hpp"
#include "rdma_qos/drivers/common/driver.hpp"
#include "rdma_qos/profile/load.hpp"
#include "rdma_qos/profile/print.hpp"

namespace rdma_qos {
namespace {

class DropIns : public testing::Test {
 protected:
  std::string drop_in(const std::string& name, const std::string& text) const {
    return folder_.write("p.d/" + name, text);
  }

  /// The only message about a profile that must be refused.
  std::string refusal() const {
    const LoadedProfile loaded = load_profile(main_, dcqcn_tables());
    EXPECT_FALSE(loaded.profile);
    EXPECT_EQ(loaded.diagnostics.size(), 1U);
    return loaded.diagnostics.empty() ? "" : to_string(loaded.diagnostics.front());
  }

  ScratchFolder folder_;
  std::string main_ =
      folder_.write("p.yaml", "mode: observe\ngroups:\n  gpu: {nics: eth1, rdma: {priority: 5}}\n");
};

TEST_F(DropIns, AreBesideTheProfile) {
  EXPECT_EQ(drop_in_directory("/etc/rdma-qos.yaml"), "/etc/rdma-qos.d");
  EXPECT_EQ(drop_in_directory("a.b.yml"), "a.b.d");
  EXPECT_EQ(drop_in_directory("/x.yaml/profile"), "/x.yaml/profile.d");
}

TEST_F(DropIns, EqualOneFileWithAllOfThemInByteOrder) {
  const std::string last =
      drop_in("9.yaml", "\xef\xbb\xbfx-a: 1\r\ngroups: {c: {nics: eth3, rdma: {priority: 5}}}\r\n");
  const std::string empty = drop_in("20.yaml", "# nothing yet\n");
  const std::string first =
      drop_in("10.yaml", "x-a: 1\ntcp_ecn: true\ngroups: {z: {nics: eth2, rdma: {priority: 5}}}");
  const LoadedProfile loaded = load_profile(main_, dcqcn_tables());
  const LoadedProfile whole = parse_profile(
      "{mode: observe, tcp_ecn: true, groups: {gpu: {nics: eth1, rdma: {priority: 5}}, z: {nics: "
      "eth2, rdma: {priority: 5}}, c: {nics: "
      "eth3, rdma: {priority: 5}}}}",
      "f", dcqcn_tables());
  EXPECT_EQ(profile_as_yaml(loaded.profile.value()), profile_as_yaml(whole.profile.value()));
  EXPECT_THAT(loaded.drop_ins, testing::ElementsAre(first, empty, last));
  EXPECT_THAT(drop_ins_as_comments(loaded), testing::StartsWith("# with " + first + "\n"));
}

TEST_F(DropIns, AGroupInTwoFilesNamesBoth) {
  const std::string path = drop_in("a.yaml", "groups:\n  gpu: {nics: eth1, rdma: {priority: 5}}");
  EXPECT_EQ(refusal(), path + ":2:3: error: group \"gpu\" is also defined in " + main_ +
                           ":3; keep it in one file");
}

TEST_F(DropIns, AKeyInTwoFilesNamesBothHoweverItIsSpelled) {
  const std::string first = drop_in("a.yaml", "tcp_ecn: true");
  const std::string second = drop_in("b.yaml", "\nTCP-ECN: true");
  EXPECT_EQ(refusal(), second + ":2:1: error: tcp_ecn is also defined in " + first +
                           ":1; keep it in one file");
}

TEST_F(DropIns, ANicInTwoFilesNamesBoth) {
  const std::string path =
      drop_in("a.yaml", "groups: {storage: {nics: eth1, rdma: {priority: 5}}}");
  EXPECT_THAT(refusal(), testing::AllOf(testing::StartsWith(path + ":1:"),
                                        testing::HasSubstr("\"gpu\" on line 3 of " + main_)));
}

TEST_F(DropIns, AnErrorInOneRefusesAll) {
  const std::string path =
      drop_in("a.yaml", "groups: {storage: {nics: eth2, pfc: [9], rdma: {priority: 5}}}");
  EXPECT_THAT(refusal(), testing::StartsWith(path + ":1:"));
}

TEST_F(DropIns, DoNotStandInForTheMainFile) {
  drop_in("a.yaml", "groups: {storage: {nics: eth2, rdma: {priority: 5}}}");
  std::filesystem::remove(main_);
  EXPECT_THAT(refusal(), testing::StartsWith(main_ + ": error: cannot read the profile"));
}

TEST_F(DropIns, BackupsAndHiddenFilesArePassedOver) {
  for (const char* name :
       {"a.yaml~", "a.yaml.dpkg-old", "a.yaml.rpmsave", ".#a.yaml", "README", "..data/a.yaml"}) {
    drop_in(name, "[");
  }
  const LoadedProfile loaded = load_profile(main_, dcqcn_tables());
  EXPECT_TRUE(loaded.profile);
  EXPECT_THAT(loaded.drop_ins, testing::IsEmpty());
}

TEST_F(DropIns, ANearMissIsAnError) {
  for (const std::string name : {"a.yml", "a.YAML", "a.yaml "}) {
    const std::string path = drop_in(name, "");
    EXPECT_THAT(refusal(), testing::HasSubstr(name + "\" would not be read; rename it"));
    std::filesystem::remove(path);
  }
}

TEST_F(DropIns, WhatCannotBeReadIsAnError) {
  const std::string directory = folder_.path("p.d");
  std::filesystem::create_symlink("unmounted", directory);
  EXPECT_THAT(refusal(), testing::HasSubstr("cannot list the drop-ins"));
  std::filesystem::remove(directory);

  const std::string path = drop_in("a.yaml", "");
  for (const auto& [target, message] : {std::pair{"absent", "No such file"},
                                        {"/dev/zero", "a device"},
                                        {".", "a directory"},
                                        {"fifo", "a pipe"}}) {
    ::mkfifo(folder_.path("p.d/fifo").c_str(), 0600);
    std::filesystem::remove(path);
    std::filesystem::create_symlink(target, path);
    EXPECT_THAT(refusal(), testing::AllOf(testing::StartsWith(path), testing::HasSubstr(message)));
  }
}

TEST_F(DropIns, AreAtMostAHundred) {
  for (int index = 0; index < 100; ++index) {
    drop_in(fmt::format("{}.yaml", index), "");
  }
  EXPECT_TRUE(load_profile(main_, dcqcn_tables()).profile);
  drop_in("more.yaml", "");
  EXPECT_THAT(refusal(), testing::HasSubstr("more than 100 drop-ins"));
}

TEST_F(DropIns, ShareTheLimitOnSize) {
  for (const char* name : {"a.yaml", "b.yaml", "c.yaml"}) {
    drop_in(name, std::string(600'000, '#'));
  }
  EXPECT_THAT(refusal(), testing::EndsWith(
                             "b.yaml: error: the profile with its drop-ins is larger than 1 MiB"));
}

TEST_F(DropIns, ShareTheLimitOnAliases) {
  const std::string over_half_of_it =
      "x-a: &a [1,1,1,1,1,1,1,1,1,1]\nx-b: &b [*a,*a,*a,*a,*a,*a,*a,*a,*a,*a]\n"
      "x-c: &c [*b,*b,*b,*b,*b,*b,*b,*b,*b,*b]\nx-d: &d [*c,*c,*c,*c,*c,*c,*c,*c,*c,*c]\n"
      "x-e: [*d,*d,*d,*d,*d]";
  drop_in("a.yaml", over_half_of_it);
  EXPECT_TRUE(load_profile(main_, dcqcn_tables()).profile);
  drop_in("b.yaml", over_half_of_it);
  drop_in("c.yaml", over_half_of_it);
  EXPECT_THAT(refusal(), testing::HasSubstr("more than 100000 values"));
}

}  // namespace
}  // namespace rdma_qos
