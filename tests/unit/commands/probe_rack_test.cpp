#include <map>
#include <set>

#include <gmock/gmock.h>

#include "commands/probe/peers.hpp"
#include "commands/probe/report.hpp"
#include "rdma_qos/base/text.hpp"

namespace rdma_qos {
namespace {

class RackPlan : public testing::TestWithParam<std::size_t> {
 protected:
  const std::size_t hosts_ = GetParam();
};

INSTANTIATE_TEST_SUITE_P(Hosts, RackPlan, testing::Values(2, 3, 4, 5, 32, 10'000));

TEST_P(RackPlan, EachPortHasTwoOrThreePartnersThatHaveItToo) {
  for (std::size_t host = 0; host < hosts_; ++host) {
    const std::vector<std::size_t> partners = partners_of(host, hosts_);
    ASSERT_GE(partners.size(), std::min<std::size_t>(hosts_ - 1, 2));
    ASSERT_LE(partners.size(), kMostPartners);
    for (const std::size_t partner : partners) {
      ASSERT_TRUE(partner != host && partner < hosts_ &&
                  contains(partners_of(partner, hosts_), host));
    }
  }
}

TEST_P(RackPlan, AnyOneBadPortIsTheOnlyOneBlamed) {
  for (std::size_t bad = 0; bad < hosts_; ++bad) {
    // In a large rack, the others meet no port but sound ones.
    std::vector<std::size_t> concerned = partners_of(bad, hosts_);
    for (std::size_t host = 0; host < std::min<std::size_t>(hosts_, hosts_ > 32 ? 2 : 32); ++host) {
      concerned.push_back(host);
    }
    concerned.push_back(bad);
    for (const std::size_t host : concerned) {
      PortProbe port;
      for (const std::size_t partner : partners_of(host, hosts_)) {
        port.meetings.push_back({.error = host == bad || partner == bad ? "timed out" : ""});
      }
      ASSERT_EQ(verdict_of({port}), host == bad || hosts_ == 2 ? Verdict::kWrong : Verdict::kInSync)
          << host << " with " << bad << " bad";
      ASSERT_EQ(findings_of(port).empty(),
                host != bad && !contains(partners_of(bad, hosts_), host));
    }
  }
}

TEST(RackTurns, EachReceiverIsLoadedOnceAndTheRoundsDoNotGrowWithTheRack) {
  for (const std::size_t hosts : {2U, 3U, 4U, 5U, 32U, 201U}) {
    std::vector<std::vector<std::size_t>> turns(hosts);
    for (std::size_t host = 0; host < hosts; ++host) {
      turns[host] = turns_of(host, hosts);
    }
    std::set<std::size_t> loaded;
    for (int round = 0; round < 10; ++round) {
      const auto before = turns;
      for (std::size_t receiver = 0; receiver < hosts; ++receiver) {
        std::vector<std::size_t> parties = partners_of(receiver, hosts);
        parties.push_back(receiver);
        const auto is_there = [&](std::size_t host) {
          return !before[host].empty() && before[host].front() == receiver;
        };
        if (std::ranges::all_of(parties, is_there)) {
          loaded.insert(receiver);
          std::ranges::for_each(parties,
                                [&](std::size_t host) { turns[host].erase(turns[host].begin()); });
        }
      }
    }
    EXPECT_EQ(loaded.size(), hosts);
    EXPECT_THAT(turns, testing::Each(testing::IsEmpty()));
  }
}

std::string peers_in(std::string_view file) {
  const auto hosts = parse_peers(file, "peers");
  return !hosts ? hosts.error().message : join(*hosts, "; ", [](const PeerHost& host) {
    return host.name + " " + join(host.rails, " ", &Endpoint::address);
  });
}

TEST(PeersFile, IsTheSameHoweverItWasSaved) {
  for (const char* file :
       {"a 10.0.0.9 fd00::\nb 10.0.0.10 fd00::2\n", "b 10.0.0.10 FD00:0::2\na 10.0.0.9 fd00::",
        "\xef\xbb\xbf# rack 1\r\n\r\n  a\t10.0.0.9 fd00::  # new\r\nb 10.0.0.10 fd00::2\r\n",
        "a 10.0.0.9\xc2\xa0 fd00::\nb,10.0.0.10,\"fd00::2\"\n",
        "n1: a 10.0.0.9 fd00::\nn2: b 10.0.0.10 fd00::2\n",
        " 9: a 10.0.0.9 fd00::\n10: b 10.0.0.10 fd00::2\n",
        "a: 10.0.0.9 fd00::\nb: 10.0.0.10 fd00::2\n"}) {
    EXPECT_EQ(peers_in(file), "a 10.0.0.9 fd00::; b 10.0.0.10 fd00::2") << file;
  }
}

TEST(PeersFile, AFaultIsNamedWithItsLine) {
  const std::string sound = "b 10.0.0.2 10.1.0.2\nc 10.0.0.3 10.1.0.3\n";
  for (const auto& [line, error] : std::map<std::string, std::string>{
           {"a 10.0.0.1 10.1.0.3", "peers:4: 10.1.0.3 is on line 2 already"},
           {"a 10.0.0.1", "peers:2: a has 1 rail, and b on line 3 has 2"},
           {"a 10.0.0.1 fd00::1", "peers:2: a and b on line 3 have IPv4 and IPv6 on one rail"},
           {"a 10.0.0.1 10.1.0.1/24",
            "peers:2: '10.1.0.1/24' is not a numeric IPv4 or IPv6 address"},
           {"a 10.0.0.1 fe80::1%lo", "peers:2: other hosts cannot use a link-local address"},
           {"10.0.0.1 10.1.0.1", "peers:2: the line must start with the host's name"},
           {"-----", "peers:2: '-----' needs from 1 to 64 addresses after it"},
           {std::string(5000, 'a'), "peers:2: the line is longer than 4096 bytes"}}) {
    EXPECT_EQ(peers_in(fmt::format("\n{}\n{}", line, sound)), error);
  }
  EXPECT_THAT(peers_in("a 10.0.0.1\n"),
              testing::StartsWith("peers: it has 1 host, and a probe needs two"));
  EXPECT_EQ(peers_in(std::string(kLargestPeersFile + 1, '\n')),
            "peers: the file is larger than 8 MiB");
}

}  // namespace
}  // namespace rdma_qos
