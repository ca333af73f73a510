#include "support/rack.hpp"

#include <set>

#include <nlohmann/json.hpp>

namespace lab {

Rack::Rack(int hosts, int rails) {
  must(RACK " build " + std::to_string(hosts) + " " + std::to_string(rails));
}

// NOLINTNEXTLINE(bugprone-exception-escape): a guest that cannot be reset is of no use
Rack::~Rack() {
  running.clear();
  must(RACK " remove");
}

std::string Rack::on(int host, const std::string& arguments) {
  return "/usr/sbin/rdma-qosd --config /run/rack/node" + std::to_string(host) + ".yaml " +
         arguments;
}

void Rack::filter(const std::string& port, const std::string& rule) {
  must("tc -n leaf filter add dev " + port + " egress pref 1 " + rule);
}

void Rack::mend(const std::string& port) {
  must("tc -n leaf filter delete dev " + port + " egress");
}

void Rack::start(const std::vector<int>& hosts, const std::string& arguments) {
  for (const int host : hosts) {
    running.emplace_back(on(host, "--probe " + arguments));
  }
}

std::vector<Outcome> Rack::finish() {
  std::vector<Outcome> outcomes;
  for (; !running.empty(); running.pop_front()) {
    outcomes.push_back(running.front().wait());
  }
  return outcomes;
}

std::string findings_in(const Outcome& outcome) {
  const nlohmann::json document = nlohmann::json::parse(outcome.out);
  std::set<std::string> findings;
  for (const nlohmann::json& finding : document.at("findings")) {
    std::string words;
    for (const char* field : {"level", "nic", "check", "peer"}) {
      words += (words.empty() ? "" : " ") + finding.at(field).get<std::string>();
    }
    findings.insert(words);
  }
  std::string text;
  for (const std::string& finding : findings) {
    text += (text.empty() ? "" : ", ") + finding;
  }
  return text;
}

}  // namespace lab
