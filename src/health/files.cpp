#include "rdma_qos/health/files.hpp"

#include <unistd.h>

namespace rdma_qos {
namespace {

constexpr const char* kStatusName = "/health.status";
constexpr const char* kMemoryName = "/health.window";

Duration duration_in(const Json& nanoseconds) {
  // Beyond this, sums of times would overflow.
  constexpr std::int64_t kMost = std::int64_t{1} << 58U;
  return std::chrono::nanoseconds(
      std::clamp(nanoseconds.get<std::int64_t>(), std::int64_t{1}, kMost));
}

Json memory_as_json(const PortMemory& memory) {
  const auto tally_as_json = [](const Tally& tally) {
    Json counts = Json::object();
    for (const auto& [count, value] : tally.counts) {
      counts[std::string(name_of(count))] = value;
    }
    return Json{{"end_ns", stored_time(tally.end)},
                {"length_ns", stored_time(Time(tally.length))},
                {"counts", counts}};
  };
  const Health outcomes{
      transformed(memory.traffic, [](const auto& entry) { return entry.second; })};
  const Nic& nic = memory.nic;
  return {{"id", nic.id},
          {"name", nic.name()},
          {"altnames", nic.link.value().altnames},
          {"pci", nic.function.pci},
          {"driver", nic.function.driver},
          {"rdma_device", nic.rdma.value().device},
          {"drops_ns", transformed(memory.drops, stored_time)},
          {"tallies", transformed(memory.window.tallies(), tally_as_json)},
          {"outcomes", health_as_json(outcomes)}};
}

PortMemory memory_from_json(const Json& port) {
  PortMemory memory{{.id = port.at("id"),
                     .function = {.pci = port.at("pci"), .driver = port.at("driver")},
                     .link = Link{.name = port.at("name"),
                                  .altnames = port.at("altnames").get<std::vector<std::string>>()},
                     .rdma = RdmaPort{port.at("rdma_device")}}};
  for (const Json& drop : port.at("drops_ns")) {
    memory.drops.emplace_back(duration_in(drop));
  }
  for (const Json& saved : port.at("tallies")) {
    Tally tally{Time(duration_in(saved.at("end_ns"))), duration_in(saved.at("length_ns"))};
    for (const auto& count : saved.at("counts").items()) {
      tally.counts[named<Count::kCnpsReceived>(count.key())] = count.value();
    }
    memory.window.advance(tally.end, tally);
  }
  for (const HealthFinding& outcome : health_from_json(port.at("outcomes")).findings) {
    memory.traffic[outcome.check] = outcome;
  }
  return memory;
}

}  // namespace

bool publish(const HealthStatus& status, const std::string& directory) {
  Json document = health_as_json(status.health);
  for (std::size_t index = 0; index < status.health.findings.size(); ++index) {
    const Episode& episode = status.health.findings[index].episode;
    document["findings"][index]["episode"] = {{"began_ns", stored_time(episode.began)},
                                              {"ended_ns", stored_time(episode.ended)},
                                              {"peak", episode.peak},
                                              {"size", episode.size},
                                              {"rates", episode.rates},
                                              {"users", episode.users}};
  }
  document["fresh_until_ns"] = stored_time(status.fresh_until);
  const std::string path = directory + kStatusName;
  const Result<> written = replace_file(path, json_text(document, -1));
  if (!written) {
    ::unlink(path.c_str());
  }
  return static_cast<bool>(written);
}

std::optional<HealthStatus> load_health_status(const std::string& directory) {
  return parse_stored(
             read_file(directory + kStatusName).value_or(""),
             [](const Json& document) {
               return std::optional(HealthStatus{health_from_json(document),
                                                 Time(duration_in(document.at("fresh_until_ns")))});
             })
      .value_or(std::nullopt);
}

void save_health_memory(const HealthMemory& memory, const std::string& directory) {
  Json ports = Json::object();
  for (const auto& [id, port] : memory) {
    ports[id] = memory_as_json(port);
  }
  // It only spares the next daemon a minute of blindness.
  static_cast<void>(replace_file(directory + kMemoryName,
                                 json_text({{"version", kStoredFormat}, {"ports", ports}}, -1)));
}

HealthMemory load_health_memory(const std::string& directory) {
  return parse_stored(read_file(directory + kMemoryName).value_or(""),
                      [](const Json& document) {
                        HealthMemory memory;
                        for (const auto& port : document.at("ports").items()) {
                          memory[port.key()] = memory_from_json(port.value());
                        }
                        return memory;
                      })
      .value_or({});
}

}  // namespace rdma_qos
