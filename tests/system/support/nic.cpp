#include "support/nic.hpp"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdlib>
#include <stdexcept>

#include "support/files.hpp"
#include "support/wait.hpp"

namespace lab {
namespace {

const std::string kFunctions = "/sys/kernel/debug/nic_lab/";

bool vendor_marker_is_loaded() {
  return exists("/sys/module/mlx_compat");
}

void load_vendor_marker() {
  const int fd = checked(open("/.lab/mlx_compat.ko", O_RDONLY | O_CLOEXEC), "mlx_compat.ko");
  const auto result = static_cast<int>(syscall(SYS_finit_module, fd, "", 0));
  close(fd);
  checked(result, "loading mlx_compat");
}

Nic plug_into(const std::string& address, const std::string& card) {
  if (card.find("vendor=1") != std::string::npos && !vendor_marker_is_loaded()) {
    load_vendor_marker();
  }
  Nic nic(address);
  nic.control("plug " + card);
  return nic;
}

// The state file is decimal, and masks read better in hex.
std::string as_in_state(const std::string& value) {
  return value.starts_with("0x") ? std::to_string(std::stol(value, nullptr, 16)) : value;
}

std::pair<std::string, std::string> key_and_value(const std::string& text) {
  const size_t equals = text.find('=');
  if (equals == std::string::npos) {
    throw std::invalid_argument("not key=value: " + text);
  }
  return {text.substr(0, equals), text.substr(equals + 1)};
}

std::string look_up(const std::string& state, const std::string& key) {
  const size_t dot = key.find('.');
  const std::string label = "\n" + key.substr(0, dot) + "=";
  const size_t line = ("\n" + state).find(label);
  if (line == std::string::npos) {
    return "(absent)";
  }
  const size_t start = line + label.size() - 1;
  const std::string value = state.substr(start, state.find('\n', start) - start);
  return dot == std::string::npos ? value : split(value, ',').at(std::stoul(key.substr(dot + 1)));
}

}  // namespace

void Nic::control(const std::string& command) const {
  write_file(kFunctions + address_ + "/control", command);
}

std::string Nic::raw_state() const {
  return read_file(kFunctions + address_ + "/state");
}

std::string Nic::text(const std::string& key) const {
  return look_up(raw_state(), key);
}

long Nic::value(const std::string& key) const {
  const std::string number = text(key);
  if (number.empty() || number.find_first_not_of("-0123456789") != std::string::npos) {
    throw std::invalid_argument(address_ + ": " + key + " is " + number + ", not a number");
  }
  return std::stol(number);
}

testing::AssertionResult Nic::has(const std::string& values) const {
  const std::string now = raw_state();
  testing::Message differences;
  for (const std::string& item : split(values, ' ')) {
    const auto [key, wanted] = key_and_value(item);
    if (look_up(now, key) != as_in_state(wanted)) {
      differences << "\n  " << key << " is " << look_up(now, key) << ", not "
                  << as_in_state(wanted);
    }
  }
  if (differences.GetString().empty()) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << look_up(now, "netdev") << " at " << address_ << differences;
}

testing::AssertionResult Nic::reaches(const std::string& values) const {
  return eventually([&] { return has(values); });
}

std::vector<Change> Nic::history() const {
  if (value("history_overflowed") != 0) {
    throw std::runtime_error(address_ + ": the history is incomplete; \"clear\" it more often");
  }
  std::vector<Change> changes;
  for (const std::string& line : split(read_file(kFunctions + address_ + "/history"), '\n')) {
    const std::vector<std::string> words = split(line, ' ');
    changes.push_back({std::stol(words.at(0)), words.at(1), std::stol(words.at(2))});
  }
  return changes;
}

std::set<long> Nic::values_ever_written(const std::string& key) const {
  std::set<long> values;
  for (const Change& change : history()) {
    if (change.key == key) {
      values.insert(change.value);
    }
  }
  return values;
}

Nic plug(const std::string& card) {
  for (const std::string& address : list_directory(kFunctions)) {
    if (address.ends_with(".0") && Nic(address).raw_state().empty()) {
      return plug_into(address, card);
    }
  }
  throw std::runtime_error("no free slot; raise RDMA_QOS_LAB_PFS");
}

Nic plug_vf(const Nic& pf, const std::string& settings) {
  return plug_beside(pf, "mlx5_vf vendor=" + pf.text("vendor") + " " + settings);
}

Nic plug_beside(const Nic& first, const std::string& card) {
  const std::string slot = first.address().substr(0, first.address().size() - 1);
  for (const std::string& address : list_directory(kFunctions)) {
    if (address.starts_with(slot) && Nic(address).raw_state().empty()) {
      return plug_into(address, card);
    }
  }
  throw std::runtime_error("no free function; raise RDMA_QOS_LAB_VFS");
}

bool has_fwctl() {
  return exists("/sys/class/fwctl");
}

std::vector<Nic> plugged_nics() {
  std::vector<Nic> nics;
  for (const std::string& address : list_directory(kFunctions)) {
    if (!Nic(address).raw_state().empty()) {
      nics.emplace_back(address);
    }
  }
  return nics;
}

void unplug_all() {
  for (const Nic& nic : plugged_nics()) {
    nic.control("unplug");
  }
  if (vendor_marker_is_loaded()) {
    checked(static_cast<int>(syscall(SYS_delete_module, "mlx_compat", 0)), "unloading mlx_compat");
  }
}

}  // namespace lab
