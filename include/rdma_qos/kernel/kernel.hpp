#pragma once

#include <functional>
#include <set>

#include "rdma_qos/base/clock.hpp"
#include "rdma_qos/base/files.hpp"
#include "rdma_qos/kernel/inventory.hpp"
#include "rdma_qos/model/action.hpp"

namespace rdma_qos {

inline constexpr const char* kRunDirectory = "/run/rdma-qosd";

/// Of what `ethtool -S` prints.
using Statistics = std::map<std::string, std::uint64_t>;

/// What has happened since the last look. An event only says what to read again.
struct KernelEvents {
  std::vector<Link> changed_links;
  std::vector<Link> removed_links;
  /// Those whose DCB or global pause was set. By name, which is all that a DCB notification has.
  std::set<std::string> dcb_interfaces;
  /// The functions whose RDMA device was renamed, and those where it was registered or moved.
  std::set<std::string> renamed_functions;
  std::set<std::string> reset_functions;
  /// The sysfs paths of the RDMA devices that udev has finished with.
  std::set<std::string> named_rdma_devices;
  /// rdma_cm came or went, which resets its values on every device.
  bool rdma_cm_reloaded = false;
  /// A subnet came or went, or one of our rules or routes was deleted.
  bool routing_changed = false;
  /// Events were lost, so anything may have happened.
  bool overrun = false;
};

/// A router or a Kubernetes node has thousands of these, so they come only on request.
struct OptionalEvents {
  bool routing = false;
  /// By index. Hardware, bonds and VLANs are always heard.
  std::set<int> virtual_links;

  bool operator==(const OptionalEvents&) const = default;
};

/// A process or kernel module whose traffic a disturbed link would harm.
struct RdmaUser {
  /// 0 for the kernel, and for a process that cannot be seen from here.
  unsigned pid = 0;
  std::string kernel_module;

  auto operator<=>(const RdmaUser&) const = default;  // NOLINT(modernize-use-nullptr)
};
using RdmaUsers = std::set<RdmaUser>;

struct DriverInfo {
  std::string driver;
  std::string version;
  std::string firmware;
};

/// One command for a card's firmware, and the size of its answer.
struct FirmwareQuery {
  std::vector<std::uint8_t> request;
  std::size_t answer_size = 0;
};
using FirmwareAnswers = std::vector<std::vector<std::uint8_t>>;

/// Whether a kernel, as `uname -r` names it, has drivers from before this version. Enterprise
/// kernels take theirs from far later ones, so those never count as older.
bool has_drivers_before(const std::string& release, unsigned major, unsigned minor);
inline constexpr const char* kReleaseFile = "/proc/sys/kernel/osrelease";

/// Runs before each read that may ask the firmware, which can take seconds. Its error becomes that
/// of the read.
using Pause = std::function<Result<>()>;
inline Result<> no_pause() {
  return {};
}

/// All that the drivers, the reconcile loop and the daemon ask of the machine. The program has
/// `LinuxKernel`; tests have another.
class Kernel {
 public:
  using Operation = std::function<Result<>()>;

  virtual ~Kernel() = default;

  virtual Time now() = 0;
  virtual void sleep(Duration duration) = 0;

  virtual Result<std::string> read_file(const std::string& path) = 0;
  /// Why there is nothing at a path, not even a dangling link.
  virtual Result<> look_up(const std::string& path) = 0;
  /// Sorted; empty if the directory cannot be read.
  virtual std::vector<std::string> list_directory(const std::string& path) = 0;
  /// Drivers show their settings in configfs only inside a directory that someone has made. This
  /// runs `use` while `directory` exists, or plainly if that is empty.
  virtual Result<> within_configfs(const std::string& directory, const Operation& use) = 0;

  /// EAGAIN if devices kept changing their names meanwhile.
  virtual Result<Inventory> inventory() = 0;
  /// `inventory` may remember what it read of each device, until this or an event says otherwise.
  virtual void forget_devices() {}
  /// Whether udev has run its rules for an interface, and finished the rename that they asked for.
  virtual bool udev_has_named(int link_index) = 0;
  virtual Result<LinkState> link(int index) = 0;
  /// By socket priority, the classes of the mqprio on a link.
  virtual Result<std::array<std::uint8_t, 16>> mqprio_classes(int index) = 0;
  virtual bool still_has_name(const Link& link) = 0;

  // These go by name, and give ESTALE if the name may have meant another link. They cost firmware
  // commands, and give EOPNOTSUPP where the driver lacks them.
  virtual Result<DcbState> dcb(const Link& link) = 0;
  virtual Result<GlobalPause> global_pause(const Link& link) = 0;
  virtual Result<StormTimeout> storm_timeout(const Link& link) = 0;
  virtual Result<DriverInfo> driver_info(const Link& link) = 0;
  /// 0 while it is not known, as without a carrier.
  virtual Result<Rate> link_speed(const Link& link) = 0;
  /// Only those with one of these names, which are the same at each call.
  virtual Result<Statistics> statistics(const Link& link, const std::set<std::string>& names) = 0;
  /// Through fwctl; ENODEV without it. Each call costs two commands beside the queries.
  virtual Result<FirmwareAnswers> query_firmware(const Function& function,
                                                 const std::vector<FirmwareQuery>& queries) = 0;

  /// Some of the users of a port of the RDMA device with this nldev index, or with 0 of any port.
  /// It is empty only if there is none. The cost does not grow with their connections.
  virtual Result<RdmaUsers> rdma_users(std::uint32_t device, unsigned port) = 0;

  virtual Result<AddressTable> addresses() = 0;
  /// Only those with our protocol number.
  virtual Result<std::vector<SourceRule>> source_rules() = 0;
  /// The IPv4 routes of one table, whoever made them.
  virtual Result<std::vector<SubnetRoute>> routes(std::uint32_t table) = 0;

  /// Acts on `link`, and on no other, whatever is renamed meanwhile. configfs knows devices only
  /// by name, so there `check_names` runs just before each write, and can call it off.
  virtual Result<> perform(const Action& action, const Link& link,
                           const Operation& check_names) = 0;
  /// Removes what `perform` leaves on a link, or a killed process did.
  virtual void release_link(int index) = 0;
  /// Removes the configfs directory of a killed process. No other process may be at work.
  virtual void release_configfs() = 0;

  virtual KernelEvents take_events() = 0;
  virtual void listen_to(const OptionalEvents& wanted) = 0;

  bool exists(const std::string& path) { return static_cast<bool>(look_up(path)); }
  /// systemd keeps a dangling link here for as long as a unit runs.
  bool runs_unit(const std::string& name) {
    return exists("/run/systemd/units/invocation:" + name);
  }
  bool udev_is_at_work() { return exists("/run/udev/queue") && runs_unit("systemd-udevd.service"); }
  bool has_module(const std::string& name) { return exists("/sys/module/" + name); }
  Result<std::uint64_t> read_number(const std::string& path) {
    return number_in(read_file(path), path);
  }
  /// Whether lockdown, which Secure Boot usually turns on, closes debugfs even to root.
  bool is_locked_down() {
    return read_file("/sys/kernel/security/lockdown").value_or("[none]").find("[none]") ==
           std::string::npos;
  }
};

}  // namespace rdma_qos
