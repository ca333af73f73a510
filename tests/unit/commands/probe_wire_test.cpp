#include <gtest/gtest.h>

#include "commands/probe/connection.hpp"
#include "commands/probe/endpoint.hpp"
#include "commands/probe/wire.hpp"

namespace rdma_qos {
namespace {

wire::Summary example_summary() {
  wire::Summary summary{.end = {.device = "mlx5_0",
                                .tos = Tos(106),
                                .forced = true,
                                .wanted_dscp = Dscp(26),
                                .wanted_priority = Priority(3),
                                .loss = {1, 0, std::nullopt, 4}},
                        .timing = {100, 1, 2, 3, 4, 65536, 7}};
  summary.end.priorities.pauses.received[7] = 1ULL << 40;
  return summary;
}

TEST(ProbeWire, HelloIsBigEndianAndMayBePadded) {
  const wire::Hello hello{0x0102030405060708, 0x1234};
  wire::Message message = wire::encode(hello);
  EXPECT_EQ(message, (wire::Message{'R', 'Q', 'O', 'S', 0, 1, 0, 0, 1, 2, 3,    4,
                                    5,   6,   7,   8,   0, 0, 0, 0, 0, 0, 0x12, 0x34}));
  message.resize(56);
  EXPECT_EQ(wire::decode_hello(message), hello);
  message[21] = 1;
  EXPECT_FALSE(wire::decode_hello(message));
  EXPECT_FALSE(wire::decode_hello(wire::encode(wire::Hello{1, 0})));
  EXPECT_FALSE(wire::decode_hello({}));
}

TEST(ProbeWire, SummaryComesBackAsItWas) {
  EXPECT_EQ(wire::decode_summary(wire::encode(example_summary())), example_summary());
}

TEST(ProbeWire, RefusesWhatIsOutOfRange) {
  // The magic number, version, kind, name, ToS, flag, reason, DSCP and priority.
  for (const std::size_t position : {0U, 5U, 7U, 8U, 78U, 87U, 95U, 103U, 111U}) {
    wire::Message message = wire::encode(example_summary());
    message[position] = 0x9b;
    EXPECT_FALSE(wire::decode_summary(message)) << position;
  }
  for (const std::size_t size : {0U, 7U, 511U, 513U}) {
    wire::Message message = wire::encode(example_summary());
    message.resize(size);
    EXPECT_FALSE(wire::decode_summary(message)) << size;
  }
  wire::Summary aimless = example_summary();
  aimless.end.wanted_dscp.reset();
  EXPECT_FALSE(wire::decode_summary(wire::encode(aimless)));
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
