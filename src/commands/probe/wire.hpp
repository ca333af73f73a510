#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "commands/probe/report.hpp"

// What two probes say to each other. Each message starts with a magic number, the version and its
// place in `Message`. Numbers are big-endian.
namespace rdma_qos::wire {

using Packed = std::vector<std::uint8_t>;
using View = std::span<const std::uint8_t>;

/// No message is longer, so that each passes a link with an MTU of 1500. `Data` and `Datagram` are
/// padded beyond it.
inline constexpr std::size_t kLongestMessage = 1024;
inline constexpr std::size_t kDataSize = std::size_t{32} * 1024;
inline constexpr unsigned kDataWindow = 32;
inline constexpr unsigned kDataPerCredit = 8;
inline constexpr unsigned kMostPings = 10'000;
/// 1 GiB.
inline constexpr unsigned kMostData = 32'768;
/// The most datagrams of a volley whose ToS is told one by one.
inline constexpr unsigned kMostTold = 16;

/// In rdma_cm's private data, both ways.
struct Hello {
  /// It ties the connections of one run together.
  std::uint64_t token = 0;
  /// Where the caller waits for the connection back.
  std::uint16_t return_port = 0;

  bool operator==(const Hello&) const = default;
};

struct Ready {};
struct Ping {};
struct Pong {};
struct Data {};
/// The receiver has room for `kDataPerCredit` more.
struct Credit {};
/// The sender has no more volleys, or no more data.
struct End {};

/// Where the receiver takes datagrams.
struct Invitation {
  std::uint32_t queue_pair = 0;
  std::uint32_t key = 0;
};

struct Datagram {
  std::uint64_t number = 0;
};

/// These datagrams have been sent. A volley of none asks only for those that came late.
struct Volley {
  std::uint64_t first = 0;
  std::uint32_t count = 0;
};

struct Arrivals {
  /// The ToS in the IP header of each; empty if it did not arrive.
  std::array<std::optional<Tos>, kMostTold> classes;
  std::uint32_t arrived = 0;
  /// With the ECN bits that say "congestion experienced".
  std::uint32_t marked = 0;
  /// Of earlier volleys.
  std::uint32_t late = 0;
};

struct Summary {
  ProbeEnd end;
  /// These are all zero from the receiver.
  ProbeTiming timing;
  Survey survey;

  bool operator==(const Summary&) const = default;
};

using Message = std::variant<Hello, Ready, Ping, Pong, Data, Credit, End, Invitation, Datagram,
                             Volley, Arrivals, Summary, Load, Congestion>;

Packed encode(Message message);
/// Empty unless the bytes start with a message of this version. Padding may follow.
std::optional<Message> decode(View bytes);

template <typename Wanted>
std::optional<Wanted> decode_as(View bytes) {
  const std::optional<Message> message = decode(bytes);
  return message && std::holds_alternative<Wanted>(*message)
             ? std::optional(std::get<Wanted>(*message))
             : std::nullopt;
}

}  // namespace rdma_qos::wire
