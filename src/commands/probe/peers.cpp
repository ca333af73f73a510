#include "commands/probe/peers.hpp"

#include <algorithm>
#include <bit>
#include <cerrno>
#include <map>
#include <set>

#include "rdma_qos/base/text.hpp"
#include "rdma_qos/output/terminal.hpp"
#include "rdma_qos/profile/encoding.hpp"

namespace rdma_qos {
namespace {

/// Each costs a few threads.
constexpr std::size_t kMostRails = 64;
constexpr std::size_t kLongestPeersLine = 4096;

/// A host without a name stands for a line that has none.
Result<PeerHost> parse_peer_line(std::string_view line) {
  line = line.substr(0, line.find('#'));
  if (line.size() > kLongestPeersLine) {
    return Error{EINVAL, fmt::format("the line is longer than {} bytes", kLongestPeersLine)};
  }
  PeerHost host;
  bool may_be_prefix = true;
  for (std::string& word : split(line, " \t,;\"")) {
    const Result<Endpoint> address = Endpoint::parse(word, 0);
    // clush puts "node1: " before each line, and srun -l "0: ".
    if (may_be_prefix && !address) {
      may_be_prefix = word.ends_with(':');
      host.name = word.substr(0, word.size() - (may_be_prefix ? 1 : 0));
    } else if (!address) {
      return address.error();
    } else if (host.name.empty() || word.find('%') != std::string::npos) {
      return Error{EINVAL, host.name.empty() ? "the line must start with the host's name"
                                             : "other hosts cannot use a link-local address"};
    } else {
      may_be_prefix = false;
      host.rails.push_back(*address);
    }
  }
  if (!host.name.empty() && (host.rails.empty() || host.rails.size() > kMostRails)) {
    return Error{EINVAL, fmt::format("'{}' needs from 1 to {} addresses after it",
                                     shorten(printable(host.name), 64), kMostRails)};
  }
  return host;
}

struct LineFault {
  unsigned line = 0;
  std::string reason;
};

std::optional<LineFault> find_uneven_host(const std::vector<PeerHost>& hosts) {
  // Each host's rails as "4" or "6". The most common shape is the right one.
  const auto shape_of = [](const PeerHost& host) {
    return join(host.rails, "", [](const Endpoint& rail) { return rail.is_v6() ? '6' : '4'; });
  };
  std::map<std::string, std::size_t> counts;
  for (const PeerHost& host : hosts) {
    ++counts[shape_of(host)];
  }
  const PeerHost& usual = *std::ranges::max_element(
      hosts, {}, [&](const PeerHost& host) { return counts.at(shape_of(host)); });
  for (const PeerHost& host : hosts) {
    if (host.rails.size() != usual.rails.size()) {
      return LineFault{host.line, fmt::format("{} has {}, and {} on line {} has {}", host.name,
                                              count_of(host.rails.size(), "rail"), usual.name,
                                              usual.line, usual.rails.size())};
    }
    if (shape_of(host) != shape_of(usual)) {
      return LineFault{host.line, fmt::format("{} and {} on line {} have IPv4 and IPv6 on one rail",
                                              host.name, usual.name, usual.line)};
    }
  }
  return std::nullopt;
}

std::optional<LineFault> find_repeated_address(const std::vector<PeerHost>& hosts) {
  std::map<Endpoint::Key, unsigned> lines;
  for (const PeerHost& host : hosts) {
    for (const Endpoint& rail : host.rails) {
      if (const auto [first, is_new] = lines.try_emplace(rail.key(), host.line); !is_new) {
        return LineFault{host.line,
                         fmt::format("{} is on line {} already", rail.address(), first->second)};
      }
    }
  }
  return std::nullopt;
}

}  // namespace

Result<std::vector<PeerHost>> parse_peers(std::string_view bytes, const std::string& path) {
  if (bytes.size() > kLargestPeersFile) {
    return Error{EFBIG,
                 fmt::format("{}: the file is larger than {} MiB", path, kLargestPeersFile >> 20)};
  }
  const auto refusal = [&](const LineFault& fault) {
    return Error{EINVAL, fmt::format("{}:{}: {}", path, fault.line, fault.reason)};
  };
  const std::string text = profile_detail::normalise_text(bytes);
  std::vector<PeerHost> hosts;
  unsigned line = 1;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1, ++line) {
    end = std::min(text.find('\n', start), text.size());
    Result<PeerHost> host = parse_peer_line(std::string_view(text).substr(start, end - start));
    if (!host) {
      return refusal({line, host.error().message});
    }
    if (!host->name.empty()) {
      host->line = line;
      hosts.push_back(std::move(*host));
    }
  }
  if (hosts.size() < 2) {
    return Error{EINVAL, fmt::format("{}: it has {}, and a probe needs two; fill it with the line "
                                     "that rdma-qosd --addresses prints on each",
                                     path, count_of(hosts.size(), "host"))};
  }
  for (const auto find : {find_uneven_host, find_repeated_address}) {
    if (const std::optional<LineFault> fault = find(hosts)) {
      return refusal(*fault);
    }
  }
  std::ranges::sort(hosts, {}, [](const PeerHost& host) { return host.rails.front().key(); });
  return hosts;
}

std::vector<std::size_t> partners_of(std::size_t host, std::size_t hosts) {
  std::set partners{(host + 1) % hosts, (host + hosts - 1) % hosts};
  // Of an odd number, the last has no opposite.
  if (const std::size_t half = hosts / 2; host < 2 * half) {
    partners.insert((host + half) % (2 * half));
  }
  return {partners.begin(), partners.end()};
}

std::vector<std::size_t> turns_of(std::size_t host, std::size_t hosts) {
  // Each receiver takes the first round in which neither it nor a partner has a part yet.
  std::vector<unsigned> busy_rounds(hosts);
  std::map<int, std::size_t> turns;
  for (std::size_t receiver = 0; receiver < hosts; ++receiver) {
    std::vector<std::size_t> parties = partners_of(receiver, hosts);
    parties.push_back(receiver);
    unsigned taken = 0;
    for (const std::size_t party : parties) {
      taken |= busy_rounds[party];
    }
    const int round = std::countr_one(taken);
    for (const std::size_t party : parties) {
      busy_rounds[party] |= 1U << round;
    }
    if (contains(parties, host)) {
      turns[round] = receiver;
    }
  }
  return transformed(turns, [](const auto& turn) { return turn.second; });
}

}  // namespace rdma_qos
