#include "commands/probe/wire.hpp"

#include <algorithm>
#include <bit>
#include <limits>

namespace rdma_qos::wire {
namespace {

/// "RQOS", and the version.
constexpr std::uint64_t kHeader = 0x52514f53'0002'0000;
constexpr std::uint64_t kAbsent = std::numeric_limits<std::uint64_t>::max();
constexpr std::size_t kFieldSize = 8;
constexpr std::size_t kNameSize = 64;

constexpr bool is_name_character(std::uint8_t character) {
  return character > ' ' && character <= '~';
}

// The fields of each message in their order, for both the writer and the reader.

template <typename Signal>
  requires std::is_empty_v<Signal>
auto fields_of(Signal& /*signal*/) {
  return std::tie();
}
auto fields_of(Hello& hello) {
  return std::tie(hello.token, hello.return_port);
}
auto fields_of(Invitation& invitation) {
  return std::tie(invitation.queue_pair, invitation.key);
}
auto fields_of(Datagram& datagram) {
  return std::tie(datagram.number);
}
auto fields_of(Volley& volley) {
  return std::tie(volley.first, volley.count);
}
auto fields_of(Arrivals& arrivals) {
  return std::tie(arrivals.classes, arrivals.arrived, arrivals.marked, arrivals.late);
}
auto fields_of(Wanted& wanted) {
  return std::tie(wanted.dscp, wanted.priority, wanted.cnp_dscp, wanted.max_loss, wanted.ecn,
                  wanted.pfc);
}
auto fields_of(ProbeEnd& end) {
  return std::tie(end.device, end.tos, end.forced, end.unjudged, end.wrong_tag, end.wanted,
                  end.priorities.packets.sent, end.priorities.packets.received,
                  end.priorities.pauses.sent, end.priorities.pauses.received,
                  end.loss.packets_received, end.loss.out_of_sequence, end.loss.packets_sent,
                  end.loss.retransmissions);
}
auto fields_of(ProbeTiming& timing) {
  return std::tie(timing.round_trips, timing.p50_ns, timing.p90_ns, timing.p99_ns, timing.max_ns,
                  timing.stream_bytes, timing.stream_ns);
}
auto fields_of(Survey& survey) {
  return std::tie(survey.dscp, survey.dead_flows, survey.rewritten_flows, survey.rewritten_to,
                  survey.flows_without_ecn, survey.flows_without_cnps, survey.cnps_rewritten_to,
                  survey.mtu, survey.passing_size, survey.datagrams, survey.lost);
}
auto fields_of(Summary& summary) {
  return std::tie(summary.end, summary.timing, summary.survey);
}
auto fields_of(Load& load) {
  return std::tie(load.wanted, load.datagrams, load.lost, load.marked, load.pauses);
}
auto fields_of(Congestion& congestion) {
  return std::tie(congestion.loads);
}

class Writer {
 public:
  void field(std::unsigned_integral auto number) {
    for (int shift = 56; shift >= 0; shift -= 8) {
      bytes.push_back(static_cast<std::uint8_t>(std::uint64_t{number} >> shift));
    }
  }
  void field(double share) { field(std::bit_cast<std::uint64_t>(share)); }
  void field(Unjudged reason) { field(static_cast<std::uint64_t>(reason)); }
  template <typename Tag, unsigned Count>
  void field(Bounded<Tag, Count> number) {
    field(number.value());
  }
  template <typename T>
  void field(std::optional<T>& value) {
    value ? field(*value) : field(kAbsent);
  }
  template <typename T, std::size_t Size>
  void field(std::array<T, Size>& items) {
    std::ranges::for_each(items, [&](T& item) { field(item); });
  }
  void field(std::vector<Load>& loads) {
    field(loads.size());
    std::ranges::for_each(loads, [&](Load& load) { field(load); });
  }
  void field(std::string& name) {
    for (std::size_t index = 0; index < kNameSize; ++index) {
      const auto character = static_cast<std::uint8_t>(index < name.size() ? name[index] : 0);
      bytes.push_back(character == 0 || is_name_character(character) ? character : '?');
    }
  }
  template <typename Part>
  auto field(Part& part) -> decltype(fields_of(part), void()) {
    std::apply([&](auto&... values) { (field(values), ...); }, fields_of(part));
  }

  Packed bytes;
};

class Reader {
 public:
  explicit Reader(View message) : rest_(message) {}

  std::uint64_t up_to(std::uint64_t most) {
    std::uint64_t value = 0;
    for (const std::uint8_t byte : take(kFieldSize)) {
      value = value << 8 | byte;
    }
    valid_ = valid_ && value <= most;
    return value <= most ? value : 0;
  }

  template <std::unsigned_integral T>
  void field(T& number) {
    number = static_cast<T>(up_to(std::numeric_limits<T>::max()));
  }
  void field(double& share) {
    // The bits of the numbers from 0 to 1 are in the same order as they.
    share = std::bit_cast<double>(up_to(std::bit_cast<std::uint64_t>(1.0)));
  }
  void field(Unjudged& reason) {
    reason = static_cast<Unjudged>(up_to(static_cast<std::uint64_t>(Unjudged::kOwnPort)));
  }
  template <typename Tag, unsigned Count>
  void field(Bounded<Tag, Count>& value) {
    value = Bounded<Tag, Count>(static_cast<unsigned>(up_to(Count - 1)));
  }
  template <typename T>
  void field(std::optional<T>& value) {
    if (Reader(rest_).up_to(kAbsent) == kAbsent) {
      take(kFieldSize);
    } else {
      field(value.emplace());
    }
  }
  template <typename T, std::size_t Size>
  void field(std::array<T, Size>& items) {
    std::ranges::for_each(items, [&](T& item) { field(item); });
  }
  void field(std::vector<Load>& loads) {
    loads.resize(up_to(kMostPartners));
    std::ranges::for_each(loads, [&](Load& load) { field(load); });
  }
  void field(std::string& name) {
    const View bytes = take(kNameSize);
    const auto end = std::ranges::find(bytes, 0);
    valid_ = valid_ && std::all_of(bytes.begin(), end, is_name_character);
    name.assign(bytes.begin(), end);
  }
  template <typename Part>
  auto field(Part& part) -> decltype(fields_of(part), void()) {
    std::apply([&](auto&... values) { (field(values), ...); }, fields_of(part));
  }

  bool is_valid() const { return valid_; }

 private:
  View take(std::size_t size) {
    valid_ = valid_ && size <= rest_.size();
    const View taken = rest_.first(std::min(size, rest_.size()));
    rest_ = rest_.subspan(taken.size());
    return taken;
  }

  View rest_;
  bool valid_ = true;
};

template <std::size_t Kind = 0>
std::optional<Message> blank_message(std::uint64_t header) {
  if constexpr (Kind < std::variant_size_v<Message>) {
    return header == kHeader + Kind ? Message(std::in_place_index<Kind>)
                                    : blank_message<Kind + 1>(header);
  } else {
    return std::nullopt;
  }
}

}  // namespace

Packed encode(Message message) {
  Writer writer;
  writer.field(kHeader + message.index());
  std::visit([&](auto& content) { writer.field(content); }, message);
  return std::move(writer.bytes);
}

std::optional<Message> decode(View bytes) {
  Reader reader(bytes);
  std::optional<Message> message = blank_message(reader.up_to(kAbsent));
  if (message) {
    std::visit([&](auto& content) { reader.field(content); }, *message);
  }
  return reader.is_valid() ? message : std::nullopt;
}

}  // namespace rdma_qos::wire
