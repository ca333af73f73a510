#include "rdma_qos/reconcile/other_owners.hpp"

#include "rdma_qos/base/text.hpp"

namespace rdma_qos {
namespace {

/// On many cards global pause clears PFC.
const SettingSet kPauseSettings{Setting::kGlobalPause, Setting::kPfc};

/// A file of KEY=VALUE lines. The keys that matter here are the same in whatever section.
class KeyFile {
 public:
  KeyFile(Kernel& kernel, std::string path) : path_(std::move(path)) {
    for (const std::string& line : split(kernel.read_file(path_).value_or(""), "\n")) {
      if (const std::size_t equals = line.find('='); equals != std::string::npos) {
        values_[std::string(trim(line.substr(0, equals)))] = trim(line.substr(equals + 1));
      }
    }
  }

  const std::string& path() const { return path_; }
  /// Empty if it is not there.
  std::string operator[](const std::string& key) const {
    return values_.contains(key) ? values_.at(key) : "";
  }
  bool is_on(const std::string& key) const {
    return contains(std::array{"yes", "true", "on", "1"}, lower_case((*this)[key]));
  }

 private:
  std::string path_;
  std::map<std::string, std::string> values_;
};

/// The profile's MTU, if a file gives another. Otherwise empty.
std::string mtu_against(const std::string& theirs, const Member& member) {
  const std::string ours = to_string(member.desired.value(Setting::kMtu));
  return member.desired.has(Setting::kMtu) && !theirs.empty() && theirs != ours ? ours : "";
}

/// NetworkManager names the connection only while it is active, and a file need have no UUID.
std::vector<KeyFile> connections_of(const Nic& nic, Kernel& kernel) {
  const Link& link = nic.link.value();
  const std::string uuid =
      KeyFile(kernel, fmt::format("/run/NetworkManager/devices/{}", link.index))["connection-uuid"];
  const std::string address(trim(kernel.read_file(nic.link_path() + "/address").value_or("?")));
  std::vector<KeyFile> files;
  for (const std::string directory :
       {"/run/NetworkManager/system-connections", "/etc/NetworkManager/system-connections"}) {
    for (const std::string& name : kernel.list_directory(directory)) {
      const KeyFile file(kernel, fmt::format("{}/{}", directory, name));
      if (!uuid.empty() && !file["uuid"].empty()
              ? file["uuid"] == uuid
              : file["interface-name"] == link.name || lower_case(file["mac-address"]) == address) {
        files.push_back(file);
      }
    }
  }
  return files;
}

void add_network_manager(Kernel& kernel, const Member& member, std::vector<Owner>& owners) {
  for (const KeyFile& file : connections_of(member.nic, kernel)) {
    const std::string key = file["uuid"].empty() ? "id" : "uuid";
    const std::string connection = fmt::format("{} '{}'", key, escaped(file[key], "'", "'\\'"));
    const auto add = [&](const std::string& change, const SettingSet& settings) {
      owners.push_back({fmt::format("NetworkManager ({})", file.path()),
                        fmt::format("nmcli connection modify {0} {1} && nmcli connection up {0}",
                                    connection, change),
                        settings, true});
    };
    // Whatever their values: when a link goes, it puts back the pause that it found.
    if (!(file["pause-autoneg"] + file["pause-rx"] + file["pause-tx"]).empty() &&
        member.desired.is_lossless()) {
      add("ethtool.pause-autoneg '' ethtool.pause-rx '' ethtool.pause-tx ''", kPauseSettings);
    }
    if (const std::string mtu = mtu_against(file["mtu"], member); !mtu.empty()) {
      add("ethernet.mtu " + mtu, {Setting::kMtu});
    }
  }
}

/// netplan writes its files anew at each run.
std::string edit_of(const KeyFile& file, const std::string& line, const std::string& in_netplan,
                    const std::string& then) {
  return file.path().find("/10-netplan-") != std::string::npos
             ? fmt::format("give the interface \"{}\" in /etc/netplan, and run netplan apply",
                           in_netplan)
             : fmt::format("put {} in {}{}", line, file.path(), then);
}

void add_systemd(Kernel& kernel, const Member& member, std::vector<Owner>& owners) {
  const int index = member.nic.link.value().index;
  const KeyFile network(
      kernel, KeyFile(kernel, fmt::format("/run/systemd/netif/links/{}", index))["NETWORK_FILE"]);
  const KeyFile link(
      kernel, KeyFile(kernel, fmt::format("/run/udev/data/n{}", index))["E:ID_NET_LINK_FILE"]);
  const std::string networkd = fmt::format("systemd-networkd ({})", network.path());
  const std::string udev = fmt::format("udev ({})", link.path());
  const std::string reload = ", and run networkctl reload";
  if (const std::string mtu = mtu_against(network["MTUBytes"], member); !mtu.empty()) {
    owners.push_back({networkd,
                      edit_of(network, "MTUBytes=" + mtu, "mtu: " + mtu, reload),
                      {Setting::kMtu},
                      true});
  } else if (network.is_on("UseMTU") && member.desired.has(Setting::kMtu)) {
    owners.push_back({networkd,
                      edit_of(network, "UseMTU=no", "dhcp4-overrides: {use-mtu: false}", reload),
                      {Setting::kMtu},
                      true});
  }
  if (const std::string mtu = mtu_against(link["MTUBytes"], member); !mtu.empty()) {
    owners.push_back({udev, edit_of(link, "MTUBytes=" + mtu, "mtu: " + mtu, ""), {Setting::kMtu}});
  }
  if ((link.is_on("RxFlowControl") || link.is_on("TxFlowControl")) &&
      member.desired.is_lossless()) {
    owners.push_back(
        {udev, "remove RxFlowControl= and TxFlowControl= from " + link.path(), kPauseSettings});
  }
}

std::string remedy_for_lldpad(const Member& member) {
  const std::string stop = "systemctl disable --now lldpad.socket lldpad.service";
  const std::optional<PrioritySet> pfc = member.desired.pfc();
  return !pfc || pfc->empty()
             ? stop
             : fmt::format(
                   "{}; or, to keep lldpad: lldptool -T -i {} -V PFC enabled={} willing=no", stop,
                   member.nic.name(),
                   join(pfc->members(), ",", [](Priority priority) { return priority.value(); }));
}

}  // namespace

std::vector<Owner> running_owners(Kernel& kernel, const Member& member) {
  std::set<std::string> processes;
  for (const std::string& entry : kernel.list_directory("/proc")) {
    if (parse_unsigned(entry)) {
      processes.emplace(trim(kernel.read_file("/proc/" + entry + "/comm").value_or("")));
    }
  }
  std::vector<Owner> owners;
  if (processes.contains("lldpad")) {
    owners.push_back({"lldpad",
                      remedy_for_lldpad(member),
                      {Setting::kDcbx, Setting::kTrust, Setting::kDscpMap, Setting::kPfc,
                       Setting::kGlobalPause, Setting::kTrafficClasses, Setting::kBuffers},
                      true});
  }
  if (kernel.runs_unit("rdma-qos.service") || processes.contains("rdma_qos.sh")) {
    owners.push_back(
        {"rdma-qos.service", "systemctl disable --now rdma-qos.service",
         settings_in({Scope::kPort, Scope::kCongestionControl, Scope::kRdmaDevice, Scope::kHost})});
  }
  return owners;
}

std::vector<Owner> configured_owners(Kernel& kernel, const Member& member) {
  std::vector<Owner> owners;
  if (member.nic.link) {
    add_systemd(kernel, member, owners);
  }
  if (member.nic.link && kernel.runs_unit("NetworkManager.service")) {
    add_network_manager(kernel, member, owners);
  }
  return owners;
}

std::vector<Owner> owners_of(const SettingSet& settings, Kernel& kernel, const Member& member) {
  std::vector<Owner> owners = configured_owners(kernel, member);
  append(owners, running_owners(kernel, member));
  std::erase_if(owners, [&](const Owner& owner) {
    return std::ranges::none_of(settings,
                                [&](Setting setting) { return owner.settings.contains(setting); });
  });
  return owners;
}

}  // namespace rdma_qos
