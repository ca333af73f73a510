#include <gmock/gmock.h>

#include "rdma_qos/drivers/common/driver.hpp"
#include "rdma_qos/host/assignment.hpp"
#include "rdma_qos/host/rails.hpp"
#include "rdma_qos/profile/load.hpp"

namespace rdma_qos {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Host : public testing::Test {
 protected:
  static Function function_at(const std::string& pci, const std::string& pf = "") {
    return {.path = "/pci/0000:" + pci,
            .pci = "0000:" + pci,
            .driver = "mlx5_core",
            .parent_path = pf.empty() ? "" : "/pci/0000:" + pf};
  }

  Link& add_link(const std::string& name, const Function& function, const std::string& kind = "") {
    const int index = static_cast<int>(inventory_.interfaces.size()) + 1;
    return inventory_.interfaces
        .emplace_back(
            Interface{{.index = index, .name = name, .is_ethernet = true, .kind = kind}, function})
        .link;
  }

  RdmaDevice& add_rdma(const std::string& name, const Function& function) {
    return inventory_.rdma_devices.emplace_back(
        RdmaDevice{name, inventory_.rdma_devices.size(), function, {true}});
  }

  Link& add_port(const std::string& name, const std::string& pci, const std::string& pf = "") {
    add_rdma("r_" + name, function_at(pci, pf));
    return add_link(name, function_at(pci, pf));
  }

  /// "name:group" for each member, or its status where it is not managed; then what is lacking.
  std::vector<std::string> outcome(const std::string& groups) {
    assignment_ =
        assign(build_topology(inventory_),
               parse_profile("groups: {" + groups + "}", "f", dcqcn_tables()).profile.value());
    std::vector<std::string> lines;
    lines.reserve(assignment_.members.size() + assignment_.absent.size());
    for (const Member& member : assignment_.members) {
      lines.push_back(
          member.nic.name() + ":" +
          (member.is_managed() ? member.group : std::string(name_of(member.condition.status))));
    }
    for (const NicReport& nic : assignment_.absent) {
      lines.push_back(nic.name + " " + std::string(name_of(nic.status())) +
                      (nic.counts ? "" : " harmlessly"));
    }
    for (const GroupProblem& problem : assignment_.problems) {
      lines.push_back("group " + problem.group + " " +
                      std::string(name_of(problem.condition.status)));
    }
    return lines;
  }

  Inventory inventory_;
  Assignment assignment_;
};

TEST_F(Host, ExactBeatsGlobWhichBeatsAll) {
  add_port("eth1", "01:00.0");
  add_port("eth2", "02:00.0").altnames = {"rail2"};
  add_port("eno1", "03:00.0");
  add_link("eth3", function_at("04:00.0"));
  EXPECT_THAT(outcome("a: {nics: all, rdma: {priority: 5}}, b: {nics: 'eth*', rdma: {priority: "
                      "5}}, c: {nics: rail2, rdma: {priority: 5}}"),
              ElementsAre("eth1:b", "eth2:c", "eno1:a"));
  EXPECT_THAT(outcome("a: {nics: [r_eth1, '04:00.0'], rdma: {priority: 5}}"),
              ElementsAre("eth1:a", "eth2:unmanaged", "eno1:unmanaged", "eth3:a"));
}

TEST_F(Host, ATieFailsUnlessOneGroupExcludesThePort) {
  add_port("eth1", "01:00.0");
  add_port("eno1", "02:00.0");
  EXPECT_THAT(outcome("a: {nics: 'eth*', rdma: {priority: 5}}, b: {nics: driver:mlx5_core, rdma: "
                      "{priority: 5}}"),
              ElementsAre("eth1:failed", "eno1:b"));
  EXPECT_THAT(outcome("a: {nics: 'eth*', rdma: {priority: 5}}, b: {nics: driver:mlx5_core, "
                      "exclude: eth1, rdma: {priority: 5}}"),
              ElementsAre("eth1:a", "eno1:b"));
}

TEST_F(Host, WhatIsLacking) {
  add_port("ens1f0", "01:00.0");
  EXPECT_THAT(outcome("a: {nics: ens1fO, rdma: {priority: 5}}"),
              ElementsAre("ens1f0:unmanaged", "ens1fO missing"));
  EXPECT_THAT(assignment_.absent.at(0).condition.remedy, HasSubstr("did you mean ens1f0?"));
  outcome("a: {nics: ens1f1, rdma: {priority: 5}}, b: {nics: ens1f0, rdma: {priority: 5}}");
  EXPECT_THAT(assignment_.absent.at(0).condition.remedy, testing::StartsWith("check the name"));
  EXPECT_THAT(
      outcome("a: {nics: 'x*', rdma: {priority: 5}}, b: {nics: y, expect_nics: 0, rdma: {priority: "
              "5}}, c: {nics: all, expect_nics: 2, rdma: {priority: 5}}"),
      ElementsAre("ens1f0:c", "y missing harmlessly", "group a missing", "group c missing"));
  add_port("ens2f0", "02:00.0");
  EXPECT_THAT(outcome("a: {nics: all, expect_nics: 1, rdma: {priority: 5}}"),
              ElementsAre("ens1f0:a", "ens2f0:a", "group a failed"));
}

TEST_F(Host, VfsAndSubfunctionsInheritOnlyTheRdmaSettings) {
  add_port("eth1", "01:00.0");
  add_port("vf1", "01:00.1", "01:00.0");
  add_rdma("in_pod", function_at("01:00.2", "01:00.0"));
  Function sf = function_at("01:00.0", "01:00.0");
  sf.path += "/mlx5_core.sf.2";
  sf.subfunction = "sf8";
  add_link("sf8", sf);
  add_rdma("r_sf8", sf);
  EXPECT_THAT(outcome("a: {nics: all, expect_nics: 1, rdma: {priority: 5}}"),
              ElementsAre("eth1:a", "sf8:a", "vf1:a", "in_pod:a"));
  EXPECT_EQ(assignment_.members.at(2).desired.tos(), assignment_.members.at(0).desired.tos());
  EXPECT_EQ(assignment_.members.at(2).desired.pfc(), std::nullopt);
  EXPECT_THAT(outcome("a: {nics: '01:00.0', vfs: keep, rdma: {priority: 5}}"),
              ElementsAre("eth1:a", "sf8:unmanaged", "vf1:unmanaged", "in_pod:unmanaged"));
  EXPECT_THAT(outcome("a: {nics: eth1, exclude: 'sf*', rdma: {priority: 5}}, b: {nics: vf1, rdma: "
                      "{priority: 2}}"),
              ElementsAre("eth1:a", "sf8:unmanaged", "vf1:b", "in_pod:a"));
  EXPECT_THAT(assignment_.members.at(2).warning, HasSubstr("DSCP 16 is not lossless"));
}

TEST_F(Host, AVlanOnABondStandsForItsPortsWhichShareTheLagDevice) {
  const int bond = add_link("bond0", {}, "bond").index;
  add_link("bond0.100", {}, "vlan").lower = bond;
  add_link("eth1", function_at("01:00.0")).master = bond;
  add_link("eth2", function_at("01:00.1")).master = bond;
  add_rdma("rocep1s0f0", function_at("01:00.0"));
  EXPECT_THAT(outcome("a: {nics: bond0.100, rdma: {priority: 5}}"),
              ElementsAre("eth1:a", "eth2:a"));
  EXPECT_EQ(assignment_.members.at(1).nic.rdma, assignment_.members.at(0).nic.rdma);
  EXPECT_THAT(assignment_.members.at(1).bond_peers, ElementsAre("0000:01:00.0"));
  EXPECT_EQ(assignment_.members.at(0).rdma_conflict, "");
  outcome("a: {nics: eth1, rdma: {priority: 5}}, b: {nics: eth2, rdma: {priority: 2}}");
  EXPECT_THAT(assignment_.members.at(0).rdma_conflict, HasSubstr("shared with eth2"));
}

TEST_F(Host, AMemberOnAnotherCardDoesNotBorrowItsPeersDevice) {
  const int bond = add_link("bond0", {}, "bond").index;
  add_port("eth1", "01:00.0").master = bond;
  add_link("eth2", function_at("02:00.0")).master = bond;
  outcome("a: {nics: bond0, rdma: {priority: 5}}");
  EXPECT_FALSE(assignment_.members.at(1).nic.rdma);
}

TEST_F(Host, EveryNamedVlanOfAPortCarriesItsAddresses) {
  const int port = add_port("eth1", "01:00.0").index;
  AddressTable addresses;
  for (const char* name : {"one", "two", "unnamed"}) {
    Link& vlan = add_link(name, {}, "vlan");
    vlan.lower = port;
    addresses[vlan.index].ipv4.emplace_back();
  }
  outcome("a: {nics: [one, two], rdma: {priority: 5}}");
  EXPECT_THAT(ip_interfaces_of(assignment_.members.at(0), addresses),
              ElementsAre(testing::Field(&Link::name, "one"), testing::Field(&Link::name, "two")));
}

TEST_F(Host, RepresentorsAndInfiniBandAreSkipped) {
  add_link("rep", function_at("01:00.0")).physical_port_name = "pf0vf0";
  add_port("uplink", "01:00.0").physical_port_name = "p0";
  add_rdma("ib", function_at("02:00.0")).roce_ports = {false};
  EXPECT_THAT(outcome("a: {nics: all, rdma: {priority: 5}}"), ElementsAre("uplink:a"));
  EXPECT_THAT(outcome("a: {nics: [rep, ib, uplink], rdma: {priority: 5}}"),
              ElementsAre("uplink:a", "rep unmanaged", "ib unmanaged"));
}

}  // namespace
}  // namespace rdma_qos
