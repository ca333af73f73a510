#include "commands/probe/wire.hpp"

#include <algorithm>
#include <limits>

namespace rdma_qos::wire {
namespace {

constexpr std::uint64_t kMagic = 0x52514f53;  // "RQOS"
constexpr std::uint64_t kVersion = 1;
constexpr std::uint64_t kAbsent = std::numeric_limits<std::uint64_t>::max();
constexpr std::size_t kFieldSize = 8;
constexpr std::size_t kNameSize = 64;
constexpr std::size_t kSmallSize = 64;
constexpr std::size_t kHelloSize = 3 * kFieldSize;
constexpr std::size_t kSummarySize = 512;

constexpr std::uint64_t header_of(Kind kind) {
  return kMagic << 32 | kVersion << 16 | static_cast<std::uint64_t>(kind);
}

constexpr bool is_name_character(std::uint8_t character) {
  return character > ' ' && character <= '~';
}

class Writer {
 public:
  explicit Writer(Kind kind) : message_(size_of(kind)) { field(header_of(kind)); }

  void field(std::uint64_t number) {
    for (int shift = 56; shift >= 0; shift -= 8) {
      message_.at(position_++) = static_cast<std::uint8_t>(number >> shift);
    }
  }
  void field(bool flag) { field(std::uint64_t{flag ? 1U : 0U}); }
  void field(Unjudged reason) { field(static_cast<std::uint64_t>(reason)); }
  template <typename Tag, unsigned Count>
  void field(Bounded<Tag, Count> number) {
    field(std::uint64_t{number.value()});
  }
  template <typename T>
  void field(const std::optional<T>& value) {
    value ? field(*value) : field(kAbsent);
  }
  void field(const std::string& name) {
    for (std::size_t index = 0; index < std::min(name.size(), kNameSize); ++index) {
      const auto character = static_cast<std::uint8_t>(name[index]);
      message_.at(position_ + index) = is_name_character(character) ? character : '?';
    }
    position_ += kNameSize;
  }

  Message take() { return std::move(message_); }

 private:
  Message message_;
  std::size_t position_ = 0;
};

/// For a message whose size has been checked.
class Reader {
 public:
  explicit Reader(View message) : rest_(message) {}

  std::uint64_t number() {
    std::uint64_t value = 0;
    for (const std::uint8_t byte : take(kFieldSize)) {
      value = value << 8 | byte;
    }
    return value;
  }
  std::uint64_t below(std::uint64_t limit) {
    const std::uint64_t value = number();
    valid_ = valid_ && value < limit;
    return value < limit ? value : 0;
  }

  void field(std::uint64_t& value) { value = number(); }
  void field(bool& flag) { flag = below(2) == 1; }
  void field(Unjudged& reason) {
    reason =
        static_cast<Unjudged>(below(static_cast<std::uint64_t>(Unjudged::kOverrideUnknown) + 1));
  }
  template <typename Tag, unsigned Count>
  void field(Bounded<Tag, Count>& value) {
    value = Bounded<Tag, Count>(static_cast<unsigned>(below(Count)));
  }
  template <typename T>
  void field(std::optional<T>& value) {
    if (Reader(rest_).number() == kAbsent) {
      take(kFieldSize);
    } else {
      field(value.emplace());
    }
  }
  void field(std::string& name) {
    const View bytes = take(kNameSize);
    const auto end = std::ranges::find(bytes, 0);
    valid_ = valid_ && std::all_of(bytes.begin(), end, is_name_character);
    name.assign(bytes.begin(), end);
  }

  bool is_valid() const { return valid_; }

 private:
  View take(std::size_t size) {
    const View taken = rest_.first(size);
    rest_ = rest_.subspan(size);
    return taken;
  }

  View rest_;
  bool valid_ = true;
};

/// The layout of a summary, for both the writer and the reader.
void visit_summary(auto& summary, auto& coder) {
  const auto fields = [&](auto&... values) { (coder.field(values), ...); };
  auto& end = summary.end;
  fields(end.device, end.tos, end.forced, end.unjudged, end.wanted_dscp, end.wanted_priority);
  for (std::size_t priority = 0; priority < Priority::kCount; ++priority) {
    fields(end.priorities.packets.sent[priority], end.priorities.packets.received[priority],
           end.priorities.pauses.sent[priority], end.priorities.pauses.received[priority]);
  }
  fields(end.loss.packets_received, end.loss.out_of_sequence, end.loss.packets_sent,
         end.loss.retransmissions);
  auto& timing = summary.timing;
  fields(timing.round_trips, timing.p50_ns, timing.p90_ns, timing.p99_ns, timing.max_ns,
         timing.stream_bytes, timing.stream_ns);
}

bool is_plausible(const Summary& summary) {
  const ProbeTiming& timing = summary.timing;
  return (summary.end.unjudged || summary.end.wanted_dscp) && timing.round_trips <= kMostPings &&
         timing.stream_bytes <= kMostData * kDataSize && timing.p50_ns <= timing.p90_ns &&
         timing.p90_ns <= timing.p99_ns && timing.p99_ns <= timing.max_ns;
}

}  // namespace

std::size_t size_of(Kind kind) {
  switch (kind) {
    case Kind::kHello:
      return kHelloSize;
    case Kind::kData:
      return kDataSize;
    case Kind::kSummary:
      return kSummarySize;
    default:
      return kSmallSize;
  }
}

Message blank(Kind kind) {
  return Writer(kind).take();
}

Message encode(const Hello& hello) {
  Writer writer(Kind::kHello);
  writer.field(hello.token);
  writer.field(std::uint64_t{hello.return_port});
  return writer.take();
}

Message encode(const Summary& summary) {
  Writer writer(Kind::kSummary);
  visit_summary(summary, writer);
  return writer.take();
}

std::optional<Kind> kind_of(View message) {
  if (message.size() < kFieldSize) {
    return std::nullopt;
  }
  const std::uint64_t header = Reader(message).number();
  const auto kind = static_cast<Kind>(header % kKinds);
  return header == header_of(kind) && message.size() == size_of(kind) ? std::optional(kind)
                                                                      : std::nullopt;
}

std::optional<Summary> decode_summary(View message) {
  if (kind_of(message) != Kind::kSummary) {
    return std::nullopt;
  }
  Reader reader(message.subspan(kFieldSize));
  Summary summary;
  visit_summary(summary, reader);
  return reader.is_valid() && is_plausible(summary) ? std::optional(summary) : std::nullopt;
}

std::optional<Hello> decode_hello(View private_data) {
  if (private_data.size() < kHelloSize || kind_of(private_data.first(kHelloSize)) != Kind::kHello) {
    return std::nullopt;
  }
  Reader reader(private_data.subspan(kFieldSize));
  const Hello hello{.token = reader.number(),
                    .return_port = static_cast<std::uint16_t>(reader.below(1 << 16))};
  return hello.return_port != 0 ? std::optional(hello) : std::nullopt;
}

}  // namespace rdma_qos::wire
