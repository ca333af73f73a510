#include <random>

#include <gtest/gtest.h>

#include "../../fuzz/probe_property.hpp"
#include "commands/probe/datagrams.hpp"
#include "commands/probe/endpoint.hpp"

namespace rdma_qos {
namespace {

wire::Summary example_summary() {
  wire::Summary summary{.end = {.device = "mlx5_0",
                                .tos = Tos(106),
                                .forced = true,
                                .wanted = {Dscp(26), Priority(3), Dscp(48), 0.01, false},
                                .loss = {1, 0, std::nullopt, 4}},
                        .timing = {100, 1, 2, 3, 4, 65536, 7},
                        .survey = {Dscp(26), 1, 2, Dscp(3), 4, 5, Dscp(6), 4096, 1024, 7, 8}};
  summary.end.priorities.pauses.received[7] = 1ULL << 40;
  return summary;
}

TEST(ProbeWire, HelloIsBigEndianAndMayBePadded) {
  const wire::Hello hello{0x0102030405060708, 0x1234};
  wire::Packed message = wire::encode(hello);
  EXPECT_EQ(message, (wire::Packed{'R', 'Q', 'O', 'S', 0, 2, 0, 0, 1, 2, 3,    4,
                                   5,   6,   7,   8,   0, 0, 0, 0, 0, 0, 0x12, 0x34}));
  message.resize(56);
  EXPECT_EQ(wire::decode_as<wire::Hello>(message), hello);
  EXPECT_FALSE(wire::decode_as<wire::Volley>(message));
  message[21] = 1;
  EXPECT_FALSE(wire::decode(message));
  EXPECT_FALSE(wire::decode({}));
}

TEST(ProbeWire, SummaryComesBackAsItWas) {
  const wire::Packed message = wire::encode(example_summary());
  EXPECT_EQ(wire::decode_as<wire::Summary>(message), example_summary());
  EXPECT_LE(message.size(), wire::kLongestMessage);
}

TEST(ProbeWire, RefusesWhatIsOutOfRange) {
  const wire::Packed whole = wire::encode(example_summary());
  // The magic number, version, kind, name, ToS, flag, reason, tag, DSCP, priority and max_loss.
  for (const std::size_t position : {0U, 5U, 7U, 8U, 78U, 87U, 95U, 103U, 111U, 119U, 128U}) {
    wire::Packed message = whole;
    message[position] = 0x9b;
    EXPECT_FALSE(wire::decode(message)) << position;
  }
  for (std::size_t size = 0; size < whole.size(); ++size) {
    EXPECT_FALSE(wire::decode(wire::View(whole).first(size))) << size;
  }
  EXPECT_FALSE(wire::decode(wire::encode(Congestion{{{}, {}, {}, {}}})));
}

TEST(ProbeWire, DamagedMessagesYieldOnlySafeText) {
  std::mt19937 random(
      1);  // NOLINT(cert-msc32-c,cert-msc51-cpp,bugprone-random-generator-seed): seeded
  for (const wire::Message& message :
       std::vector<wire::Message>{example_summary(), Congestion{{{}, {}}}, wire::Arrivals{}}) {
    for (int round = 0; round < 500; ++round) {
      wire::Packed bytes = wire::encode(message);
      bytes[random() % bytes.size()] = static_cast<std::uint8_t>(random());
      ASSERT_TRUE(is_safe_probe_input(bytes)) << testing::PrintToString(bytes);
    }
  }
}

TEST(ProbeHeader, TheClassIsWhereEachFamilyHasIt) {
  wire::Packed header(40);
  header[0] = 0x66;
  header[1] = 0xaf;
  header[21] = 0xc3;
  EXPECT_EQ(tos_in_header(header, true), Tos(0x6a));
  EXPECT_EQ(tos_in_header(header, false), Tos(0xc3));
}

TEST(ProbeEndpoint, TakesOnlyOneHostsNumericAddress) {
  EXPECT_EQ(Endpoint::parse("192.0.2.1", 258)->text(), "192.0.2.1 port 258");
  EXPECT_EQ(Endpoint::parse("2001:DB8:0::1", 258)->text(), "2001:db8::1 port 258");
  EXPECT_TRUE(Endpoint::parse("fe80::1%lo", 1));
  for (const char* text : {"", "host.invalid", "192.0.2", "192.0.2.1%lo", "0.0.0.0", "127.0.0.2",
                           "224.0.0.1", "255.255.255.255", "::", "::1", "::ffff:0.0.0.0", "ff02::1",
                           "fe80::1", "fe80::1%", "2001:db8::1%lo"}) {
    EXPECT_FALSE(Endpoint::parse(text, 1)) << text;
  }
}

TEST(ProbeTimes, PercentilesAreByNearestRank) {
  std::vector<std::uint64_t> times;
  for (std::uint64_t time = 200; time > 0; --time) {
    times.push_back(time);
  }
  EXPECT_EQ(timing_of(times), (ProbeTiming{200, 100, 180, 198, 200}));
  EXPECT_EQ(timing_of({5}), (ProbeTiming{1, 5, 5, 5, 5}));
  EXPECT_DOUBLE_EQ((ProbeTiming{.stream_bytes = 1000, .stream_ns = 80}.bits_per_second()), 100e9);
}

}  // namespace
}  // namespace rdma_qos
